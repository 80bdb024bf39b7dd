"""Processes, for scores written in Python.

Each has a pipe of its own. The standard pools share a queue, which a killed process can leave locked.
"""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from ctypes import c_bool
from multiprocessing.connection import wait
from typing import Any

from multiprocessing_logging import MultiProcessingHandler

from evo_bn.parallel.logs import PipeHandler, Relay, logger_levels, send_logs_to
from evo_bn.parallel.pool import Finished, Function, Pool, Waiting, WorkerDied
from evo_bn.parallel.shipping import answer, pack, read_answer, unpack

_DIED = (
    "A worker process died. It may have been killed or run out of memory, or the script may lack "
    'the guard `if __name__ == "__main__":`.'
)


class Processes(Pool):
    def __init__(self, jobs: int, shared: Sequence[object]) -> None:
        super().__init__(jobs, shared)
        context = multiprocessing.get_context()
        forks = context.get_start_method() == "fork"
        # Forked workers inherit the shared objects; others get them before their first task.
        self._parcel = None if forks else pack(shared)
        self.halt = context.RawValue(c_bool)
        self._relay = Relay()
        self._forked_logs = MultiProcessingHandler("evo-bn-logs", self._relay) if forks else None
        self._processes: dict[Any, Any] = {}  # by pipe
        self._busy: dict[Any, int] = {}  # the index of the task, by pipe
        for _ in range(jobs):
            ours, theirs = context.Pipe()
            arguments = theirs, shared if forks else None, self.halt, self._forked_logs, logger_levels()
            self._processes[ours] = context.Process(target=_serve, args=arguments, daemon=True)
            self._processes[ours].start()
            theirs.close()

    def run(self, function: Function, waiting: Waiting, caller_helps: bool) -> Iterator[Finished]:
        if parcel := self._parcel:
            self._parcel = None
            for pipe in self._processes:
                _send(pipe, parcel)
        for pipe in self._processes:
            self._assign(pipe, function, waiting)
        while self._busy:
            for pipe in wait(list(self._busy)):
                if isinstance(message := _receive(pipe), logging.LogRecord):
                    self._relay.emit(message)
                    continue
                index, outcome = self._busy.pop(pipe), read_answer(message, self.shared)
                self._assign(pipe, function, waiting)
                yield index, *outcome

    def _assign(self, pipe: Any, function: Function, waiting: Waiting) -> None:
        if waiting:
            self._busy[pipe], task = waiting.popleft()
            _send(pipe, pack((function, task), self.shared))

    def close(self) -> None:
        for pipe, process in self._processes.items():
            if pipe in self._busy:
                process.kill()
            with suppress(WorkerDied):
                _send(pipe, b"")
            pipe.close()
        for process in self._processes.values():
            process.join(5)
            process.kill()
        if self._forked_logs:
            self._forked_logs.close()


def _send(pipe: Any, message: bytes) -> None:
    try:
        pipe.send_bytes(message)
    except OSError:
        raise WorkerDied(_DIED) from None


def _receive(pipe: Any) -> Any:
    try:
        return pipe.recv()
    except EOFError, OSError:
        raise WorkerDied(_DIED) from None


def _serve(
    pipe: Any,
    shared: Sequence[object] | None,
    halt: c_bool,
    forked_logs: logging.Handler | None,
    levels: dict[str, int],
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the caller's to handle
    threading.Thread(target=_die_with_parent, daemon=True).start()
    send_logs_to(forked_logs or PipeHandler(pipe), levels)
    with suppress(EOFError):
        if shared is None:
            shared = unpack(pipe.recv_bytes())
        while request := pipe.recv_bytes():
            pipe.send(answer(request, shared, halt))


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
