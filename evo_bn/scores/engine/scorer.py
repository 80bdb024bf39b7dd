"""The way from Python into a source's kernels."""

import math
import threading
import time
import uuid
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from evo_bn.errors import InputError
from evo_bn.kernels.bits import to_set
from evo_bn.kernels.jit import Array, kernel
from evo_bn.kernels.primitives import Pinned, address_of
from evo_bn.scores.engine.cache import new_cache, with_room
from evo_bn.scores.engine.local import Scoring, local_score
from evo_bn.scores.engine.source import Kernel, ScoreSource

CACHE_MEGABYTES = 512.0
_GROWTH_INTERVAL = 0.02  # seconds between looks at how full the cache is


class Scorer:
    """Owns the cache, which its threads share, and each thread's working space."""

    def __init__(self, source: ScoreSource, cache_megabytes: float = CACHE_MEGABYTES) -> None:
        self.source, self._megabytes = source, cache_megabytes
        self.variables = len(source.names)
        self.token = uuid.uuid4().int  # shared with its copies on workers; marks the individuals it scored
        self._cache = new_cache(self.variables, cache_megabytes)
        self._growth_due = time.monotonic() + _GROWTH_INTERVAL
        self._threads = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return Scorer, (self.source, self._megabytes), {"token": self.token}

    def address_of(self, function: Kernel, *arguments: Any) -> int:
        """Compile one of the source's kernels, which takes the state and then arguments like these."""
        self._scoring()
        return address_of(function, self._threads.state, *arguments)

    def run[Answer](self, function: Callable[..., Answer], *arguments: Any) -> Answer:
        """Call a kernel whose first argument is a `Scoring`, and raise what a score in Python raised."""
        if (now := time.monotonic()) > self._growth_due:
            self._growth_due = math.inf  # other threads go on with the old table meanwhile
            self._cache, self._growth_due = with_room(self._cache, self._megabytes), now + _GROWTH_INTERVAL
        answer = function(self._scoring(), *arguments)
        if self.source.failure:
            raise self.source.failure
        return answer

    @property
    def requested(self) -> int:
        """The local scores that this thread has requested."""
        return int(self._scoring().requested[0])

    def charge(self, local_scores: int) -> None:
        """Count local scores that this thread has looked up in a store of its own."""
        self._scoring().requested[0] += local_scores

    @property
    def scores_per_call(self) -> int:
        """The local scores that a kernel may request before it returns to Python, to keep a run stoppable."""
        return 1 if self.source.in_python else max(10**8 // max(self.source.rows_per_score, 2000), 1)

    def local(self, child: int, parents: Iterable[int]) -> float:
        members = list(parents)
        if child in members or not all(0 <= x < self.variables for x in (child, *members)):
            raise InputError(f"There is no family of variable {child} with parents {members}.")
        return self.run(local_score, child, to_set(members, self.variables))

    def total(self, parents: Array) -> float:
        """The score of a DAG given as parent sets [variable, word]."""
        local = np.full((1, self.variables), np.nan)
        self.run(rescore, parents[None], local)
        return float(local.sum())

    def _scoring(self) -> Scoring:
        own, cache = self._threads, self._cache
        if not hasattr(own, "scoring") or own.scoring.cache is not cache:
            requested = own.scoring.requested if hasattr(own, "scoring") else np.zeros(1, np.int64)
            own.state = Pinned(self.source.state(cache.numbers))
            own.scoring = Scoring(cache, requested, own.state.handle, self.source.link(own.state))
        return own.scoring


@kernel
def rescore(scoring: Scoring, graphs: Array, local: Array) -> None:
    """Fill the NaNs of `local` [graph, variable] from `graphs` [graph, variable, word]."""
    for graph in range(len(graphs)):
        for child in range(local.shape[1]):
            if np.isnan(local[graph, child]):
                local[graph, child] = local_score(scoring, child, graphs[graph, child])
