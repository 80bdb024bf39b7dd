"""Coefficients for given columns: least squares, censored at atoms, and the multinomial logit."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evo_bn.network.regression.nodes import log_density, log_mass, softmax
from evo_bn.network.regression.terms import contrasts

_LEAST_NOISE = 1e-6  # keeps the density of an exact copy finite
_MOST_ROUNDS = 100
_LEAST_GAIN = 1e-8  # in nats
_LOGIT_RIDGE = 0.5  # A logit changes by about 2 over a standard deviation of a parent.
_INTERCEPT_RIDGE = 0.1
_DISORDER_RIDGE = 10.0  # A parent mostly moves an ordinal variable up or down.

Linear = Callable[[np.ndarray], np.ndarray]


class Solution(NamedTuple):
    coefficients: np.ndarray  # [column, output]
    # The first two derivatives of the log-likelihood by the predictor, the second negated: [row, output]
    slopes: np.ndarray
    curvatures: np.ndarray
    noise: float = 1.0


def least_squares(
    design: np.ndarray, weights: np.ndarray, ridge: np.ndarray, low: np.ndarray, high: np.ndarray
) -> Solution:
    """Scores between `low` and `high`. Where those differ, EM puts in the expected score."""
    weighted = design.T * weights
    gram = weighted @ design
    inverse = np.linalg.inv(gram + np.diag(ridge))
    spare_rows = weights.sum() - np.sum(inverse * gram)
    atoms = np.flatnonzero(low < high)
    scores, variances = low.copy(), np.zeros(len(low))
    centres, noise = np.zeros(len(low)), 1.0
    for _ in range(_MOST_ROUNDS):
        mean, variance = _truncated_moments(*((ends[atoms] - centres[atoms]) / noise for ends in (low, high)))
        scores[atoms], variances[atoms] = centres[atoms] + noise * mean, noise**2 * variance
        coefficients = inverse @ (weighted @ scores)
        before, centres = centres, design @ coefficients
        if spare_rows >= 1:
            noise = max(np.sqrt(weights @ ((scores - centres) ** 2 + variances) / spare_rows), _LEAST_NOISE)
        if not len(atoms) or np.abs(centres - before).max() < 1e-3:
            break
    precision = weights / noise**2
    curvatures = precision * np.maximum(1 - variances / noise**2, 0)
    return Solution(
        coefficients[:, None], (precision * (scores - centres))[:, None], curvatures[:, None], noise
    )


def _truncated_moments(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of a standard normal between two bounds."""
    ends = np.array([low, high])
    heights = np.exp(log_density(ends) - log_mass(low, high))
    mean, moments = heights[0] - heights[1], heights * np.nan_to_num(ends, posinf=0, neginf=0)
    return mean, np.clip(1 + moments[0] - moments[1] - mean**2, 0, 1)


def logit(design: np.ndarray, weights: np.ndarray, codes: np.ndarray, states: int, ordinal: bool) -> Solution:
    """With normal priors on contrasts between the states. The first column is the intercept."""
    basis = contrasts(states)
    ridge = np.full((design.shape[1], states - 1), _DISORDER_RIDGE if ordinal else _LOGIT_RIDGE)
    ridge[:, 0] = _LOGIT_RIDGE * (6 / (states**3 - states) if ordinal else 1)
    ridge[0] = _INTERCEPT_RIDGE
    totals = np.bincount(codes, weights, states) + 0.5
    shares = totals / totals.sum()
    # Along these axes of the columns and of the states, the Hessian is nearly diagonal.
    spreads, axes = np.linalg.eigh((design.T * weights) @ design)
    variances, turns = np.linalg.eigh(basis.T @ (np.diag(shares) - np.outer(shares, shares)) @ basis)
    sizes = np.abs(np.outer(spreads, variances)) + (axes**2).T @ ridge @ turns**2
    chosen = codes, np.arange(len(codes))

    def loss_and_chances(effects: np.ndarray) -> tuple[float, np.ndarray]:
        chances = softmax((basis @ effects.T @ design.T).T).T  # [state, row], which is faster to sum
        return np.vdot(ridge, effects**2) / 2 - weights @ np.log(chances[chosen] + 1e-300), chances

    def hessian_times(direction: np.ndarray) -> np.ndarray:
        changes = chances * (basis @ direction.T @ design.T)
        return ridge * direction + ((changes - chances * changes.sum(axis=0)) * weights @ design).T @ basis

    def roughly_over(own: np.ndarray) -> np.ndarray:
        return axes @ (axes.T @ own @ turns / sizes) @ turns.T

    effects = np.zeros(ridge.shape)
    effects[0] = np.log(shares) @ basis
    loss, chances = loss_and_chances(effects)
    for _ in range(_MOST_ROUNDS):  # of Newton's method
        slopes = -chances * weights
        slopes[chosen] += weights
        descent = (slopes @ design).T @ basis - ridge * effects
        step = _conjugate_gradients(hessian_times, roughly_over, descent)
        while (gain := np.vdot(step, descent)) > _LEAST_GAIN:
            if not (tried := loss_and_chances(effects + step))[0] > loss:
                break
            step /= 2
        if gain <= _LEAST_GAIN:
            break
        effects, (loss, chances) = effects + step, tried
    return Solution(effects @ basis.T, slopes.T, (weights * chances * (1 - chances)).T)


def _conjugate_gradients(times: Linear, roughly_over: Linear, right: np.ndarray) -> np.ndarray:
    """About the x for which times(x) = right. SciPy's solvers take longer to import than a fit takes."""
    solution, direction = np.zeros(right.shape), roughly_over(right)
    size = first = np.vdot(right, direction)
    for _ in range(_MOST_ROUNDS):
        if size <= first / 100:
            break
        product = times(direction)
        length = size / np.vdot(direction, product)
        solution, right = solution + length * direction, right - length * product
        before, size = size, np.vdot(right, eased := roughly_over(right))
        direction = eased + size / before * direction
    return solution
