"""PC-stable: the structure from tests of conditional independence."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Literal

import numpy as np
from pydantic import NonNegativeInt

from evo_bn.errors import InputError
from evo_bn.graph.pdag import Pdag, class_of
from evo_bn.kernels.bits import to_flags, to_rows
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.problem import Problem
from evo_bn.scores.base import Probability, Score
from evo_bn.scores.mit import MIT
from evo_bn.search.algorithm import Algorithm, Found, Map
from evo_bn.search.baselines.base import Stopped, Trail
from evo_bn.search.baselines.orientation import force_dag, orient
from evo_bn.search.baselines.skeleton import Level, Skeleton, conclude, next_test, run_tests
from evo_bn.search.monitor import Monitor

# The p-value for the independence of two variables given others, all by name.
Test = Callable[[Hashable, Hashable, tuple[Hashable, ...]], float]
_ROWS_PER_CALL = 10**7
_EDGES_WHEN_STOPPED = 2  # per variable


class PC(Algorithm):
    """Remove each edge whose ends test as independent given some neighbours, then orient the rest."""

    alpha: Probability = 0.01
    test: Literal["g2", "g2-adjusted"] | Test = "g2"
    max_given: NonNegativeInt | None = None  # the most variables that a test conditions on

    def search(self, problem: Problem, monitor: Monitor, rng: np.random.Generator, map: Map) -> Found:
        if problem.start is not None:
            raise InputError("PC starts from the complete graph, so it takes no `start`.")
        trail, constraints, notes = Trail(problem, monitor), problem.constraints, []
        # Variables are numbered by `preference` from here on, so that no tie depends on the columns' order.
        columns = problem.space.preference
        allowed, required = (
            _renumbered(rows, columns) for rows in (constraints.allowed, constraints.required)
        )
        skeleton = Skeleton(allowed | allowed.T, required | required.T, self.alpha)
        try:
            most_given = problem.variables if self.max_given is None else self.max_given
            skeleton.thin(partial(self._run_tests, problem, trail), most_given)
        except Stopped:
            skeleton.adjacent = _strongest_edges(skeleton) | required | required.T
            notes.append("PC was stopped before its tests were done. The graph has the strongest edges left.")
        pattern, skipped = orient(skeleton, allowed, required)
        if skipped:
            notes.append(f"PC's tests disagree: {skipped:,} v-structures were left out for stronger ones.")
        found = _as_found(problem, skeleton, pattern, required, notes)
        trail.keep(found.dag, problem.scorer.total(found.dag))
        monitor.stop("finished")
        return found

    def judge(self, score: Score) -> Score:
        """PC goes by G² tests, whatever the score."""
        return MIT(confidence=min(1 - self.alpha, 1 - 1e-15))

    def _run_tests(self, problem: Problem, trail: Trail, level: Level) -> None:
        scorer, columns = problem.scorer, problem.space.preference
        if not callable(self.test):
            test, extra = scorer.source.independence_test(self.test == "g2-adjusted")
            address = scorer.address_of(test, extra, columns, 0.0, np.zeros(1))
            tests = max(_ROWS_PER_CALL // max(scorer.source.rows_per_score, 1000), 1)
            while scorer.run(run_tests, level, columns, address, extra, _affordable(tests, trail)):
                trail.check()
        else:
            while next_test(level):
                x, *given, y = (scorer.source.names[column] for column in columns[level.asked])
                p_value = float(self.test(x, y, tuple(given)))
                if not 0 <= p_value <= 1:
                    raise InputError(
                        f"The test gave the p-value {p_value} for {x!r} and {y!r} given {given}."
                    )
                conclude(level, p_value, 1 - p_value)
                trail.check()


def _affordable(tests: int, trail: Trail) -> int:
    """A test counts as two local scores."""
    return max(int(min(tests, trail.affordable / 2)), 1)


def _renumbered(rows: Array, order: Array) -> Array:
    """Sets as flags, with the variables in this order."""
    return to_flags(rows, len(rows))[order][:, order]


def _strongest_edges(skeleton: Skeleton) -> Array:
    strength = np.triu(skeleton.association * skeleton.adjacent)
    ranked = np.argsort(-strength, axis=None, kind="stable")[: _EDGES_WHEN_STOPPED * len(strength)]
    kept = np.zeros(strength.shape, bool)
    kept.flat[ranked] = strength.flat[ranked] > 0
    return kept | kept.T


def _as_found(
    problem: Problem, skeleton: Skeleton, pattern: Pdag, required: Array, notes: list[str]
) -> Found:
    back, limit = np.argsort(problem.space.preference), problem.constraints.max_parents
    by_column = Pdag(*(to_rows(_renumbered(rows, back)) for rows in pattern))
    if (member := problem.canonical_member(by_column)) is not None:
        # The pattern's own arcs include those that only the constraints force.
        return Found(problem.canonical_member(class_of(member)), pattern=by_column, notes=notes)
    arcs = to_flags(force_dag(pattern), problem.variables)
    strength = np.where(arcs, np.where(required, np.inf, skeleton.association), -1)
    kept = arcs & (np.argsort(-strength, axis=1, kind="stable").argsort(axis=1) < limit)
    if dropped := int((arcs & ~kept).sum()):
        notes.append(f"To keep to max_parents={limit}, PC's weakest arcs were dropped: {dropped:,}.")
    else:
        notes.append("No DAG fits PC's pattern exactly, so its links were directed one by one.")
    return Found(problem.canonical_member(class_of(to_rows(kept[back][:, back]))), notes=notes)
