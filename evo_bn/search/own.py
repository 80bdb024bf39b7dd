"""An algorithm written as a plain function, which may be a call of an outside learner."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evo_bn.errors import InputError
from evo_bn.kernels.bits import to_rows
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.individual import parents_from
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.functions import FromFunction
from evo_bn.search.algorithm import Found
from evo_bn.search.baselines.base import Baseline, Trail
from evo_bn.search.monitor import Monitor


class FunctionAlgorithm(Baseline, FromFunction):
    """`function(problem, rng)` returns booleans [from, to], or yields such graphs until a limit stops it."""

    arguments = ("problem", "rng")

    def explore(self, problem: Problem, trail: Trail, rng: np.random.Generator) -> str:
        answer = self.call(problem, rng)
        if not isinstance(answer, Iterator):
            trail.keep(dag := self._checked(problem, answer), problem.scorer.total(dag))
            return "finished"
        for arcs in answer:
            trail.visit(dag := self._checked(problem, arcs), problem.scorer.total(dag))
        if trail.best == -np.inf:
            raise InputError(f"{self.title} yielded no graph.")
        return "finished"

    def settled(self, problem: Problem, found: Found, monitor: Monitor) -> Found:
        return found  # its answer is judged as it gave it

    def _checked(self, problem: Problem, arcs: Any) -> Array:
        dag = parents_from(arcs, problem.variables, self.title)
        # The user never forbade the arcs at a constant column, so they are no fault.
        idle = problem.scorer.source.uninformative()
        dag &= ~to_rows(idle[:, None] | idle) | problem.constraints.required
        problem.check(dag, f"{self.title} gave a graph that")
        return dag
