"""Evolutionary programming, as in Muruzábal & Cotta (2004). The defaults are their best setting."""

from collections.abc import Sequence
from typing import Annotated, Literal

from deap.base import Toolbox
from pydantic import Field, NonNegativeInt, PositiveInt

from evo_bn.errors import InputError
from evo_bn.operators.individual import Individual
from evo_bn.operators.problem import Problem
from evo_bn.operators.registry import CHICKERING, OPERATORS, AnyDistribution, AnyInitialiser, AnyOperator
from evo_bn.operators.selection import keep_best
from evo_bn.search.evolutionary import Evolutionary
from evo_bn.search.monitor import Monitor


class EP(Evolutionary):
    """Evolutionary programming: tournaments, one mutation per child, and the best half survives."""

    space: Literal["cpdag", "dag"] = "cpdag"
    population: PositiveInt = 100
    operators: Annotated[tuple[AnyOperator, ...], Field(min_length=1, default=CHICKERING)]
    distribution: Annotated[AnyDistribution, Field(default="uniform")]
    initialiser: Annotated[AnyInitialiser, Field(default="k2")]
    generations: NonNegativeInt | None = 500
    stagnation: PositiveInt | None = None  # generations without a better best

    def prepare(self, problem: Problem) -> Problem:
        for operator in self.operators:
            if operator.space not in (None, self.space):
                name = OPERATORS.name_of(operator)
                raise InputError(f"The operator {name!r} needs space={operator.space!r}, not {self.space!r}.")
        return problem.over_classes() if self.space == "cpdag" else problem

    def equip(self, toolbox: Toolbox) -> None:
        toolbox.register("immigrants", self._first_population, toolbox)
        toolbox.register("brood", len)
        toolbox.register("survive", keep_best, k=self.population)

    def finished(self, monitor: Monitor) -> str | None:
        history, wait = monitor.logbook, self.stagnation
        if wait and len(history) > wait and history[-1 - wait]["best"] == monitor.best:
            return "stagnation"
        return super().finished(monitor)

    def _first_population(
        self, toolbox: Toolbox, population: Sequence[Individual], monitor: Monitor
    ) -> list[Individual]:
        return [] if population else toolbox.population(self.population)
