"""A variable's cells as numbers."""

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.kernels.jit import Array


def is_number(state: object) -> bool:
    return isinstance(state, int | float)


def filled_values(dataset: Dataset, variable: int) -> Array:
    """float64 [row], in the variable's own units. States that are not all numbers count 0, 1, 2...

    A rare word among numbers is a state of its own, and counts as the median.
    """
    if variable in dataset.numbers:
        values = dataset.numbers[variable]
        known = np.isfinite(values)
        return (
            values
            if known.all()
            else np.where(known, values, np.median(values[known]) if known.any() else 0.0)
        )
    states = dataset.states[variable]
    sizes = np.array(states if all(map(is_number, states)) else range(len(states)), float)
    if dataset.recipe.rules[variable].kind == "ordinal" and (np.diff(sizes) < 0).any():
        sizes = np.arange(len(states), dtype=float)
    return sizes[dataset.codes[variable]]


def centre_of(values: Array, weights: Array | None) -> float:
    return float(np.average(values, weights=weights))


def total_weight(dataset: Dataset) -> float:
    return float(dataset.rows if dataset.weights is None else dataset.weights.sum())
