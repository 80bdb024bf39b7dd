"""Count a family against every other variable at once: sort the rows by cell, and add up their lanes.

The cost hardly grows with the number of cells, unlike that of counting the candidates one by one.
A family within the last one counted needs no rows at all: its cells are sums of that one's.
"""

from typing import NamedTuple

import numpy as np

from evo_bn.counting.adders import BATCH, add_batches, add_weighted
from evo_bn.counting.cells import WAYS, Tally, count_labels, label_rows, split_labels
from evo_bn.counting.packing import MOST_BIT_STATES, Packed
from evo_bn.kernels.bits import assign, fill
from evo_bn.kernels.jit import Array, helper
from evo_bn.kernels.memory import reserve

_MOST_COUNTERS = 1 << 22


class Counted(NamedTuple):
    """The last set of variables that was counted from the rows."""

    members: Array  # bool [variable]
    cells: Array  # int64 [1]
    table: Packed  # its `codes` have a row for each cell
    sizes: Array  # int64 [cell]
    counts: Array  # int32 [cell, lane]


class Sweep(NamedTuple):
    """One thread's working space, and the counts of the last family swept. Only cells that occur are kept."""

    rows: Array  # uint32 [distinct row], sorted by cell
    starts: Array  # int64 [cell + 1]: where each cell's rows start
    closes: Array  # int64 [cell]: 1 for the last cell of a parent configuration
    sizes: Array  # int64 [cell]
    counts: Array  # int32 [cell, lane]
    small: Array  # uint8 [64]
    joint: Array  # int64: the counts over parents, child and one candidate
    margin: Array  # int64: the counts over parents and that candidate
    counted: Counted


def new_sweep(packed: Packed) -> Sweep:
    rows, lanes = len(packed.weights), len(packed.lane_totals)
    # With more cells than this, reading the counters back costs more than separate counting would.
    cells = min(rows, min(_MOST_COUNTERS, 8 * rows * len(packed.arities)) // lanes)
    if packed.total > np.iinfo(np.int32).max:
        cells = 0
    listed = cells * min(int(packed.arities.max()), MOST_BIT_STATES)
    starts, closes, sizes, counted_sizes = np.empty((4, cells + 1), np.int64)
    joint, margin = reserve((2, listed), np.int64)
    (counts, counted_counts), small = reserve((2, cells, lanes), np.int32), np.zeros(64, np.uint8)
    table = packed._replace(codes=reserve((len(packed.arities), cells), np.int16))
    counted = Counted(
        np.zeros(len(table.codes), bool), np.zeros(1, np.int64), table, counted_sizes, counted_counts
    )
    return Sweep(np.empty(rows, np.uint32), starts, closes, sizes, counts, small, joint, margin, counted)


@helper
def sweep_cost(packed: Packed, cells: float) -> float:
    """Roughly the nanoseconds that sweeping a family with so many cells takes, scoring included."""
    rows = len(packed.weights)
    return rows * (6.0 + 2.0 * len(packed.lanes)) + 4.0 * min(cells, rows) * len(packed.lane_totals)


@helper
def sweep_family(packed: Packed, tally: Tally, sweep: Sweep, child: int, parents: Array) -> int:
    """Count, and return the number of cells; 0 if there are too many."""
    counted = sweep.counted
    covered = counted.members[child]
    for index in range(len(parents)):
        covered &= counted.members[parents[index]]
    if not covered:
        cells = _sort_by_cell(packed, tally, sweep, child, parents)
        if not cells:
            return 0
        _count_lanes(packed, sweep, cells)
        counted.cells[0] = cells
        fill(counted.members, False)
        for index in range(len(parents) + 1):
            x = parents[index] if index < len(parents) else child
            counted.members[x] = True
            for cell in range(cells):
                counted.table.codes[x, cell] = packed.codes[x, sweep.rows[sweep.starts[cell]]]
    few = Tally(tally.counts, tally.labels[: counted.cells[0]], tally.table, tally.masks)
    cells = _sort_by_cell(counted.table, few, sweep, child, parents)
    for cell in range(cells):
        counts, sweep.sizes[cell] = sweep.counts[cell], 0
        fill(counts, 0)
        for index in range(sweep.starts[cell], sweep.starts[cell + 1]):
            part = counted.counts[sweep.rows[index]]
            sweep.sizes[cell] += counted.sizes[sweep.rows[index]]
            for lane in range(len(counts)):
                counts[lane] += part[lane]
    return cells


@helper
def _sort_by_cell(packed: Packed, tally: Tally, sweep: Sweep, child: int, parents: Array) -> int:
    arity = packed.arities[child]
    size = label_rows(packed, tally, parents) * arity
    if size > len(tally.counts):
        return 0
    split_labels(tally.labels, packed.codes[child], arity)
    ways = count_labels(tally.labels, size, tally.counts)
    cells = _find_cells(tally.counts[: size * ways], ways, arity, sweep)
    if cells:
        _sort_rows(tally.labels, tally.counts, ways, sweep.rows)
    return cells


@helper
def _find_cells(places: Array, ways: int, arity: int, sweep: Sweep) -> int:
    """Turn the counts in `places` into where those rows will go."""
    cells = end = sweep.starts[0] = 0
    for first in range(0, len(places) // ways, arity):
        for label in range(first, first + arity):
            for index in range(label * ways, label * ways + ways):
                places[index], end = end, end + places[index]
            if end > sweep.starts[cells]:
                if cells == len(sweep.counts):
                    return 0
                sweep.starts[cells + 1], sweep.closes[cells] = end, 0
                cells += 1
        if cells:
            sweep.closes[cells - 1] = 1
    return cells


@helper
def _sort_rows(labels: Array, places: Array, ways: int, rows: Array) -> None:
    """Stable, in the same stretches as `count_labels`."""
    stretch = len(labels) // ways if ways > 1 else 0
    for step in range(stretch):
        # All loads come first: some processors hold a load until earlier stores have addresses.
        a, b = _slot(labels, step, 0), _slot(labels, stretch + step, 1)
        c, d = _slot(labels, 2 * stretch + step, 2), _slot(labels, 3 * stretch + step, 3)
        at_a, at_b, at_c, at_d = places[a], places[b], places[c], places[d]
        places[a], places[b], places[c], places[d] = at_a + 1, at_b + 1, at_c + 1, at_d + 1
        rows[np.uint64(at_a)], rows[np.uint64(at_b)] = step, stretch + step
        rows[np.uint64(at_c)], rows[np.uint64(at_d)] = 2 * stretch + step, 3 * stretch + step
    for row in range(WAYS * stretch, len(labels)):
        slot = np.uint32(labels[np.uint64(row)] * ways + ways - 1)
        at = places[slot]
        places[slot], rows[np.uint64(at)] = at + 1, row


@helper
def _slot(labels: Array, row: int, way: int) -> Array:
    return np.uint32(labels[np.uint64(row)] * WAYS + way)


@helper
def _count_lanes(packed: Packed, sweep: Sweep, cells: int) -> None:
    """The fullest cell's counts come by subtraction."""
    starts, counted, fullest = sweep.starts, sweep.counted, 0
    for cell in range(cells):
        if starts[cell + 1] - starts[cell] > starts[fullest + 1] - starts[fullest]:
            fullest = cell
    rest = counted.counts[fullest]
    assign(rest, packed.lane_totals)
    counted.sizes[fullest] = packed.total
    for cell in range(cells):
        if cell != fullest:
            counts = counted.counts[cell]
            counted.sizes[cell] = _count_cell(
                packed, sweep.rows[starts[cell] : starts[cell + 1]], sweep.small, counts
            )
            counted.sizes[fullest] -= counted.sizes[cell]
            for lane in range(len(rest)):
                rest[lane] -= counts[lane]


@helper
def _count_cell(packed: Packed, rows: Array, small: Array, counts: Array) -> int:
    batched = len(rows) // BATCH * BATCH
    while batched and rows[batched - 1] >= packed.single_rows:
        batched -= BATCH
    fill(counts, 0)
    for word in range(len(packed.lanes)):
        column, part = packed.lanes[word], counts[64 * word : 64 * word + 64]
        if batched:
            add_batches(column, rows[:batched], small, part)
        add_weighted(column, rows[batched:], packed.weights, small, part)
    size = batched
    for index in range(batched, len(rows)):
        size += packed.weights[rows[index]]
    return size


@helper
def read_candidate(packed: Packed, sweep: Sweep, cells: int, x: int) -> tuple[int, int]:
    """List the counts with x added in `joint` and `margin`, zeros included; return their lengths."""
    lane, arity = np.uint64(packed.first_lane[x]), packed.arities[x]
    joint, margin, closes = sweep.joint, sweep.margin, sweep.closes
    assign(joint[:cells], sweep.sizes)
    for state in range(1, arity):
        listed = joint[state * cells :]
        for cell in range(cells):
            listed[cell] = sweep.counts[cell, lane]
            joint[cell] -= listed[cell]
        lane += np.uint64(1)
    configurations = np.uint64(0)
    for state in range(arity):
        listed, running = joint[state * cells :], 0
        for cell in range(cells):
            running += listed[cell]
            margin[configurations] = running
            configurations += np.uint64(closes[cell])
            running &= closes[cell] - 1
    return arity * cells, int(np.int64(configurations))
