"""Among graphs of one score, the plainest: a choice that depends on names, and not on the columns' order."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import groupby
from operator import itemgetter

import numpy as np

from evo_bn.graph.ancestors import find_all_ancestors
from evo_bn.graph.arcs import may_toggle
from evo_bn.graph.constraints import breaches
from evo_bn.graph.pdag import class_of
from evo_bn.kernels.bits import to_flags, to_rows, toggle
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.problem import Problem
from evo_bn.scores.engine.local import toggle_scores
from evo_bn.scores.engine.scorer import rescore
from evo_bn.search.algorithm import Found
from evo_bn.search.monitor import Monitor

# A search that has used up a limit may pass it by this share, and a time limit by at least so many seconds.
_GRACE, _LEAST_SECONDS = 0.02, 0.1
_MOST_ROUNDS = 8  # two or three are usual


def settle_ties(problem: Problem, found: Found, monitor: Monitor, redirects: bool = True) -> Found:
    """Unless it `redirects`, the DAG does not give way to the canonical member of its class."""
    scorer, left = problem.scorer, monitor.budget
    budget = left._replace(
        local_scores=left.local_scores + _GRACE * (monitor.max_local_scores or 0) - 2 * problem.variables,
        deadline=left.deadline + max(_GRACE * (monitor.time_limit or 0), _LEAST_SECONDS),
        target=np.inf,
    )
    before = scorer.requested
    plateau = _Plateau(problem, found.dag, lambda: bool(budget.ended(scorer.requested - before)))
    dag = plateau.plainest(redirects)
    its_class = class_of(dag)
    others = [
        other for other in (found.dag, *found.runners_up) if not np.array_equal(class_of(other), its_class)
    ]
    return replace(found, dag=dag, runners_up=others[: len(found.runners_up)])


class _Plateau:
    """A DAG that makes only changes which leave its score exactly as it is."""

    def __init__(self, problem: Problem, dag: Array, spent: Callable[[], bool]) -> None:
        self._problem, self._dag, self._spent = problem, dag.copy(), spent
        self._arities = problem.scorer.source.arities
        self._plainness = self._arities * problem.variables + problem.rank  # fewer states, and then by name

    def plainest(self, redirects: bool) -> Array:
        for _ in range(_MOST_ROUNDS):
            if redirects:
                self._take_if_tied(self._problem.canonical_member(class_of(self._dag)))
            before = self._dag.copy()
            for copies in self._copies():
                self._exchange(copies)
            for y, arcs in groupby(self._arcs(), itemgetter(1)):
                for x in self._replaceable(y, [x for x, _ in arcs]):
                    self._replace(x, y)
            if np.array_equal(before, self._dag):
                break
        return self._dag

    def _copies(self) -> list[list[int]]:
        """Sets of joined variables that score alike given any one parent, such as a code and its label."""
        sets: dict[int, set[int]] = {}
        top = cache(lambda x: np.nan if self._spent() else self._alone(x).max())
        for x, y in self._arcs():
            if self._arities[x] == self._arities[y] and top(x) == top(y) and not self._spent():
                ours, theirs = self._alone(x), self._alone(y)
                theirs[[x, y]] = theirs[[y, x]]
                if np.array_equal(ours, theirs):
                    joined = sets.get(x, {x}) | sets.get(y, {y})
                    sets |= dict.fromkeys(joined, joined)
        ordered = {tuple(sorted(copies, key=self._plainness.item)) for copies in sets.values()}
        return sorted(map(list, ordered), key=lambda copies: self._plainness[copies[0]])

    def _exchange(self, copies: list[int]) -> None:
        """Give the first the earliest of their places, from which it can take over all their children."""
        variables = len(self._dag)
        find_all_ancestors(self._dag, ancestors := np.empty_like(self._dag))
        place = np.arange(variables)
        place[copies] = sorted(copies, key=np.bitwise_count(ancestors).sum(axis=1).item)
        if place[copies].tolist() != copies:
            self._take_if_tied(to_rows(to_flags(self._dag, variables)[place][:, place]))

    def _replaceable(self, y: int, parents: list[int]) -> list[int]:
        """All, if one adds nothing, or scores alone as another variable does. Both rows are often cached."""
        if self._spent():
            return []
        scores, alone = self._toggles(y, self._dag[y]), self._alone(y)
        is_idle, twins = scores[parents] == scores[y], np.count_nonzero(alone[parents, None] == alone)
        return parents if twins > len(parents) or is_idle.any() else []

    def _replace(self, x: int, y: int) -> None:
        """Drop the parent x, or else put the plainest variable in its place that does as well."""
        dag, constraints = self._dag, self._problem.constraints
        if self._spent() or not may_toggle(constraints, dag, x, y):
            return
        toggle(dag[y], x)
        scores = self._toggles(y, dag[y])
        if scores[y] != scores[x]:
            tied = np.flatnonzero((scores == scores[x]) & ~to_flags(dag[y], len(dag))).tolist()
            tied.sort(key=self._plainness.item)
            toggle(dag[y], next(z for z in tied if z == x or may_toggle(constraints, dag, z, y)))

    def _take_if_tied(self, trial: Array | None) -> None:
        if trial is None or self._spent() or breaches(self._problem.constraints, trial).any():
            return
        changed = (trial != self._dag).any(axis=1)
        scores = np.where([changed, changed], np.nan, 0.0)
        self._problem.scorer.run(rescore, np.array([trial, self._dag]), scores)
        if math.fsum(scores[0]) == math.fsum(scores[1]):
            self._dag = trial

    def _arcs(self) -> list[tuple[int, int]]:
        children, parents = np.nonzero(to_flags(self._dag, len(self._dag)))
        order = np.lexsort((-self._plainness[parents], self._plainness[children]))
        return list(zip(parents[order].tolist(), children[order].tolist(), strict=True))

    def _alone(self, child: int) -> Array:
        """The child's score with each variable as its only parent."""
        return self._toggles(child, np.zeros_like(self._dag[0]))

    def _toggles(self, child: int, parents: Array) -> Array:
        self._problem.scorer.run(toggle_scores, child, parents, scores := np.empty(len(self._dag)))
        return scores
