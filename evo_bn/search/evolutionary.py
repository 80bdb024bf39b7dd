"""The settings and toolbox entries that all evolutionary algorithms share."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from deap.base import Toolbox
from pydantic import Field, NonNegativeInt, PositiveInt

from evo_bn.operators.individual import Individual, clone
from evo_bn.operators.problem import Problem
from evo_bn.operators.registry import AnyDistribution, AnyInitialiser, AnyOperator
from evo_bn.operators.selection import other_parents, tournament
from evo_bn.operators.variation import Variation
from evo_bn.search.algorithm import Algorithm, Found, Map
from evo_bn.search.entries import Evaluate, Mate, Mutate, from_dag, new_individual
from evo_bn.search.loop import Evolution
from evo_bn.search.monitor import Monitor


class Evolutionary(Algorithm):
    population: PositiveInt
    operators: Annotated[tuple[AnyOperator, ...], Field(min_length=1)]
    distribution: AnyDistribution
    initialiser: AnyInitialiser
    generations: NonNegativeInt | None = None
    max_children: NonNegativeInt | None = None
    # The share of children made by `mate`. By default, the crossovers' weight in the distribution.
    crossover_rate: Annotated[float, Field(ge=0, le=1)] | None = None
    # Gets the toolbox before the run, to replace or decorate its entries.
    customise: Callable[[Toolbox], None] | None = None

    def search(self, problem: Problem, monitor: Monitor, rng: np.random.Generator, map: Map) -> Found:
        evolution = Evolution(self.toolbox(problem, rng, map), monitor)
        evolution.run()
        best, *others = (individual.parents for individual in evolution.hall)
        return Found(best, others)

    def toolbox(self, problem: Problem, rng: np.random.Generator, map: Map = map) -> Toolbox:
        toolbox = Toolbox()
        toolbox.problem, toolbox.rng = self.prepare(problem), rng
        toolbox.variation = Variation(toolbox.problem, self.operators, self.distribution, rng)
        toolbox.register("map", map)
        toolbox.register("clone", clone)
        toolbox.register("individual", new_individual, toolbox.problem, self.initialiser, rng)
        toolbox.register("population", _population, toolbox)
        toolbox.register("select", tournament, rng=rng)
        toolbox.register("select_mates", other_parents, rng=rng)
        toolbox.register("crossovers", self._crossovers, toolbox.variation)
        toolbox.register("mutate", Mutate(toolbox.variation))
        toolbox.register("mate", Mate(toolbox.variation))
        toolbox.register("evaluate", Evaluate(toolbox.problem))
        toolbox.register("adapt", toolbox.variation.adapt)
        toolbox.register("finished", self.finished)
        self.equip(toolbox)
        if self.customise:
            self.customise(toolbox)
        return toolbox

    def prepare(self, problem: Problem) -> Problem:
        """The problem in this algorithm's space."""
        return problem

    def equip(self, toolbox: Toolbox) -> None:
        """Register `immigrants`, `brood`, `survive` and, for a local search, `improve`."""
        raise NotImplementedError

    def finished(self, monitor: Monitor) -> str | None:
        """The reason to stop now, if there is one."""
        if self.generations is not None and len(monitor.logbook) > self.generations:
            return "generations"
        if self.max_children is not None and monitor.children >= self.max_children:
            return "max_children"
        return None

    def _crossovers(self, variation: Variation, children: int) -> int:
        rate = variation.crossover_share() if self.crossover_rate is None else self.crossover_rate
        return int(variation.rng.binomial(children, min(rate, 1.0))) if rate else 0


def _population(toolbox: Toolbox, n: int) -> list[Individual]:
    problem = toolbox.problem
    given = [] if problem.start is None else [from_dag(problem, problem.start)]
    return given + [toolbox.individual() for _ in range(n - len(given))]
