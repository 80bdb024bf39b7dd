"""Larrañaga's genetic algorithm: it breeds orders of the variables, and K2 makes a DAG of each."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from evo_bn.graph.dag import sort_topologically
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.initialisers import k2
from evo_bn.search.algorithm import Found
from evo_bn.search.baselines.base import Baseline, Trail
from evo_bn.search.monitor import Monitor
from evo_bn.search.ties import settle_ties

_BRIEF_PATIENCE = 50


class K2Orders(Baseline):
    """A genetic algorithm over orders, each judged by the K2 heuristic (Larrañaga et al. 1996)."""

    population: Annotated[int, Field(ge=2)] = 50
    max_parents: NonNegativeInt = 4
    mutation_rate: Annotated[float, Field(ge=0, le=1)] = 0.2  # the share of children that are mutated
    patience: PositiveInt = 500  # the children without a better score that end the search

    def brief(self) -> Self:
        return self.model_copy(update={"patience": min(self.patience, _BRIEF_PATIENCE)})

    def settled(self, problem: Problem, found: Found, monitor: Monitor) -> Found:
        return settle_ties(problem, found, monitor)

    def explore(self, problem: Problem, trail: Trail, rng: np.random.Generator) -> str:
        def judged(order: Array, required: Array = problem.constraints.required) -> tuple[float, Array]:
            sort_topologically(required, order)
            dag = k2(problem, order, self.max_parents, trail.affordable)
            trail.visit(dag, score := problem.scorer.total(dag))
            return score, order

        population = []
        if problem.start is not None:
            trail.visit(problem.start, problem.scorer.total(problem.start))
            population.append(judged(rng.permutation(problem.variables), problem.start))
        while len(population) < self.population:
            population.append(judged(rng.permutation(problem.variables)))
        chances, idle = np.arange(self.population, 0, -1), 0  # by rank
        while idle < self.patience:
            population.sort(key=lambda member: -member[0])
            ours, theirs = rng.choice(self.population, 2, replace=False, p=chances / chances.sum())
            child = cycle_crossover(population[ours][1], population[theirs][1], rng)
            best = trail.best
            score, child = judged(displaced(child, rng) if rng.random() < self.mutation_rate else child)
            if score > population[-1][0]:
                population[-1] = score, child
            idle = 0 if score > best else idle + 1
        return "stagnation"


def cycle_crossover(ours: Array, theirs: Array, rng: np.random.Generator) -> Array:
    """Each variable keeps the place that it has in one parent, chosen by lot for each cycle of places."""
    child, our_place = np.full_like(ours, -1), np.argsort(ours)
    for place, from_ours in enumerate(rng.random(len(ours)) < 0.5):
        while child[place] < 0:
            child[place] = ours[place] if from_ours else theirs[place]
            place = our_place[theirs[place]]
    return child


def displaced(order: Array, rng: np.random.Generator) -> Array:
    """A stretch of the order moves to another place."""
    first, last = np.sort(rng.integers(len(order), size=2))
    rest = np.delete(order, slice(first, last + 1))
    return np.insert(rest, rng.integers(len(rest) + 1), order[first : last + 1])
