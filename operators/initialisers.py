"""The DAGs of a first population."""

from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeInt

from evo_bn.graph.constraints import Constraints
from evo_bn.graph.dag import sort_topologically
from evo_bn.kernels.bits import add, after, assign, intersect, remove, size, subtract, to_flags, to_rows
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import stack_floats, stack_words
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.core.turn import TURN
from evo_bn.scores.engine.local import Scoring, local_score, row_cost, toggle_scores
from evo_bn.settings import Settings


class Initialiser(Settings):
    """Makes the graphs of a first population. To add one, write `draw`; fields are its settings."""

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
        return k2(problem, random_order(problem, rng), self.max_parents, TURN.get().left(problem.scorer))


def k2(problem: Problem, order: Array, max_parents: int, local_scores: float) -> Array:
    """The K2 heuristic on an order that the required arcs fit. It ends rather than pass `local_scores`."""
    dag, limit = problem.constraints.required.copy(), min(max_parents, problem.constraints.max_parents)
    problem.scorer.run(_k2, problem.constraints, order, limit, float(local_scores), dag)
    return dag


@kernel
def _k2(scoring: Scoring, given: Constraints, order: Array, limit: int, left: float, dag: Array) -> None:
    scores, earlier, candidates = stack_floats(len(dag)), stack_words(dag.shape[1]), stack_words(dag.shape[1])
    for index in range(len(order)):
        y = order[index]
        assign(candidates, earlier)
        intersect(candidates, given.allowed[y])
        subtract(candidates, dag[y])
        add(earlier, y)
        while size(dag[y]) < limit and size(candidates) > 0:
            left -= size(candidates) + 1
            if left < 0:
                return
            _score_additions(scoring, y, dag[y], candidates, scores)
            best, x = y, after(candidates, -1)
            while x >= 0:
                best = x if scores[x] > scores[best] else best
                x = after(candidates, x)
            if best == y:
                break
            add(dag[y], best)
            remove(candidates, best)


@helper
def _score_additions(scoring: Scoring, y: int, family: Array, candidates: Array, out: Array) -> None:
    """Like `toggle_scores`, but only the candidates count as work."""
    if row_cost(scoring, y, family) < len(out):
        toggle_scores(scoring, y, family, out)
        scoring.requested[0] += size(candidates) + 1 - len(out)
        return
    out[y], x = local_score(scoring, y, family), after(candidates, -1)
    while x >= 0:
        add(family, x)
        out[x] = local_score(scoring, y, family)
        remove(family, x)
        x = after(candidates, x)
