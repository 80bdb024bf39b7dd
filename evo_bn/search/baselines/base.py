"""What the baselines share: keeping the best DAG, the history, and stopping at any point."""

import math

import numpy as np

from evo_bn.kernels.jit import Array
from evo_bn.operators.core.problem import Problem
from evo_bn.search.algorithm import Algorithm, Found, Map
from evo_bn.search.monitor import Monitor
from evo_bn.search.ties import settle_ties


class Stopped(Exception):
    """Unwinds a search whose monitor has ended it."""


class Trail:
    """The DAGs that a search has visited: it keeps the best, and writes the history."""

    def __init__(self, problem: Problem, monitor: Monitor) -> None:
        self._scorer, self._monitor = problem.scorer, monitor
        self._counted = problem.scorer.requested
        self.dag, self.best = problem.first_dag(), -math.inf

    @property
    def affordable(self) -> float:
        """The local scores that the next piece of work may request. It may pass that by a row of toggles."""
        self._count()
        # A search that has visited nothing must also score the graph that it returns.
        reserved = len(self.dag) * (2 if self.best == -math.inf else 1)
        return self._monitor.budget.local_scores - reserved + 1

    def check(self) -> None:
        """Call between pieces of work. Raises `Stopped` once the run should end."""
        affordable = self.affordable
        if self._monitor.stopped() or affordable <= 0:
            self._monitor.stop("max_local_scores")
            raise Stopped

    def visit(self, dag: Array, score: float) -> None:
        """Add a row to the history, keep the DAG if it is the best so far, and `check`."""
        self.keep(dag, score)
        self.check()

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
            elif monitor.local_scores > monitor.logbook[-1]["local_scores"]:
                trail.keep(trail.dag, trail.best)  # so that the history ends with all the work
        return self.settled(problem, Found(trail.dag), monitor)

    def settled(self, problem: Problem, found: Found, monitor: Monitor) -> Found:
        # A climb's DAG is a local optimum, which another member of its class may not be.
        return settle_ties(problem, found, monitor, redirects=monitor.stop_reason == "optimum")

    def explore(self, problem: Problem, trail: Trail, rng: np.random.Generator) -> str:
        """Search, visiting DAGs through `trail`, and return the reason for ending."""
        raise NotImplementedError
