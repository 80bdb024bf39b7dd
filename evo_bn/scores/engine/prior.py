"""The structure prior that any score may carry, and the grid on which scores add exactly."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from evo_bn.graph.encoding import Names
from evo_bn.kernels.jit import Array, helper


class Prior(NamedTuple):
    per_arc: float
    per_parameter: float
    arc_terms: Array  # float64 [child, parent], or empty


NO_PRIOR = Prior(0.0, 0.0, np.zeros((0, 0)))


def log_odds(names: Sequence[Hashable], arcs: Sequence[tuple[Hashable, Hashable, float]]) -> Array:
    """Of each arc, by child and parent; empty if none is listed."""
    terms, known = np.zeros((len(names) if arcs else 0,) * 2), Names(names)
    for parent, child, probability in arcs:
        terms[known.index(child), known.index(parent)] = math.log(probability / (1 - probability))
    return terms


@helper
def on_grid(grid: float, value: float) -> float:
    return np.rint(value / grid) * grid


@helper
def prior_of(prior: Prior, grid: float, family: Array, parameters: float) -> float:
    total = -(len(family) - 1) * on_grid(grid, prior.per_arc)
    total -= parameters * on_grid(grid, prior.per_parameter)
    if len(prior.arc_terms):
        for index in range(len(family) - 1):
            total += on_grid(grid, prior.arc_terms[family[-1], family[index]])
    return total
