"""Which arcs the observed cells support. Drawn cells repeat what a network said, and are no evidence."""

import numpy as np

from evo_bn.data.dataset import MISSING, Dataset
from evo_bn.kernels.bits import to_flags, to_rows
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.problem import Problem
from evo_bn.scores.base import Score
from evo_bn.scores.engine.scorer import Scorer


class Support:
    """Tests a family with gaps on the rows in which all its members are observed.

    What fails in `given` gets another test in `whole`, if that is the table which `given` samples.
    """

    def __init__(self, given: Dataset, score: Score, whole: Dataset | None = None) -> None:
        self._tables, self._score = [given] if whole is None else [given, whole], score
        self._gappy = self._tables[-1].codes.min(axis=1) == MISSING
        self._known: dict[tuple[float | None, tuple[int, ...]], list[float]] = {}

    def pruned(self, dag: Array, problem: Problem) -> Array:
        """The DAG without the arcs that do not pay for themselves."""
        arcs, required = (to_flags(rows, len(dag)) for rows in (dag, problem.constraints.required))
        for child in range(len(dag)):
            # One at a time: a parent may fail only because a false one has thinned the rows.
            while (arcs[child] & ~required[child]).any():
                parents = np.flatnonzero(arcs[child])
                if not self._gappy[[child, *parents]].any():
                    break
                gains = np.where(required[child, parents], np.inf, self._gains(problem, child, parents))
                if gains.min() > 0:
                    break
                failed = parents[gains <= 0].tolist()
                arcs[child, max(failed, key=lambda x: _without(problem, child, parents, x))] = False
        return to_rows(arcs)

    def _gains(self, problem: Problem, child: int, parents: Array) -> list[float]:
        level, family = key = problem.scorer.source.level, (child, *parents.tolist())
        if key not in self._known:
            for table in self._tables:
                self._known[key] = self._tested(table.select(family), level)
                if min(self._known[key]) > 0:
                    break
        return self._known[key]

    def _tested(self, family: Dataset, level: float | None) -> list[float]:
        rows, parents = family.codes.min(axis=0) != MISSING, set(range(1, len(family.names)))
        if rows.sum() < 2:
            return [-np.inf] * len(parents)
        part = family.take(rows)
        scorer = Scorer(self._score.for_part(part.names, level).on(part), cache_megabytes=0.05)
        return [scorer.local(0, parents) - scorer.local(0, parents - {x}) for x in sorted(parents)]


def _without(problem: Problem, child: int, parents: Array, parent: int) -> float:
    """Among parents that fail, the completed table tells which matters least."""
    return problem.scorer.local(child, parents[parents != parent].tolist())
