"""The DAGs of a first population."""

from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeInt

from evo_bn.graph.constraints import Constraints
from evo_bn.graph.dag import sort_topologically
from evo_bn.kernels.bits import add, after, has, size, to_flags, to_rows
from evo_bn.kernels.jit import Array, kernel
from evo_bn.kernels.primitives import stack_floats, stack_words
from evo_bn.operators.core.problem import Problem
from evo_bn.scores.engine.local import Scoring, toggle_scores
from evo_bn.settings import Settings


class Initialiser(Settings):
    def draw(self, problem: Problem, rng: np.random.Generator) -> Array:
        """The parent sets [variable, word] of a DAG that obeys the constraints."""
        raise NotImplementedError


def random_order(problem: Problem, rng: np.random.Generator) -> Array:
    """An order that the required arcs fit."""
    order = rng.permutation(problem.variables)
    sort_topologically(problem.constraints.required, order)
    return order


class Empty(Initialiser):
    """No arcs but the required ones."""

    def draw(self, problem: Problem, rng: np.random.Generator) -> Array:
        return problem.constraints.required.copy()


class RandomDag(Initialiser):
    """Each arc that fits a random order is present with probability `density`."""

    density: Annotated[float, Field(ge=0, le=1)] = 0.05

    def draw(self, problem: Problem, rng: np.random.Generator) -> Array:
        variables, constraints = problem.variables, problem.constraints
        position = np.argsort(random_order(problem, rng))
        lots = rng.random((variables, variables))
        lots[(position[:, None] < position) | ~to_flags(constraints.allowed, variables)] = 1
        lots[to_flags(constraints.required, variables)] = -1
        present = lots < self.density
        if constraints.max_parents < variables:
            present &= lots.argsort(axis=1).argsort(axis=1) < constraints.max_parents
        return to_rows(present)


class K2Seeding(Initialiser):
    """The K2 heuristic on a random order: each variable greedily takes up to `max_parents` predecessors."""

    max_parents: NonNegativeInt = 2

    def draw(self, problem: Problem, rng: np.random.Generator) -> Array:
        dag = problem.constraints.required.copy()
        limit = min(self.max_parents, problem.constraints.max_parents)
        problem.scorer.run(_k2, problem.constraints, random_order(problem, rng), limit, dag)
        return dag


@kernel
def _k2(scoring: Scoring, constraints: Constraints, order: Array, limit: int, dag: Array) -> None:
    scores, earlier = stack_floats(len(dag)), stack_words(dag.shape[1])
    for index in range(len(order)):
        y = order[index]
        while size(dag[y]) < limit:
            toggle_scores(scoring, y, dag[y], scores)
            best, x = y, after(earlier, -1)
            while x >= 0:
                if scores[x] > scores[best] and has(constraints.allowed[y], x) and not has(dag[y], x):
                    best = x
                x = after(earlier, x)
            if best == y:
                break
            add(dag[y], best)
        add(earlier, y)
