"""A run's clock, counters and history, and the limits that end any algorithm."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from deap.tools import Logbook

from evo_bn.kernels.compiling import COMPILING
from evo_bn.operators.core.turn import INTERRUPTED, Budget
from evo_bn.search.checkpoint import Checkpoint

CUT_SHORT = (INTERRUPTED, "time_limit")

# Gets each row of the history. Returning True stops the run.
Callback = Callable[[Mapping[str, Any]], bool | None]


@dataclass
class Monitor:
    """A run's limits, counters and history. The toolbox's entries that take a `monitor` get this.

    `best` is the best fitness so far, `children` and `local_scores` count the work, and `logbook` has a
    dictionary for each generation. `time_limit`, `target_score` and `max_local_scores` are the settings.
    """

    time_limit: float | None = None
    target_score: float | None = None
    max_local_scores: int | None = None
    callbacks: Sequence[Callback] = ()
    checkpoint: Checkpoint | None = None

    best: float = -math.inf
    children: int = 0
    local_scores: int = 0
    stop_reason: str | None = None
    logbook: Logbook = field(default_factory=Logbook)
    started: float = field(default_factory=COMPILING.clock)

    @property
    def seconds(self) -> float:
        """Since the search began, without the time spent compiling."""
        return COMPILING.clock() - self.started

    @property
    def deadline(self) -> float | None:
        """The time limit by the wall clock, which workers in other processes share."""
        return None if self.time_limit is None else time.time() + self.time_limit - self.seconds

    @property
    def budget(self) -> Budget:
        """What is left of the limits. Assigning sets them, from now on."""
        scores, target = self.max_local_scores, self.target_score
        left = math.inf if scores is None else scores - self.local_scores
        return Budget(left, self.deadline or math.inf, math.inf if target is None else target, time.time())

    @budget.setter
    def budget(self, left: Budget) -> None:
        scores, deadline, self.target_score, _ = left
        self.max_local_scores = self.local_scores + math.ceil(scores) if scores < math.inf else None
        self.time_limit = self.seconds + deadline - time.time() if deadline < math.inf else None

    def record(self, best: float, **columns: Any) -> None:
        """Add a row to the history, after updating `children` and `local_scores`."""
        self.best = max(self.best, best)
        row = {
            "generation": len(self.logbook),
            "best": self.best,
            "children": self.children,
            "local_scores": self.local_scores,
            "seconds": self.seconds,
            **columns,
        }
        self.logbook.append(row)
        for callback in self.callbacks:
            if isinstance(answer := callback(row), bool | np.bool) and answer:
                self.stop("callback")

    def resume(self, history: Sequence[Mapping[str, Any]]) -> None:
        """Go on from these rows, with their counters and their clock."""
        self.logbook.extend(history)
        if history:
            last = history[-1]
            self.best, self.children, self.local_scores = last["best"], last["children"], last["local_scores"]
            self.started = COMPILING.clock() - last["seconds"]

    def part(self, share: float, parts: int = 1) -> Monitor:
        """For a search within this one: one of equal parts of what is left of a share of the limits."""
        seconds, scores = self.time_limit, self.max_local_scores
        return Monitor(
            time_limit=None if seconds is None else (share * seconds - self.seconds) / parts,
            max_local_scores=None if scores is None else int(share * scores - self.local_scores) // parts,
        )

    def stop(self, reason: str) -> None:
        """End the run after this generation. The first reason given is the one reported."""
        self.stop_reason = self.stop_reason or reason

    def stopped(self) -> bool:
        """Whether a limit is reached, or the run has been asked to stop."""
        self.stop_reason = self.stop_reason or self.budget.ended(0, self.best)
        return self.stop_reason is not None
