"""Posteriors and likelihoods in a network with regressions, from weighted points."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from evo_bn.errors import InputError
from evo_bn.network.inference.cases import Evidence, around, throughout
from evo_bn.network.inference.weighting import Points, weighted_points
from evo_bn.network.model import Model
from evo_bn.special import ndtri

ROW_POINTS = 512
QUERY_POINTS = 2**16
_MOST_CONFIGURATIONS = 2**15
_BLOCK_CELLS = 2**18


class Estimates(NamedTuple):
    values: np.ndarray  # [..., row]; NaN where the evidence is impossible
    points: np.ndarray  # [row]: how many independent draws they are worth; infinite where they are exact


def posteriors(
    network: Model, evidence: Evidence, targets: Sequence[int], points: int = ROW_POINTS
) -> Estimates:
    """[configuration of the targets, row]. The targets must be unobserved."""
    size = math.prod(network.arities[target] for target in targets)
    if size > _MOST_CONFIGURATIONS:
        raise InputError(f"The answer would have {size:,} probabilities. Ask about fewer variables.")
    found = _blank(size, evidence)
    for rows, _, weights in _around(network, evidence, targets, targets, points, found):
        found.values[:, rows] = weights.reshape(len(rows), size, -1).sum(axis=2).T
    return found


def numbers(
    network: Model, evidence: Evidence, target: int, shares: Sequence[float] = (), points: int = ROW_POINTS
) -> Estimates:
    """[mean, standard deviation, and a quantile for each of the `shares`; row] of an unobserved number."""
    found = _blank(2 + len(shares), evidence)
    for rows, some, weights in _around(network, evidence, [target], (), points, found):
        own = some.values[target].reshape(weights.shape)
        found.values[0, rows] = mean = np.sum(weights * own, axis=1)
        unit = network.scales[target].spread  # keeps the squares within the floats
        squares = ((own - mean[:, None]) / unit) ** 2
        found.values[1, rows] = spread = unit * np.sqrt(np.sum(weights * squares, axis=1))
        found.points[rows[some.gaussian]] = np.inf
        if shares:
            order, each = own.argsort(axis=1), np.arange(len(rows))
            below = np.take_along_axis(weights, order, axis=1).cumsum(axis=1)
            for quantiles, share in zip(found.values[2:], shares, strict=True):
                sampled = own[each, order[each, (below[:, :-1] < share).sum(axis=1)]]
                quantiles[rows] = np.where(
                    some.gaussian | np.isnan(mean), mean + ndtri(share) * spread, sampled
                )
    return found


def completed(network: Model, evidence: Evidence) -> Estimates:
    """[variable, row], with each gap set to its mean or most probable state, given the row's evidence."""
    found = Estimates(evidence.values.copy(), np.full(evidence.values.shape[1], np.inf))
    for variable, gaps in enumerate(np.isnan(evidence.values)):
        own = evidence.take(rows := np.flatnonzero(gaps))
        if variable in network.scales:
            moments, points = numbers(network, own, variable)
            found.values[variable, rows] = network.scales[variable].snapped(moments[0])
        else:
            chances, points = posteriors(network, own, [variable])
            found.values[variable, rows] = np.where(np.isnan(chances[0]), np.nan, chances.argmax(axis=0))
        found.points[rows] = np.minimum(found.points[rows], points)
    return found


def log_likelihoods(network: Model, evidence: Evidence) -> Estimates:
    """[1, row]"""
    found = _blank(1, evidence)
    for start, block in _blocks(evidence):
        if not np.isnan(block.values).any():  # Whole rows need no cases, and are several times as fast so.
            values = dict(enumerate(block.values))
            logs = sum(network.log_likelihoods(variable, values) for variable in values)
            found.values[0, start : start + block.values.shape[1]] = logs
            continue
        cases = throughout(network, block)
        for some in weighted_points(network, block, cases, (), ROW_POINTS):
            rows = start + cases.rows[some.cases]
            totals, _, worth = _normalised(some)
            np.add.at(found.values[0], rows, totals)
            np.minimum.at(found.points, rows, np.where(some.gaussian, np.inf, worth))
    return found


def _around(
    network: Model,
    evidence: Evidence,
    targets: Sequence[int],
    listed: Sequence[int],
    points: int,
    found: Estimates,
) -> Iterator[tuple[np.ndarray, Points, np.ndarray]]:
    """Rows, their points, and weights that sum to 1."""
    for start, block in _blocks(evidence):
        for some in weighted_points(network, block, around(network, block, targets), listed, points):
            rows = start + some.cases
            _, weights, found.points[rows] = _normalised(some)
            yield rows, some, weights


def _normalised(some: Points) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    top = some.logs.max(axis=1, keepdims=True, initial=np.finfo(float).min)
    weights = np.exp(some.logs - top)
    sums = weights.sum(axis=1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        totals, weights = (top + np.log(sums))[:, 0], weights / sums
    return totals, weights, 1 / np.sum(weights**2, axis=1) if some.drawn else np.full(len(totals), np.inf)


def _blank(size: int, evidence: Evidence) -> Estimates:
    rows = evidence.values.shape[1]
    return Estimates(np.zeros((size, rows)), np.full(rows, np.inf))


def _blocks(evidence: Evidence) -> Iterator[tuple[int, Evidence]]:
    variables, rows = evidence.values.shape
    for start in range(0, rows, size := max(1, _BLOCK_CELLS // variables)):
        yield start, evidence.take(slice(start, start + size))
