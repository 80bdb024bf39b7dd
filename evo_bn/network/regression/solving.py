"""Coefficients for given columns: least squares, censored at atoms, and the multinomial logit."""

from typing import NamedTuple

import numpy as np

from evo_bn.network.regression.nodes import log_density, log_mass, softmax
from evo_bn.network.regression.terms import contrasts

_LEAST_NOISE = 1e-6  # keeps the density of an exact copy finite
_MOST_ROUNDS = 100
_LOGIT_RIDGE = 0.5  # A logit changes by about 2 over a standard deviation of a parent.
_INTERCEPT_RIDGE = 0.1
_DISORDER_RIDGE = 10.0  # A parent mostly moves an ordinal variable up or down.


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
    from scipy.optimize import minimize

    basis = contrasts(states)
    ridge = np.full((design.shape[1], states - 1), _DISORDER_RIDGE if ordinal else _LOGIT_RIDGE)
    ridge[:, 0] = _LOGIT_RIDGE * (6 / (states**3 - states) if ordinal else 1)
    ridge[0] = _INTERCEPT_RIDGE
    # In these units the Hessian is near the identity, so that few steps are needed.
    sizes, axes = np.linalg.eigh((design.T * weights) @ design / states)
    units = 1 / np.sqrt(np.abs(sizes)[:, None] + (axes**2).T @ ridge)
    chosen = np.arange(len(codes)), codes

    def solved(free: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        effects = axes @ (units * free.reshape(units.shape))
        chances = softmax((basis @ effects.T @ design.T).T)  # stored state by state, which is faster to sum
        slopes = -chances * weights[:, None]
        slopes[chosen] += weights
        return effects, chances, slopes

    def loss(free: np.ndarray) -> tuple[float, np.ndarray]:
        effects, chances, slopes = solved(free)
        value = np.sum(ridge * effects**2) / 2 - weights @ np.log(chances[chosen] + 1e-300)
        return value, (units * (axes.T @ (ridge * effects - design.T @ slopes @ basis))).ravel()

    options = {"gtol": 1e-3, "ftol": 1e-12, "maxiter": 3 * _MOST_ROUNDS}
    best = minimize(loss, np.zeros(units.size), jac=True, method="L-BFGS-B", options=options).x
    effects, chances, slopes = solved(best)
    return Solution(effects @ basis.T, slopes, weights[:, None] * chances * (1 - chances))
