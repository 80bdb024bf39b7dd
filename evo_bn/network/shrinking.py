"""Tables whose thin rows are shrunk toward what the variable's coarser tables say.

A row's prior blends the variable's tables over each single parent. How many rows that prior is worth is
estimated for each table, from the Dirichlet marginal likelihood of its counts.
"""

import math
from collections.abc import Sequence

import numpy as np

from evo_bn.kernels.jit import Array, helper, kernel

_STRENGTHS = np.arange(-3, 3) * math.log(4)  # logarithms of the prior's rows per state
_STRENGTH_SPREAD = 1.5  # of a normal prior on those
_EVEN_ROWS = 10  # per state, beside the table's rows, so that a small sample rules nothing out


def shrunk(counts: np.ndarray, shapes: Sequence[tuple[int, ...]]) -> np.ndarray:
    """The probabilities of tables whose counts are laid end to end."""
    axes = np.array([arity for shape in shapes for arity in shape], np.int64)
    ends = np.cumsum([len(shape) for shape in shapes], dtype=np.int64)
    room = max(max(shape[:-1], default=1) * shape[-1] for shape in shapes)
    tables = np.zeros(len(counts))
    _shrink_all(counts, axes, ends, tables, np.empty(axes.max()), np.empty(max(room, len(_STRENGTHS))))
    return tables


def shrunk_toward(prior: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The same for one table with a `prior` [row, state] of its own."""
    table = prior.flatten()
    _blend(counts.ravel(), table, prior.shape[1], np.empty(len(_STRENGTHS)))
    return table.reshape(prior.shape)


@kernel
def _blend(counts: Array, table: Array, states: int, work: Array) -> None:
    """Turn the prior in `table` into the posterior mean."""
    even = _EVEN_ROWS * states / (_EVEN_ROWS * states + _sum(counts))
    for cell in range(len(table)):
        table[cell] = (1 - even) * table[cell] + even / states
    strength = _strength(counts, table, states, work)
    for row in range(0, len(counts), states):
        total = _sum(counts[row : row + states]) + strength
        for cell in range(row, row + states):
            table[cell] = (counts[cell] + strength * table[cell]) / total


@kernel
def _shrink_all(counts: Array, axes: Array, ends: Array, tables: Array, margin: Array, work: Array) -> None:
    first = start = 0
    for last in ends:
        states, stop = axes[last - 1], 1
        for axis in range(first, last):
            stop *= axes[axis]
        stop += start
        own, table = counts[start:stop], tables[start:stop]
        _fill_prior(own, axes[first : last - 1], margin[:states], work, table)
        if last - first > 1:
            _blend(own, table, states, work)
        first, start = last, stop


@helper
def _fill_prior(counts: Array, parents: Array, margin: Array, single: Array, prior: Array) -> None:
    """`prior` starts as zeros. Without parents it is the margin, by Laplace's rule."""
    states, rows = len(margin), _sum(counts)
    for state in range(states):
        margin[state] = 1.0
        for cell in range(state, len(counts), states):
            margin[state] += counts[cell]
        margin[state] /= rows + states
    # Parents partly say the same, so the evidence of several is discounted.
    stride, weight = len(counts), 1 / math.sqrt(max(len(parents), 1))
    for axis in range(len(parents) if len(parents) > 1 else 0):
        stride //= parents[axis]
        for cell in range(parents[axis] * states):
            single[cell] = states * margin[cell % states]
        for row in range(0, len(counts), states):
            at = row // stride % parents[axis] * states
            for state in range(states):
                single[at + state] += counts[row + state]
        for cell in range(parents[axis] * states):
            single[cell] = weight * math.log(single[cell] / margin[cell % states] / (rows + states))
        for row in range(0, len(counts), states):
            at = row // stride % parents[axis] * states
            for state in range(states):
                prior[row + state] += single[at + state]
    for row in range(0, len(counts), states):
        for state in range(states):
            prior[row + state] = margin[state] * math.exp(prior[row + state])
        total = _sum(prior[row : row + states])
        for cell in range(row, row + states):
            prior[cell] /= total


@helper
def _strength(counts: Array, prior: Array, states: int, logs: Array) -> float:
    """The prior's rows: the posterior mean of their logarithm."""
    top = -math.inf
    for k in range(len(_STRENGTHS)):
        strength, logs[k] = states * math.exp(_STRENGTHS[k]), -((_STRENGTHS[k] / _STRENGTH_SPREAD) ** 2) / 2
        empty = math.lgamma(strength)
        for row in range(0, len(counts), states):
            total = _sum(counts[row : row + states])
            if total > 0:
                logs[k] += empty - math.lgamma(strength + total)
                for cell in range(row, row + states):
                    if counts[cell] > 0:
                        imagined = strength * prior[cell]
                        logs[k] += math.lgamma(imagined + counts[cell]) - math.lgamma(imagined)
        top = logs[k] if logs[k] > top else top
    mean = 0.0
    for k in range(len(_STRENGTHS)):
        logs[k] = math.exp(logs[k] - top)
        mean += logs[k] * _STRENGTHS[k]
    return states * math.exp(mean / _sum(logs[: len(_STRENGTHS)]))


@helper
def _sum(values: Array) -> float:
    total = 0.0
    for value in values:
        total += value
    return total
