"""The terms by which numbers and ratings enter the default score: a scale for each, and curves where needed.

The choices depend on the table alone, so that a score stays a function of the table and the graph.
"""

from typing import NamedTuple

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.data.ranks import normal_scores
from evo_bn.kernels.jit import Array
from evo_bn.scores.numeric.curves import curved_pairs, leaks_of
from evo_bn.scores.numeric.scales import raw_is_straighter
from evo_bn.scores.numeric.splines import curves_of, standard
from evo_bn.scores.numeric.values import filled_values

# The choices look at a sample of the rows, and at the commonest states of a categorical variable.
_MOST_CELLS, _FEWEST_ROWS = 500_000, 1000
_MOST_STATES = 8


class Terms(NamedTuple):
    """Each term is float32 [row], with mean 0 and variance 1, or else all 0."""

    straight: list[Array]  # for each ordered variable
    curves: dict[int, Array]  # two terms, by position among those
    curved: Array  # bool [child, position of the parent]
    leaks: Array  # by position, as `leaks_of` gives them


def ordered_terms(dataset: Dataset, ordered: list[int], independent_rows: float) -> Terms:
    """`ordered` lists the numeric and ordinal variables."""
    weights, sample = dataset.weights, _sample(dataset)
    shares = np.ones(len(sample), np.float32) if weights is None else weights[sample].astype(np.float32)
    shares /= shares.sum()
    rows = independent_rows * len(sample) / dataset.rows
    raw = np.array([filled_values(dataset, x)[sample] for x in ordered])
    scales = standard(np.array([[normal_scores(values, shares) for values in raw], raw]), shares)
    splines = curves_of(scales, shares)
    is_raw = raw_is_straighter(scales, splines, shares, rows)
    owners, contrasts = _contrasts(dataset, ordered, sample, shares)
    which = is_raw.astype(int), np.arange(len(ordered))
    chosen, splines = scales[which], splines[:, *which]
    curved = np.zeros((len(dataset.names), len(ordered)), bool)
    found = curved_pairs(chosen, splines, contrasts, np.array([*ordered, *owners]), shares, rows)
    curved[: len(found)] = found
    straight = list(chosen)
    if len(sample) < dataset.rows:
        columns = (filled_values(dataset, x) for x in ordered)
        straight = [
            standard(values if keeps_units else normal_scores(values, weights), weights)
            for values, keeps_units in zip(columns, is_raw, strict=True)
        ]
    curves = {at: curves_of(straight[at], weights) for at in np.flatnonzero(curved.any(axis=0)).tolist()}
    return Terms(straight, curves, curved, leaks_of(chosen, splines, curved[ordered], shares, rows))


def _sample(dataset: Dataset) -> Array:
    rows = max(_MOST_CELLS // len(dataset.names), _FEWEST_ROWS)
    if dataset.rows <= rows:
        return np.arange(dataset.rows)
    return np.sort(np.random.default_rng(0).choice(dataset.rows, rows, replace=False))


def _contrasts(dataset: Dataset, ordered: list[int], sample: Array, shares: Array) -> tuple[list[int], Array]:
    """Each state against the rarer ones, so that contrasts are uncorrelated; and the owner of each."""
    owners, contrasts = [], [np.empty((0, len(sample)), np.float32)]
    for variable in sorted({*range(len(dataset.names))} - {*ordered}):
        codes = dataset.codes[variable, sample]
        totals = np.bincount(codes, shares)
        order = np.argsort(-totals, kind="stable")
        steps = np.arange(min(int(np.count_nonzero(totals)) - 1, _MOST_STATES))[:, None]
        own, rarer = totals[order][steps], totals[order][::-1].cumsum()[::-1][steps + 1]
        ranks = order.argsort()
        by_state = ((ranks == steps) * rarer - (ranks > steps) * own) / np.sqrt(own * rarer * (own + rarer))
        contrasts.append(by_state.astype(np.float32).take(codes, axis=1))
        owners += [variable] * len(steps)
    return owners, np.concatenate(contrasts)
