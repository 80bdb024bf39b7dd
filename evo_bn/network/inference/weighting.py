"""Weighted points that stand for the unobserved variables of a network with regressions.

Discrete variables are enumerated as far as the points allow. Each other one is a function of its parents
and of a standard normal deviate. The deviates are quasi-random, and moved to where the observed numbers
want them by a Gauss-Newton approximation, which is exact for linear Gaussian nodes.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
lazy from scipy.stats.qmc import Sobol

from evo_bn.network.inference.cases import Cases, Evidence
from evo_bn.network.model import Model
from evo_bn.network.regression.nodes import confined
from evo_bn.network.sampling import draw
from evo_bn.special import ndtri

_BATCH_CELLS = 2**21
_FEWEST_POINTS = 32  # for each enumerated configuration, if anything is left to draw
_STEPS = 3
_UNMOVED = 0.25  # of the points, in case the approximation has missed a mode


class Points(NamedTuple):
    cases: np.ndarray
    logs: np.ndarray  # [case, configuration × point] of the weights, which sum to the likelihood
    values: dict[int, np.ndarray]  # [case × configuration, 1 or point]
    drawn: bool  # whether any variable was not enumerated
    gaussian: np.ndarray  # [case]: whether the points have the exact mean and variance of a normal posterior


def weighted_points(
    network: Model, evidence: Evidence, cases: Cases, listed: Sequence[int], points: int
) -> Iterator[Points]:
    """About so many `points` for each case. `listed` are always enumerated, outermost; numbers by bins."""
    hidden = cases.families & np.isnan(evidence.values)[:, cases.rows]
    numeric = np.array([variable in network.scales for variable in range(len(hidden))])
    room = np.where(hidden[numeric].any(axis=0), points // _FEWEST_POINTS, points)
    counts, strides = np.ones(len(cases.rows), int), {}
    others = [v for v in np.flatnonzero(hidden.any(axis=1) & ~numeric).tolist() if v not in listed]
    forced = np.prod([network.arities[variable] for variable in listed], dtype=int)
    for variable in [*others, *reversed(listed)]:
        taken = hidden[variable] & (variable in listed or counts * forced * network.arities[variable] <= room)
        strides[variable] = counts * taken
        counts = counts * np.where(taken, network.arities[variable], 1)
        hidden[variable] &= numeric[variable] | ~taken
    linear, to_draw = _linear(network, evidence, cases), hidden.sum(axis=0)
    gaussian = linear & (counts == 1)
    kinds = (counts * (len(hidden) + 1) + to_draw) * 2 + gaussian
    for kind in np.unique(kinds):
        alike = np.flatnonzero(kinds == kind)
        count, draws = int(counts[alike[0]]), int(to_draw[alike[0]])
        wanted = min(points, 4 * _BATCH_CELLS // (draws + 1)) // count
        deviates = _axes(draws) if gaussian[alike[0]] or not draws else _deviates(draws, wanted)
        involved = int(cases.families.take(alike, axis=1).any(axis=1).sum())
        size = max(1, _BATCH_CELLS // (count * len(deviates) * (involved + draws)))
        for start in range(0, len(alike), size):
            chosen = alike[start : start + size]
            each, configurations = chosen.repeat(count), np.tile(np.arange(count), len(chosen))
            states = {
                variable: np.where(
                    own > 0, configurations // np.maximum(own, 1) % network.arities[variable], -1
                )
                for variable, stride in strides.items()
                if (own := stride[each]).any()
            }
            own_cases = Cases(cases.rows[each], cases.families.take(each, axis=1))
            logs, values = _Batch(network, evidence, own_cases, states, linear[each]).solve(deviates)
            yield Points(chosen, logs.reshape(len(chosen), -1), values, draws > 0, gaussian[chosen])


def _linear(network: Model, evidence: Evidence, cases: Cases) -> np.ndarray:
    """[case]: whether all its families are linear Gaussian, and no number is bounded."""
    linear = np.ones(len(cases.rows), bool)
    for variable in np.flatnonzero(cases.families.any(axis=1)).tolist():
        regression, apart = network.regressions.get(variable), ~cases.families[variable]
        if variable in evidence.likelihoods or not (
            regression and regression.is_linear(variable, network.variables)
        ):
            linear &= apart
        elif variable in evidence.bounds:
            linear &= apart | np.isinf(evidence.bounds[variable][:, cases.rows]).all(axis=0)
    return linear


def _axes(dimensions: int) -> np.ndarray:
    """The fewest mirrored points with the identity as covariance. They are exact for a normal posterior."""
    return np.kron(np.eye(dimensions), [[1], [-1]]) * dimensions**0.5 if dimensions else np.zeros((1, 0))


@lru_cache(maxsize=16)
def _deviates(dimensions: int, wanted: int) -> np.ndarray:
    """[point, dimension], in mirrored pairs and with exactly the identity as covariance."""
    half = ndtri(
        Sobol(dimensions, seed=0).random_base2(max(wanted, _FEWEST_POINTS, 8 * dimensions).bit_length() - 2)
    )
    half = half.clip(-6, 6)
    half = np.linalg.solve(np.linalg.cholesky(half.T @ half / len(half)), half.T).T
    return np.stack([half, -half], axis=1).reshape(-1, dimensions)


class _Batch:
    """Cases with equally many variables to draw. `states` [case] are those enumerated, or -1."""

    def __init__(
        self,
        network: Model,
        evidence: Evidence,
        cases: Cases,
        states: dict[int, np.ndarray],
        linear: np.ndarray,
    ) -> None:
        self._network, self._likelihoods, self._size = network, evidence.likelihoods, len(cases.rows)
        self._families = {v: cases.families[v] for v in network.order if cases.families[v].any()}
        members = {member for variable in self._families for member in network.family(variable)}
        self._given = {member: evidence.values[member].take(cases.rows) for member in members}
        self._bounds = {v: own[:, cases.rows] for v, own in evidence.bounds.items() if v in self._families}
        for variable, codes in states.items():
            if variable in network.scales:
                scale = network.scales[variable]
                self._bounds[variable] = np.where(
                    np.isin(codes, scale.codes), scale.ends(codes), 0
                )  # A word is no bin.
            else:
                self._given[variable] = np.where(codes < 0, self._given[variable], codes)
        # Each drawn variable has a place among the deviates, and each observed number among the residuals.
        self._places, counts = {}, np.zeros((2, self._size), int)
        self._linear = linear & (not states.keys() & network.scales)  # A bin bounds its number.
        for variable, takes_part in self._families.items():
            drawn = np.isnan(self._given[variable])
            self._places[variable] = np.where(drawn, *counts)
            counts += [takes_part & drawn, takes_part & ~drawn & (variable in network.scales)]
        self._residuals = int(counts[1].max())

    def solve(self, deviates: np.ndarray) -> tuple[np.ndarray, dict[int, np.ndarray]]:
        """The logarithms of the weights, and each variable's values."""
        points, draws = deviates.shape
        moved, corrections = np.broadcast_to(deviates, (self._size, points, draws)), np.zeros(1)
        if self._residuals and draws:
            centres, precisions = self._approximation(draws)
            roots = np.linalg.cholesky(precisions)
            shares = np.where(self._linear, 0, _UNMOVED)[:, None]
            unmoved = np.arange(points) < shares * points
            moved = np.where(unmoved[..., None], deviates, centres + deviates @ np.linalg.inv(roots))
            # The density of the moved points, over that of the standard normal
            ratios = np.sum(moved**2 - ((moved - centres) @ roots) ** 2, axis=2) / 2
            ratios += np.log(roots.diagonal(0, 1, 2)).sum(axis=1, keepdims=True)
            with np.errstate(divide="ignore"):
                corrections = np.logaddexp(np.log(shares), np.log1p(-shares) + ratios)
        logs, values, _ = self._forward(moved)
        return logs - corrections - np.log(points), values

    def _approximation(self, draws: int) -> tuple[np.ndarray, np.ndarray]:
        """The mean [case, 1, draw] and precision of the deviates given the observed numbers."""
        numeric = np.zeros((self._size, draws, 1), bool)
        for variable in self._network.scales.keys() & self._families:
            rows = self._families[variable] & np.isnan(self._given[variable])
            numeric[rows, self._places[variable][rows]] = True
        unit = np.eye(draws)
        centres, steps = np.zeros((self._size, 1, draws)), np.ones((self._size, draws, 1))
        for _ in range(1 if self._linear.all() else _STEPS):
            residuals = self._forward(centres + np.hstack([steps * unit, -steps * unit, 0 * centres]))[2]
            slopes = numeric * (residuals[:, :draws] - residuals[:, draws:-1]) / (2 * steps)
            precisions = slopes @ slopes.mT
            precisions += unit * (1 + 1e-14 * precisions.max(axis=(1, 2), keepdims=True))
            covariances = np.linalg.inv(precisions)
            centres = (centres @ slopes - residuals[:, -1:]) @ slopes.mT @ covariances
            steps = np.sqrt(np.abs(covariances.diagonal(0, 1, 2)))[..., None]
        return centres, precisions

    def _forward(self, deviates: np.ndarray) -> tuple[np.ndarray, dict[int, np.ndarray], np.ndarray]:
        """From `deviates` [case, point, draw]: the log-likelihoods, the values and the residuals."""
        network, shape = self._network, deviates.shape[:2]
        values = {variable: own[:, None] for variable, own in self._given.items()}
        logs, residuals = np.zeros(shape), np.zeros((*shape, self._residuals))
        for variable, takes_part in self._families.items():
            unknown = np.isnan(self._given[variable])
            if len(rows := np.flatnonzero(takes_part & unknown)):
                parents = {parent: values[parent][rows] for parent in network.parents[variable]}
                values[variable] = values[variable].repeat(shape[1], axis=1)
                own = deviates[rows, :, self._places[variable][rows]]
                values[variable][rows], weights = self._draw(variable, rows, parents, own)
                logs[rows] += weights
            if len(rows := np.flatnonzero(takes_part & ~unknown)):
                family = {parent: values[parent][rows] for parent in network.parents[variable]}
                family[variable] = own = self._given[variable][rows, None]
                if variable in network.scales:
                    normal = network.normal(variable, family)
                    low, high = normal.deviates(own)
                    residuals[rows, :, self._places[variable][rows]] = np.where(low == high, low, 0)
                    logs[rows] += normal.log_likelihood(own)
                else:
                    logs[rows] += network.log_likelihoods(variable, family)
        with np.errstate(divide="ignore"):
            for variable in self._likelihoods.keys() & self._families:
                rows = self._families[variable]
                logs[rows] += np.log(self._likelihoods[variable])[
                    network.codes_of(variable, values[variable][rows])
                ]
        return logs, values, residuals

    def _draw(
        self, variable: int, rows: np.ndarray, parents: dict[int, np.ndarray], deviates: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray | float]:
        if variable not in self._network.scales:
            return draw(self._network, variable, parents, deviates), 0.0
        normal = self._network.normal(variable, parents)
        if variable not in self._bounds:
            return normal.numbers(deviates), 0.0
        deviates, logs = confined(deviates, *normal.deviates_between(*self._bounds[variable][:, rows, None]))
        return normal.numbers(deviates), logs
