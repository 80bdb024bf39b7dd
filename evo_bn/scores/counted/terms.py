"""Sums over a table's cells, of which every built-in score is made.

Each term is rounded to a grid on which addition is exact. So the order of the cells never shows in a
score, equivalent graphs tie exactly, and a score change equals rescoring.
"""

import math
from typing import NamedTuple

import numpy as np

from evo_bn.counting.packing import Packed
from evo_bn.kernels.bits import fill
from evo_bn.kernels.chance import scramble
from evo_bn.kernels.jit import Array, helper
from evo_bn.kernels.memory import reserve
from evo_bn.kernels.primitives import float_as_word, word_as_float
from evo_bn.scores.engine.prior import on_grid

# What to add for a cell of n rows. A positive kind a stands for lnΓ(a + n) − lnΓ(a).
N_LOG_N = 0.0
OCCURS = -1.0

_TABLES = 1024
_LONGEST_TABLE = 4096
_HALF_LOG_TAU = math.log(math.tau) / 2


class Terms(NamedTuple):
    """One thread's tables of terms by count, one per kind, filled as they are needed."""

    tables: Array  # uint64 [table, count]: a term's bits inverted, so that 0 means not computed yet
    directory: Array  # float64 [slot, (kind, table + 1, lnΓ(kind))]
    used: Array  # int64 [1]
    unit: float
    grid: float


def new_terms(packed: Packed) -> Terms:
    largest_sum = max(packed.total * packed.unit, 1.0) * max(64.0, 2 * np.log(packed.arities).sum())
    grid = 2.0 ** (math.ceil(math.log2(largest_sum)) - 53)
    length = min(packed.total + 1, _LONGEST_TABLE) if packed.unit == 1 else 1
    tables, directory = reserve((_TABLES, length), np.uint64), np.zeros((2 * _TABLES, 3))
    return Terms(tables, directory, np.zeros(1, np.int64), packed.unit, grid)


@helper
def _log_gamma(z: float) -> float:
    if z < 32:
        return math.lgamma(z)
    # Stirling's series is as exact here, and several times as fast.
    inverse = 1 / z
    square = inverse * inverse
    tail = inverse * (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square / 1680)))
    return (z - 0.5) * math.log(z) - z + _HALF_LOG_TAU + tail


@helper
def _term(terms: Terms, kind: float, offset: float, count: int) -> float:
    rows = count * terms.unit
    if count == 0 or kind == OCCURS:
        return 1.0 if count else 0.0
    return on_grid(terms.grid, rows * math.log(rows) if kind == N_LOG_N else _log_gamma(kind + rows) - offset)


@helper
def _start_again(terms: Terms) -> None:
    terms.used[0] = 0
    for table in range(_TABLES):
        fill(terms.tables[table], 0)
        terms.directory[2 * table, 1] = terms.directory[2 * table + 1, 1] = 0


@helper
def sum_terms(terms: Terms, kind: float, counts: Array) -> float:
    directory = terms.directory
    if terms.used[0] == _TABLES:
        _start_again(terms)
    slot = np.int64(scramble(float_as_word(kind)) & np.uint64(2 * _TABLES - 1))
    while directory[slot, 1] > 0 and directory[slot, 0] != kind:
        slot = (slot + 1) & (2 * _TABLES - 1)
    if directory[slot, 1] == 0:
        terms.used[0] += 1
        directory[slot, 0], directory[slot, 1] = kind, terms.used[0]
        directory[slot, 2] = math.lgamma(kind) if kind > 0 else 0.0
    table, total = terms.tables[int(directory[slot, 1]) - 1], 0.0
    for cell in range(len(counts)):
        count = counts[cell]
        word = table[np.uint64(count)] if count < len(table) else np.uint64(0)
        if word == 0:
            word = ~float_as_word(_term(terms, kind, directory[slot, 2], count))
            if count < len(table):
                table[count] = word
        total += word_as_float(~word)
    return total
