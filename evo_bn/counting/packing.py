"""A complete table in the three layouts that the counting kernels read."""

from typing import NamedTuple

import numpy as np

from evo_bn.kernels.bits import to_rows
from evo_bn.kernels.chance import scramble
from evo_bn.kernels.jit import Array, kernel

# Beyond this, a bit per state takes more room, and more time, than the codes themselves.
MOST_BIT_STATES = 64
_FRACTIONAL_TOTAL = 2.0**50


class Packed(NamedTuple):
    """Counts are integers, in steps of `unit` rows; the unit is 1 unless weights are fractional."""

    arities: Array  # int64 [variable]
    codes: Array  # int16 [variable, distinct row]
    weights: Array  # int64 [distinct row]
    single_rows: int  # so many come first, and have weight 1
    unit: float
    total: int
    # One bit per row and state, with rows as given. Weighted tables have none.
    columns: Array  # uint64 [state, word]
    first_column: Array  # int64 [variable]; -1 for a variable without columns
    # One bit, or lane, per distinct row and state, leaving out each variable's first state.
    lanes: Array  # uint64 [word, distinct row]
    first_lane: Array  # int64 [variable]; -1 for a variable without lanes
    lane_totals: Array  # int64 [lane]


def pack(codes: Array, arities: Array, weights: Array | None) -> Packed:
    """Pack int16 codes [variable, row], none of them missing."""
    steps, unit = _integer_weights(weights, codes.shape[1])
    distinct, merged = _merge_rows(codes, steps)
    narrow = arities <= MOST_BIT_STATES
    columns, first_column = _columns(codes, arities, narrow & (weights is None))
    first_lane, lane_count = _offsets(arities - 1, narrow)
    lanes = np.zeros((max(lane_count + 63, 64) // 64, len(merged)), np.uint64)
    lane_totals = np.zeros(len(lanes) * 64, np.int64)
    _set_lanes(distinct, merged, first_lane, lanes, lane_totals)
    singles, total = int(np.count_nonzero(merged == 1)), int(merged.sum())
    return Packed(
        arities, distinct, merged, singles, unit, total, columns, first_column, lanes, first_lane, lane_totals
    )


def _integer_weights(weights: Array | None, rows: int) -> tuple[Array, float]:
    if weights is None:
        return np.ones(rows, np.int64), 1.0
    whole = (weights % 1 == 0).all() and weights.sum() < _FRACTIONAL_TOTAL
    unit = 1.0 if whole else 2.0 ** np.ceil(np.log2(weights.sum() / _FRACTIONAL_TOTAL))
    return np.rint(weights / unit).astype(np.int64), float(unit)


def _merge_rows(codes: Array, weights: Array) -> tuple[Array, Array]:
    rows = codes.shape[1]
    merged = np.zeros(rows, np.int64)
    table = np.full(1 << (2 * rows).bit_length(), -1, np.int32)
    frozen = codes.view()
    frozen.flags.writeable = False  # one signature, whether or not the caller's array is writable
    _add_to_first_copy(frozen, weights, np.zeros((rows, 2), np.uint64), table, merged)
    kept = np.concatenate([np.flatnonzero(merged == 1), np.flatnonzero(merged > 1)])
    return codes.take(kept, axis=1), merged[kept]


@kernel
def _add_to_first_copy(codes: Array, weights: Array, prints: Array, table: Array, merged: Array) -> None:
    """Rows count as equal when their 128-bit fingerprints are."""
    for variable in range(codes.shape[0]):
        first = scramble(np.uint64(variable))
        second = scramble(first)
        for row in range(codes.shape[1]):
            prints[row, 0] += first * np.uint64(codes[variable, row])
            prints[row, 1] += second * np.uint64(codes[variable, row])
    last = len(table) - 1
    for row in range(codes.shape[1]):
        slot = np.int64(scramble(prints[row, 0]) & np.uint64(last))
        while table[slot] >= 0 and (
            prints[table[slot], 0] != prints[row, 0] or prints[table[slot], 1] != prints[row, 1]
        ):
            slot = (slot + 1) & last
        if table[slot] < 0:
            table[slot] = row
        merged[table[slot]] += weights[row]


def _offsets(widths: Array, included: Array) -> tuple[Array, int]:
    ends = np.cumsum(widths * included)
    return np.where(included, ends - widths, -1), int(ends[-1])


def _columns(codes: Array, arities: Array, included: Array) -> tuple[Array, Array]:
    first, count = _offsets(arities, included)
    columns = np.empty((count, (codes.shape[1] + 63) // 64), np.uint64)
    for variable in np.flatnonzero(included):
        states = np.arange(arities[variable], dtype=np.int16)[:, None]
        columns[first[variable] : first[variable] + len(states)] = to_rows(codes[variable] == states)
    return columns, first


@kernel
def _set_lanes(codes: Array, weights: Array, first_lane: Array, lanes: Array, totals: Array) -> None:
    for variable in range(codes.shape[0]):
        for row in range(codes.shape[1] if first_lane[variable] >= 0 else 0):
            present = np.int64(codes[variable, row] > 0)
            lane = np.uint64(max(first_lane[variable] + codes[variable, row] - 1, 0))
            lanes[lane >> np.uint64(6), row] |= np.uint64(present) << (lane & np.uint64(63))
            totals[lane] += present * weights[row]
