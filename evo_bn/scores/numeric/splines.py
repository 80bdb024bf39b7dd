"""Terms of mean 0 and variance 1. Rows run along the last axis, and weights may be None."""

import numpy as np

from evo_bn.kernels.jit import Array

_KNOTS = np.array([0.05, 0.35, 0.65, 0.95], np.float32)


def mean(values: Array, weights: Array | None) -> Array:
    if weights is None:
        return values.mean(axis=-1, keepdims=True)
    return (values @ weights)[..., None] / weights.sum()


def standard(values: Array, weights: Array | None) -> Array:
    """As float32. A constant becomes 0."""
    centred = values - values[..., :1]  # A mean under float32 weights is too coarse for numbers far from 0.
    varies = centred.any(axis=-1, keepdims=True)
    centred = centred - mean(centred, weights)
    size = np.maximum(centred.max(axis=-1, keepdims=True), -centred.min(axis=-1, keepdims=True))
    centred /= np.where(varies, size, np.inf)  # Squares might overflow.
    spread = np.sqrt(mean(centred * centred, weights))
    centred /= np.where(spread > 0, spread, np.inf)
    return centred.astype(np.float32, copy=False)


def _quantiles(values: Array) -> tuple[Array, Array, Array]:
    """Those at the knots, and the extremes. `np.quantile` takes several times as long as a sort."""
    rising, places = np.sort(values), _KNOTS.astype(float) * (values.shape[-1] - 1)
    below, above = rising[..., places.astype(int)], rising[..., np.ceil(places).astype(int)]
    knots = below + (above - below) * (places % 1)
    return np.moveaxis(knots, -1, 0)[..., None], rising[..., :1].copy(), rising[..., -1:].copy()


def curves_of(straight: Array, weights: Array | None) -> Array:
    """The two further terms of a natural spline [term, ..., row], uncorrelated with all before them."""
    knots, low, high = _quantiles(straight)
    even = low + (high - low + 1e-3) * _KNOTS.reshape(-1, *[1] * straight.ndim)
    knots = np.where((np.diff(knots, axis=0) < 1e-4).any(axis=0), even, knots).astype(np.float32)  # for ties
    cubes = np.maximum(straight - knots, 0)
    cubes *= cubes * cubes
    slopes = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1])
    terms = [straight]
    for term in standard(slopes[:-1] - slopes[-1], weights):
        for earlier in terms:
            term = term - mean(term * earlier, weights) * earlier
        # With few distinct values, only rounding errors may be left.
        terms.append(standard(term * (mean(term * term, weights) > 1e-6), weights))
    return np.array(terms[1:])
