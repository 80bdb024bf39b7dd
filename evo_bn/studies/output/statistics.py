"""Intervals and tests. SciPy's own Wilcoxon test is exact under ties only by a slow enumeration."""

import itertools
import math

import numpy as np

from evo_bn.special import stdtrit

LEVEL = 0.05
_EXACT_UP_TO = 100  # pairs


def half_width(deviation: np.ndarray, count: np.ndarray) -> np.ndarray:
    """Of the 95% Student interval for a mean; NaN for a single value."""
    return stdtrit(count - 1, 0.975) * deviation / np.sqrt(np.maximum(count, 1))


def interval(values: np.ndarray, folds: int = 0) -> tuple[float, float]:
    """The mean's 95% interval. Folds share training rows, for which Nadeau and Bengio (2003) widen it."""
    if len(values) < 2:
        return math.nan, math.nan
    overlap = len(values) / (folds - 1) if folds > 1 else 0
    half = float(half_width(values.std(ddof=1), np.array(len(values)))) * math.sqrt(1 + overlap)
    return values.mean() - half, values.mean() + half


def pairs_needed(tests: int) -> int:
    """The fewest pairs with which one of so many tests can reach the level, by winning them all."""
    return next(pairs for pairs in itertools.count(1) if tests * 2 / 2**pairs < LEVEL)


def differences(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Of the pairs that are complete, without the rounding noise that would turn a tie into a win."""
    complete = np.isfinite(first) & np.isfinite(second)
    first, second = first[complete], second[complete]
    largest = max(np.abs(first).max(initial=1), np.abs(second).max(initial=1))
    return np.round(first - second, 10 - math.ceil(math.log10(largest)))


def wilcoxon(differences: np.ndarray) -> float:
    """The two-sided p-value of the signed-rank test. Zeros are dropped, and ties share their ranks."""
    nonzero = differences[differences != 0]
    if not len(nonzero):
        return 1.0
    _, tie, counts = np.unique(np.abs(nonzero), return_inverse=True, return_counts=True)
    ranks = (2 * counts.cumsum() - counts + 1)[tie]  # doubled, so that they are whole
    smaller = int(min(ranks[nonzero > 0].sum(), ranks[nonzero < 0].sum()))
    if len(ranks) > _EXACT_UP_TO:
        return math.erfc((ranks.sum() / 2 - smaller) / math.sqrt(np.square(ranks, dtype=float).sum() / 2))
    ways = np.zeros(smaller + 1)  # to reach each sum
    ways[0] = 1
    for rank in ranks.tolist():
        ways[rank:] += ways[:-rank].copy()
    return min(1.0, 2 * float(ways.sum()) / 2.0 ** len(ranks))


def holm(p_values: np.ndarray) -> np.ndarray:
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
