"""Sums over a table's cells, of which every built-in score is made.

Each term is rounded to a grid on which addition is exact. So the order of the cells never shows in a
score, equivalent graphs tie exactly, and a score change equals rescoring.
"""

import math
from typing import NamedTuple

import numpy as np

from evo_bn.bits import fill
from evo_bn.chance import scramble
from evo_bn.data.packing import Packed
from evo_bn.jit import Array, helper
from evo_bn.primitives import float_as_word

# What to add for a cell of n rows. A positive kind a stands for lnΓ(a + n) − lnΓ(a).
N_LOG_N = 0.0
OCCURS = -1.0

_TABLES = 256
_LONGEST_TABLE = 8192


class Terms(NamedTuple):
    """One thread's tables of terms by count, one per kind, filled as they are needed."""

    tables: Array  # float64 [table, count]; NaN where not computed yet
    directory: Array  # float64 [slot, (kind, table + 1)]
    used: Array  # int64 [1]
    unit: float
    grid: float


def new_terms(packed: Packed) -> Terms:
    largest_sum = max(packed.total * packed.unit, 1.0) * max(64.0, 2 * np.log(packed.arities).sum())
    grid = 2.0 ** (math.ceil(math.log2(largest_sum)) - 53)
    length = min(packed.total + 1, _LONGEST_TABLE) if packed.unit == 1 else 1
    tables, directory = np.empty((_TABLES, length)), np.zeros((2 * _TABLES, 2))
    return Terms(tables, directory, np.zeros(1, np.int64), packed.unit, grid)


@helper
def on_grid(terms: Terms, value: float) -> float:
    return np.rint(value / terms.grid) * terms.grid


@helper
def _term(terms: Terms, kind: float, count: int) -> float:
    if count == 0:
        return 0.0
    rows = count * terms.unit
    if kind == OCCURS:
        return 1.0
    if kind == N_LOG_N:
        return on_grid(terms, rows * math.log(rows))
    return on_grid(terms, math.lgamma(kind + rows) - math.lgamma(kind))


@helper
def _table_for(terms: Terms, kind: float) -> int:
    directory = terms.directory
    if terms.used[0] == _TABLES:
        terms.used[0] = 0
        for slot in range(len(directory)):
            directory[slot, 1] = 0
    slot = np.int64(scramble(float_as_word(kind)) & np.uint64(2 * _TABLES - 1))
    while directory[slot, 1] > 0 and directory[slot, 0] != kind:
        slot = (slot + 1) & (2 * _TABLES - 1)
    if directory[slot, 1] == 0:
        fill(terms.tables[terms.used[0]], np.nan)
        terms.used[0] += 1
        directory[slot, 0], directory[slot, 1] = kind, terms.used[0]
    return int(directory[slot, 1]) - 1


@helper
def sum_terms(terms: Terms, kind: float, counts: Array) -> float:
    table = terms.tables[_table_for(terms, kind)]
    total = 0.0
    for cell in range(len(counts)):
        count = counts[cell]
        term = table[np.uint64(count)] if count < len(table) else np.nan
        if np.isnan(term):
            term = _term(terms, kind, count)
            if count < len(table):
                table[count] = term
        total += term
    return total
