"""A run's limits, in a form that a task on any worker can check."""

import math
import time
from dataclasses import dataclass
from typing import Self

from evo_bn.parallel.pool import HALT
from evo_bn.search.monitor import Monitor


@dataclass(frozen=True)
class Allowance:
    target: float
    deadline: float  # by the wall clock
    local_scores: float

    @classmethod
    def for_each(cls, tasks: int, monitor: Monitor, local_scores: float) -> Self:
        """The tasks share `local_scores`."""
        target = math.inf if monitor.target_score is None else monitor.target_score
        return cls(target, monitor.deadline or math.inf, local_scores / tasks)

    def is_spent(self, local_scores: int) -> bool:
        return local_scores >= self.local_scores or time.time() >= self.deadline or bool(HALT.get())
