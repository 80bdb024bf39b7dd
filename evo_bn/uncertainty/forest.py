"""A first network for a table with gaps, from the rows in which each pair is observed (Chow & Liu 1968)."""

import numpy as np

from evo_bn.data.dataset import MISSING, Dataset
from evo_bn.data.ranks import normal_scores
from evo_bn.kernels.jit import Array
from evo_bn.scores.emit import threshold
from evo_bn.special import xlogy

_MOST_STATES = 12  # The rarer ones are lumped.
_LEVEL = 1e-3
_MOST_PRODUCTS, _FEWEST_ROWS = 2**32, 500


def forest(dataset: Dataset, rng: np.random.Generator) -> Array:
    """Arcs [child, parent]. Each variable in turn hangs on the earlier one that tells most about it."""
    width = int(np.minimum(dataset.arities, _MOST_STATES).sum())
    if dataset.rows > (most := max(_MOST_PRODUCTS // width**2, _FEWEST_ROWS)):
        dataset = dataset.take(rng.choice(dataset.rows, most, replace=False))
    weights = (np.ones(dataset.rows) if dataset.weights is None else dataset.weights).astype(np.float32)
    information = _of_states(dataset, weights)
    if ordered := [x for x, kind in enumerate(dataset.kinds.values()) if kind != "categorical"]:
        among = np.ix_(ordered, ordered)
        information[among] = np.maximum(information[among], _of_lines(dataset.select(ordered), weights))
    arcs, waiting = np.zeros(information.shape, bool), np.ones(len(information), bool)
    best, nearest = np.zeros(len(arcs)), np.zeros(len(arcs), int)
    while waiting.any():
        child = int(np.where(waiting, best, -1).argmax())
        arcs[child, nearest[child]], waiting[child] = best[child] > 0, False
        closer = information[child] > best
        best[closer], nearest[closer] = information[child, closer], child
    return arcs


def _of_states(dataset: Dataset, weights: Array) -> Array:
    sizes = np.minimum(dataset.arities, _MOST_STATES)
    blocks = list(map(_indicators, dataset.codes, sizes, strict=True))
    every, starts = np.concatenate(blocks), sizes.cumsum() - sizes
    thresholds, information = threshold(_LEVEL, np.arange(_MOST_STATES**2)), np.zeros((len(sizes),) * 2)
    for x, block in enumerate(blocks):
        end = starts[x] + sizes[x]
        counts = ((block * weights) @ every[:end].T).astype(float)
        own, theirs = np.add.reduceat(counts, starts[: x + 1], axis=1), counts.sum(axis=0)
        rows = own.sum(axis=0)
        joint = np.add.reduceat(xlogy(counts, counts).sum(axis=0) - xlogy(theirs, theirs), starts[: x + 1])
        g_squared = 2 * (joint - xlogy(own, own).sum(axis=0) + xlogy(rows, rows))
        freedom = (sizes[x] - 1) * (sizes[: x + 1] - 1)
        information[x, : x + 1] = _per_row(g_squared, freedom, thresholds[freedom], rows)
    return np.maximum(information, information.T)


def _indicators(codes: Array, states: int) -> Array:
    counts = np.bincount(codes[codes != MISSING], minlength=states)
    places = np.minimum(np.argsort(-counts, kind="stable").argsort(), states - 1)
    return (np.append(places, MISSING)[codes] == np.arange(states)[:, None]).astype(np.float32)


def _of_lines(dataset: Dataset, weights: Array) -> Array:
    columns = (np.where(codes == MISSING, np.nan, codes) for codes in dataset.codes)
    scores = np.array([normal_scores(dataset.numbers.get(x, column)) for x, column in enumerate(columns)])
    seen, scores = ~np.isnan(scores) * 1.0, np.nan_to_num(scores)
    weighted = (seen * weights).T
    rows = np.maximum(seen @ weighted, 1e-9)
    means = scores @ weighted / rows
    variances = (scores**2 @ weighted / rows - means**2).clip(1e-9)
    covariances = scores * weights @ scores.T / rows - means * means.T
    unexplained = (1 - covariances**2 / (variances * variances.T)).clip(1e-9)
    return _per_row(-(rows - 2.5).clip(0) * np.log(unexplained), 1, threshold(_LEVEL, np.ones(1)), rows)


def _per_row(g_squared: Array, freedom: Array | int, least: Array, rows: Array) -> Array:
    """What a row tells beyond chance; 0 if the test fails."""
    return np.where((g_squared > least) & (least > 0), (g_squared - freedom) / np.maximum(rows, 1), 0)
