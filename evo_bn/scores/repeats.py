"""Rows that are in a table more than once by accident, say from a join or a file appended twice.

A copy repeats every coincidence of its row, and so would pass for dependence between all columns.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from evo_bn.data.dataset import Dataset
from evo_bn.kernels.bits import to_set
from evo_bn.kernels.jit import Array
from evo_bn.scores.engine.local import toggle_scores
from evo_bn.scores.engine.scorer import Scorer
from evo_bn.scores.engine.source import ScoreSource

_RARE = 0.2  # A row is rare if the network expects fewer others like it.
# Repeats of rare rows are stray if they are so many times the expected, and inflate tests by this share.
_FAR_BEYOND, _MATTERS, _FEWEST = 3.0, 0.1, 10
_MOST_COPIES = 20  # that count toward the mean
_NEARLY_ALL = 0.9  # of the rows
_LEAST_GAIN = 2.0
_SAMPLE = 10_000  # distinct rows


def without_stray_repeats(dataset: Dataset, source_for: Callable[[Dataset], ScoreSource]) -> Dataset:
    """The table itself, unless rows repeat far beyond what a quick network of `source_for` predicts.

    Then a rare row counts once, and the common ones are thinned by as much in the mean.
    """
    if dataset.counted or dataset.groups is not None:
        return dataset
    which, distinct = pd.factorize(fingerprints(dataset))
    copies = np.bincount(which)
    if copies @ (copies - 1) < _MATTERS * dataset.rows + _FEWEST:
        return dataset
    order = np.argsort(which, kind="stable")
    starts = copies.cumsum() - copies
    # A sample of the distinct rows clears most large tables at a fraction of the cost.
    for step in sorted({len(distinct) // _SAMPLE or 1, 1}, reverse=True):
        chosen = np.argsort(distinct)[::step] if step > 1 else np.arange(len(distinct))
        own = copies[chosen]
        expected = _expected(dataset.take(order[starts[chosen]]), own, dataset.rows, source_for)
        rare = own[expected < _RARE]
        by_chance = rare @ expected[expected < _RARE]
        if rare @ (rare - 1) < _FAR_BEYOND * by_chance + _MATTERS * own.sum() + _FEWEST:
            return dataset
    kept = np.where(expected < _RARE, 1, np.rint(copies / np.minimum(rare, _MOST_COPIES).mean()).clip(1))
    return dataset.take(np.sort(order[np.arange(dataset.rows) - starts.repeat(copies) < kept.repeat(copies)]))


def fingerprints(dataset: Dataset) -> Array:
    """uint64 [row], equal for equal rows."""
    factors = np.random.default_rng(0).bit_generator.random_raw(len(dataset.names)) | np.uint64(1)
    prints = np.zeros(dataset.rows, np.uint64)
    for variable, factor in enumerate(factors):
        if variable in dataset.numbers:
            prints += pd.util.hash_array(dataset.numbers[variable]) * factor
            if variable == min(dataset.numbers) + 2 and len(pd.unique(prints)) == dataset.rows:
                break  # A few measurements mostly tell all rows apart.
        prints += dataset.codes[variable].astype(np.uint64) * factor
    return prints


def _expected(
    distinct: Dataset, copies: Array, rows: int, source_for: Callable[[Dataset], ScoreSource]
) -> Array:
    """How often each distinct row should occur among so many."""
    # A graph could learn many repeats by heart. But one that is learned without them is poor where the
    # possible rows are few, which shows in that it still expects a good part of them.
    unaided = rows * np.exp(_log_chances(distinct, copies, None, source_for))
    if copies[unaided < _RARE].sum() > _NEARLY_ALL * copies.sum():
        return unaided
    return rows * np.exp(_log_chances(distinct, copies, copies, source_for))


def _log_chances(
    distinct: Dataset, copies: Array, counts: Array | None, source_for: Callable[[Dataset], ScoreSource]
) -> Array:
    """Of each distinct row, by a graph that is learned with these `counts`.

    An empty cell is a state, and a number is one of those in its bin.
    """
    arities = distinct.arities + (distinct.codes.min(axis=1) < 0)
    codes = np.where(distinct.codes < 0, (arities[:, None] - 1).astype(np.int16), distinct.codes)
    table = Dataset.from_codes(range(len(codes)), [range(arity) for arity in arities], codes, counts)
    total, copies = np.zeros(distinct.rows), copies.astype(float)
    for child, parents in _quick_network(Scorer(source_for(table), cache_megabytes=4)).items():
        given, size = np.zeros(distinct.rows, np.int64), 1
        for parent in parents:
            given, size = given * arities[parent] + codes[parent], size * arities[parent]
            if size > distinct.rows:
                given, size = pd.factorize(given)[0], distinct.rows
        total += _log_share(given * arities[child] + codes[child], given, copies)
        if child in distinct.numbers:
            values = pd.factorize(distinct.numbers[child], use_na_sentinel=False)[0]
            total += _log_share(values, codes[child], copies)
    return total


def _log_share(fine: Array, coarse: Array, copies: Array) -> Array:
    part, whole = (np.log(np.maximum(np.bincount(cells, copies), 1)).take(cells) for cells in (fine, coarse))
    return part - whole


def _quick_network(scorer: Scorer) -> dict[int, list[int]]:
    """Next comes the variable that an earlier one tells most about. It takes earlier parents greedily."""
    variables = scorer.variables
    placed, best, gains = np.zeros(variables, bool), np.zeros(variables), np.empty(variables)
    network: dict[int, list[int]] = {}
    while not placed.all():
        child = int(np.where(placed, -np.inf, best).argmax())
        parents = network[child] = []
        while True:
            scorer.run(toggle_scores, child, to_set(parents, variables), gains)
            gains -= gains[child]
            best = best if parents else np.maximum(best, gains)
            offers = np.where(placed, gains, 0)
            offers[parents] = 0
            if offers.max() < _LEAST_GAIN:
                break
            parents.append(int(offers.argmax()))
        placed[child] = True
    return network
