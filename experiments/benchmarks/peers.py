"""Other tools' searches, on one core. Each takes a DataFrame of categoricals and times only the search."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from evo_bn.graph.cpdag import Cpdag

Clock = Callable[[], float]
PC_LEVEL = 0.01


@dataclass(frozen=True)
class Outcome:
    """A DAG has no links. A pattern from a constraint-based search need not be a valid class."""

    arcs: tuple[tuple[str, str], ...]
    links: tuple[tuple[str, str], ...]
    seconds: float
    is_dag: bool = False

    def cpdag(self, names: list[str]) -> Cpdag:
        return (
            Cpdag.from_arcs(names, self.arcs) if self.is_dag else Cpdag(tuple(names), self.arcs, self.links)
        )


def timed(search: Callable[[], Any], clock: Clock) -> tuple[Any, float]:
    started = clock()
    return search(), clock() - started


def _codes(frame: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({name: frame[name].cat.codes for name in frame})


def pybnesian_hc(frame: pd.DataFrame, clock: Clock = time.perf_counter) -> Outcome:
    """Its time is the unit H."""
    import pyarrow as pa
    import pybnesian as pbn

    batch = pa.RecordBatch.from_pandas(frame.apply(lambda cells: cells.cat.rename_categories(str)))
    score, start = pbn.BDe(batch, 1.0), pbn.DiscreteBN(list(frame))
    search = pbn.GreedyHillClimbing()
    found, seconds = timed(lambda: search.estimate(pbn.ArcOperatorSet(), score, start), clock)
    return Outcome(tuple(found.arcs()), (), seconds, is_dag=True)


def _pyagrum_learner(frame: pd.DataFrame) -> Any:
    import pyagrum as gum

    # As text, so that it takes no column for numbers to bin.
    learner = gum.BNLearner("s" + _codes(frame).astype(str))
    learner.setNumberOfThreads(1)
    return learner


def _named(learner: Any, pairs: Any) -> tuple[tuple[str, str], ...]:
    return tuple((learner.nameFromId(x), learner.nameFromId(y)) for x, y in sorted(pairs))


def pyagrum_hc(frame: pd.DataFrame, clock: Clock = time.perf_counter) -> Outcome:
    learner = _pyagrum_learner(frame)
    learner.useGreedyHillClimbing()
    learner.useScoreBDeu()
    learner.useNoPrior()
    found, seconds = timed(learner.learnDAG, clock)
    return Outcome(_named(learner, found.arcs()), (), seconds, is_dag=True)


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


def andrey_ges(frame: pd.DataFrame, clock: Clock = time.perf_counter) -> Outcome:
    return _andrey("ges", frame, clock, score_func="local_score_BDeu")


def andrey_pc(frame: pd.DataFrame, clock: Clock = time.perf_counter) -> Outcome:
    return _andrey("pc", frame, clock, indep_test="gsq", alpha=PC_LEVEL)


PEERS = {
    peer.__name__: peer
    for peer in (pybnesian_hc, pyagrum_hc, pyagrum_miic, pyagrum_pc, andrey_ges, andrey_pc)
}
