"""Threads, which share the table and the score cache. Kernels release the GIL."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

from evo_bn.parallel.pool import Finished, Function, Pool, Waiting, perform


class Threads(Pool):
    def __init__(self, jobs: int, shared: Sequence[object]) -> None:
        super().__init__(jobs, shared)
        self._executor = ThreadPoolExecutor(jobs, "evo-bn")

    def run(self, function: Function, waiting: Waiting, caller_helps: bool) -> Iterator[Finished]:
        finished: SimpleQueue[Finished | BaseException] = SimpleQueue()
        count = len(waiting)

        def take_all() -> None:
            while True:
                try:
                    index, task = waiting.popleft()
                except IndexError:
                    return
                try:
                    finished.put((index, *perform(function, task, self.halt)))
                except BaseException as error:
                    waiting.clear()
                    finished.put(error)

        try:
            for _ in range(min(self.jobs, count) - caller_helps):
                self._executor.submit(take_all)
            if caller_helps:
                take_all()
            for _ in range(count):
                if isinstance(outcome := finished.get(), BaseException):
                    raise outcome
                yield outcome
        finally:
            waiting.clear()

    def close(self) -> None:
        # A search that is still running has been told to halt. Waiting for it would delay a second Ctrl-C.
        self._executor.shutdown(wait=False)
