"""Scores under experiments: a row in which a variable was set says nothing of that variable's causes."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.errors import InputError
from evo_bn.kernels.jit import Array, kernel
from evo_bn.kernels.primitives import Pinned, call_kernel
from evo_bn.scores.engine.lifetime import keep_while
from evo_bn.scores.engine.source import ScoreSource, Service

_SLOTS = 1 << 16  # of each set variable's own cache


class _ByChild(NamedTuple):
    handles: Any  # [child]: of its source's state
    addresses: Array  # int64 [child, kernel], in the order of `Addresses`


@kernel
def family_score(state: Array, family: Array) -> float:
    return call_kernel(state[0].addresses[family[-1], 0], state[0].handles[family[-1]], family)


@kernel
def score_additions(state: Array, family: Array, out: Array) -> float:
    address = state[0].addresses[family[-1], 1]
    return call_kernel(address, state[0].handles[family[-1]], family, out) if address else 0.0


@kernel
def row_cost(state: Array, child: int, parents: Array) -> float:
    address = state[0].addresses[child, 2]
    return call_kernel(address, state[0].handles[child], child, parents) if address else np.inf


class Intervened(ScoreSource):
    """Each variable that was set has a source of its own, on the other rows (Cooper & Yoo 1999)."""

    family_score, score_additions, row_cost = family_score, score_additions, row_cost
    equivalent = False

    def __init__(self, dataset: Dataset, source_for: Callable[[Dataset], ScoreSource]) -> None:
        self._given, plain = (dataset, source_for), dataset.replace(intervened=None)
        set_in: Array = dataset.intervened
        self._whole = whole = source_for(plain)
        self.targets = np.isin(np.arange(len(dataset.names)), set_in)
        # One that was set in every row has no causes.
        self._always = np.arange(len(dataset.names)) == (set_in[0] if (set_in == set_in[0]).all() else -1)
        self._own = {
            x: source_for(plain.take(set_in != x))
            for x in np.flatnonzero(self.targets & ~self._always).tolist()
        }
        self._caches = {x: np.zeros((_SLOTS, 2), np.uint64) for x in self._own}
        self.names, self.arities, self.level = whole.names, whole.arities, whole.level
        self.rows_per_score, self.in_python, self.notes = whole.rows_per_score, whole.in_python, whole.notes

    def __reduce__(self) -> tuple[Any, ...]:
        return Intervened, self._given

    @property
    def failure(self) -> BaseException | None:  # type: ignore[override]
        return next(filter(None, (source.failure for source in (self._whole, *self._own.values()))), None)

    def state(self, numbers: Array) -> _ByChild:
        children, whole = range(len(self.names)), Pinned(self._whole.state(numbers))
        own = {x: Pinned(source.state(self._caches[x])) for x, source in self._own.items()}
        pinned = [own.get(x, whole) for x in children]
        addresses = np.array([self._own.get(x, self._whole).link(pinned[x]) for x in children])
        keep_while(addresses, *pinned)
        handles = [one.handle for one in pinned]
        return _ByChild(np.array(handles) if isinstance(whole.handle, int) else handles, addresses)

    def possible_arcs(self) -> Array:
        possible = self._whole.possible_arcs() & ~self._always[:, None]
        for x, source in self._own.items():
            possible[x] = source.possible_arcs()[x]
        return possible

    def independence_test(self, adjusted: bool) -> Service:
        raise InputError("PC cannot use `interventions`. Choose an algorithm that goes by a score.")
