"""Add up rows of bits, lane by lane.

Carry-save adders fold sixteen rows at a time into four bit planes, 64 lanes per instruction. Only the
carry goes on to byte counters, and those spill into full counters.
"""

import numpy as np

from evo_bn.kernels.bits import fill
from evo_bn.kernels.jit import Array, helper
from evo_bn.kernels.primitives import add_lanes, lowest_bit

BATCH = 16
_BYTE = 255


@helper
def _carry_save(total: Array, first: Array, second: Array) -> tuple[Array, Array]:
    odd = first ^ second
    return total ^ odd, (first & second) | (total & odd)


@helper
def _add_four(ones: Array, twos: Array, column: Array, rows: Array, at: int) -> tuple[Array, Array, Array]:
    ones, first = _carry_save(ones, column[rows[at]], column[rows[at + 1]])
    ones, second = _carry_save(ones, column[rows[at + 2]], column[rows[at + 3]])
    twos, carry = _carry_save(twos, first, second)
    return ones, twos, carry


@helper
def _spill(small: Array, scale: int, counts: Array) -> None:
    for lane in range(len(counts)):
        counts[lane] += np.int32(small[lane]) * np.int32(scale)
    fill(small, 0)


@helper
def add_batches(column: Array, rows: Array, small: Array, counts: Array) -> None:
    """Add the words of `column` at `rows`, a multiple of sixteen, to 64 `counts`. `small` stays zero."""
    ones = twos = fours = eights = np.uint64(0)
    for batch in range(len(rows) // BATCH):
        some = rows[batch * BATCH :]
        ones, twos, first = _add_four(ones, twos, column, some, 0)
        ones, twos, second = _add_four(ones, twos, column, some, 4)
        fours, early = _carry_save(fours, first, second)
        ones, twos, first = _add_four(ones, twos, column, some, 8)
        ones, twos, second = _add_four(ones, twos, column, some, 12)
        fours, late = _carry_save(fours, first, second)
        eights, carry = _carry_save(eights, early, late)
        add_lanes(small, carry, 1)
        if batch & 127 == 127:
            _spill(small, BATCH, counts)
    _spill(small, BATCH, counts)
    add_lanes(small, ones, 1)
    add_lanes(small, twos, 2)
    add_lanes(small, fours, 4)
    add_lanes(small, eights, 8)
    _spill(small, 1, counts)


@helper
def add_weighted(column: Array, rows: Array, weights: Array, small: Array, counts: Array) -> None:
    """Like `add_batches`, for any number of rows of any weight."""
    room = _BYTE
    for index in range(len(rows)):
        word, weight = column[rows[index]], weights[rows[index]]
        if weight > room:
            _spill(small, 1, counts)
            room = _BYTE
        if weight <= room:
            add_lanes(small, word, weight)
            room -= weight
            continue
        while word:
            counts[lowest_bit(word)] += weight
            word &= word - np.uint64(1)
    _spill(small, 1, counts)
