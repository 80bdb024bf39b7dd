"""What a piece of work may spend, on whichever worker it runs.

The toolbox's entries take only individuals, as in DEAP, so the loop tells them the rest in `TURN`.
"""

import math
import time
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple

from evo_bn.kernels.compiling import COMPILING
from evo_bn.parallel.pool import HALT
from evo_bn.scores.engine.scorer import Scorer

INTERRUPTED = "interrupted"
Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


class Budget(NamedTuple):
    """What a search may still spend, in a form that a task on any worker can check."""

    local_scores: float = math.inf
    deadline: float = math.inf  # by the wall clock, which workers in other processes share
    target: float = math.inf
    given_at: float = math.inf  # Time spent compiling after this moves the deadline.

    def split(self, parts: int) -> Budget:
        """For one of several tasks, which share the local scores."""
        return self._replace(local_scores=self.local_scores / parts)

    def ended(self, local_scores: float, best: float = -math.inf) -> str | None:
        """The reason to stop after spending `local_scores` and reaching `best`, if there is one."""
        if HALT.get():
            return INTERRUPTED
        if best >= self.target:
            return "target_score"
        if local_scores >= self.local_scores:
            return "max_local_scores"
        overdue = time.time() - self.deadline
        return "time_limit" if overdue >= 0 and overdue >= COMPILING.seconds_after(self.given_at) else None


class Turn(NamedTuple):
    budget: Budget = Budget()
    seed: int | None = None
    children: int = 0  # that the run has made
    own_fitness: bool = False  # whether the fitness has been seen to differ from the score
    began: int = 0  # the thread's count of local scores

    def left(self, scorer: Scorer) -> float:
        return self.budget.local_scores - (scorer.requested - self.began)

    def ended(self, scorer: Scorer, best: float = -math.inf) -> bool:
        return bool(self.budget.ended(scorer.requested - self.began, best))


TURN = ContextVar("turn", default=Turn())  # noqa: B039


def in_turns(
    map: Map, scorer: Scorer, function: Callable[[Any], Any], tasks: Iterable[tuple[Turn, Any]]
) -> list[tuple[Any, int]]:
    """The result of each task, and the local scores that it requested. This thread is charged for all."""
    outcomes = list(map(partial(_take_turn, function, scorer), list(tasks)))
    scorer.charge(sum(work for _, work in outcomes))
    return outcomes


def in_turn(scorer: Scorer, turn: Turn, function: Callable[[], Any]) -> Any:
    return in_turns(map, scorer, lambda _: function(), [(turn, None)])[0][0]


def _take_turn(function: Callable[[Any], Any], scorer: Scorer, task: tuple[Turn, Any]) -> tuple[Any, int]:
    turn, argument = task
    token = TURN.set(Turn(*turn[:-1], began := scorer.requested))
    try:
        result = function(argument)
    finally:
        TURN.reset(token)
    scorer.charge(-(work := scorer.requested - began))
    return result, work
