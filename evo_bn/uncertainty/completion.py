"""A table whose missing cells are drawn."""

import math
from collections.abc import Callable

import numpy as np

from evo_bn.data.dataset import MISSING, Dataset
from evo_bn.kernels.jit import Array
from evo_bn.network.checks import MAX_CELLS
from evo_bn.network.network import Network
from evo_bn.network.redrawing import redrawn
from evo_bn.scores.repeats import fingerprints

_MOST_REPEATED_CELLS = 2**24
_LARGEST_TABLE = 2**18
_LEFT_OVER, _MOST_STEPS = 0.05, 8  # of the start's error
_SWEEPS_PER_TENFOLD = 5
_BLOCK = 2**20  # cells drawn between two looks at the limits

ShouldStop = Callable[[], bool]


class Completion:
    """Draws the missing cells of `given`, in an order that does not depend on that of its rows."""

    def __init__(self, given: Dataset, rng: np.random.Generator) -> None:
        self.given, self._rng, self._order = given, rng, canonical_order(given)
        self._sorted = self._drawn = given.take(self._order)
        self._observed = self._sorted.codes != MISSING
        self._gappy = ~self._observed.all(axis=1)
        # A step of EM leaves about as much of an error as the share of a column that is blank.
        blank = np.clip(1 - self._observed.sum(axis=1).min() / given.rows, _LEFT_OVER, 0.9)
        self._steps = min(math.ceil(math.log(_LEFT_OVER) / math.log(blank)), _MOST_STEPS)

    @property
    def complete(self) -> bool:
        return self._drawn.complete

    def table(self) -> Dataset:
        """`given`, with a value in every cell. Those that a limit left out are drawn from their column."""
        if not self.complete:
            self._drawn = redrawn(Network.fit(self._sorted, ()), self._drawn, self._observed, self._rng, 0)
        places = np.empty_like(self._order)
        places[self._order] = np.arange(len(places))
        return self._drawn.take(places)

    def restart(self, arcs: Array, stopped: ShouldStop) -> None:
        """Draw from a network [child, parent] fitted to the observed cells, which forgets earlier ones."""
        if not stopped():
            # More rows show a fainter trace of where the draws began.
            sweeps = self._steps + round(_SWEEPS_PER_TENFOLD * max(math.log10(self.given.rows / 1000), 0))
            self._draw(self._fitted(self._sorted, arcs), sweeps, stopped)

    def refine(self, arcs: Array, stopped: ShouldStop) -> None:
        """Stochastic EM, which corrects the fit where being blank depends on other columns."""
        for _ in range(self._steps):
            if not stopped():
                self._draw(self._fitted(self._drawn, arcs), 1, stopped)

    def _draw(self, network: Network, sweeps: int, stopped: ShouldStop) -> None:
        table, size = self._drawn, max(_BLOCK // len(self._gappy) // sweeps, 1024)
        codes, numbers = table.codes.copy(), {x: values.copy() for x, values in table.numbers.items()}
        for start in range(0, table.rows, size):
            if stopped():
                break
            rows = slice(start, start + size)
            block = redrawn(network, table.take(rows), self._observed[:, rows], self._rng, sweeps)
            codes[:, rows] = block.codes
            for x, values in numbers.items():
                values[rows] = block.numbers[x]
        self._drawn = table.replace(codes=codes, numbers=numbers)

    def _fitted(self, table: Dataset, arcs: Array) -> Network:
        """With the arcs of the families that have missing cells, as far as their tables fit."""
        names, arities = table.names, table.arities
        arcs = arcs & (self._gappy | (arcs & self._gappy).any(axis=1))[:, None] & (arities > 1)
        numeric = np.isin(np.arange(len(names)), list(table.numbers))
        log_cells = np.log(arities)[:, None] + np.cumsum(arcs * np.log(arities), axis=1)
        small = log_cells <= np.log(min(_LARGEST_TABLE, MAX_CELLS / 2 / len(names)))
        arcs &= small | (numeric | (arcs & numeric).any(axis=1))[:, None]
        return Network.fit(table, [(names[x], names[y]) for y, x in np.argwhere(arcs).tolist()])


def canonical_order(dataset: Dataset) -> Array:
    prints = fingerprints(dataset)
    return np.argsort(prints) if dataset.weights is None else np.lexsort((dataset.weights, prints))


def repeated(dataset: Dataset) -> Dataset:
    """A row that occurred many times needs a draw for each. Too many copies are drawn in even groups."""
    if dataset.weights is None:
        return dataset
    if not dataset.counted:
        return dataset.take(dataset.weights > 0)
    counts = dataset.weights.astype(np.int64)
    group = -(-int(dataset.weights.sum()) * len(dataset.names) // _MOST_REPEATED_CELLS)
    copies = -(-counts // group)
    rows = np.repeat(np.arange(dataset.rows), copies)
    rank = np.arange(len(rows)) - (np.cumsum(copies) - copies)[rows]
    weights = None if group == 1 else (counts[rows] + rank) // copies[rows]
    return dataset.take(rows).replace(weights=weights)
