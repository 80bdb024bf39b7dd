"""Structural EM: draw the missing cells from a network, search the completed table, and repeat."""

from dataclasses import replace

import numpy as np

from evo_bn.data.dataset import MISSING, Dataset
from evo_bn.data.labels import counted
from evo_bn.graph.pdag import class_of
from evo_bn.kernels.bits import to_flags, to_rows
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.problem import Problem
from evo_bn.parallel.workers import Workers
from evo_bn.search.algorithm import Found
from evo_bn.search.interruption import interruptible
from evo_bn.search.launch import search
from evo_bn.search.monitor import CUT_SHORT, INTERRUPTED, Monitor
from evo_bn.search.settings import Run
from evo_bn.uncertainty.averaging import admitted
from evo_bn.uncertainty.completion import Completion, canonical_order, repeated
from evo_bn.uncertainty.forest import forest
from evo_bn.uncertainty.support import Support

_ROUNDS = 3  # of brief searches, before the full one
_SHARE = 0.5  # of the run's limits, for all that comes before the full search
_MOST_ROWS = 40_000  # in those rounds


def search_with_gaps(
    run: Run, dataset: Dataset, monitor: Monitor, rng: np.random.Generator
) -> tuple[Problem, Found]:
    """Search a table with missing cells. The problem returned holds the completed table."""
    with interruptible(monitor, Workers()):
        rounds = _Rounds(run, dataset, monitor, rng)
        problem, found = search(run, rounds.table(), monitor, rng)
        dag = found.dag if found.fitness else rounds.supported(problem, found)
    notes = (*rounds.notes, *found.notes)
    if (dag != found.dag).any():
        return problem, Found(dag, notes=notes, population=found.population, front=found.front)
    return problem, replace(found, notes=notes)


def completed(run: Run, dataset: Dataset, rng: np.random.Generator) -> Dataset:
    """The table that `search_with_gaps` would score on."""
    rounds = _Rounds(run, dataset, monitor := run.monitor(), rng)
    if monitor.stop_reason == INTERRUPTED:
        raise KeyboardInterrupt
    return rounds.whole_table()


class _Rounds:
    """Does the rounds that come before the full search, on a sample if the table is large."""

    def __init__(self, run: Run, dataset: Dataset, monitor: Monitor, rng: np.random.Generator) -> None:
        self._run, self._monitor, self._rng = run, monitor, rng
        # Once their cells are drawn, stray copies of a row could no longer be told.
        evidence = run.score.evidence(dataset)
        self.notes = _notes(dataset, dataset.rows - evidence.rows)
        self._given = sample = repeated(evidence)
        if sample.rows > _MOST_ROWS:
            chosen = canonical_order(sample)[rng.choice(sample.rows, _MOST_ROWS, replace=False)]
            sample = sample.take(np.sort(chosen))
        judge = run.algorithm.judge(run.score)
        self._quick = self._thorough = Support(sample, judge)
        self._sample = self._whole = Completion(sample, rng)
        self._arcs = forest(sample.take(canonical_order(sample)), rng)
        self._improve(self._sample)
        if sample is not self._given and not self._cut_short():
            self._thorough, self._whole = Support(sample, judge, self._given), Completion(self._given, rng)
            self._whole.restart(self._arcs, self._cut_short)
        self._whole.refine(self._arcs, self._spent)

    def whole_table(self) -> Dataset:
        if self._whole.given is not self._given:
            self._whole = Completion(self._given, self._rng)
        if not self._whole.complete:
            self._whole.restart(self._arcs, lambda: False)
        return self._whole.table()

    def table(self) -> Dataset:
        """Completed from the last network. A run that must end now makes do with the sample."""
        if self._sample.given is self._given or not self._cut_short():
            return self._whole.table()
        self.notes.append(
            "The run ended before all rows were completed, so the network, its score and its tables "
            f"come from {_MOST_ROWS:,} random rows."
        )
        return self._sample.table()

    def supported(self, problem: Problem, found: Found) -> Array:
        if self._monitor.stop_reason in CUT_SHORT:
            return self._better(problem, self._quick.pruned(found.dag, problem), self._quick)
        dag = self._thorough.pruned(found.dag, problem)
        return dag if np.array_equal(dag, found.dag) else self._better(problem, dag, self._thorough)

    def _better(self, problem: Problem, dag: Array, support: Support) -> Array:
        """A search that was cut short, or has lost arcs, may be behind the network that was drawn from."""
        earlier = support.pruned(admitted(problem, np.argwhere(self._arcs.T).tolist()), problem)
        return max(dag, earlier, key=problem.scorer.total)

    def _improve(self, completion: Completion) -> None:
        brief = self._run.model_copy(update={"algorithm": self._run.algorithm.brief()})
        completion.restart(self._arcs, self._cut_short)
        for left in range(_ROUNDS, 0, -1):
            if self._spent():
                break
            own = self._monitor.part(_SHARE, left)
            problem, found = search(brief, completion.table(), own, self._rng)
            self._monitor.local_scores += own.local_scores
            if own.stop_reason == INTERRUPTED:
                self._monitor.stop(INTERRUPTED)
            dag = self._better(problem, self._quick.pruned(found.dag, problem), self._quick)
            if np.array_equal(class_of(dag), class_of(to_rows(self._arcs))):
                break
            self._arcs = to_flags(dag, len(dag))
            completion.restart(self._arcs, self._cut_short)

    def _cut_short(self) -> bool:
        return self._monitor.stopped() and self._monitor.stop_reason in CUT_SHORT

    def _spent(self) -> bool:
        return self._monitor.stopped() or self._monitor.part(_SHARE).stopped()


def _notes(dataset: Dataset, copies: int) -> list[str]:
    gaps = dataset.codes == MISSING
    share = np.average(gaps.sum(axis=0, dtype=np.int16), weights=dataset.weights) / len(gaps)
    columns = counted(int(gaps.any(axis=1).sum()), "column")
    notes = [
        f"The missing cells of {columns} ({100 * share:.2g}% of the table) were drawn by structural EM, "
        "and the score is that of the completed table. "
        "An arc was kept only if the rows in which its child and all its parents are observed support it."
    ]
    if copies:
        notes.append(
            f"{copies:,} rows repeat others far beyond what the network predicts, so the completed table "
            "leaves them out. If they are separate cases, give their numbers as `counts`."
        )
    return notes
