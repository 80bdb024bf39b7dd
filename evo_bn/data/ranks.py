"""Numbers and ratings on the scale of a standard normal, so that units, logs and outliers don't matter."""

import numpy as np

from evo_bn.special import ndtri


def normal_scores(values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Φ⁻¹((rank − ½)/N), with average ranks for ties. A weight counts as so many rows, and NaN stays."""
    values = np.asarray(values, np.float64)
    known = ~np.isnan(values)
    _, positions = np.unique(values[known], return_inverse=True)
    mass = np.bincount(positions, None if weights is None else weights[known])
    scores = np.full(len(values), np.nan)
    if mass.any():
        shares = (mass.cumsum() - mass / 2) / mass.sum()
        # An outermost value of weight 0 would be infinite.
        scores[known] = ndtri(shares.clip(shares[mass > 0][0], shares[mass > 0][-1]))[positions]
    return scores
