"""Structural EM: draw the missing cells from a network, search the completed table, and repeat."""

from dataclasses import replace

import numpy as np

from evo_bn.data.dataset import MISSING, Dataset
from evo_bn.data.labels import counted
from evo_bn.data.limits import MAX_STATES
from evo_bn.graph.pdag import class_of
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.problem import Problem
from evo_bn.parallel.workers import Workers
from evo_bn.scores.emit import EMIT
from evo_bn.search.algorithm import Found
from evo_bn.search.baselines.hill_climbing import HillClimbing
from evo_bn.search.interruption import interruptible
from evo_bn.search.launch import search
from evo_bn.search.monitor import CUT_SHORT, INTERRUPTED, Monitor
from evo_bn.search.settings import Run
from evo_bn.uncertainty.completion import Completion

_ROUNDS = 3  # of brief searches, before the full one
_DRAWS = 5  # between two searches
_SHARE = 0.5  # of the run's limits, for all that comes before the full search


def search_with_gaps(
    run: Run, dataset: Dataset, monitor: Monitor, rng: np.random.Generator
) -> tuple[Problem, Found]:
    """Search a table with missing cells. The problem returned holds the completed table."""
    with interruptible(monitor, Workers()):
        rounds = _Rounds(run, dataset, monitor, rng)
        problem, found = search(run, rounds.completion.table, monitor, rng)
        dag = rounds.supported(problem, found)
    total = problem.scorer.total
    if monitor.stop_reason in CUT_SHORT:
        dag = max(dag, rounds.dag, key=total)
    if (dag != found.dag).any():
        found = Found(dag, notes=found.notes)
    others = [other for other in found.runners_up if total(other) <= total(dag)]
    return problem, replace(found, runners_up=others, notes=(_note(rounds.completion.given), *found.notes))


def completed(run: Run, dataset: Dataset, rng: np.random.Generator) -> Dataset:
    """The table that `search_with_gaps` would score on."""
    rounds = _Rounds(run, dataset, monitor := run.monitor(), rng)
    if monitor.stop_reason == INTERRUPTED:
        raise KeyboardInterrupt
    return rounds.completion.table


class _Rounds:
    """Does the rounds that come before the full search. `dag` is the one that cells were last drawn from."""

    def __init__(self, run: Run, dataset: Dataset, monitor: Monitor, rng: np.random.Generator) -> None:
        self._run, self._monitor, self._rng = run, monitor, rng
        self.completion = Completion(dataset, rng)
        # Drawn from their own columns, many gaps would hide what is related. As a state they do not.
        opening = run.model_copy(update={"algorithm": HillClimbing(), "score": EMIT(), "islands": 1})
        self._round(opening, _with_gaps_as_a_state(self.completion.given), _ROUNDS + 1)
        brief = run.model_copy(update={"algorithm": run.algorithm.brief()})
        for left in range(_ROUNDS, 0, -1):
            if self._spent():
                break
            before = class_of(self.dag)
            self._round(brief, self.completion.table, left)
            if np.array_equal(before, class_of(self.dag)):
                break

    def supported(self, problem: Problem, found: Found) -> Array:
        judge = self._run.algorithm.judge(self._run.score)
        return self.completion.supported(found.dag, judge, problem.constraints)

    def _round(self, run: Run, table: Dataset, rounds_left: int) -> None:
        own = self._monitor.part(_SHARE, rounds_left)
        problem, found = search(run, table, own, self._rng)
        self._monitor.local_scores += own.local_scores
        if own.stop_reason == INTERRUPTED:
            self._monitor.stop(INTERRUPTED)
        self.dag = self.supported(problem, found)
        for _ in range(_DRAWS):
            self.completion.redraw(self.dag)
            if self._spent():
                break

    def _spent(self) -> bool:
        return self._monitor.stopped() or self._monitor.part(_SHARE).stopped()


def _with_gaps_as_a_state(dataset: Dataset) -> Dataset:
    arities = np.minimum(dataset.arities + (dataset.codes.min(axis=1) == MISSING), MAX_STATES)
    codes = dataset.codes % arities.astype(np.int16)[:, None]
    return Dataset.from_codes(dataset.names, [range(arity) for arity in arities], codes, dataset.weights)


def _note(dataset: Dataset) -> str:
    gaps = dataset.codes == MISSING
    share = np.average(gaps.mean(axis=0), weights=dataset.weights)
    columns = counted(int(gaps.any(axis=1).sum()), "column")
    return (
        f"The missing cells of {columns} ({100 * share:.2g}% of the table) were drawn by structural EM, "
        "and the score is that of the completed table. "
        "An edge was kept only if the rows in which both its ends are observed support it."
    )
