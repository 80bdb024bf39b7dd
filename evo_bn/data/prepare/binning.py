"""Where to cut a column of numbers. A bin includes its upper cut.

`values` are the distinct finite numbers in rising order, and `counts` their rows.
"""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

_DOMINANT_SHARE = 0.25


def bins_for(rows: float) -> int:
    """Few bins, as families multiply them: 4 at 1,000 rows, 6 at 10,000, 9 at a million."""
    return max(3, round(math.log2(max(rows, 1)) / 2) - 1)


def width_cuts(values: np.ndarray, bins: int) -> list[float]:
    cuts = np.linspace(values[0] / 2, values[-1] / 2, bins + 1)[1:-1] * 2  # Halved, the span cannot overflow.
    return sorted({float(f"{cut:.12g}") for cut in cuts}) if len(values) > 1 else []


def quantile_cuts(values: np.ndarray, counts: np.ndarray, bins: int) -> list[float]:
    """Bins of about equal rows, in which a value that fills much of the column is alone."""
    if len(values) <= bins:
        return values[:-1].tolist()
    stretches = _stretches(counts, bins)
    shares = _share_out(bins, [counts[start:stop] for start, stop in stretches])
    ends = [
        start + end
        for (start, stop), share in zip(stretches, shares, strict=True)
        for end in _even_ends(counts[start:stop], share)
    ]
    return [_short_cut(float(values[end - 1]), float(values[end])) for end in ends[:-1]]


def bin_labels(cuts: Sequence[float], show: Callable[[float], object]) -> list[str]:
    shown = list(map(show, cuts))
    if not shown:
        return ["all"]
    return [f"<={shown[0]}", *(f"({low}, {high}]" for low, high in pairwise(shown)), f">{shown[-1]}"]


def _stretches(counts: np.ndarray, bins: int) -> list[tuple[int, int]]:
    """Index ranges: each dominant value alone, as far as the bins allow, and what lies between."""
    edges = {0, len(counts)}
    dominant = np.flatnonzero(counts >= counts.sum() * max(_DOMINANT_SHARE, 1 / bins))
    for index in sorted(dominant.tolist(), key=lambda index: -counts[index]):
        if len(more := edges | {index, index + 1}) <= bins + 1:
            edges = more
    return list(pairwise(sorted(edges)))


def _share_out(bins: int, stretches: list[np.ndarray]) -> list[int]:
    """One bin for each stretch; each further bin goes where the bins are fullest."""
    shares = [1] * len(stretches)
    rows = [counts.sum() for counts in stretches]
    for _ in range(bins - len(stretches)):
        divisible = [at for at, counts in enumerate(stretches) if shares[at] < len(counts)]
        shares[max(divisible, key=lambda at: rows[at] / shares[at])] += 1
    return shares


def _even_ends(counts: np.ndarray, bins: int) -> list[int]:
    """The index after each bin. Each takes its share of the rows still left, so ties cost no bins."""
    below = np.concatenate([[0], np.cumsum(counts)]).astype(float)
    ends = [0]
    for left in range(bins, 0, -1):
        target = below[ends[-1]] + (below[-1] - below[ends[-1]]) / left
        end = min(int(np.searchsorted(below, target)), len(counts))
        if target - below[end - 1] < below[end] - target:
            end -= 1
        ends.append(min(max(end, ends[-1] + 1), len(counts) - left + 1))
    return ends[1:]


def _short_cut(value: float, following: float) -> float:
    """`value`, or if it has many digits, a shorter number that parts the two just as well."""
    if value.is_integer() or float(f"{value:.6g}") == value:
        return value
    candidates = (float(f"{value / 2 + following / 2:.{digits}g}") for digits in range(3, 17))
    return next((cut for cut in candidates if value <= cut < following), value)
