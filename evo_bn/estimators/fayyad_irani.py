"""Cuts of a numeric attribute that pay for themselves in class information (Fayyad & Irani 1993)."""

import math

import numpy as np


def fayyad_irani_cuts(values: np.ndarray, classes: np.ndarray) -> tuple[float, ...]:
    """Rising cuts, each between two distinct values. `classes` are codes from 0; NaN and ±∞ are ignored."""
    known = np.isfinite(values)
    distinct, position = np.unique(values[known], return_inverse=True)
    width = classes.max() + 1
    keys, counts = np.unique(position * width + classes[known], return_counts=True)
    cells: tuple[np.ndarray, ...] = (*np.divmod(keys, width), counts)
    cuts, waiting = [], [cells] if len(distinct) > 1 else []
    while waiting:
        part = waiting.pop()
        if at := _accepted_split(*part):
            low, high = distinct[part[0][at - 1 : at + 1]]
            # Between two neighbouring floats, the midpoint can round up to the higher.
            cuts.append(float(min(low / 2 + high / 2, np.nextafter(high, low))))
            waiting += [tuple(column[side] for column in part) for side in (slice(at), slice(at, None))]
    return tuple(sorted(cuts))


def _accepted_split(positions: np.ndarray, classes: np.ndarray, counts: np.ndarray) -> int:
    """How many of the cells, which are sorted by value, go left of the best cut; 0 if it is rejected."""
    splits = np.flatnonzero(np.diff(positions)) + 1
    if not len(splits):
        return 0
    left, right = _running_bits(classes, counts), _running_bits(classes[::-1], counts[::-1])[::-1]
    at = int(splits[np.argmin(left[splits - 1] + right[splits])])
    sides = ((slice(None), left[-1]), (slice(at), left[at - 1]), (slice(at, None), right[at]))
    whole, first, second = (len(np.unique(classes[side])) * bits / counts[side].sum() for side, bits in sides)
    cost = math.log2(counts.sum() - 1) + math.log2(3 ** len(np.unique(classes)) - 2) - whole + first + second
    return at if left[-1] - left[at - 1] - right[at] > cost else 0


def _running_bits(classes: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Rows times class entropy, for each run of cells from the first. Needs no table by class."""
    order = np.argsort(classes, kind="stable")
    running, in_class = np.cumsum(counts[order]), np.empty_like(counts)
    first_of_class = np.searchsorted(classes[order], classes[order])
    in_class[order] = running - (running - counts[order])[first_of_class]
    return _n_log_n(np.cumsum(counts)) - np.cumsum(_n_log_n(in_class) - _n_log_n(in_class - counts))


def _n_log_n(counts: np.ndarray) -> np.ndarray:
    return counts * np.log2(np.maximum(counts, 1))
