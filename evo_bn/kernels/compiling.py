"""The time that a process spends compiling: who hears of it, and a clock that leaves it out."""

import gc
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Watcher = Callable[[], None]  # hears when the work on a kernel begins
NOTICE = "Compiling for this machine. Only the first run of each kind has to wait for this."


class _Compiling:
    """Numba's lock lets one thread at a time in here."""

    def __init__(self) -> None:
        self.watchers: list[Watcher] = []
        self._spans: list[tuple[float, float]] = []  # by the wall clock
        # The seconds in those, and the start of the open one, as one value for other threads to read.
        self._state: tuple[float, float | None] = 0.0, None

    @contextmanager
    def kernel(self) -> Iterator[None]:
        """The work on one kernel, which may include that on the kernels it calls."""
        for watcher in self.watchers:
            watcher()
        spent, since = self._state
        if since is not None:
            yield
            return
        self._state, collects = (spent, since := time.time()), gc.isenabled()
        gc.disable()  # Numba makes millions of objects, and little garbage.
        try:
            yield
        finally:
            self._spans.append((since, now := time.time()))
            self._state = spent + now - since, None
            if collects:
                gc.enable()

    @contextmanager
    def watched(self, watcher: Watcher) -> Iterator[None]:
        self.watchers = [*self.watchers, watcher]
        try:
            yield
        finally:
            self.watchers = [other for other in self.watchers if other is not watcher]

    def clock(self) -> float:
        """`time.perf_counter`, except that it stands still while compiling."""
        spent, since = self._state
        return time.perf_counter() - spent - (0 if since is None else time.time() - since)

    def seconds_after(self, moment: float) -> float:
        """Those spent compiling since a moment by the wall clock, which another process may have taken."""
        since = self._state[1]
        spans = self._spans if since is None else [*self._spans, (since, time.time())]
        return sum(end - max(start, moment) for start, end in spans if end > moment)


COMPILING = _Compiling()
