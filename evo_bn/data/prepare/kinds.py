"""Telling ratings from category codes by how they go with the other columns.

A rating moves its neighbours steadily as it rises, and a code moves them any which way.
"""

import re
from collections.abc import Sequence

import numpy as np

from evo_bn.data.labels import Label
from evo_bn.data.ranks import normal_scores

# What the states of codes explain beyond a steady trend, as a share of that trend.
_UNSTEADY_TABLE, _UNSTEADY_COLUMN = 0.04, 0.15
_MEASURED_TABLE, _FEW_CODES = 0.2, 0.2  # shares of the columns
_CODE_NAME = re.compile(
    r"(?i)(?:^|[\W_])(?:race|ethnicity|region|state|country|site|type|code|category|religion|occupation|marital)$"
)
_MOST_PRODUCTS = 1e9  # of rows, states and variables
_FEWEST_ROWS, _MOST_ROWS = 500, 5000
_MANY = 8  # candidates
_PARTNERS = 3


def ordered_by_data(
    names: Sequence[Label],
    codes: np.ndarray,
    arities: np.ndarray,
    ordered: Sequence[int],
    candidates: Sequence[int],
    weights: np.ndarray | None,
) -> list[int]:
    """The `candidates` that are ordinal, given that the variables in `ordered` are ordinal or numeric."""
    candidates = [x for x in candidates if not _CODE_NAME.search(str(names[x]))]
    if not candidates:
        return []
    partners = sorted({*ordered, *candidates, *np.flatnonzero(arities == 2).tolist()})
    rows = int(np.clip(_MOST_PRODUCTS / arities[candidates].sum() / len(partners), _FEWEST_ROWS, _MOST_ROWS))
    total = codes.shape[1]
    glance = np.random.default_rng(0).choice(total, rows, replace=False) if total > rows else np.arange(total)
    own = np.ones(len(glance)) if weights is None else weights[glance]
    steady, unsteady, noise = _trends(codes[:, glance], arities, candidates, partners, own)
    beyond_chance, sizes = unsteady - 3 * np.sqrt(noise), arities[candidates]
    is_code = beyond_chance > _UNSTEADY_COLUMN * steady
    # Among many ratings on its own scale, a column is one of them unless it is plainly a code.
    is_code &= (beyond_chance > steady) | (np.bincount(sizes, ~is_code)[sizes] < _MANY)
    if len(ordered) < _MEASURED_TABLE * len(arities):
        among_categories = _MANY <= len(candidates) < len(arities) / 2 - len(ordered)
        is_code |= _all_are_codes(steady, unsteady, noise, among_categories)
    return [x for x, code in zip(candidates, is_code, strict=True) if not code]


def _all_are_codes(
    steady: np.ndarray, unsteady: np.ndarray, noise: np.ndarray, among_categories: bool
) -> bool:
    """A table of coded categories has a few that look steady, so its columns are judged together.

    Among categories, they must prove to be ratings. Otherwise they get the benefit of the doubt.
    """
    if among_categories:
        return unsteady.sum() + 2 * np.sqrt(noise.sum()) > _UNSTEADY_TABLE * steady.sum()
    plainly_codes = unsteady - 3 * np.sqrt(noise) > steady
    rest = ~plainly_codes | (plainly_codes.mean() > _FEW_CODES)
    return unsteady[rest].sum() - np.sqrt(noise[rest].sum()) > _UNSTEADY_TABLE * steady[rest].sum()


def _trends(
    codes: np.ndarray, arities: np.ndarray, candidates: list[int], partners: list[int], weights: np.ndarray
) -> np.ndarray:
    """For each candidate, over the partners that it tells most about: the chi-square of a straight trend,
    that of the rest beyond chance, and the variance of the latter by chance.
    """
    scores = np.array([_state_scores(codes[y], arities[y], weights)[codes[y]] for y in partners], np.float32)
    seen = (codes[partners] >= 0).astype(np.float32)
    found = np.zeros((3, len(candidates)))
    for index, x in enumerate(candidates):
        members = ((codes[x] == np.arange(arities[x])[:, None]) * weights).astype(np.float32)
        sizes, sums = members @ seen.T, members @ scores.T  # [state, partner]
        rows = np.maximum(sizes.sum(axis=0), 1e-9)
        sums -= sizes * sums.sum(axis=0) / rows
        steps = _state_scores(codes[x], arities[x], weights)[:-1, None]
        steps = steps - (steps * sizes).sum(axis=0) / rows
        between = (sums**2 / np.maximum(sizes, 1e-9)).sum(axis=0)
        trend = (steps * sums).sum(axis=0) ** 2 / np.maximum((steps**2 * sizes).sum(axis=0), 1e-9)
        freedom = np.maximum((sizes > 0).sum(axis=0) - 2, 0)
        evidence = between - freedom - 4 * np.sqrt(2 * freedom + 2) - 8
        evidence[partners.index(x)] = 0
        best = [y for y in np.argsort(-evidence)[:_PARTNERS] if evidence[y] > 0]
        left = np.maximum(1 - between / rows, 0)
        found[:, index] = (
            trend[best].sum(),
            (between - trend - freedom * left)[best].sum(),
            2 * freedom[best].sum(),
        )
    return found


def _state_scores(codes: np.ndarray, arity: int, weights: np.ndarray) -> np.ndarray:
    """Normal scores of variance 1, and a last 0 for a missing cell."""
    mass = np.bincount(codes + 1, weights, arity + 1)[1:]
    if not mass.any():
        return np.zeros(arity + 1)
    scores = normal_scores(np.arange(arity), mass)
    scores -= np.average(scores, weights=mass)
    return np.append(scores / max(np.average(scores**2, weights=mass) ** 0.5, 1e-9), 0)
