"""The contests that start or end in a file: a table, the report, and one job by each way into evo-bn."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from features_contest import ROWS, Case, Contest, Timer, pybnesian, timer
from peers import worker_python

import evo_bn

# The peers' scripts to read the file `table`. pgmpy and andrey need pandas, which is slower than Arrow.
READ = {
    "PyBNesian": """
import pyarrow.csv as csv, pybnesian as pbn
rows = csv.read_csv(table, convert_options=csv.ConvertOptions(auto_dict_encode=True))
(rows,) = rows.combine_chunks().to_batches()
score = pbn.BDe(rows)
""",
    "pyAgrum": """
import pyagrum as gum
learner = gum.BNLearner(table)
""",
}
# How they go on, by hill climbing with BDeu, to a fitted network in the folder `out`.
LEARN = {
    "PyBNesian": """
model = pbn.GreedyHillClimbing().estimate(pbn.ArcOperatorSet(), score, pbn.DiscreteBN(rows.column_names))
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
network = '{network}'
rows = {rows}
kl = false

[[arms]]
algorithm = "hc"
score = "bdeu"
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


def reading(case: Case) -> Iterator[Contest]:
    name, table = _table(case, _rows(case))
    rivals = [_script(peer, script, table=str(table)) for peer, script in READ.items()]
    yield Contest("Read a CSV file, ready for learning", name, timer(evo_bn.Dataset, table), rivals)


def report(case: Case) -> Iterator[Contest]:
    result = evo_bn.learn(case.dataset, algorithm="hc", score="bdeu")
    yield Contest("The HTML report", case.name, timer(evo_bn.write_report, result, case.path("report.html")))


def _run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def whole_job(case: Case) -> Iterator[Contest]:
    """The command also writes the report, and the study draws its rows and measures its result."""
    (name, table), out = _table(case, _rows(case)), tempfile.mkdtemp(dir=case.folder)
    scripts = {peer: f"table, out = {str(table)!r}, {out!r}{READ[peer]}{LEARN[peer]}" for peer in READ}

    def ours() -> None:
        evo_bn.learn(table, algorithm="hc", score="bdeu").network.save(f"{out}/network.bif")

    rivals = [_script(peer, script) for peer, script in scripts.items()]
    yield Contest("From CSV to a network file, in Python", name, timer(ours), rivals)

    flags = "--out", case.path("results"), "--overwrite", "--algorithm", "hc", "--score", "bdeu"
    pythons = {"PyBNesian": worker_python(), "pyAgrum": sys.executable}
    rivals = [(peer, timer(_run, pythons[peer], "-c", script)) for peer, script in scripts.items()]
    command = timer(_run, sys.executable, "-m", "evo_bn", "learn", table, *flags)
    yield Contest("The same as a command, start-up included", name, command, rivals)

    (study := case.path("study.toml")).write_text(STUDY.format(network=case.source, rows=_rows(case)))
    yield Contest(
        "The same as a study", name, timer(lambda: evo_bn.study(study, tempfile.mkdtemp(dir=case.folder)))
    )
