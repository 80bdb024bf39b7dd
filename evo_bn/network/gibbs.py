"""Gibbs sampling of a table's unobserved cells. Its cost is linear in the size of any network."""

import math

import numpy as np

from evo_bn.data.dataset import MISSING
from evo_bn.errors import InputError
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.network.flat import Flat
from evo_bn.network.model import Model


def draw_missing(
    network: Model, codes: np.ndarray, observed_mask: np.ndarray, rng: np.random.Generator, sweeps: int = 1
) -> np.ndarray:
    """A copy of `codes` [variable, row] with each unobserved cell redrawn `sweeps` times given the rest.

    A cell that is still MISSING first gets a value drawn from its parents alone.
    """
    observed = np.ascontiguousarray(observed_mask, bool)
    drawn = network.checked_codes(codes).copy()
    if observed.shape != drawn.shape or (observed & (drawn == MISSING)).any():
        raise InputError("The mask must have the shape of the codes, and be False wherever they are missing.")
    flat = network.flat
    cells, weights = np.empty(len(network.names), np.int64), np.empty(flat.arities.max())
    unobserved = observed.size - np.count_nonzero(observed)
    for _ in range(sweeps + bool((drawn == MISSING).any())):
        _sweep(flat, drawn, observed, rng.random(unobserved), cells, weights)
    return drawn


@kernel
def _sweep(flat: Flat, codes: Array, observed: Array, uniforms: Array, cells: Array, weights: Array) -> None:
    """Redraw every unobserved cell once. `cells[v]` tracks the row's position in v's table."""
    used = 0
    for row in range(codes.shape[1]):
        located = False
        for variable in flat.order:
            if observed[variable, row]:
                continue
            if not located:
                _locate(flat, codes, row, cells)
                located = True
            old = codes[variable, row]
            if old != MISSING:
                _shift(flat, cells, variable, -np.int64(old))
            start, end = flat.families.starts[variable], flat.families.starts[variable + 1]
            # Parents alone decide where there is no value yet, or the children rule out every state.
            if old == MISSING or not _weigh(flat, cells, variable, end, weights):
                _weigh(flat, cells, variable, start + 1, weights)
            new = _pick(weights, flat.arities[variable], uniforms[used])
            used += 1
            codes[variable, row] = new
            _shift(flat, cells, variable, new)


@helper
def _locate(flat: Flat, codes: Array, row: int, cells: Array) -> None:
    for variable in range(len(cells)):
        cells[variable] = flat.table_starts[variable]
    for variable in range(len(cells)):
        if codes[variable, row] != MISSING:
            _shift(flat, cells, variable, np.int64(codes[variable, row]))


@helper
def _shift(flat: Flat, cells: Array, variable: int, change: Array) -> None:
    for k in range(flat.families.starts[variable], flat.families.starts[variable + 1]):
        cells[flat.families.items[k]] += change * flat.families.strides[k]


@helper
def _weigh(flat: Flat, cells: Array, variable: int, end: int, weights: Array) -> bool:
    """Cumulative weights of the states, from the variable's families up to `end`. False if all are 0."""
    top = -math.inf
    for state in range(flat.arities[variable]):
        log_weight = 0.0
        for k in range(flat.families.starts[variable], end):
            log_weight += flat.log_tables[cells[flat.families.items[k]] + state * flat.families.strides[k]]
        weights[state] = log_weight
        if log_weight > top:
            top = log_weight
    total = 0.0
    for state in range(flat.arities[variable]):
        total += math.exp(weights[state] - top) if weights[state] > -math.inf else 0.0
        weights[state] = total
    return total > 0


@helper
def _pick(cumulative: Array, states: int, uniform: float) -> int:
    threshold = uniform * cumulative[states - 1]
    picked = 0
    for state in range(states - 1):
        picked += cumulative[state] <= threshold
    return picked
