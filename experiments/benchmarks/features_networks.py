"""The contests in fitting, using and storing a network."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyagrum as gum
from features_contest import ROWS, Case, Contest, Timer, pybnesian, timer
from pgmpy import readwrite
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork
from pgmpy.sampling import BayesianModelSampling

from evo_bn import Network

QUERIES, FINDINGS = 50, 5
# The peers predict row by row, so they get the first rows only, and their time is scaled to all the rows.
PYAGRUM_ROWS, PGMPY_ROWS = 100, 10
# Each format's ending, and the start of the names of pgmpy's classes for it.
FORMATS = {
    "BIF": ("bif", "BIF"),
    "XMLBIF": ("bifxml", "XMLBIF"),
    "NET": ("net", "NET"),
    "XDSL": ("xdsl", "XDSL"),
}

ARROW, FIT = "rows = arrow(frame);", "model = pbn.DiscreteBN(list(frame), arcs); model.fit(rows)"

Evidence = dict[str, str]


def _saved(case: Case, ending: str = "bif") -> Path:
    case.network.save(path := case.path(f"network.{ending}"))
    return path


def _pyagrum(case: Case) -> Any:
    return gum.loadBN(str(_saved(case)))


@cache
def _pgmpy(path: Path) -> Any:
    return readwrite.BIFReader(str(path)).get_model()


def _with_pgmpy(case: Case, task: Any, *arguments: Any) -> Timer:
    """Its model is slow to read, so that happens only if it runs."""
    return lambda: timer(task, _pgmpy(_saved(case)), *arguments)()


def _pybnesian(case: Case, script: str, setup: str = "") -> tuple[str, Timer]:
    return pybnesian(script, setup, frame=case.rows, arcs=case.network.arcs)


def fitting(case: Case) -> Iterator[Contest]:
    model = _pyagrum(case)

    def pyagrum() -> None:
        learner = gum.BNLearner(case.rows, model)
        learner.useSmoothingPrior(1e-6)  # without it, a configuration that never occurs is an error
        learner.learnParameters(model.dag())

    def pgmpy() -> None:
        fresh = DiscreteBayesianNetwork(case.network.arcs)
        fresh.add_nodes_from(case.network.names)
        fresh.fit(case.rows)

    rivals = [
        _pybnesian(case, ARROW + FIT),
        ("pyAgrum", timer(pyagrum)),
        ("pgmpy", timer(pgmpy)),
    ]
    ours = timer(Network.fit, case.rows, case.network.arcs, method="ml")
    yield Contest("Fit tables to a DataFrame", case.name, ours, rivals)
    rivals = [_pybnesian(case, FIT, ARROW)]
    ours = timer(Network.fit, case.dataset, case.network.arcs, method="ml")
    yield Contest("Fit tables to a prepared table", case.name, ours, rivals)


def _pgmpy_ask(model: Any, asked: list[tuple[str, Evidence]]) -> None:
    engine = VariableElimination(model)
    for target, evidence in asked:
        engine.query([target], evidence, show_progress=False)


def queries(case: Case) -> Iterator[Contest]:
    rng, model = np.random.default_rng(1), _pyagrum(case)
    picks = [rng.choice(case.rows.columns, 1 + FINDINGS, replace=False).tolist() for _ in range(QUERIES)]
    asked = [(names[0], case.rows.loc[row, names[1:]].to_dict()) for row, names in enumerate(picks)]

    def pyagrum(kind: Any) -> None:
        engine = kind(model)
        for target, evidence in asked:
            engine.setTargets({target})
            engine.setEvidence(evidence)
            engine.posterior(target)

    rivals = [
        ("pyAgrum", timer(pyagrum, gum.LazyPropagation)),
        ("pyAgrum", timer(pyagrum, gum.VariableElimination)),
        ("pgmpy", _with_pgmpy(case, _pgmpy_ask, asked)),
    ]
    ours = timer(lambda: [case.network.query(*query) for query in asked])
    yield Contest(f"{QUERIES} exact queries, {FINDINGS} findings each", case.name, ours, rivals)

    def pyagrum_setting() -> None:
        """Each query cuts the arcs in a copy of the network."""
        for target, evidence in asked:
            cut, setting = gum.BayesNet(model), next(iter(evidence))
            for parent in cut.parents(setting):
                cut.eraseArc(parent, cut.idFromName(setting))
            cut.cpt(setting).fillWith(1).normalize()
            gum.getPosterior(cut, target=target, evs={setting: evidence[setting]})

    settings = [(target, dict([next(iter(evidence.items()))])) for target, evidence in asked]
    ours = timer(lambda: [case.network.query(target, do=setting) for target, setting in settings])
    yield Contest(f"{QUERIES} queries with `do`", case.name, ours, [("pyAgrum", timer(pyagrum_setting))])


def likelihood(case: Case) -> Iterator[Contest]:
    rivals = [_pybnesian(case, "model.logl(arrow(frame))", ARROW + FIT)]
    yield Contest("Log-likelihoods", case.name, timer(case.network.log_likelihood, case.rows), rivals)


def _scaled(run: Timer, rows: int) -> Timer:
    return lambda: run() * ROWS / rows


def predictions(case: Case) -> Iterator[Contest]:
    network, model = case.network, _pyagrum(case)
    target = str(max(network.names, key=lambda name: len(network.markov_blanket(name))))

    def pyagrum(findings: list[Evidence], same_columns: bool) -> None:
        engine = gum.LazyPropagation(model)
        engine.addTarget(target)
        enter = engine.updateEvidence if same_columns else engine.setEvidence
        for evidence in findings:
            enter(evidence)
            engine.posterior(target)

    def contest(feature: str, rows: pd.DataFrame, whole: bool) -> Contest:
        # In whole rows only the Markov blanket matters, and the peers are quickest with no more.
        first = rows.head(PYAGRUM_ROWS).drop(columns=target)
        first = first[network.markov_blanket(target)] if whole else first
        findings = [row.dropna().to_dict() for _, row in first.iterrows()]
        asked = [(target, evidence) for evidence in findings[:PGMPY_ROWS]]
        rivals = [
            ("pyAgrum", _scaled(timer(pyagrum, findings, whole), PYAGRUM_ROWS)),
            ("pgmpy", _scaled(_with_pgmpy(case, _pgmpy_ask, asked), PGMPY_ROWS)),
        ]
        return Contest(feature, case.name, timer(network.predict, rows, target), rivals)

    yield contest("Predict a column", case.rows, True)
    yield contest("Predict, a fifth of the cells blank", case.gappy, False)


def sampling(case: Case) -> Iterator[Contest]:
    agrum = _pyagrum(case)

    def pgmpy(model: Any) -> None:
        BayesianModelSampling(model).forward_sample(ROWS, seed=1, show_progress=False, n_jobs=1)

    rivals = [
        _pybnesian(case, f"model.sample({ROWS}, 1).to_pandas()", ARROW + FIT),
        ("pyAgrum", timer(lambda: gum.BNDatabaseGenerator(agrum).drawSamples(ROWS))),
        ("pgmpy", _with_pgmpy(case, pgmpy)),
    ]
    yield Contest("Sample", case.name, timer(case.network.sample, ROWS, 1), rivals)


def formats(case: Case) -> Iterator[Contest]:
    model = _pyagrum(case)

    def pgmpy_read(kind: str, path: Path) -> None:
        getattr(readwrite, f"{kind}Reader")(str(path)).get_model()

    def pgmpy_write(model: Any, kind: str, path: Path) -> None:
        getattr(readwrite, f"{kind}Writer")(model).write(str(path))

    for name, (ending, kind) in FORMATS.items():
        path, copy = _saved(case, ending), case.path(f"copy.{ending}")
        rivals = [("pyAgrum", timer(gum.loadBN, str(path))), ("pgmpy", timer(pgmpy_read, kind, path))]
        yield Contest(f"Read {name}", case.name, timer(Network.load, path), rivals)
        rivals = [
            ("pyAgrum", timer(gum.saveBN, model, str(copy))),
            ("pgmpy", _with_pgmpy(case, pgmpy_write, kind, copy)),
        ]
        yield Contest(f"Write {name}", case.name, timer(case.network.save, copy), rivals)
    yield Contest("Read JSON", case.name, timer(Network.load, _saved(case, "json")))
    yield Contest("Write JSON", case.name, timer(case.network.save, case.path("copy.json")))
    dot = case.path("copy.dot")
    rivals = [("pyAgrum", timer(lambda: dot.write_text(model.toDot())))]
    yield Contest("Write DOT", case.name, timer(case.network.save, dot), rivals)
    for name, ending in {"GraphML": "graphml", "a model string": "txt"}.items():
        yield Contest(f"Write {name}", case.name, timer(case.network.save, case.path(f"copy.{ending}")))
