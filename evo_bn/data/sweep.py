"""Count a family against every other variable in one pass over the rows.

Each row adds its lanes, 32 at a time, to byte counters of its cell. The cost hardly grows with the
number of cells, which makes this ten or more times as fast as counting the candidates one by one.
"""

from typing import NamedTuple

import numpy as np

from evo_bn.bits import fill
from evo_bn.data.counting import Tally, label_rows, split_labels
from evo_bn.data.packing import MOST_BIT_STATES, Packed
from evo_bn.jit import Array, helper
from evo_bn.primitives import LANES, add_lanes, lowest_bit

_MOST_COUNTERS = 1 << 22
_BYTE = 255


class Sweep(NamedTuple):
    """One thread's working space, and the counts of the last family swept."""

    pending: Array  # uint8 [cell, lane]: not yet moved to `counts`; all zero between sweeps
    counts: Array  # int32 [cell, lane]
    sizes: Array  # int64 [cell, (rows in counts, rows in pending)]
    groups: Array  # int64 [position, (cell, 1 if it is the last of its parent configuration)]
    rows: Array  # int32 [distinct row]
    joint: Array  # int64: the counts over parents, child and one candidate
    margin: Array  # int64: the counts over parents and that candidate


def new_sweep(packed: Packed) -> Sweep:
    rows, lanes = len(packed.weights), len(packed.lane_totals)
    # With more cells than this, reading the counters back costs more than separate counting would.
    cells = min(rows, min(_MOST_COUNTERS, 8 * rows * len(packed.arities)) // lanes)
    if packed.total > np.iinfo(np.int32).max:
        cells = 0
    listed = cells * min(int(packed.arities.max()), MOST_BIT_STATES)
    return Sweep(
        np.zeros((cells, lanes), np.uint8),
        np.empty((cells, lanes), np.int32),
        np.empty((cells, 2), np.int64),
        np.empty((cells, 2), np.int64),
        np.empty(rows, np.int32),
        np.empty(listed, np.int64),
        np.empty(listed, np.int64),
    )


@helper
def sweep_family(packed: Packed, tally: Tally, sweep: Sweep, child: int, parents: Array) -> int:
    """Count, and return the number of cells; 0 if there are too many."""
    arity = packed.arities[child]
    size = label_rows(packed, tally, parents) * arity
    if size > len(tally.counts) or len(sweep.counts) == 0:
        return 0
    split_labels(tally.labels, packed.codes[child], arity)
    cell_of = tally.counts[:size]
    common = _common_label(tally.labels, cell_of)
    fill(cell_of, -1)
    cell_of[common] = 0
    cells = _add_rows(packed, sweep, tally.labels, cell_of, _other_rows(tally.labels, common, sweep.rows))
    _finish(packed, sweep, abs(cells))
    if cells < 0:
        return 0
    _group_cells(cell_of, arity, sweep.groups)
    return cells


@helper
def _common_label(labels: Array, votes: Array) -> int:
    """Probably the fullest cell. Its rows are skipped, and its counts come by subtraction."""
    fill(votes, 0)
    best = labels[0]
    for row in range(0, len(labels), len(labels) // 64 + 1):
        votes[labels[row]] += 1
        if votes[labels[row]] > votes[best]:
            best = labels[row]
    return best


@helper
def _other_rows(labels: Array, skipped: int, rows: Array) -> int:
    count = 0
    for row in range(len(labels)):
        rows[np.uint64(count)] = row
        count += labels[row] != skipped
    return count


@helper
def _add_rows(packed: Packed, sweep: Sweep, labels: Array, cell_of: Array, row_count: int) -> int:
    """Return the number of cells used, negated if they ran out."""
    cells = 1
    for index in range(row_count):
        row = np.uint32(sweep.rows[index])
        label, weight = np.uint32(labels[row]), packed.weights[row]
        if cell_of[label] < 0:
            if cells == len(sweep.counts):
                return -cells
            cell_of[label] = cells
            fill(sweep.counts[cells], 0)
            sweep.sizes[cells, 0] = sweep.sizes[cells, 1] = 0
            cells += 1
        cell = np.uint64(cell_of[label])
        if sweep.sizes[cell, 1] + weight > _BYTE:
            _spill(sweep, cell)
            if weight > _BYTE:
                _add_heavy_row(packed.lanes[row], weight, sweep.counts[cell])
                sweep.sizes[cell, 0] += weight
                continue
        sweep.sizes[cell, 1] += weight
        add_lanes(sweep.pending[cell], packed.lanes[row], weight)
    return cells


@helper
def _add_heavy_row(lanes: Array, weight: int, counts: Array) -> None:
    for block in range(len(lanes)):
        word = np.uint64(lanes[block])
        while word:
            counts[block * LANES + lowest_bit(word)] += weight
            word &= word - np.uint64(1)


@helper
def _spill(sweep: Sweep, cell: Array) -> None:
    counts, pending = sweep.counts[cell], sweep.pending[cell]
    for lane in range(len(counts)):
        counts[lane] += pending[lane]
    fill(pending, 0)
    sweep.sizes[cell, 0] += sweep.sizes[cell, 1]
    sweep.sizes[cell, 1] = 0


@helper
def _finish(packed: Packed, sweep: Sweep, cells: int) -> None:
    rest = sweep.counts[0]
    for lane in range(len(rest)):
        rest[lane] = packed.lane_totals[lane]
    sweep.sizes[0, 0] = packed.total
    for cell in range(1, cells):
        _spill(sweep, np.uint64(cell))
        sweep.sizes[0, 0] -= sweep.sizes[cell, 0]
        counts = sweep.counts[cell]
        for lane in range(len(rest)):
            rest[lane] -= counts[lane]


@helper
def _group_cells(cell_of: Array, arity: int, groups: Array) -> None:
    position = 0
    for start in range(0, len(cell_of), arity):
        for label in range(start, start + arity):
            if cell_of[label] >= 0:
                groups[position, 0], groups[position, 1] = cell_of[label], 0
                position += 1
        if position > 0:
            groups[position - 1, 1] = 1


@helper
def read_candidate(packed: Packed, sweep: Sweep, cells: int, x: int) -> tuple[int, int]:
    """List the counts with x added in `joint` and `margin`, zeros included; return their lengths."""
    lane, arity = np.uint64(packed.first_lane[x]), packed.arities[x]
    joint, margin = sweep.joint, sweep.margin
    for position in range(cells):
        joint[position] = sweep.sizes[np.uint64(sweep.groups[position, 0]), 0]
    configurations = np.uint64(0)
    for state in range(1, arity):
        listed, running = joint[state * cells :], 0
        for position in range(cells):
            count = sweep.counts[np.uint64(sweep.groups[position, 0]), lane]
            listed[position] = count
            joint[position] -= count
            running += count
            margin[configurations] = running
            configurations += np.uint64(sweep.groups[position, 1])
            running &= sweep.groups[position, 1] - 1
        lane += np.uint64(1)
    running = 0
    for position in range(cells):
        running += joint[position]
        margin[configurations] = running
        configurations += np.uint64(sweep.groups[position, 1])
        running &= sweep.groups[position, 1] - 1
    return arity * cells, int(np.int64(configurations))
