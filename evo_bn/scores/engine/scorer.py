"""A score bound to a table: the way from Python into the scoring kernels."""

import ctypes
import math
import threading
import time
import uuid
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np

from evo_bn.counting.cells import new_tally
from evo_bn.counting.sweep import new_sweep
from evo_bn.data.dataset import Dataset
from evo_bn.errors import InputError
from evo_bn.graph.encoding import Names
from evo_bn.kernels.bits import to_set
from evo_bn.kernels.jit import Array, kernel
from evo_bn.kernels.primitives import Callback
from evo_bn.scores.base import Score
from evo_bn.scores.engine.cache import new_cache, with_room
from evo_bn.scores.engine.families import count_family
from evo_bn.scores.engine.formula import link
from evo_bn.scores.engine.local import IN_PYTHON, Addresses, Formula, Scoring, local_score
from evo_bn.scores.engine.terms import new_terms

CACHE_MEGABYTES = 512.0
_GROWTH_INTERVAL = 0.02  # seconds between looks at how full the cache is
Answer = TypeVar("Answer")


class Scorer:
    """Owns the cache, which its threads share, and each thread's working space."""

    def __init__(self, dataset: Dataset, score: Score, cache_megabytes: float = CACHE_MEGABYTES) -> None:
        self.dataset, self.score, self._megabytes = dataset, score, cache_megabytes
        self.variables = len(dataset.names)
        self.token = uuid.uuid4().int  # shared with its copies on workers; marks the individuals it scored
        self._packed = dataset.packed
        self._cache = new_cache(self.variables, cache_megabytes)
        self._growth_due = time.monotonic() + _GROWTH_INTERVAL
        self._threads = threading.local()
        self._bridge = bridge = _Bridge(dataset, score, self._threads)
        self._callback = Callback(bridge.answer)
        self._formula = Formula(
            score.fit,
            score.penalty,
            score.prior_rows(),
            # `ctypes.cast` would make a reference cycle, and keep the cache alive after the run.
            ctypes.c_size_t.from_buffer(self._callback).value,
            score.arc_penalty,
            score.parameter_penalty,
            _arc_terms(dataset, score),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Scorer, (self.dataset, self.score, self._megabytes), {"token": self.token}

    def run(self, function: Callable[..., Answer], *arguments: Any) -> Answer:
        """Call a kernel whose first argument is a `Scoring`, and raise what a score in Python raised."""
        if (now := time.monotonic()) > self._growth_due:
            self._growth_due = math.inf  # other threads go on with the old table meanwhile
            self._cache, self._growth_due = with_room(self._cache, self._megabytes), now + _GROWTH_INTERVAL
        answer = function(self._scoring(), *arguments)
        if self._bridge.failure:
            raise self._bridge.failure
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
        return 1 if self.score.fit == IN_PYTHON else max(10**8 // max(self.dataset.rows, 2000), 1)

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
        if not hasattr(self._threads, "scoring"):
            packed = self._packed
            spaces = new_terms(packed), new_tally(packed), new_sweep(packed)
            counters = np.zeros(self.variables + 1, np.int64), np.zeros(1, np.int64)
            self._threads.scoring = link(
                Scoring(packed, self._formula, self._cache, *spaces, *counters, Addresses())
            )
        if self._threads.scoring.cache is not self._cache:
            self._threads.scoring = self._threads.scoring._replace(cache=self._cache)
        return self._threads.scoring


@kernel
def rescore(scoring: Scoring, graphs: Array, local: Array) -> None:
    """Fill the NaNs of `local` [graph, variable] from `graphs` [graph, variable, word]."""
    for graph in range(len(graphs)):
        for child in range(local.shape[1]):
            if np.isnan(local[graph, child]):
                local[graph, child] = local_score(scoring, child, graphs[graph, child])


class _Bridge:
    """Answers the kernels' questions to the score. An exception cannot cross a kernel, so it waits here."""

    def __init__(self, dataset: Dataset, score: Score, threads: threading.local) -> None:
        self.dataset, self.score, self.threads = dataset, score, threads
        self.failure: BaseException | None = None

    def answer(self, argument: float) -> float:
        value = 0.0
        if not self.failure:
            try:
                value = self._local(int(argument)) if self.score.fit == IN_PYTHON else self._cost(argument)
            except BaseException as error:
                self.failure = error
        self.threads.scoring.asked[-1] = 0
        return value

    def _cost(self, amount: float) -> float:
        packed = self.dataset.packed
        return self.score.cost(amount, packed.total * packed.unit, len(packed.arities))

    def _local(self, size: int) -> float:
        scoring = self.threads.scoring
        *parents, child = scoring.asked[:size].tolist()
        family = count_family(self.dataset, scoring.tally, child, sorted(parents))
        value = float(self.score.local(family))
        if not math.isfinite(value):
            raise InputError(
                f"The score is {value} for {family.child!r} with parents {list(family.parents)}."
            )
        return value


def _arc_terms(dataset: Dataset, score: Score) -> Array:
    """The log odds of each arc, by child and parent."""
    size = len(dataset.names) if score.arc_probabilities else 0
    terms, names = np.zeros((size, size)), Names(dataset.names)
    for parent, child, probability in score.arc_probabilities:
        terms[names.index(child), names.index(parent)] = math.log(probability / (1 - probability))
    return terms
