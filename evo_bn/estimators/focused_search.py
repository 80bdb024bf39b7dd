"""The greedy search for a classifier's structure."""

from collections.abc import Iterator

import numpy as np

from evo_bn.graph.constraints import breaches
from evo_bn.kernels.bits import to_flags, to_rows, to_set
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.crpdag import Edit, edited, valid_moves
from evo_bn.scores.engine.local import toggle_scores
from evo_bn.search.algorithm import Found
from evo_bn.search.baselines.base import Baseline, Trail
from evo_bn.search.monitor import Monitor

MOST_CELLS = 1 << 24  # in all tables together


class FocusedSearch(Baseline):
    """Local search over C-RPDAGs, for the last variable as the class. The start must be one."""

    def settled(self, problem: Problem, found: Found, monitor: Monitor) -> Found:
        return found  # a plainer graph of the same score may be no C-RPDAG

    def explore(self, problem: Problem, trail: Trail, rng: np.random.Generator) -> str:
        prices, rows = _Prices(problem, trail), problem.first_dag()
        while rows is not None:
            dag = to_flags(rows, problem.variables)
            trail.visit(rows, prices.move_to(rows))
            allowed = (better for better in prices.improvements(dag) if _is_allowed(problem, better))
            rows = next(map(to_rows, allowed), None)
        return "local_optimum"


def _is_allowed(problem: Problem, dag: Array) -> bool:
    # K2 and BDeu charge nothing for configurations that never occur, but the fitted tables hold them all.
    log_arities = np.log(problem.scorer.source.arities)
    fits = np.logaddexp.reduce(dag @ log_arities + log_arities) <= np.log(MOST_CELLS)
    return fits and not breaches(problem.constraints, to_rows(dag)).any()


class _Prices:
    """The exact gain of every move, under any decomposable score."""

    def __init__(self, problem: Problem, trail: Trail) -> None:
        self._scorer, self._trail, self._c = problem.scorer, trail, problem.variables - 1
        variables = range(problem.variables)
        self._alone = np.array([self._scorer.local(x, ()) for x in variables])
        self._as_child = np.array([self._scorer.local(x, {self._c} - {x}) for x in variables]) - self._alone
        self._toggled = np.empty((len(variables),) * 2)
        self._rows: Array = None

    def move_to(self, rows: Array) -> float:
        """Return the score of this DAG."""
        changed = range(len(rows)) if self._rows is None else np.flatnonzero((rows != self._rows).any(axis=1))
        for y in changed:
            self._scorer.run(toggle_scores, int(y), rows[y], self._toggled[y])
            self._trail.check()
        self._rows = rows
        return float(self._toggled.trace())

    def improvements(self, dag: Array) -> Iterator[Array]:
        """The neighbours that score higher, best first."""
        moves = valid_moves(dag, self._c)
        gains = {edit: self._gains(dag, edit, *moves[edit]) for edit in Edit if len(moves[edit][0])}
        while gains:
            edit = max(gains, key=lambda edit: gains[edit].max())
            best = gains[edit].argmax()
            if gains[edit][best] <= 0:
                return
            gains[edit][best] = 0
            yield edited(dag, self._c, edit, moves[edit][0][best], moves[edit][1][best])

    def _gains(self, dag: Array, edit: Edit, x: Array, y: Array) -> Array:
        c, now = self._c, self._toggled.diagonal()
        if edit is Edit.ADD_CHILD:
            return self._as_child[x]
        if edit is Edit.DELETE_CHILD:
            return self._alone[x] - now[x]
        if edit is Edit.ADD_TWO_PARENTS:
            linked, row = np.unique(y, return_inverse=True)
            with_two = np.empty((len(linked), len(dag)))
            for z, scores in zip(linked, with_two, strict=True):
                self._scorer.run(toggle_scores, c, to_set([z], len(dag)), scores)
            return with_two[row, x] - now[c] - self._as_child[y]
        if edit is Edit.DELETE_PARENT and len(x) == 2:
            return self._alone[c] - now[c] + self._as_child[x[::-1]]
        return self._toggled[y, x] - now[y]
