"""A table whose missing cells are drawn, and the evidence in it that is not drawn."""

import numpy as np

from evo_bn.data.dataset import MISSING, Dataset
from evo_bn.graph.constraints import Constraints
from evo_bn.kernels.bits import to_flags, to_rows
from evo_bn.kernels.jit import Array
from evo_bn.network.checks import MAX_CELLS
from evo_bn.network.gibbs import draw_missing
from evo_bn.network.network import Network
from evo_bn.scores.base import Score
from evo_bn.scores.engine.scorer import Scorer

_MOST_REPEATED_CELLS = 2**24
_LARGEST_TABLE = 2**18


class Completion:
    """`table` is `given` with a value in every cell. At first each is drawn from its own column."""

    def __init__(self, dataset: Dataset, rng: np.random.Generator) -> None:
        self.given = self.table = _repeated(dataset)
        self._observed, self._rng = self.given.codes != MISSING, rng
        self._gappy = ~self._observed.all(axis=1)
        self._draw(Network.fit(self.given, ()), sweeps=0)

    def redraw(self, dag: Array) -> None:
        """A step of stochastic EM: fit the DAG's tables, and draw from them given the rest of each row."""
        names = self.given.names
        arcs = [(names[x], names[y]) for y, x in np.argwhere(self._informative(dag)).tolist()]
        self._draw(Network.fit(self.table, arcs), sweeps=1)

    def supported(self, dag: Array, score: Score, constraints: Constraints) -> Array:
        """The DAG without the arcs that do not pay for themselves on the rows where both ends are observed.

        Drawn cells repeat whatever the last network said, so they are no evidence for it.
        """
        arcs, required = (to_flags(rows, len(dag)) for rows in (dag, constraints.required))
        doubtful = arcs & ~required & (self._gappy | self._gappy[:, None])
        for child in np.flatnonzero(doubtful.any(axis=1)).tolist():
            # One at a time: a parent may fail only because a false one has thinned the counts.
            while candidates := np.flatnonzero(doubtful[child] & arcs[child]).tolist():
                gain, weakest = min((self._gain(score, child, arcs[child], x), x) for x in candidates)
                if gain > 0:
                    break
                arcs[child, weakest] = False
        return to_rows(arcs)

    def _gain(self, score: Score, child: int, parents: Array, parent: int) -> float:
        table, rows = self.table, np.flatnonzero(self._observed[child] & self._observed[parent])
        if not len(rows):
            return -np.inf
        columns = [child, parent, *(x for x in np.flatnonzero(parents).tolist() if x != parent)]
        part = table.select(columns).take(rows)
        scorer = Scorer(score.for_part(part.names, 1e-4).on(part), cache_megabytes=0.05)
        return scorer.local(0, range(1, len(columns))) - scorer.local(0, range(2, len(columns)))

    def _draw(self, network: Network, sweeps: int) -> None:
        codes = draw_missing(network, self.table.codes, self._observed, self._rng, sweeps)
        self.table = self.given.replace(codes=codes)

    def _informative(self, dag: Array) -> Array:
        """The arcs [child, parent] of the families that have missing cells, as far as their tables fit."""
        arcs, arities = to_flags(dag, len(dag)), self.given.arities
        arcs = arcs & (self._gappy | (arcs & self._gappy).any(axis=1))[:, None]
        log_cells = np.log(arities)[:, None] + np.cumsum(arcs * np.log(arities), axis=1)
        return arcs & (arities > 1) & (log_cells <= np.log(min(_LARGEST_TABLE, MAX_CELLS / 2 / len(dag))))


def _repeated(dataset: Dataset) -> Dataset:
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
