"""Evolutionary programming, as in Muruzábal & Cotta (2004). The defaults are their best setting."""

from typing import Annotated, Any, Literal, Self

from deap.base import Toolbox
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from evo_bn.errors import InputError
from evo_bn.operators.core.individual import Individual
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.registry import ARC_MUTATIONS, CHICKERING, AnyDistribution, AnyInitialiser
from evo_bn.operators.selection import keep_best, new_only, tournament
from evo_bn.search.evolution.evolutionary import Evolutionary
from evo_bn.search.evolution.parts import AnySurvival
from evo_bn.search.monitor import Monitor

_BRIEF_WAIT = 50


class EP(Evolutionary):
    """Evolutionary programming: tournaments, one mutation per child, and the best half survives."""

    space: Literal["cpdag", "dag"] = "cpdag"
    population: PositiveInt = 100
    distribution: Annotated[AnyDistribution, Field(default="uniform")]
    initialiser: Annotated[AnyInitialiser, Field(default="k2")]
    generations: NonNegativeInt | None = 500
    stagnation: PositiveInt | None = None  # generations without a better best

    tournament: PositiveInt = 2  # entrants; 1 selects uniformly
    survival: Annotated[AnySurvival, Field(default="plus")]
    distinct: bool = False  # whether a child that the population holds already is dropped
    restart_after: PositiveInt | None = None  # generations without a better mean
    restart_keeps: NonNegativeInt = 0  # the best individuals that outlive a restart

    @model_validator(mode="before")
    @classmethod
    def _operators_of_the_space(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {"operators": ARC_MUTATIONS if given.get("space") == "dag" else CHICKERING} | given

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self.check_space(self.space)
        if self.restart_keeps >= self.population:
            raise InputError(f"restart_keeps must be below the population of {self.population}.")
        return self

    def brief(self) -> Self:
        return self.model_copy(update={"stagnation": min(self.stagnation or _BRIEF_WAIT, _BRIEF_WAIT)})

    def prepare(self, problem: Problem) -> Problem:
        return problem.over_classes() if self.space == "cpdag" else problem

    def equip(self, toolbox: Toolbox) -> None:
        toolbox.register("immigrants", self._immigrants, toolbox)
        toolbox.register("restart", self._restart)
        toolbox.register("brood", self._brood)
        toolbox.register("select", tournament, rng=toolbox.rng, size=self.tournament)
        if self.distinct:
            toolbox.register("deduplicate", new_only)

    def finished(self, monitor: Monitor) -> str | None:
        history, wait = monitor.logbook, self.stagnation
        if wait and len(history) > wait and history[-1 - wait]["best"] == monitor.best:
            return "stagnation"
        return super().finished(monitor)

    def _brood(self, population: list[Individual], monitor: Monitor) -> int:
        return self.population

    def _immigrants(
        self, toolbox: Toolbox, population: list[Individual], monitor: Monitor
    ) -> list[Individual]:
        if population:
            if (kept := toolbox.restart(population, monitor)) is None:
                return []
            population[:] = kept
        return toolbox.population(self.population - len(population))

    def _restart(self, population: list[Individual], monitor: Monitor) -> list[Individual] | None:
        """Those who outlive a restart, or None if none is due."""
        if self.restart_after is None or len(monitor.logbook) <= self.restart_after:
            return None
        before, *since = monitor.logbook[-1 - self.restart_after :]
        if any(row["immigrants"] or row["mean"] > before["mean"] for row in since):
            return None
        return keep_best(population, (), self.restart_keeps)
