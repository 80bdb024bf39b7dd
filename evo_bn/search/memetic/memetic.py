"""The default search: a population of local optima, which are crossed, mutated and improved again."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from typing import Annotated, Any, Self

from deap.base import Toolbox
from pydantic import Field, PositiveInt

from evo_bn.operators.core.problem import Problem
from evo_bn.operators.registry import CHICKERING, AnyDistribution, AnyInitialiser, AnyOperator
from evo_bn.operators.selection import tournament
from evo_bn.search.evolution.evolutionary import Evolutionary
from evo_bn.search.evolution.parts import AnySurvival
from evo_bn.search.memetic.improve import improve
from evo_bn.search.memetic.reordering import Reordering
from evo_bn.search.memetic.rounds import NEW_ROUND, immigrants
from evo_bn.search.monitor import Monitor

_CROSSOVERS = ("position_crossover", "graft", "family_exchange")
OPERATORS = (*CHICKERING, *_CROSSOVERS)
Effort = Annotated[float, Field(gt=0)]

# A climb mends a missing or turned arc in new ways, but mostly just undoes an added one.
_PRIOR = {"delete_d": 3, "reverse_d": 3, "delete_u": 2, "insert_u": 0.5} | dict.fromkeys(_CROSSOVERS, 8)
_DISTRIBUTION = {"name": "pursuit", "credit": "improvement", "floor": 0.8, "prior": _PRIOR}
_PATIENCE = 1.0
_VARIABLES_PER_EFFORT = 300  # On a wide table, the founders alone take most of a unit.
# A search waits for so many units, and so many times the work that found its best, which on numbers is early.
_WAIT_IF_RUGGED, _WAIT_IF_SMOOTH = (0.2, 2.0), (0.05, 1.0)
# A time limit says that the user will wait.
_PATIENCE_WITH_TIME_LIMIT = 40.0
# Mutation alone must do the work, so a unit is 20 children per pair of variables.
_PER_CHILD_OF_OWN_FITNESS = 45
_LARGEST_UNIT_ON_LISTS = 6e7


class Memetic(Evolutionary):
    """Evolution with an order-based local search. It needs no settings and stops by itself.

    `patience` and `effort` are in units of work, not seconds, so that a seed fixes the answer.
    """

    memory_share = 0.5

    population: PositiveInt = 8
    brood: PositiveInt | None = None  # children per generation: by default `population`, and at least 8
    operators: Annotated[tuple[AnyOperator, ...], Field(min_length=1, default=OPERATORS)]
    distribution: Annotated[AnyDistribution, Field(default=_DISTRIBUTION)]
    initialiser: Annotated[AnyInitialiser, Field(default="empty")]
    survival: Annotated[AnySurvival, Field(default="distinct")]
    stall: PositiveInt = 60  # children without a gain, after which a round moves on
    patience: Effort | None = None  # stop after this much work without a better score
    effort: Effort | None = None  # stop after this much work since the first climb

    def equip(self, toolbox: Toolbox) -> None:
        toolbox.round |= NEW_ROUND
        reordering = Reordering(toolbox)
        toolbox.register("immigrants", immigrants, toolbox, self.population, self.stall, reordering.make_room)
        toolbox.register("brood", lambda population, monitor: self.brood or max(self.population, 8))
        toolbox.register("select", tournament, rng=toolbox.rng, size=1)
        toolbox.register("reorder", reordering)
        toolbox.register("improve", improve, toolbox.problem)
        toolbox.register("finished", self._finished, toolbox)

    def brief(self) -> Self:
        return self.model_copy(update={"patience": self.patience or 0.04, "effort": self.effort or 0.08})

    def _finished(self, toolbox: Toolbox, monitor: Monitor) -> str | None:
        history, timed, unit = monitor.logbook, monitor.time_limit is not None, _unit_of_work(toolbox.problem)
        found = history[bisect_left(history, monitor.best, key=lambda row: row["best"])]
        waited = _work_since(found, monitor, toolbox) / unit
        spent = _work_since(history[0], monitor, toolbox) / unit
        least, times = _WAIT_IF_RUGGED if toolbox.problem.scorer.source.rugged else _WAIT_IF_SMOOTH
        earned = least + times * (history[0]["local_scores"] / unit + spent - waited)
        patience = self.patience or (_PATIENCE_WITH_TIME_LIMIT if timed else min(earned, _PATIENCE))
        untimed = min(max(toolbox.problem.variables / _VARIABLES_PER_EFFORT, 1.0), 2.0)
        effort = self.effort or (math.inf if timed else untimed)
        return "stagnation" if waited >= patience else "effort" if spent >= effort else self.finished(monitor)


def _unit_of_work(problem: Problem) -> float:
    """It grows with the pairs of variables, but on wide tables only with their number.

    On long tables it shrinks as each local score gets dearer, and on a list of scores it grows.
    """
    variables, distinct_rows = max(problem.variables, 20), problem.scorer.source.rows_per_score
    unit = 900 * variables * min(variables, 80) * min(1.0, 30_000 / max(distinct_rows, 1))
    if problem.scorer.source.families:
        return max(unit, min(unit * variables**2 / 150, _LARGEST_UNIT_ON_LISTS))
    return unit


def _work_since(row: Mapping[str, Any], monitor: Monitor, toolbox: Toolbox) -> float:
    """In local scores. A child counts too, or a run on a table with no structure would hardly end."""
    if toolbox.own_fitness:
        return _PER_CHILD_OF_OWN_FITNESS * (monitor.children - row["children"])
    per_child = max(500, toolbox.problem.variables**2 / 50)
    return monitor.local_scores - row["local_scores"] + per_child * (monitor.children - row["children"])
