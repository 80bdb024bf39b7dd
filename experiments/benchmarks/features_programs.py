"""The contests that start or end in a file: a table, the report, and one job by each way into evo-bn."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow.parquet
import pyreadstat
from features_contest import ROWS, Case, Contest, Simulated, Timer, pybnesian, timer
from peers import worker_python
from scipy.io.arff import loadarff

import evo_bn

# The peers' scripts to read the file `table`. pgmpy and andrey need pandas, which is slower than Arrow.
READ = {
    "PyBNesian": """
import pyarrow.csv as csv, pybnesian as pbn
rows = csv.read_csv(table, convert_options=csv.ConvertOptions(auto_dict_encode=True))
(rows,) = rows.combine_chunks().to_batches()
score, kind = (pbn.BIC(rows), pbn.GaussianNetwork) if numbers else (pbn.BDe(rows), pbn.DiscreteBN)
""",
    "pyAgrum": """
import pyagrum as gum
learner = gum.BNLearner(table)
""",
}
# How they go on, by hill climbing with BDeu or the Gaussian BIC, to a fitted network in the folder `out`.
LEARN = {
    "PyBNesian": """
model = pbn.GreedyHillClimbing().estimate(pbn.ArcOperatorSet(), score, kind(rows.column_names))
model.fit(rows)
model.save(f"{out}/network", include_cpd=True)
""",
    "pyAgrum": """
learner.setNumberOfThreads(1)
learner.useGreedyHillClimbing()
learner.useScoreBDeu()
gum.saveBN(learner.learnBN(), f"{out}/network.bif")
""",
}
STUDY = """
[[data]]
{data}

[[arms]]
algorithm = "hc"
score = "{score}"
"""


def _table(case: Case, rows: int) -> tuple[str, Path]:
    path = case.path(f"{rows}.csv")
    if not path.exists():
        case.network.sample(rows, 1).to_csv(path, index=False)
    return f"{case.name}, {rows:,} rows", path


def _rows(case: Case) -> int:
    return 5 * ROWS if case.is_large else ROWS


def _script(peer: str, script: str, **names: object) -> tuple[str, Timer]:
    return pybnesian(script, **names) if peer == "PyBNesian" else (peer, timer(exec, script, names))


def _able(case: Case) -> list[str]:
    """pyAgrum's learner takes no numbers."""
    return ["PyBNesian"] if isinstance(case, Simulated) else list(READ)


def reading(case: Case) -> Iterator[Contest]:
    (name, table), numbers = _table(case, _rows(case)), isinstance(case, Simulated)
    rivals = [_script(peer, READ[peer], table=str(table), numbers=numbers) for peer in _able(case)]
    feature = f"Read a CSV file{' of numbers' * numbers}, ready for learning"
    yield Contest(feature, name, timer(evo_bn.Dataset, table), rivals)


def _write_arff(rows: pd.DataFrame, path: Path) -> None:
    head = "".join(f"@attribute {name} {{{','.join(rows[name].cat.categories)}}}\n" for name in rows)
    path.write_text(f"@relation rows\n{head}@data\n{rows.to_csv(index=False, header=False)}")


def other_formats(case: Case) -> Iterator[Contest]:
    """No peer reads these itself. The rival is the library that its user would call first."""
    text = case.rows.astype(str)
    for kind, ending, write, library, read in [
        ("Parquet", "parquet", case.rows.to_parquet, "Arrow", pyarrow.parquet.read_table),
        (
            "Excel",
            "xlsx",
            partial(text.to_excel, index=False),
            "pandas",
            partial(pd.read_excel, engine="calamine"),
        ),
        ("Stata", "dta", partial(case.rows.to_stata, write_index=False), "pandas", pd.read_stata),
        ("SPSS", "sav", partial(pyreadstat.write_sav, text), "pandas", pd.read_spss),
        ("ARFF", "arff", partial(_write_arff, case.rows), "SciPy", loadarff),
    ]:
        write(path := case.path(f"table.{ending}"))
        yield Contest(f"Read {kind}", case.name, timer(evo_bn.Dataset, path), [(library, timer(read, path))])


def report(case: Case) -> Iterator[Contest]:
    result = evo_bn.learn(case.dataset, algorithm="hc", score="bdeu")
    yield Contest("The HTML report", case.name, timer(evo_bn.write_report, result, case.path("report.html")))


def _run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def whole_job(case: Case) -> Iterator[Contest]:
    """The command also writes the report, and the study draws its rows and measures its result."""
    (name, table), out = _table(case, _rows(case)), tempfile.mkdtemp(dir=case.folder)
    numbers = isinstance(case, Simulated)
    start = f"table, out, numbers = {str(table)!r}, {out!r}, {numbers}"
    scripts = {peer: start + READ[peer] + LEARN[peer] for peer in _able(case)}
    score, ending = ("bic_g", "json") if numbers else ("bdeu", "bif")

    def ours() -> None:
        evo_bn.learn(table, algorithm="hc", score=score).network.save(f"{out}/network.{ending}")

    rivals = [_script(peer, script) for peer, script in scripts.items()]
    yield Contest(
        f"From CSV{' of numbers' * numbers} to a network file, in Python", name, timer(ours), rivals
    )

    flags = "--out", case.path("results"), "--overwrite", "--algorithm", "hc", "--score", score
    pythons = {"PyBNesian": worker_python(), "pyAgrum": sys.executable}
    rivals = [(peer, timer(_run, pythons[peer], "-c", script)) for peer, script in scripts.items()]
    command = timer(_run, sys.executable, "-m", "evo_bn", "learn", table, *flags)
    yield Contest("The same as a command, start-up included", name, command, rivals)

    data = (
        f"table = '{table}'\nfolds = 1"
        if numbers
        else f"network = '{case.source}'\nrows = {_rows(case)}\nkl = false"
    )
    (study := case.path("study.toml")).write_text(STUDY.format(data=data, score=score))
    yield Contest(
        "The same as a study", name, timer(lambda: evo_bn.study(study, tempfile.mkdtemp(dir=case.folder)))
    )
