"""The settings and toolbox entries that all evolutionary algorithms share."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Self

import numpy as np
from deap.base import Toolbox
from pydantic import Field, NonNegativeInt, PositiveInt

from evo_bn.errors import InputError
from evo_bn.operators.core.individual import clone
from evo_bn.operators.core.operator import Operator
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.registry import OPERATORS, AnyDistribution, AnyInitialiser, AnyOperator
from evo_bn.operators.selection import all_children, other_parents, tournament
from evo_bn.operators.variation import Variation
from evo_bn.search.algorithm import Algorithm, Found, Map
from evo_bn.search.evolution.entries import Evaluate, Initialise, Mate, Mutate, found_population, seal
from evo_bn.search.evolution.islands import Islands
from evo_bn.search.evolution.loop import Engine, Evolution
from evo_bn.search.evolution.parts import AnyCustomiser, AnyFitness, AnySurvival
from evo_bn.search.monitor import Monitor
from evo_bn.search.ties import settle_ties

UNUSED_MATE = "`mate` was changed but never called. Set `crossover_rate`, or list a crossover in `operators`."
OWN_FITNESS = "The score reported is the fitness that was given, and not a sum of local scores."


class Evolutionary(Algorithm):
    evolves = True

    population: PositiveInt
    operators: Annotated[tuple[AnyOperator, ...], Field(min_length=1)]
    distribution: AnyDistribution
    initialiser: AnyInitialiser
    survival: AnySurvival
    fitness: AnyFitness | None = None  # to maximise in place of the score
    generations: NonNegativeInt | None = None
    max_children: NonNegativeInt | None = None
    # The share of children made by `mate`. By default, the crossovers' weight in the distribution.
    crossover_rate: Annotated[float, Field(ge=0, le=1)] | None = None
    # With islands: after so many generations, each sends copies of its best few to the next.
    migration_interval: PositiveInt = 25
    migrants: NonNegativeInt = 2
    # Gets the toolbox before the run, to replace or decorate its entries.
    customise: AnyCustomiser | None = None
    _names: tuple[str, ...] = ()

    def search(self, problem: Problem, monitor: Monitor, rng: np.random.Generator, map: Map) -> Found:
        engine: Engine
        if problem.islands > 1:
            island = partial(self.on_island(problem.islands).toolbox, replace(problem, jobs=1))
            migration = self.migration_interval, self.migrants
            engine = Islands(island, self.prepare(problem), monitor, rng, map, migration)
        else:
            engine = Evolution(self.toolbox(problem, rng, map), monitor)
        engine.run()
        own_fitness = any(snapshot.own_fitness for snapshot in engine.snapshots())
        notes = [UNUSED_MATE] * engine.ignored_mate + [OWN_FITNESS] * own_fitness
        engine.close()
        best, *others = (individual.parents for individual in engine.hall)
        found = Found(best, others, notes=notes, population=engine.population)
        if own_fitness:
            fitness = [individual.fitness.wvalues[0] for individual in engine.hall]
            return replace(found, fitness=fitness)
        return settle_ties(problem, found, monitor)

    def toolbox(self, problem: Problem, rng: np.random.Generator, map: Map = map) -> Toolbox:
        toolbox = Toolbox()
        toolbox.problem, toolbox.rng = self.prepare(problem), rng
        if toolbox.problem.classes:  # moves between classes can be made on DAGs, but not the reverse
            self.check_space("cpdag")
        toolbox.variation = Variation(toolbox.problem, self.named_operators(), self.distribution, rng)
        # What a checkpoint keeps beside the population: see `Snapshot`.
        toolbox.own_fitness, toolbox.round, toolbox.elders, toolbox.explored = False, {}, [], {}
        toolbox.register("map", map)
        toolbox.register("clone", clone)
        toolbox.register("individual", Initialise(toolbox.problem, self.initialiser, rng))
        toolbox.register("population", found_population, toolbox)
        toolbox.register("select", tournament, rng=rng)
        toolbox.register("select_mates", other_parents, rng=rng)
        toolbox.register("crossovers", self._crossovers, toolbox.variation)
        toolbox.register("mutate", Mutate(toolbox.variation))
        toolbox.register("mate", Mate(toolbox.variation))
        toolbox.register("evaluate", Evaluate(toolbox.problem))
        toolbox.register("deduplicate", all_children)
        toolbox.register("adapt", toolbox.variation.adapt)
        toolbox.register("finished", self.finished)
        toolbox.register("survive", self.survival, size=self.population, rng=rng, problem=toolbox.problem)
        self.equip(toolbox)
        if self.fitness:
            toolbox.register("evaluate", self.fitness, toolbox.problem)
        seal(toolbox)
        if self.customise:
            self.customise(toolbox)
        return toolbox

    def named_operators(self) -> dict[str, Operator]:
        """An operator that is listed again, with other settings say, gets a number after its name."""
        names = self._names or [OPERATORS.name_of(operator) for operator in self.operators]
        return {
            f"{name}_{names[:index].count(name) + 1}" if name in names[:index] else name: operator
            for index, (name, operator) in enumerate(zip(names, self.operators, strict=True))
        }

    def check_space(self, space: str) -> None:
        for operator in self.operators:
            if operator.space not in (None, space):
                name = OPERATORS.name_of(operator)
                raise InputError(f"The operator {name!r} needs space={operator.space!r}, not {space!r}.")

    def on_island(self, islands: int) -> Self:
        """A copy with one island's share of the children, for a worker that may lack the registered names."""
        share = None if self.max_children is None else -(-self.max_children // islands)
        copy = self.model_copy(update={"max_children": share})
        copy._names = tuple(self.named_operators())
        return copy

    def prepare(self, problem: Problem) -> Problem:
        """The problem in this algorithm's space."""
        return problem

    def equip(self, toolbox: Toolbox) -> None:
        """Register `immigrants`, `brood` and, for a local search, `improve`."""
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
