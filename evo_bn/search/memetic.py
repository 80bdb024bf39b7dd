"""The default search: evolution in which a local search improves every child."""

import math
from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from deap.base import Toolbox
from pydantic import Field, PositiveInt

from evo_bn.chance import new_streams
from evo_bn.operators.crossovers import Graft, exchange_families
from evo_bn.operators.individual import Individual, graphs_of, set_graphs
from evo_bn.operators.registry import CHICKERING, AnyDistribution, AnyInitialiser, AnyOperator
from evo_bn.operators.selection import keep_distinct
from evo_bn.search.effort import WorkClock
from evo_bn.search.evolutionary import Evolutionary
from evo_bn.search.improving import Improve
from evo_bn.search.monitor import Monitor

OPERATORS = (*CHICKERING, "orphan", "isolate", "flip", "order_crossover")
Effort = Annotated[float, Field(gt=0)]

_PATIENCE, _EFFORT = 1.0, 2.0
# A time limit says that the user will wait.
_PATIENCE_WITH_TIME_LIMIT = 40.0
_RIVALS_SHARE = 0.25  # of `restart_after`, for a population that is behind the run's best
_GRAFTS = 24


class Memetic(Evolutionary):
    """Evolution with an order-based local search. It needs no settings and stops by itself.

    `restart_after`, `patience` and `effort` are in units of work, not seconds, so that a seed fixes the answer.
    """

    population: PositiveInt = 8
    brood: PositiveInt = 16  # children per generation, after the first few
    operators: Annotated[tuple[AnyOperator, ...], Field(min_length=1, default=OPERATORS)]
    distribution: Annotated[AnyDistribution, Field(default={"name": "pursuit", "credit": "improvement"})]
    initialiser: Annotated[AnyInitialiser, Field(default="empty")]
    merge: bool = True  # after each brood, gather the population's better families in one individual
    restart_after: Effort | None = 0.4  # start afresh after this much work without a better leader
    patience: Effort | None = None  # stop after this much work without a better score
    effort: Effort | None = None  # stop after this much work since the first climb

    def equip(self, toolbox: Toolbox) -> None:
        clock = WorkClock(toolbox.problem)
        toolbox.register("immigrants", self._immigrants, toolbox, clock)
        toolbox.register("brood", self._brood)
        toolbox.register("improve", Improve(toolbox.problem, toolbox.rng))
        toolbox.register("survive", keep_distinct, k=self.population)
        toolbox.register("finished", self._finished, clock)

    def brief(self) -> Self:
        return self.model_copy(update={"patience": self.patience or 0.06, "effort": self.effort or 0.12})

    def _immigrants(
        self, toolbox: Toolbox, clock: WorkClock, population: list[Individual], monitor: Monitor
    ) -> list[Individual]:
        if not population:
            return toolbox.population(1)
        if self.restart_after:
            leader, champion = max(population, key=lambda one: one.fitness), toolbox.hall[0]
            stalled = clock.since_leader_changed(monitor) / self.restart_after
            if leader.fitness < champion.fitness and stalled >= _RIVALS_SHARE:
                return _reunion(toolbox, champion, leader)
            if stalled >= 1:
                population.clear()
                return [toolbox.individual()]
        return _merged(toolbox, population) if self.merge and not monitor.logbook[-1]["immigrants"] else []

    def _brood(self, population: Sequence[Individual], monitor: Monitor) -> int:
        """Early gains are frequent, and small broods build on each of them sooner."""
        return min(2 * len(monitor.logbook), self.brood)

    def _finished(self, clock: WorkClock, monitor: Monitor) -> str | None:
        timed = monitor.time_limit is not None
        patience = self.patience or (_PATIENCE_WITH_TIME_LIMIT if timed else _PATIENCE)
        if clock.since_best_rose(monitor) >= patience:
            return "stagnation"
        if clock.since_first_climb(monitor) >= (self.effort or (math.inf if timed else _EFFORT)):
            return "effort"
        return self.finished(monitor)


def _reunion(toolbox: Toolbox, champion: Individual, rival: Individual) -> list[Individual]:
    """The run's best individual, and its crosses with the best of a later start that fell short of it."""
    children = [toolbox.clone(champion) for _ in range(_GRAFTS)]
    graphs = graphs_of(children)
    Graft().attempt(toolbox.problem, graphs, graphs_of([rival] * _GRAFTS), toolbox.rng)
    # As the rival's child, the champion gets the places in which the rival is better.
    adopted = toolbox.clone(rival)
    set_graphs([*children, adopted], np.concatenate([graphs, graphs_of([champion])]))
    return [*children, adopted, toolbox.clone(champion)]


def _merged(toolbox: Toolbox, population: Sequence[Individual]) -> list[Individual]:
    """The best individual with every better group of families from the others, if there is any.

    Siblings improve different places, and selection alone would keep one gain per generation.
    """
    child = toolbox.clone(population[0])
    dag, *donors = graphs_of(population)
    scorer, spare = toolbox.problem.scorer, np.empty_like(dag)
    before = scorer.requested
    streams = new_streams(toolbox.rng, len(donors))
    if not sum(
        scorer.run(exchange_families, dag, *gift, spare) for gift in zip(donors, streams, strict=True)
    ):
        return []
    set_graphs([child], dag[None])
    child.work = scorer.requested - before
    return [child]
