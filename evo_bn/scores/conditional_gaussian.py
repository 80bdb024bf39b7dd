"""BIC for conditional Gaussian networks (Lauritzen & Wermuth 1989): a regression in each cell."""

import math
from typing import Any, NamedTuple

import numpy as np

from evo_bn.counting.cells import split_labels
from evo_bn.data.dataset import Dataset
from evo_bn.errors import InputError
from evo_bn.kernels.bits import fill
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.memory import reserve
from evo_bn.kernels.primitives import Pinned, call_kernel, stack_ints, stack_words
from evo_bn.scores.base import Score
from evo_bn.scores.counted.state import LIKELIHOOD
from evo_bn.scores.engine.cache import key_of, key_with, look_up, store
from evo_bn.scores.engine.lifetime import keep_while
from evo_bn.scores.engine.prior import Prior, on_grid, prior_of
from evo_bn.scores.engine.source import ScoreSource
from evo_bn.scores.gaussian import BICG
from evo_bn.scores.likelihood import BIC
from evo_bn.scores.numeric.formula import REFUSED, settle_last
from evo_bn.scores.numeric.source import grid_for
from evo_bn.scores.numeric.values import centre_of, filled_values, total_weight

_MOST_PRODUCTS = 1 << 24
_MOST_KEPT = 64  # cells
_LEAST_SHARE = 1e-12  # of a sum of squares, that a regression leaves


class BICCG(Score):
    """BIC with a Gaussian regression for each configuration of a number's categorical parents."""

    equivalent = True  # among the graphs that it allows
    fit = LIKELIHOOD

    def source_for(self, dataset: Dataset) -> ScoreSource:
        if self.fit != LIKELIHOOD:
            return super().source_for(dataset)
        if len(dataset.numbers) in (0, len(dataset.names)):
            return (BICG if dataset.numbers else BIC)(**dict(self)).source_for(dataset)
        return _CellRegressions(dataset, self.structure_prior(dataset.names))


class _State(NamedTuple):
    values: Array  # float64 [term, row]: 1 for the intercept, then the numeric variables, centred
    position: Array  # int64 [variable]: in `values`, or −1 for a category
    codes: Array
    arities: Array
    weights: Array
    rows: float
    grid: float
    prior: Prior
    labels: Array  # int32 [row]
    products: Array  # float64 [cell * term * term]
    numbers: Array  # the cache
    counts: Any  # the handle of the source for categories
    counted_score: int


@kernel
def family_score(state: Array, family: Array) -> float:
    own = state[0]
    terms, width, cells = stack_ints(len(family) + 1), 1, 1.0
    for index in range(len(family)):
        terms[width] = own.position[family[index]]
        width += terms[width] >= 0
        cells *= own.arities[family[index]] if own.position[family[index]] < 0 else 1
    if width == 1:
        parameters = cells - cells / own.arities[family[-1]]
        return call_kernel(own.counted_score, own.counts, family) + prior_of(
            own.prior, own.grid, family, parameters
        )
    fit = -np.inf
    if own.position[family[-1]] >= 0 and cells * width * width <= len(own.products):
        _add_products(own, family, terms[:width], int(cells))
        fit = 0.0
        for cell in range(int(cells)):
            fit += _log_likelihood(own.products[cell * width * width :], width)
    if fit == -np.inf:
        return REFUSED * own.rows * len(family)
    return on_grid(own.grid, fit - cells * width * math.log(own.rows) / 2) + prior_of(
        own.prior, own.grid, family, cells * width
    )


@helper
def _add_products(own: _State, family: Array, terms: Array, cells: int) -> None:
    """The lower triangle of each cell's products of 1, the numeric parents and the child."""
    width, categories, count, labelled = len(terms), stack_ints(len(family)), 0, False
    for index in range(len(family)):
        if own.position[family[index]] < 0:
            categories[count] = family[index]
            count += 1
            settle_last(categories[:count])
    of_set, address = key_of(categories[:count], 0.0), stack_words(2)
    for i in range(width):
        for j in range(i + 1):
            # Many families share a pair's sums, so the cache keeps them, unless the cells are many.
            first, second = min(terms[i], terms[j]), max(terms[i], terms[j])
            sums, known = own.products[i * width + j :: width * width][:cells], cells <= _MOST_KEPT
            address[0] = first * len(own.values) + second
            for cell in range(cells if known else 0):
                address[1] = cell
                sums[cell] = look_up(own.numbers, key_with(of_set, address))
                known &= not np.isnan(sums[cell])
            if known:
                continue
            if not labelled:
                _label(own, categories[:count])
            labelled = True
            _add_up(own, own.values[first], own.values[second], sums)
            for cell in range(cells if cells <= _MOST_KEPT else 0):
                address[1] = cell
                store(own.numbers, key_with(of_set, address), sums[cell])


@helper
def _label(own: _State, categories: Array) -> None:
    fill(own.labels, 0)
    for index in range(len(categories)):
        split_labels(own.labels, own.codes[categories[index]], own.arities[categories[index]])


@helper
def _add_up(own: _State, first: Array, second: Array, sums: Array) -> None:
    fill(sums, 0.0)
    for row in range(len(first)):
        sums[np.uint32(own.labels[row])] += own.weights[row] * first[row] * second[row]


@helper
def _log_likelihood(products: Array, width: int) -> float:
    """Of one cell's regression; −∞ if its rows are too few to leave a variance."""
    rows, squares = products[0], products[width * width - 1]
    left = rows - (width - 1)
    if rows == 0:
        return 0.0
    if left <= 0:
        return -np.inf
    for k in range(width - 1):
        pivot = products[k * width + k]
        for i in range(k + 1, width if pivot > 0 else 0):
            for j in range(k + 1, i + 1):
                products[i * width + j] -= products[i * width + k] * products[j * width + k] / pivot
    variance = max(products[width * width - 1], _LEAST_SHARE * squares, 1e-300) / left
    return -(rows * math.log(math.tau * variance) + left) / 2


class _CellRegressions(ScoreSource):
    family_score = family_score
    equivalent = False

    def __init__(self, dataset: Dataset, prior: Prior) -> None:
        self._dataset, self._prior, self._counts = dataset, prior, BIC().source_for(dataset)
        self.names, self.arities, self.rows_per_score = dataset.names, dataset.arities, 4 * dataset.rows
        self._position = np.full(len(self.names), -1)
        self._position[list(dataset.numbers)] = range(1, len(dataset.numbers) + 1)
        self._values = np.array(
            [np.ones(dataset.rows), *(filled_values(dataset, x) for x in dataset.numbers)]
        )
        self._values[1:] -= [[centre_of(values, dataset.weights)] for values in self._values[1:]]
        self._weights = np.ones(dataset.rows) if dataset.weights is None else dataset.weights.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return _CellRegressions, (self._dataset, self._prior)

    @property
    def failure(self) -> BaseException | None:  # type: ignore[override]
        return self._counts.failure

    def state(self, numbers: Array) -> _State:
        dataset, rows = self._dataset, total_weight(self._dataset)
        table = self._values, self._position, dataset.codes, self.arities, self._weights, rows
        space = np.empty(dataset.rows, np.int32), reserve((_MOST_PRODUCTS,), float)
        keep_while(space[0], counts := Pinned(self._counts.state(numbers)))
        return _State(
            *table,
            grid_for(rows),
            self._prior,
            *space,
            numbers,
            counts.handle,
            self._counts.link(counts).family_score,
        )

    def possible_arcs(self) -> Array:
        numeric = self._position >= 0
        return self._counts.possible_arcs() & (numeric[:, None] | ~numeric)

    def independence_test(self, adjusted: bool) -> Any:
        raise InputError("PC has no test that matches the score 'bic_cg'. Use it with the default score.")
