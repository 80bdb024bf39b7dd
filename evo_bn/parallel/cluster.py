"""Dask, on a cluster of our own or at a scheduler's address. It runs a lost worker's tasks again."""

import logging
import signal
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack
from ctypes import c_bool
from functools import cached_property
from queue import Empty, SimpleQueue
from typing import Any

import distributed

from evo_bn.errors import InputError
from evo_bn.parallel.pool import Finished, Function, Pool, Waiting, WorkerDied
from evo_bn.parallel.shipping import answer, pack, read_answer, unpack

_PATIENCE = 60  # seconds to wait for a cluster that has no workers


class Cluster(Pool):
    def __init__(self, jobs: int, shared: Sequence[object], address: str | None = None) -> None:
        super().__init__(jobs, shared)
        self._name = f"evo-bn-{uuid.uuid4().hex}"
        self._pending: dict[Any, int] = {}  # the index of the task, by future
        with ExitStack() as stack:
            self._client = stack.enter_context(_connect(address or stack.enter_context(local_cluster(jobs))))
            self._await_workers()
            self.jobs = max(jobs, sum(self._client.nthreads().values()))
            self._client.register_plugin(_Parcel(pack(shared), ours=not address), name=self._name)
            stack.callback(self._withdraw)
            self._resources = stack.pop_all()

    def run(self, function: Function, waiting: Waiting, caller_helps: bool) -> Iterator[Finished]:
        finished: SimpleQueue[Any] = SimpleQueue()
        for index, task in waiting:
            future = self._client.submit(_answer, self._name, pack((function, task), self.shared), pure=False)
            self._pending[future] = index
            future.add_done_callback(finished.put)
        while self._pending:
            try:
                future = finished.get(timeout=5)
                packed = future.result(timeout=_PATIENCE)
            except Empty:
                self._await_workers()
                continue
            except TimeoutError:  # its worker was lost just now, so it is being run again
                future.add_done_callback(finished.put)
                continue
            except (distributed.KilledWorker, CancelledError) as error:
                raise WorkerDied(f"Dask gave up on a task: {error}") from error
            future.release()
            yield self._pending.pop(future), *read_answer(packed, self.shared)

    def _await_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_PATIENCE)
        except OSError as error:  # a timeout too
            raise WorkerDied(f"The Dask cluster has no workers, or is out of reach: {error}") from None

    def _withdraw(self) -> None:
        if self._client.status == "running":
            self._client.cancel(list(self._pending))
            self._client.unregister_worker_plugin(self._name)

    def close(self) -> None:
        self._resources.close()


def local_cluster(jobs: int) -> Any:
    return distributed.LocalCluster(
        n_workers=jobs,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        memory_limit=0,
        silence_logs=logging.ERROR,
    )


def _connect(cluster: Any) -> Any:
    try:
        return distributed.Client(cluster, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach the Dask scheduler: {error}.") from None


class _Parcel(distributed.WorkerPlugin):
    """The shared objects. The scheduler gives them to each worker once, also to one that joins later."""

    def __init__(self, packed: bytes, ours: bool) -> None:
        self.packed, self.ours = packed, ours

    def setup(self, worker: Any) -> None:
        if self.ours:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the caller's to handle

    @cached_property
    def shared(self) -> Sequence[object]:
        return unpack(self.packed)


def _answer(parcel: str, request: bytes) -> bytes:
    plugins: Any = distributed.get_worker().plugins
    return answer(request, plugins[parcel].shared, c_bool())
