"""A variable's distribution given its parents, as a regression."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from pydantic import NonNegativeInt, PositiveFloat

from evo_bn.network.regression.scale import Scale, Stored
from evo_bn.network.regression.terms import OF_STATES, Term, Values, Variables
from evo_bn.special import log_ndtr, ndtr, ndtri_exp

_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


class Regression(Stored):
    """A number's score is normal about the predictor. A discrete variable has a logit for each state."""

    terms: tuple[Term, ...] = ((),)
    coefficients: tuple[tuple[float, ...], ...] = ((0.0,),)  # [column of the terms, 1 or state]
    noise: PositiveFloat = 1.0  # a number's standard deviation about the predictor
    raw: bool = False  # whether that is on the straight scale, even if the variable has a curved one
    shape: Scale | None = None  # of the noise in units of that deviation, where it is not normal
    counts: tuple[tuple[NonNegativeInt, PositiveFloat], ...] = ()  # cells of the table over bins, if few

    @cached_property
    def _matrix(self) -> np.ndarray:
        return np.array(self.coefficients)

    def predictor(self, variables: Variables, values: Values) -> np.ndarray:
        """[..., 1 or state]"""
        total, start = np.zeros(1), 0
        for columns in variables.columns(self.terms, values):
            own = self._matrix[start : (start := start + columns.shape[-1])]
            total = total + (columns * own[0] if len(own) == 1 else np.tensordot(columns, own, 1))
        return total

    def chances(self, variables: Variables, values: Values) -> np.ndarray:
        """[..., state] of a discrete variable."""
        return softmax(self.predictor(variables, values))

    def normal(self, variable: int, variables: Variables, values: Values) -> Normal:
        """The distribution of a numeric variable."""
        scale = variables.scales[variable]
        return Normal(
            self.predictor(variables, values)[..., 0],
            self.noise,
            scale.straight if self.raw else scale,
            self.shape,
        )

    def is_linear(self, variable: int, variables: Variables) -> bool:
        """Whether it is linear Gaussian in the numbers' own units."""
        if (
            self.shape
            or variable not in variables.scales
            or (variables.scales[variable].knots and not self.raw)
        ):
            return False
        return all(len(term) == 1 and term[0][1] in ("raw", "states", "rank") for term in self.terms[1:])

    def fits(self, variable: int, parents: Sequence[int], variables: Variables) -> bool:
        """Whether it suits its place in a network."""
        pieces = [piece for term in self.terms for piece in term]
        if not all(
            parent in parents and (parent in variables.scales) != (form in OF_STATES)
            for parent, form in pieces
        ):
            return False
        if max(self.counts, default=[0])[0] >= math.prod(variables.arities[v] for v in (*parents, variable)):
            return False
        outputs = 1 if variable in variables.scales else variables.arities[variable]
        columns = sum(map(variables.width, self.terms))
        return columns > 0 and list(map(len, self.coefficients)) == [outputs] * columns


class Normal:
    """Numbers whose scores on `scale` lie about `centres`, as a function of a standard normal deviate."""

    def __init__(self, centres: np.ndarray, noise: float, scale: Scale, shape: Scale | None = None) -> None:
        self.centres, self.noise, self.scale, self.shape = centres, noise, scale, shape

    def numbers(self, deviates: np.ndarray) -> np.ndarray:
        residuals = self.shape.numbers(deviates) if self.shape else deviates
        return self.scale.numbers(self.centres + self.noise * residuals)

    def deviates(self, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The lowest and highest that give each number."""
        low, high = self.scale.stretch(numbers)
        return (lowest := self._deviates(low)), lowest if high is low else self._deviates(high)

    def deviates_between(self, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        low, high = map(self._deviates, self.scale.scores_between(low, high))
        return low, high

    def residuals(self, scores: np.ndarray) -> np.ndarray:
        return (scores - self.centres) / self.noise

    def _deviates(self, scores: np.ndarray) -> np.ndarray:
        return self.shape.scores(self.residuals(scores)) if self.shape else self.residuals(scores)

    def log_likelihood(self, numbers: np.ndarray) -> np.ndarray:
        """Of the density in the numbers' own units, or at an atom, of its probability."""
        low, high = self.deviates(numbers)
        logs = log_density(low) - math.log(self.noise) + self.scale.log_slope(numbers)
        if self.shape:
            logs += self.shape.log_slope(self.residuals(self.scale.scores(numbers)))
        if self.scale.has_atoms:
            atoms = low < high
            logs[atoms] = log_mass(low[atoms], high[atoms])
        return logs

    def chances(self, states: int) -> np.ndarray:
        """[..., state] of the bins. A word in a column of numbers has none."""
        tops = self.scale.scores_between(self.scale.edges, self.scale.edges)[1]
        ends = np.moveaxis(self._deviates(tops.reshape(-1, *[1] * self.centres.ndim)), 0, -1)
        low, high = _in_left_tail(ends[..., :-1], ends[..., 1:])[1:]
        return (ndtr(high) - ndtr(low)) @ np.equal.outer(self.scale.codes, range(states))


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = logits.swapaxes(0, -1).astype(float, order="C")  # NumPy is slow along a short last axis.
    odds -= odds.max(axis=0)
    np.exp(odds, out=odds)
    odds /= odds.sum(axis=0)
    return odds.swapaxes(0, -1)


def log_density(deviates: np.ndarray) -> np.ndarray:
    return -deviates * deviates / 2 - _LOG_ROOT_TWO_PI


def log_mass(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """ln P(low < a standard normal ≤ high)."""
    _, low, high = _in_left_tail(low, high)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(low < high, (top := log_ndtr(high)) + np.log1p(-np.exp(log_ndtr(low) - top)), -np.inf)


def confined(deviates: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Standard normal deviates moved to the same quantiles between two bounds, and `log_mass` of those."""
    mass = log_mass(low, high)
    sign, low, high = _in_left_tail(low, high)
    moved = sign * ndtri_exp(
        np.minimum(np.logaddexp(log_ndtr(low), log_ndtr(sign * deviates) + mass), -1e-300)
    )
    return np.where(mass > -np.inf, moved, 0), mass


def _in_left_tail(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A sign, and the bounds mirrored by it. Far to the right, differences of Φ would round to 0."""
    mirrored = low > 0
    return np.where(mirrored, -1, 1), np.where(mirrored, -high, low), np.where(mirrored, -low, high)
