"""One `map` for every back end, which leaves small work on the calling thread."""

import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from ctypes import c_bool
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator

from evo_bn.errors import InputError, unknown
from evo_bn.parallel.pool import HALT, Function, Pool, perform


class _Kind(NamedTuple):
    """Where a pool is defined, and its rough costs in seconds."""

    location: str
    start_up: float
    per_task: float


_POOLS = {
    "threads": _Kind("threads:Threads", 0.0, 1e-4),
    "processes": _Kind("processes:Processes", 0.5, 1e-3),
    "dask": _Kind("cluster:Cluster", 5.0, 0.02),
}
_MEMORY = 64  # tasks in the estimate of a task's time: a whole batch, which may end with its shortest
_TIMED_TOGETHER = 16
_WARM_UP = 1.0  # the seconds that a function's first call may spend on loading kernels


def is_address(backend: str) -> bool:
    return "://" in backend


def _checked(backend: str) -> str:
    if not is_address(backend) and backend.lower() not in _POOLS:
        raise unknown("back end", backend, [*_POOLS, "tcp://HOST:PORT"])
    return backend if is_address(backend) else backend.lower()


Backend = Annotated[str, AfterValidator(_checked)]


def _code_of(function: Any) -> object:
    """What tells one kind of task from another: the code of the function, and of those that it wraps."""
    if hasattr(function, "func"):
        return tuple(map(_code_of, filter(callable, (function.func, *function.args))))
    return getattr(function, "__code__", type(function))


class Workers:
    """A context manager that runs tasks on `jobs` workers.

    `backend` is "threads", "processes", "dask" or a Dask scheduler's address. The objects in `shared`
    travel to each worker once, however many tasks and results refer to them. Tasks run on the calling
    thread until their timings show that workers would save time, unless `eager` is set.
    """

    def __init__(
        self, jobs: int = 1, backend: str = "threads", shared: Sequence[object] = (), eager: bool = False
    ) -> None:
        if jobs < 1:
            raise InputError(f"jobs must be at least 1, not {jobs}.")
        self.jobs, self._backend, self._shared, self._eager = jobs, _checked(backend), tuple(shared), eager
        self._halt = c_bool() if (outer := HALT.get()) is None else outer
        self._pool: Pool | None = None
        self._task_seconds: dict[object, float] = {}  # by function
        self._timed: Counter[object] = Counter()
        self._forgone = 0.0  # the seconds that a running pool would have saved so far
        self._kind = _POOLS.get(self._backend, _POOLS["dask"])
        if self._kind is _POOLS["dask"] and not find_spec("distributed"):
            raise InputError("The Dask back end needs the extra: pip install 'evo-bn[distributed]'.")
        if is_address(backend):
            self.jobs = self._started().jobs

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def map(self, function: Function, tasks: Iterable[Any]) -> list[Any]:
        """The results in the order of the tasks."""
        tasks = list(tasks)
        results = [None] * len(tasks)
        for index, result in self._run(function, tasks, coarse=False):
            results[index] = result
        return results

    def as_finished(self, function: Function, tasks: Iterable[Any]) -> Iterator[tuple[int, Any]]:
        """Yield (index of the task, result) as soon as each is there. Meant for tasks such as whole runs."""
        return self._run(function, list(tasks), coarse=True)

    def interrupt(self) -> None:
        """Ask the searches within tasks to return what they have. Those on Dask run to their end."""
        self._halt.value = True
        if self._pool:
            self._pool.halt.value = True

    def close(self) -> None:
        """Drop the tasks in hand and end the workers. Later tasks would start new ones."""
        pool, self._pool = self._pool, None
        if pool:
            pool.halt.value = True
            pool.close()

    def _run(self, function: Function, tasks: list[Any], coarse: bool) -> Iterator[tuple[int, Any]]:
        waiting = deque(enumerate(tasks))
        key = _code_of(function)
        while waiting and not self._pays(key, len(waiting), coarse):
            # Timing each of many tiny tasks would slow them.
            tiny = not coarse and self._timed[key] >= _MEMORY and self._saving(key) < 0
            some = [waiting.popleft() for _ in range(min(_TIMED_TOGETHER if tiny else 1, len(waiting)))]
            started = time.perf_counter()
            results = [(index, perform(function, task, self._halt)[0]) for index, task in some]
            if self.jobs > 1:
                self._note(key, (time.perf_counter() - started) / len(some), len(some))
                self._forgone += max(self._saving(key), 0) * len(some) * (len(tasks) > 1)
            yield from results
        if not waiting:
            return
        try:
            for index, result, seconds in self._started().run(function, waiting, caller_helps=not coarse):
                self._note(key, seconds)
                yield index, result
        except BaseException:
            self.close()
            raise

    def _pays(self, key: object, count: int, coarse: bool) -> bool:
        """Whether to hand the remaining `count` tasks to the workers."""
        if is_address(self._backend) and (coarse or self._eager):
            return True
        if self.jobs == 1 or self._halt.value:
            return False
        if self._eager or count == 1:
            return self._eager
        debt = 0 if self._pool else max(self._kind.start_up - self._forgone, 0)
        if key not in self._task_seconds:
            # Timing one of only a few long tasks would leave the workers idle for much of the job.
            return not self._kind.start_up or (coarse and count < 4 * self.jobs)
        return count * self._saving(key) > debt

    def _saving(self, key: object) -> float:
        return self._task_seconds[key] / 2 - self._kind.per_task

    def _note(self, key: object, seconds: float, tasks: int = 1) -> None:
        self._timed[key] += tasks
        if key in self._task_seconds:
            weight = tasks / min(self._timed[key], _MEMORY)
            self._task_seconds[key] += weight * (seconds - self._task_seconds[key])
        else:
            self._task_seconds[key] = max(seconds - _WARM_UP, 0) if self._kind.start_up else seconds

    def _started(self) -> Pool:
        if self._pool is None:
            address = [self._backend] if is_address(self._backend) else []
            start = resolve_name(f"evo_bn.parallel.{self._kind.location}")
            self._pool = start(self.jobs, self._shared, *address)
        return self._pool
