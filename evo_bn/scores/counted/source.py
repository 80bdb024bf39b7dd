"""A table of categories as a source of local scores."""

import ctypes
import math
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from evo_bn.counting.cells import new_tally
from evo_bn.counting.sweep import new_sweep
from evo_bn.data.dataset import Dataset
from evo_bn.errors import InputError
from evo_bn.kernels.jit import Array
from evo_bn.kernels.primitives import Callback, address_of
from evo_bn.scores.counted.families import Family, count_family
from evo_bn.scores.counted.formula import count_term, family_score, row_cost, score_additions
from evo_bn.scores.counted.independence import g_squared_test
from evo_bn.scores.counted.state import IN_PYTHON, Counting, Formula
from evo_bn.scores.counted.subsets import new_cells, prepare_subset
from evo_bn.scores.counted.terms import new_terms
from evo_bn.scores.engine.source import ScoreSource, Service

Cost = Callable[[float, float, int], float]
Local = Callable[[Family], float]
_count_term: list[int] = []


class CountSource(ScoreSource):
    family_score, score_additions, row_cost = family_score, score_additions, row_cost

    def __init__(
        self, dataset: Dataset, formula: Formula, cost: Cost, local: Local, equivalent: bool
    ) -> None:
        self._given = dataset, formula, cost, local, equivalent
        self.names, self.arities, self.equivalent = dataset.names, dataset.arities, equivalent
        self._dataset, self._packed, self._formula = dataset, dataset.packed, formula
        self.rows_per_score, self.in_python = len(self._packed.weights), formula.fit == IN_PYTHON
        self._bridge = _Bridge(dataset, cost, local if self.in_python else None)
        self._callback = Callback(self._bridge.answer)

    def __reduce__(self) -> tuple[Any, ...]:
        return CountSource, self._given

    @property
    def failure(self) -> BaseException | None:  # type: ignore[override]
        return self._bridge.failure

    def state(self, numbers: Array) -> Counting:
        own, packed = self._bridge.threads, self._packed
        if not hasattr(own, "counting"):
            terms, tally, asked = (
                new_terms(packed),
                new_tally(packed),
                np.zeros(len(self.names) + 1, np.int64),
            )
            if not _count_term:
                _count_term.append(address_of(count_term, packed, tally, terms, asked, 0.0))
            # `ctypes.cast` would make a reference cycle, and keep the cache alive after the run.
            addresses = ctypes.c_size_t.from_buffer(self._callback).value, _count_term[0]
            own.counting = Counting(
                packed, self._formula, None, terms, tally, new_sweep(packed), asked, *addresses
            )
        return own.counting._replace(numbers=numbers)

    def uninformative(self) -> Array:
        return self._packed.codes.min(axis=1) == self._packed.codes.max(axis=1)

    def independence_test(self, adjusted: bool) -> Service:
        return g_squared_test, np.empty((4, len(new_tally(self._packed).counts) if adjusted else 0), np.int32)

    def subset_shortcut(self) -> Service | None:
        return None if self.in_python else (prepare_subset, new_cells(self._packed))


class _Bridge:
    """Answers the kernels' questions to the score."""

    def __init__(self, dataset: Dataset, cost: Cost, local: Local | None) -> None:
        self._dataset, self._cost, self._local = dataset, cost, local
        self.threads = threading.local()
        self.failure: BaseException | None = None

    def answer(self, argument: float) -> float:
        value, packed = 0.0, self._dataset.packed
        if not self.failure:
            try:
                if self._local:
                    value = self._score(self._local, int(argument))
                else:
                    value = self._cost(argument, packed.total * packed.unit, len(packed.arities))
            except BaseException as error:
                self.failure = error
        self.threads.counting.asked[-1] = 0
        return value

    def _score(self, local: Local, size: int) -> float:
        counting = self.threads.counting
        *parents, child = counting.asked[:size].tolist()
        family = count_family(self._dataset, counting.tally, child, sorted(parents))
        value = float(local(family))
        if not math.isfinite(value):
            raise InputError(
                f"The score is {value} for {family.child!r} with parents {list(family.parents)}."
            )
        return value
