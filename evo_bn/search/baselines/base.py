"""What the baselines share: keeping the best DAG, the history, and stopping at any point."""

import math

import numpy as np

from evo_bn.kernels.jit import Array
from evo_bn.operators.core.problem import Problem
from evo_bn.search.algorithm import Algorithm, Found, Map
from evo_bn.search.monitor import Monitor


class Stopped(Exception):
    """Unwinds a search whose monitor has ended it."""


class Trail:
    """The DAGs that a search has visited: it keeps the best, and writes the history."""

    def __init__(self, problem: Problem, monitor: Monitor) -> None:
        self._scorer, self._monitor = problem.scorer, monitor
        self._counted = problem.scorer.requested
        self.dag, self.best = problem.first_dag(), -math.inf

    def check(self) -> None:
        """Call between pieces of work. Raises `Stopped` once the run should end."""
        self._count()
        if self._monitor.stopped():
            raise Stopped

    def visit(self, dag: Array, score: float) -> None:
        """Add a row to the history, keep the DAG if it is the best so far, and `check`."""
        self.keep(dag, score)
        if self._monitor.stopped():
            raise Stopped

    def keep(self, dag: Array, score: float) -> None:
        if score > self.best:
            self.dag, self.best = dag.copy(), score
        self._count()
        self._monitor.record(self.best, current=score)

    def _count(self) -> None:
        requested = self._scorer.requested
        self._monitor.local_scores += requested - self._counted
        self._counted = requested


class Baseline(Algorithm):
    """A search that returns the best DAG it has visited."""

    def search(self, problem: Problem, monitor: Monitor, rng: np.random.Generator, map: Map) -> Found:
        trail = Trail(problem, monitor)
        try:
            monitor.stop(self.explore(problem, trail, rng))
        except Stopped:
            if trail.best == -math.inf:
                trail.keep(trail.dag, problem.scorer.total(trail.dag))
        return Found(trail.dag)

    def explore(self, problem: Problem, trail: Trail, rng: np.random.Generator) -> str:
        """Search, visiting DAGs through `trail`, and return the reason for ending."""
        raise NotImplementedError
