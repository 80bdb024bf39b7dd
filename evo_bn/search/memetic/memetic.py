"""The default search: evolution in which a local search improves every child."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

import numpy as np
from deap.base import Toolbox
from pydantic import Field, PositiveInt

from evo_bn.kernels.chance import new_streams
from evo_bn.operators.core.individual import Individual, graphs_of, set_graphs
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.crossover.exchange import exchange_families
from evo_bn.operators.registry import CHICKERING, AnyDistribution, AnyInitialiser, AnyOperator
from evo_bn.operators.selection import keep_best
from evo_bn.search.evolution.evolutionary import Evolutionary
from evo_bn.search.evolution.parts import AnySurvival
from evo_bn.search.memetic.escapes import WORK_ON_LISTS, Escape, Escapes
from evo_bn.search.memetic.improve import improve
from evo_bn.search.monitor import Monitor

OPERATORS = (*CHICKERING, "flip")
Effort = Annotated[float, Field(gt=0)]

# A climb mends a missing or turned arc in new ways, but mostly just undoes an added one.
_PRIOR = {"delete_d": 3, "reverse_d": 3, "delete_u": 2, "orphan": 2, "insert_u": 0.5, "order_crossover": 0.3}
_DISTRIBUTION = {"name": "pursuit", "credit": "improvement", "floor": 0.8, "prior": _PRIOR}
_PATIENCE, _EFFORT = 1.0, 2.0
# Where the best network tends to come early, a search waits only a few times as long as that took.
_LEAST_PATIENCE, _TIMES_AS_LONG = 0.1, 3.0
# A time limit says that the user will wait.
_PATIENCE_WITH_TIME_LIMIT = 40.0
# Mutation alone must do the work, so a unit is 20 children per pair of variables.
_PER_CHILD_OF_OWN_FITNESS = 45


class Memetic(Evolutionary):
    """Evolution with an order-based local search. It needs no settings and stops by itself.

    `patience` and `effort` are in units of work, not seconds, so that a seed fixes the answer.
    """

    population: PositiveInt = 8
    brood: PositiveInt | None = None  # children per generation, after the first few
    operators: Annotated[tuple[AnyOperator, ...], Field(min_length=1, default=OPERATORS)]
    distribution: Annotated[AnyDistribution, Field(default=_DISTRIBUTION)]
    initialiser: Annotated[AnyInitialiser, Field(default="empty")]
    survival: Annotated[AnySurvival, Field(default="distinct")]
    merge: bool = True  # after each brood, gather the population's better families in one individual
    escapes: tuple[Escape, ...] = ("anneal", "reorder")  # what it may try when it stalls
    patience: Effort | None = None  # stop after this much work without a better score
    effort: Effort | None = None  # stop after this much work since the first climb

    def equip(self, toolbox: Toolbox) -> None:
        # On a wide table more children change separate places, and a large brood keeps workers busy.
        brood = self.brood or min(max(toolbox.problem.variables // 4, 16), 64)
        escapes, toolbox.status["heat"] = Escapes(toolbox, self.escapes, brood), 0.0
        toolbox.register("immigrants", self._immigrants, toolbox, escapes)
        toolbox.register("brood", _growing_brood, brood)
        toolbox.register("improve", improve, toolbox.problem)
        toolbox.register("anneal", escapes.anneal)
        toolbox.register("finished", self._finished, toolbox)

    def brief(self) -> Self:
        return self.model_copy(update={"patience": self.patience or 0.04, "effort": self.effort or 0.08})

    def _immigrants(
        self, toolbox: Toolbox, escapes: Escapes, population: list[Individual], monitor: Monitor
    ) -> list[Individual]:
        if not population:
            return toolbox.population(1)
        if toolbox.own_fitness:
            # Merging and the escapes follow the score. So did the first climb, whose start now competes too.
            toolbox.status["heat"] = 0.0
            return toolbox.population(1) if len(monitor.logbook) == 1 else []
        left = monitor.budget.local_scores
        work_left = min(left, *self._work_left(toolbox, monitor).values())
        if (escaping := escapes.immigrants(population, monitor, work_left)) is not None:
            return escaping
        affordable = left > 2 * len(population) * toolbox.problem.variables
        merges = self.merge and affordable and not monitor.logbook[-1]["immigrants"]
        return _merged(toolbox, population) if merges else []

    def _finished(self, toolbox: Toolbox, monitor: Monitor) -> str | None:
        reasons = (reason for reason, left in self._work_left(toolbox, monitor).items() if left <= 0)
        return next(reasons, None) or self.finished(monitor)

    def _work_left(self, toolbox: Toolbox, monitor: Monitor) -> dict[str, float]:
        """In local scores, before the search stops for each reason."""
        history, timed, unit = monitor.logbook, monitor.time_limit is not None, _unit_of_work(toolbox.problem)
        found = history[bisect_left(history, monitor.best, key=lambda row: row["best"])]
        patience = self.patience or (_PATIENCE_WITH_TIME_LIMIT if timed else _PATIENCE)
        if not (self.patience or timed or toolbox.problem.scorer.source.rugged):
            so_far = _work_since(history[0], monitor, toolbox) - _work_since(found, monitor, toolbox)
            patience = min(
                patience, _LEAST_PATIENCE + _TIMES_AS_LONG * (so_far + history[0]["local_scores"]) / unit
            )
        effort = self.effort or (math.inf if timed else _EFFORT)
        return {
            "stagnation": patience * unit - _work_since(found, monitor, toolbox),
            "effort": effort * unit - _work_since(history[0], monitor, toolbox),
        }


def _growing_brood(full: int, population: Sequence[Individual], monitor: Monitor) -> int:
    """Early gains are frequent, and small broods build on each of them sooner."""
    return min((len(monitor.logbook) + 3) // 2, full)


def _unit_of_work(problem: Problem) -> float:
    """It grows with the pairs of variables, but on wide tables only with their number.

    On long tables it shrinks as each local score gets dearer, and on a list of scores it grows.
    """
    variables, distinct_rows = max(problem.variables, 20), problem.scorer.source.rows_per_score
    unit = 900 * variables * min(variables, 80) * min(1.0, 30_000 / max(distinct_rows, 1))
    if problem.scorer.source.families:
        return max(unit, min(unit * variables**2 / 150, WORK_ON_LISTS))
    return unit


def _work_since(row: Mapping[str, Any], monitor: Monitor, toolbox: Toolbox) -> float:
    """In local scores. A child counts too, or a run on a table with no structure would hardly end."""
    if toolbox.own_fitness:
        return _PER_CHILD_OF_OWN_FITNESS * (monitor.children - row["children"])
    per_child = max(500, toolbox.problem.variables**2 / 50)
    return monitor.local_scores - row["local_scores"] + per_child * (monitor.children - row["children"])


def _merged(toolbox: Toolbox, population: Sequence[Individual]) -> list[Individual]:
    """The best individual with every better group of families from the others, if there is any.

    Siblings improve different places, and selection alone would keep one gain per generation.
    """
    population = keep_best(population, (), len(population))
    child = toolbox.clone(population[0])
    dag, *donors = graphs_of(population)
    scorer, spare = toolbox.problem.scorer, np.empty_like(dag)
    streams = new_streams(toolbox.rng, len(donors))
    if not sum(
        scorer.run(exchange_families, dag, *gift, spare) for gift in zip(donors, streams, strict=True)
    ):
        return []
    set_graphs([child], dag[None])
    return [child]
