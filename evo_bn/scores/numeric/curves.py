"""Which parents bring a curve to which children.

Skewed noise, ties and interactions look a little curved too, and in the wrong direction. So a pair gets a
curve only if that is most of what joins it, or if the table as a whole is curved.
"""

import numpy as np

from evo_bn.data.ranks import normal_scores
from evo_bn.kernels.jit import Array
from evo_bn.scores.numeric.splines import curves_of, standard
from evo_bn.special import chdtri

_FALSE_CURVES = 0.01  # expected in a straight table
_CHECKED = 4  # curves into each child
_CURVED_TABLE = 0.15  # what curves add to lines, in each child's best parent
_WORTH_A_TRY = 8.0  # of chi-square, in a curved table
_SURE_BEND = 20.0  # likewise
_TIED = 0.05  # of the rows, on one value
_BIN_WIDTH = 0.3


def curved_pairs(
    straight: Array, curves: Array, contrasts: Array, owners: Array, shares: Array, rows: float
) -> Array:
    """Flags [variable, term of `straight`]. `contrasts` stand for the categorical variables.

    Both are [term, row], and `owners` gives the variable of each of their terms.
    """
    ordered = owners[: len(straight)]
    line, bend = _gains(np.concatenate([straight, contrasts]) * shares, straight, curves, owners, rows)
    needed = chdtri(2 * np.maximum(np.bincount(owners), 1), _FALSE_CURVES / line.size)[:, None]
    net = bend.copy()
    for y, child in enumerate(ordered):
        best = np.argsort(-bend[child])
        net[child, best[_CHECKED:]] = 0
        for x in best[:_CHECKED][bend[child, best[:_CHECKED]] > needed[child]]:
            net[child, x] -= 2 * rows * _explained_by_noise(straight[x], curves[:, x], straight[y], shares)
    # A weaker curve may be only the shadow of a stronger one at either end.
    leads = 2 * bend >= np.maximum(bend.max(axis=1, keepdims=True), bend.max(axis=0))
    curved = leads & (net > np.maximum(needed, line))
    for y, x in np.argwhere(curved[ordered]):
        curved[ordered[y], x] = (
            rows * _bend_in_ranks(straight[x], straight[y], shares) > needed[ordered[y], 0]
        )
    added = np.maximum(net - needed, 0)[ordered].max(axis=1).sum()
    if added > _CURVED_TABLE * line[ordered].max(axis=1).sum():
        curved[ordered] |= bend[ordered] > _WORTH_A_TRY
    return curved


def leaks_of(straight: Array, curves: Array, curved: Array, shares: Array, rows: float) -> Array:
    """The partial correlation [term, term] of pairs that a third variable separates, but only with its curve.

    A number that is often 0 does so: as a straight line, it would leave its two neighbours a false edge.
    `curved` is [child, parent].
    """
    weighted = straight * shares
    bends = weighted @ curves.mT  # [curve, child, parent]
    unmodelled = ~curved & (rows * np.square(bends).sum(axis=0) > _SURE_BEND)
    line = weighted @ straight.T
    leaks = np.zeros_like(line)
    for between in np.flatnonzero(unmodelled.sum(axis=0) > 1):
        # Without ties, such bends mostly mean that it is the skewed sum of the two.
        if np.unique(straight[between], return_counts=True)[1].max() < _TIED * len(shares):
            continue
        ends = np.flatnonzero(unmodelled[:, between])
        own, pairs = bends[:, ends, between], np.ix_(ends, ends)
        left = np.sqrt(np.maximum(1 - np.square(line[ends, between]), 1e-4))
        leak = own.T @ own / np.outer(left, left)
        partial = (line[pairs] - np.outer(line[ends, between], line[ends, between])) / np.outer(left, left)
        explained = np.abs(partial - leak) < np.abs(leak) / 2 + 1.5 / np.sqrt(rows)
        leaks[pairs] = np.maximum(leaks[pairs], np.abs(leak) * explained)
    return leaks


def _gains(targets: Array, straight: Array, curves: Array, owners: Array, rows: float) -> Array:
    """The chi-squares [variable, term] of a line, and of the curve beyond it."""
    line = np.square(targets @ straight.T)
    np.fill_diagonal(line, 0)
    bend = sum(np.square(targets @ term.T) for term in curves) / np.maximum(1 - line, 1e-3)
    gains = np.zeros((2, owners.max() + 1, len(straight)), np.float32)
    for gain, explained in zip(gains, (line, bend), strict=True):
        terms = -rows * np.log(np.maximum(1 - explained, 1e-6))
        gain[owners[: len(straight)]] = terms[: len(straight)]
        np.add.at(gain, owners[len(straight) :], terms[len(straight) :])
    return gains


def _explained_by_noise(x: Array, curves: Array, y: Array, shares: Array) -> float:
    """Per row, what a line either way round gains on the curve once the noise may have any shape."""
    slope = (x * shares) @ y
    left = y - slope * x
    parts = standard(np.array([x, y, left, x - slope * y, left - (curves @ (y * shares)) @ curves]), shares)
    of_x, of_y, forth, back, curved = (_negentropy(part, shares) for part in parts)
    return max(of_x + forth, of_y + back, of_x + curved) - (of_x + curved)


def _negentropy(values: Array, shares: Array) -> float:
    """Up to a constant, for values of variance 1."""
    mass = np.bincount(((values - values.min()) / _BIN_WIDTH).astype(int), shares)
    return float(mass[mass > 0] @ np.log(mass[mass > 0]))


def _bend_in_ranks(x: Array, y: Array, shares: Array) -> float:
    """A few extreme rows can bend a curve in raw units, but not in ranks."""
    x, y = standard(np.array([normal_scores(x, shares), normal_scores(y, shares)]), shares)
    return float(np.square(curves_of(x, shares) @ (y * shares)).sum())
