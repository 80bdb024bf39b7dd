"""Other tools' searches, on one core. Each takes a DataFrame of categoricals and times only the search."""

import math
import os
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import xlogy
from worker import in_worker

Clock = Callable[[], float]
# A score in Python: from the counts [configuration, state] and the number of configurations.
OfCounts = Callable[[np.ndarray, float], float]
PC_LEVEL = 0.01
# Each tool's names for the scores that it has.
PYBNESIAN_SCORES = {"bdeu": "BDe", "bic": "BIC"}
PYAGRUM_SCORES = {
    "bdeu": "BDeu",
    "k2": "K2",
    "bd": "BD",
    "bde": "BD",
    "bic": "BIC",
    "aic": "AIC",
    "loglik": "Log2Likelihood",
}
PGMPY_SCORES = {"bdeu": "bdeu", "bds": "bds", "k2": "k2", "bic": "bic-d", "aic": "aic-d", "loglik": "ll-d"}
ANDREY_SCORES = {"bdeu": "local_score_BDeu", "bic": "local_score_BIC_categorical"}


@dataclass(frozen=True)
class Outcome:
    """A DAG has no links. A pattern from a constraint-based search need not be a valid class."""

    arcs: tuple[tuple[str, str], ...]
    links: tuple[tuple[str, str], ...]
    seconds: float
    is_dag: bool = False

    def cpdag(self, names: list[str]) -> Any:
        from evo_bn.graph.cpdag import Cpdag  # The worker imports this file too.

        return (
            Cpdag.from_arcs(names, self.arcs) if self.is_dag else Cpdag(tuple(names), self.arcs, self.links)
        )


@dataclass(frozen=True)
class Job:
    """What to ask of a search, in evo-bn's terms. A peer must be given only what it has."""

    score: str | OfCounts = "bdeu"
    required: Sequence[tuple[str, str]] = ()
    forbidden: Sequence[tuple[str, str]] = ()
    max_parents: int | None = None
    weights: np.ndarray | None = None
    prior: Path | None = None  # the network file for "bde"


PLAIN = Job()


def timed(search: Callable[[], Any], clock: Clock) -> tuple[Any, float]:
    started = clock()
    return search(), clock() - started


def cpu_clock() -> float:
    """The CPU time of this process and of those that it has waited for."""
    spent = os.times()
    return time.process_time() + spent.children_user + spent.children_system


def bic(counts: np.ndarray, configurations: float) -> float:
    totals = counts.sum(axis=1)
    fit = xlogy(counts, counts).sum() - xlogy(totals, totals).sum()
    return fit - np.log(totals.sum()) / 2 * configurations * (counts.shape[1] - 1)


@in_worker
def worker_python() -> str:
    return sys.executable


@in_worker
def script_seconds(setup: str, script: str, names: dict[str, Any]) -> float:
    """The CPU time of `script`. Both start with the variables in `names`."""
    exec(setup, names)
    return timed(lambda: exec(script, names), cpu_clock)[1]


@in_worker
def flop(numbers: np.ndarray, clock: Clock) -> tuple[np.ndarray, float]:
    """At twice BIC's penalty. In the matrix, 1 is an arc and 2 a link."""
    import flopsearch

    return timed(lambda: np.array(flopsearch.flop(numbers, 2.0, restarts=20)), clock)


def _codes(frame: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({name: frame[name].cat.codes for name in frame})


def _local_score(frame: pd.DataFrame, of_counts: OfCounts) -> Callable[[str, Sequence[str]], float]:
    """The peers leave the counting to a score in Python. This is the quick way with NumPy."""
    codes = {name: frame[name].cat.codes.to_numpy(np.intp) for name in frame}
    arities = {name: len(frame[name].cat.categories) for name in frame}

    def local(child: str, parents: Sequence[str]) -> float:
        cells = 0
        for name in (*parents, child):
            cells = cells * arities[name] + codes[name]
        configurations = math.prod(arities[name] for name in parents)
        counts = np.bincount(cells, minlength=configurations * arities[child])
        return of_counts(counts.reshape(configurations, -1), configurations)

    return local


@in_worker
def pybnesian_hc(frame: pd.DataFrame, clock: Clock = time.perf_counter, job: Job = PLAIN) -> Outcome:
    """For the plain job, its time is the unit H."""
    import pyarrow as pa
    import pybnesian as pbn

    class InPython(pbn.Score):
        def has_variables(self, variables: Any) -> bool:
            return True

        def compatible_bn(self, model: Any) -> bool:
            return True

        def local_score(self, model: Any, child: str, parents: list[str] | None = None) -> float:
            return local(child, model.parents(child) if parents is None else parents)

    batch = pa.RecordBatch.from_pandas(frame.apply(lambda cells: cells.cat.rename_categories(str)))
    if callable(job.score):
        local, score = _local_score(frame, job.score), InPython()
    else:
        score = getattr(pbn, PYBNESIAN_SCORES[job.score])(batch)
    start, search = pbn.DiscreteBN(list(frame)), pbn.GreedyHillClimbing()
    limits = {
        "arc_whitelist": job.required,
        "arc_blacklist": job.forbidden,
        "max_indegree": job.max_parents or 0,
    }
    found, seconds = timed(lambda: search.estimate(pbn.ArcOperatorSet(), score, start, **limits), clock)
    return Outcome(tuple(found.arcs()), (), seconds, is_dag=True)


def _pyagrum_learner(frame: pd.DataFrame) -> Any:
    import pyagrum as gum

    # As text, so that it takes no column for numbers to bin.
    learner = gum.BNLearner("s" + _codes(frame).astype(str))
    learner.setNumberOfThreads(1)
    return learner


def _named(learner: Any, pairs: Any) -> tuple[tuple[str, str], ...]:
    return tuple((learner.nameFromId(x), learner.nameFromId(y)) for x, y in sorted(pairs))


def _pyagrum_search(learner: Any, clock: Clock, job: Job) -> Outcome:
    import pyagrum as gum

    getattr(learner, f"useScore{PYAGRUM_SCORES[job.score]}")()
    learner.useNoPrior()
    if job.score == "bd":
        learner.useSmoothingPrior(1)
    if job.score == "bde":
        learner.useDirichletPrior(gum.loadBN(str(job.prior)), 1.0)
    for arc in job.required:
        learner.addMandatoryArc(*arc)
    for arc in job.forbidden:
        learner.addForbiddenArc(*arc)
    if job.max_parents:
        learner.setMaxIndegree(job.max_parents)
    for row, weight in enumerate(() if job.weights is None else job.weights):
        learner.setRecordWeight(row, weight)
    found, seconds = timed(learner.learnDAG, clock)
    return Outcome(_named(learner, found.arcs()), (), seconds, is_dag=True)


def pyagrum_hc(frame: pd.DataFrame, clock: Clock = time.perf_counter, job: Job = PLAIN) -> Outcome:
    learner = _pyagrum_learner(frame)
    learner.useGreedyHillClimbing()
    return _pyagrum_search(learner, clock, job)


def pyagrum_tabu(frame: pd.DataFrame, clock: Clock = time.perf_counter, job: Job = PLAIN) -> Outcome:
    learner = _pyagrum_learner(frame)
    learner.useLocalSearchWithTabuList()
    return _pyagrum_search(learner, clock, job)


def pyagrum_miic(frame: pd.DataFrame, clock: Clock = time.perf_counter) -> Outcome:
    learner = _pyagrum_learner(frame)
    learner.useMIIC()
    found, seconds = timed(learner.learnDAG, clock)
    return Outcome(_named(learner, found.arcs()), (), seconds, is_dag=True)


def pyagrum_pc(frame: pd.DataFrame, clock: Clock = time.perf_counter) -> Outcome:
    learner = _pyagrum_learner(frame)
    learner.usePC()
    learner.useG2Test()
    learner.setPCAlpha(PC_LEVEL)
    learner.setPCStable(True)
    found, seconds = timed(learner.learnPDAG, clock)
    return Outcome(_named(learner, found.arcs()), _named(learner, found.edges()), seconds)


def _andrey(method: str, frame: pd.DataFrame, clock: Clock, **settings: Any) -> Outcome:
    import andrey

    codes = _codes(frame)
    found, seconds = timed(lambda: getattr(andrey, method)(codes, **settings), clock)
    edges = found.structure.oriented_edges()
    arcs = tuple((x, y) for x, y, kind in edges if kind == "directed")
    return Outcome(arcs, tuple((x, y) for x, y, kind in edges if kind != "directed"), seconds)


def andrey_search(method: str, frame: pd.DataFrame, clock: Clock, job: Job = PLAIN) -> Outcome:
    import andrey

    known = job.required or job.forbidden
    knowledge = andrey.Knowledge(required=job.required, forbidden=job.forbidden) if known else None
    return _andrey(method, frame, clock, score_func=ANDREY_SCORES[job.score], knowledge=knowledge)


def andrey_ges(frame: pd.DataFrame, clock: Clock = time.perf_counter) -> Outcome:
    return andrey_search("ges", frame, clock)


def andrey_pc(frame: pd.DataFrame, clock: Clock = time.perf_counter) -> Outcome:
    return _andrey("pc", frame, clock, indep_test="gsq", alpha=PC_LEVEL)


def pgmpy_hc(frame: pd.DataFrame, clock: Clock = time.perf_counter, job: Job = PLAIN) -> Outcome:
    from pgmpy.causal_discovery import ExpertKnowledge, HillClimbSearch
    from pgmpy.structure_score import BaseStructureScore

    class InPython(BaseStructureScore):
        def _local_score(self, child: str, parents: tuple[str, ...]) -> float:
            return local(child, parents)

    if callable(job.score):
        local, score = _local_score(frame, job.score), InPython(frame)
    else:
        score = PGMPY_SCORES[job.score]
    known = ExpertKnowledge(required_edges=list(job.required), forbidden_edges=list(job.forbidden))
    search = HillClimbSearch(
        score, max_indegree=job.max_parents, expert_knowledge=known, return_type="dag", show_progress=False
    )
    found, seconds = timed(lambda: search.fit(frame).causal_graph_, clock)
    return Outcome(tuple(found.edges), (), seconds, is_dag=True)


PEERS = {
    peer.__name__: peer
    for peer in (pybnesian_hc, pyagrum_hc, pyagrum_miic, pyagrum_pc, andrey_ges, andrey_pc)
}
