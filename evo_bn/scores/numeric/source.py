"""Sums and cross-products of numbers, with the counts of any categories, as a source of local scores."""

import math
import threading
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evo_bn.kernels.jit import Array
from evo_bn.kernels.primitives import Pinned, address_of
from evo_bn.scores.engine.lifetime import keep_while
from evo_bn.scores.engine.local import Addresses
from evo_bn.scores.engine.source import ScoreSource, Service
from evo_bn.scores.numeric.cell_sums import new_cell_sums
from evo_bn.scores.numeric.covariance import new_covariance
from evo_bn.scores.numeric.formula import (
    NONE,
    Regression,
    Roles,
    Worth,
    family_score,
)
from evo_bn.scores.numeric.independence import likelihood_ratio_test
from evo_bn.scores.numeric.rows import row_cost, score_additions

_ROWS_PER_CHUNK = 1 << 13


@dataclass(frozen=True, eq=False)
class Moments:
    """All that a source needs of a table. Only categories need the rows."""

    names: Sequence[Hashable]
    arities: Array
    roles: Roles
    covariance: Array  # float64 [term, term]
    constant: Array  # bool [variable]
    # Those of `CellSums`.
    blocks: Array
    weights: Array
    codes: Array


class NumericSource(ScoreSource):
    """`counts` scores the categorical variables among themselves, in the order of their roles."""

    family_score, score_additions, row_cost = family_score, score_additions, row_cost

    def __init__(
        self, moments: Moments, worth: Worth, equivalent: bool, counts: ScoreSource | None = None
    ) -> None:
        self._given = moments, worth, equivalent, counts
        self._moments, self._worth, self._counts = moments, worth, counts
        self.names, self.arities = moments.names, moments.arities
        self.equivalent = equivalent and not len(moments.roles.curved)
        self.rows_per_score = len(moments.weights)
        categorical = np.flatnonzero(moments.roles.category != NONE)
        self.rugged = 5 * len(categorical) > 4 * len(self.names)
        self._categorical = categorical[np.argsort(moments.roles.category[categorical])]
        self._threads = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return NumericSource, self._given

    @property
    def failure(self) -> BaseException | None:  # type: ignore[override]
        return self._counts.failure if self._counts else None

    def state(self, numbers: Array) -> Regression:
        own, moments = self._threads, self._moments
        if not hasattr(own, "covariance"):
            sums = new_cell_sums(
                moments.blocks, moments.weights, moments.codes, self.arities[self._categorical]
            )
            own.covariance = new_covariance(moments.covariance, sums)
        handle, addresses, positions = 0, Addresses(0, 0, 0), np.arange(len(moments.covariance))
        if self._counts:
            keep_while(positions, counts := Pinned(self._counts.state(numbers)))
            handle, addresses = counts.handle, self._counts.link(counts)
        return Regression(moments.roles, self._worth, own.covariance, positions, handle, addresses)

    def uninformative(self) -> Array:
        return self._moments.constant

    def independence_test(self, adjusted: bool) -> Service:
        if not self._counts:
            return likelihood_ratio_test, (0, np.empty((4, 0), np.int32))
        test, space = self._counts.independence_test(adjusted)
        state = Pinned(self._counts.state(np.zeros((4, 2), np.uint64)))
        return likelihood_ratio_test, (address_of(test, state, space, self.arities, 0.0, np.zeros(1)), space)


def cross_products(terms: Sequence[Array], weights: Array | None, centres: Array | None = None) -> Array:
    """The weighted means of the terms' products, in little more memory than the terms take."""
    total, rows = np.zeros((len(terms),) * 2), len(terms[0])
    for start in range(0, rows, _ROWS_PER_CHUNK):
        part = slice(start, start + _ROWS_PER_CHUNK)
        chunk = np.array([term[part] for term in terms], float)
        if centres is not None:
            chunk -= centres[:, None]
        if weights is not None:
            chunk *= np.sqrt(weights[part])
        total += chunk @ chunk.T
    return total / (rows if weights is None else weights.sum())


def grid_for(rows: float) -> float:
    """Far above the rounding errors of a determinant, so that these very seldom show."""
    return 2.0 ** (math.ceil(math.log2(max(rows, 1))) - 30)
