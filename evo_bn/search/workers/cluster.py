"""Dask, on a cluster of our own or at a scheduler's address. It runs a lost worker's tasks again."""

import logging
import signal
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from ctypes import c_bool
from functools import cached_property
from typing import Any

from evo_bn.errors import InputError
from evo_bn.search.workers.pool import Finished, Function, Pool, Waiting, WorkerDied
from evo_bn.search.workers.shipping import answer, pack, read_answer, unpack

try:
    import distributed
except ImportError:
    raise InputError("The Dask back end needs the extra: pip install 'evo-bn[distributed]'.") from None

_PATIENCE = 60  # seconds to wait for a cluster that has no workers


class Cluster(Pool):
    start_up = 5.0
    per_task = 0.02

    def __init__(self, jobs: int, shared: Sequence[object], address: str | None = None) -> None:
        super().__init__(jobs, shared)
        self._name = f"evo-bn-{uuid.uuid4().hex}"
        with ExitStack() as stack:
            self._client = stack.enter_context(_connect(address or stack.enter_context(_local_cluster(jobs))))
            self._await_workers()
            self.jobs = max(jobs, sum(self._client.nthreads().values()))
            self._client.register_plugin(_Parcel(pack(shared), ours=not address), name=self._name)
            stack.callback(self._withdraw_parcel)
            self._resources = stack.pop_all()

    def run(self, function: Function, waiting: Waiting, caller_helps: bool) -> Iterator[Finished]:
        indices = {
            self._client.submit(_answer, self._name, pack((function, task), self.shared), pure=False): index
            for index, task in waiting
        }
        while indices:
            try:
                finished = distributed.wait(list(indices), timeout=5, return_when="FIRST_COMPLETED").done
                answers = [(indices.pop(future), future.result()) for future in finished]
            except TimeoutError:
                self._await_workers()
                continue
            except distributed.KilledWorker as error:
                raise WorkerDied("A task killed every Dask worker that tried it.") from error
            for index, packed in answers:
                yield index, *read_answer(packed, self.shared)

    def _await_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise WorkerDied(f"The Dask cluster has had no workers for {_PATIENCE} seconds.") from None

    def _withdraw_parcel(self) -> None:
        if self._client.status == "running":
            self._client.unregister_worker_plugin(self._name)

    def close(self) -> None:
        self._resources.close()


def _local_cluster(jobs: int) -> Any:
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
