"""Ctrl-C as a request to stop and keep the best so far."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from evo_bn.parallel.pool import HALT
from evo_bn.parallel.workers import Workers
from evo_bn.search.monitor import INTERRUPTED, Monitor


@contextmanager
def interruptible(monitor: Monitor, workers: Workers) -> Iterator[None]:
    """The first Ctrl-C stops the search, and the second goes to the handler that was there before.

    A search that is one task of many leaves Ctrl-C alone, so that it ends the whole job.
    """
    previous = signal.getsignal(signal.SIGINT)
    in_charge = threading.current_thread() is threading.main_thread() and HALT.get() is None
    if not in_charge or previous in (None, signal.SIG_IGN):
        yield
        return

    def stop(*_: object) -> None:
        signal.signal(signal.SIGINT, previous)
        monitor.stop(INTERRUPTED)
        workers.interrupt()

    signal.signal(signal.SIGINT, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
