"""What a back end is, and how a task runs on it."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from ctypes import c_bool
from typing import Any

Function = Callable[[Any], Any]
Waiting = deque[tuple[int, Any]]  # tasks, each with its index
Finished = tuple[int, Any, float]  # index, result and processor seconds

# Set within a task: the flag by which its workers ask the searches in it to stop.
HALT: ContextVar[c_bool | None] = ContextVar("halt", default=None)


class WorkerDied(RuntimeError):
    """A worker ended without finishing its task."""


class Pool:
    """Workers of one kind, which start when the pool is made."""

    def __init__(self, jobs: int, shared: Sequence[object]) -> None:
        self.jobs, self.shared = jobs, shared
        self.halt = c_bool()

    def run(self, function: Function, waiting: Waiting, caller_helps: bool) -> Iterator[Finished]:
        """Yield results as they finish. If `caller_helps`, they may be held up by a task on this thread."""
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError


def perform(function: Function, task: Any, halt: c_bool) -> tuple[Any, float]:
    """The result, and the processor seconds that it took."""
    token, started = HALT.set(halt), time.thread_time()
    try:
        return function(task), time.thread_time() - started
    finally:
        HALT.reset(token)
