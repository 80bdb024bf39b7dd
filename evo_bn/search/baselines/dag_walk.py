"""A DAG that moves by its best addition, deletion or reversal of an arc."""

from typing import NamedTuple

import numpy as np

from evo_bn.graph.ancestors import find_all_ancestors
from evo_bn.graph.arcs import may_reverse, may_toggle
from evo_bn.graph.constraints import Constraints
from evo_bn.kernels.bits import add, after, has, remove, toggle
from evo_bn.kernels.jit import Array, kernel
from evo_bn.operators.core.problem import Problem
from evo_bn.scores.engine.local import toggle_scores
from evo_bn.search.baselines.base import Trail


class Position(NamedTuple):
    dag: Array
    scores: Array  # float64 [child, x]: the family's score with x toggled; unchanged on the diagonal
    tops: Array  # float64 [child]: the highest of each row of scores
    held: Array  # uint64 [variable, word], symmetric: the pairs that are tabu
    rank: Array  # int64 [variable]
    ancestors: Array  # working space


class DagWalk:
    def __init__(self, problem: Problem, trail: Trail, rank: Array | None = None) -> None:
        self._problem, self._trail = problem, trail
        variables, dag = problem.variables, problem.first_dag()
        scores = np.empty((variables, variables)), np.empty(variables)
        held, ancestors = np.zeros((2, *dag.shape), np.uint64)
        self._at = Position(dag, *scores, held, problem.rank if rank is None else rank, ancestors)
        self._rescore(*range(variables))

    def step(self, least_gain: float = 0.0, release: float = 0.0) -> tuple[int, int] | None:
        """Make the best move that gains more than `least_gain`, and return its pair.

        A held pair moves only for more than `release`.
        """
        x, y, reverses = _make_best_move(self._at, self._problem.constraints, least_gain, release)
        if x < 0:
            return None
        self._rescore(*((x, y) if reverses else (y,)))
        return x, y

    def climb(self) -> None:
        while self.step():
            pass

    def jump(self, dag: Array) -> None:
        changed = np.flatnonzero((dag != self._at.dag).any(axis=1))
        self._at.dag[:] = dag
        self._rescore(*changed.tolist())

    def hold(self, x: int, y: int, held: bool) -> None:
        for first, second in ((x, y), (y, x)):
            (add if held else remove)(self._at.held[first], second)

    def _rescore(self, *children: int) -> None:
        at = self._at
        for index, y in enumerate(children):
            if index:
                self._trail.check()
            self._problem.scorer.run(toggle_scores, y, at.dag[y], at.scores[y])
            at.tops[y] = at.scores[y].max()
        self.score = float(at.scores.trace())
        self._trail.visit(at.dag, self.score)


@kernel
def _make_best_move(
    at: Position, constraints: Constraints, least_gain: float, release: float
) -> tuple[int, int, bool]:
    """Return the arc x→y that was added, deleted or reversed, and whether it was reversed; x = −1 if none.

    Ties go to the x and then the y of the lowest rank, and to a reversal last.
    """
    dag, scores, held = at.dag, at.scores, at.held
    best, best_x, best_y, reverses, first = least_gain, -1, -1, False, -1
    # The highest gains mostly stay barred by a cycle, and a search for each would take most of a step.
    find_all_ancestors(dag, at.ancestors)
    for y in range(len(dag)):
        if at.tops[y] - scores[y, y] < best:
            continue
        for x in range(len(dag)):
            gain, place = scores[y, x] - scores[y, y], at.rank[x] * len(dag) + at.rank[y]
            leads = (gain > best or (gain == best and place < first)) and not has(at.ancestors[x], y)
            if leads and (gain > release or not has(held[y], x)) and may_toggle(constraints, dag, x, y):
                best, best_x, best_y, first = gain, x, y, place
    for y in range(len(dag)):
        x = after(dag[y], -1)
        while x >= 0:
            gain = (scores[y, x] - scores[y, y]) + (scores[x, y] - scores[x, x])
            place = at.rank[x] * len(dag) + at.rank[y]
            leads = gain > best or (gain == best and reverses and place < first)
            if leads and (gain > release or not has(held[y], x)) and may_reverse(constraints, dag, x, y):
                best, best_x, best_y, reverses, first = gain, x, y, True, place
            x = after(dag[y], x)
    if best_x >= 0:
        toggle(dag[best_y], best_x)
    if reverses:
        toggle(dag[best_x], best_y)
    return best_x, best_y, reverses
