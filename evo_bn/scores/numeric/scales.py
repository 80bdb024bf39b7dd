"""Whether a variable enters the default score by its ranks or in its own units.

Ranks straighten what logs or outliers have bent, but they bend a sum of skewed parts. On the right scales,
one of two close variables is a straight line in the other, although the reverse may be curved.
"""

import math

import numpy as np

from evo_bn.kernels.jit import Array

RANKED, RAW = range(2)
_NEIGHBOURS = 3
_CLOSE = 4.0  # standard errors of a correlation
_MARGIN = 6.0  # of chi-square, for a variable to leave the scale that all began on
_PASSES = 3
_MOST_KURTOSIS = 2.0  # times the root of the rows


def raw_is_straighter(scales: Array, curves: Array, shares: Array, rows: float) -> Array:
    """`scales` is [scale, variable, row], standard under `shares`. It is worth so many independent rows."""
    variables = scales.shape[1]
    pairs = _close_pairs(scales[RANKED], shares, rows)
    misfit = rows * _misfit(scales, curves, pairs, shares)
    # For each variable, its partners and the misfits [own scale][the partner's].
    links: list[list[tuple[int, Array]]] = [[] for _ in range(variables)]
    for (x, y), forth, back in zip(pairs.tolist(), misfit.tolist(), misfit.mT.tolist(), strict=True):
        links[x].append((y, forth))
        links[y].append((x, back))
    # A few extreme rows would decide every test, and a sum needs its parts in the same units.
    tame = np.square(np.square(scales[RAW])) @ shares - 3 < _MOST_KURTOSIS * math.sqrt(rows)
    free = np.isin(np.arange(variables), pairs[tame[pairs].all(axis=1)])

    def settled(start: int) -> Array:
        """Each variable takes its better scale in turn."""
        chosen = (start * free).tolist()
        for x in np.flatnonzero(free).tolist() * _PASSES:
            gain = sum(own[start][chosen[y]] - own[1 - start][chosen[y]] for y, own in links[x])
            chosen[x] = 1 - start if gain > _MARGIN else start
        return np.array(chosen)

    def total(chosen: Array) -> float:
        return misfit[np.arange(len(pairs)), *chosen[pairs.T]].sum()

    return min(settled(RANKED), settled(RAW), key=total) == RAW


def _close_pairs(ranked: Array, shares: Array, rows: float) -> Array:
    closeness = np.abs((ranked * shares) @ ranked.T)
    np.fill_diagonal(closeness, 0)
    nearest = np.argsort(-closeness, axis=1)[:, :_NEIGHBOURS]
    pairs = np.stack([np.arange(len(ranked)).repeat(nearest.shape[1]), nearest.ravel()], axis=1)
    return np.unique(np.sort(pairs[closeness[*pairs.T] * math.sqrt(rows) > _CLOSE]), axis=0)


def _misfit(scales: Array, curves: Array, pairs: Array, shares: Array) -> Array:
    """[pair, first scale, second scale]: what a curve adds to a line, the straighter way round."""
    weighted = scales * shares
    misfit = np.zeros((len(pairs), 2, 2))
    for at, (x, y) in enumerate(pairs):
        left = np.maximum(1 - np.square(weighted[:, x] @ scales[:, y].T), 1e-4)
        forth = np.square(curves[:, :, x] @ weighted[:, y].T).sum(axis=0)
        back = np.square(curves[:, :, y] @ weighted[:, x].T).sum(axis=0).T
        misfit[at] = np.minimum(forth, back) / left
    return misfit
