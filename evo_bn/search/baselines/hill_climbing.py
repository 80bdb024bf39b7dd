"""Hill climbing over DAGs, plain and with a tabu list."""

import math
from collections import deque
from typing import Literal

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from evo_bn.graph.arcs import may_reverse
from evo_bn.kernels.bits import to_flags, toggle
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.problem import Problem
from evo_bn.search.algorithm import Found
from evo_bn.search.baselines.base import Baseline, Trail
from evo_bn.search.baselines.dag_walk import DagWalk
from evo_bn.search.monitor import Monitor


class HillClimbing(Baseline):
    """Add, delete or reverse the arc that gains most, until none gains."""

    restarts: NonNegativeInt = 0
    perturbation: PositiveInt = 20  # the arcs of the best DAG that a restart reverses or deletes
    ties: Literal["names", "columns"] = "names"  # By columns, their order shapes the answer.

    def explore(self, problem: Problem, trail: Trail, rng: np.random.Generator) -> str:
        walk = DagWalk(problem, trail, np.arange(problem.variables) if self.ties == "columns" else None)
        walk.climb()
        for _ in range(self.restarts):
            walk.jump(self._perturbed(problem, trail.dag.copy(), rng))
            walk.climb()
        return "local_optimum"

    def settled(self, problem: Problem, found: Found, monitor: Monitor) -> Found:
        return found if self.ties == "columns" else super().settled(problem, found, monitor)

    def _perturbed(self, problem: Problem, dag: Array, rng: np.random.Generator) -> Array:
        """Random arcs are reversed or, where that is not allowed, deleted. Additions would only be undone."""
        arcs = np.argwhere(to_flags(dag & ~problem.constraints.required, problem.variables))
        arcs = arcs[np.lexsort(problem.rank[arcs].T)]
        for y, x in rng.permutation(arcs)[: self.perturbation].tolist():
            if may_reverse(problem.constraints, dag, x, y):
                toggle(dag[x], y)
            toggle(dag[y], x)
        return dag


class Tabu(Baseline):
    """Hill climbing that goes on past a local optimum, leaving the pairs it changed last alone."""

    tenure: PositiveInt = 30  # the steps for which a pair stays as it is, unless changing it beats the best
    patience: PositiveInt = 100  # the steps without a better best that end the search

    def explore(self, problem: Problem, trail: Trail, rng: np.random.Generator) -> str:
        walk = DagWalk(problem, trail)
        walk.climb()
        recent: deque[tuple[int, int]] = deque()
        # A small table has too few pairs to hold many.
        tenure = min(self.tenure, max(math.comb(problem.variables, 2) // 3, 1))
        idle = 0
        while idle < self.patience:
            best = trail.best
            pair = walk.step(-math.inf, best - walk.score)
            if pair is None:
                break
            idle = 0 if trail.best > best else idle + 1
            recent.append(pair)
            walk.hold(*pair, True)
            if len(recent) > tenure:
                walk.hold(*recent.popleft(), False)
        return "stagnation"
