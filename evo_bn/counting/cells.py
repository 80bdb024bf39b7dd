"""Count the cells of one set of variables. Only cells that occur are listed, so memory follows the rows."""

from typing import NamedTuple

import numpy as np

from evo_bn.counting.packing import Packed
from evo_bn.kernels.bits import fill
from evo_bn.kernels.chance import scramble
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import popcount, stack_ints

WAYS = 4
_MOST_MASKS = 10
# A pass over one row of the histogram costs about as much as this many words of a bit vector.
_WORDS_PER_ROW = 3.0


class Tally(NamedTuple):
    """One thread's working space for counting."""

    counts: Array  # int64 [label]: the result
    labels: Array  # int32 [distinct row]
    table: Array  # int64 [slot]: open addressing, for renumbering labels
    masks: Array  # uint64 [depth, word]


def new_tally(packed: Packed) -> Tally:
    rows = len(packed.weights)
    slots = 1 << max(2 * rows, 2048).bit_length()
    masks = np.empty((_MOST_MASKS, packed.columns.shape[1]), np.uint64)
    masks[0] = np.iinfo(np.uint64).max
    return Tally(np.empty(slots, np.int64), np.empty(rows, np.int32), np.empty(2 * slots, np.int64), masks)


@helper
def count_cells(packed: Packed, tally: Tally, variables: Array) -> int:
    """Write the non-zero counts over `variables` to `tally.counts`, in no set order; return how many."""
    cost = float(packed.columns.shape[1])
    for index in range(len(variables)):
        x = variables[index]
        cost *= packed.arities[x] if packed.first_column[x] >= 0 else np.inf
    if 0 < len(variables) <= _MOST_MASKS and cost < _WORDS_PER_ROW * len(packed.weights):
        return _count_by_bits(packed, tally, variables)
    return _count_by_histogram(packed, tally, variables)


@helper
def count_cost(packed: Packed, cells: float) -> float:
    """Roughly the nanoseconds that counting a table with so many cells takes."""
    by_histogram = _WORDS_PER_ROW * len(packed.weights)
    return min(cells * packed.columns.shape[1], by_histogram) if len(packed.columns) else by_histogram


@helper
def count_common(first: Array, second: Array) -> int:
    total = 0
    for word in range(len(first)):
        total += popcount(first[word] & second[word])
    return total


@helper
def _narrow(mask: Array, column: Array, out: Array) -> int:
    total = 0
    for word in range(len(mask)):
        common = mask[word] & column[word]
        out[word] = common
        total += popcount(common)
    return total


@helper
def _count_by_bits(packed: Packed, tally: Tally, variables: Array) -> int:
    """Depth first over the states, skipping empty cells. The last state comes by subtraction."""
    next_state = stack_ints(_MOST_MASKS)
    cells, depth, rows = 0, 0, packed.total
    while depth >= 0:
        x = variables[depth]
        first, arity = packed.first_column[x], packed.arities[x]
        if depth == len(variables) - 1:
            for state in range(arity):
                count = rows
                if rows > 0 and state < arity - 1:
                    count = count_common(tally.masks[depth], packed.columns[first + state])
                rows -= count
                tally.counts[cells] = count
                cells += count > 0
            depth -= 1
        elif next_state[depth] == arity:
            next_state[depth] = 0
            depth -= 1
        else:
            rows = _narrow(
                tally.masks[depth], packed.columns[first + next_state[depth]], tally.masks[depth + 1]
            )
            next_state[depth] += 1
            depth += rows > 0
    return cells


@helper
def _count_by_histogram(packed: Packed, tally: Tally, variables: Array) -> int:
    counts, labels = tally.counts, tally.labels
    size = label_rows(packed, tally, variables)
    # With few labels, neighbouring rows count apart, so that no addition waits for the last.
    ways, weights = WAYS if 8 * WAYS * size < len(labels) else 1, packed.weights
    fill(counts[: size * ways], 0)
    steps = len(labels) // WAYS if ways > 1 else 0
    for step in range(steps):
        for way in range(WAYS):
            row = np.uint64(WAYS * step + way)
            counts[np.uint32(labels[row] * WAYS + way)] += weights[row]
    for rest in range(WAYS * steps, len(labels)):
        counts[np.uint32(labels[np.uint64(rest)] * ways)] += weights[np.uint64(rest)]
    cells = 0
    for label in range(size):
        count = 0
        for way in range(ways):
            count += counts[label * ways + way]
        counts[cells] = count
        cells += count > 0
    return cells


@helper
def count_labels(labels: Array, size: int, counts: Array) -> int:
    """Count unweighted rows into counts[label * ways + way], and return `ways`.

    With few labels, each way counts its own stretch of the rows, so that no addition waits for the last.
    """
    ways = WAYS if 8 * WAYS * size < len(labels) else 1
    stretch = len(labels) // ways if ways > 1 else 0
    fill(counts[: size * ways], 0)
    for row in range(stretch):
        for way in range(WAYS):
            counts[np.uint32(labels[np.uint64(way * stretch + row)] * WAYS + way)] += 1
    for row in range(WAYS * stretch, len(labels)):
        counts[np.uint32(labels[np.uint64(row)] * ways + ways - 1)] += 1
    return ways


@kernel
def label_rows(packed: Packed, tally: Tally, variables: Array) -> int:
    """Give rows equal labels exactly when they agree on `variables`; return a bound on the labels."""
    fill(tally.labels, 0)
    size = 1
    for index in range(len(variables)):
        codes, arity = packed.codes[variables[index]], packed.arities[variables[index]]
        if size * arity < len(tally.counts):
            split_labels(tally.labels, codes, arity)
            size *= arity
        else:
            size = _split_and_renumber(tally.labels, codes, arity, tally.table)
    return size


@helper
def split_labels(labels: Array, codes: Array, arity: int) -> None:
    for row in range(len(labels)):
        labels[row] = labels[row] * arity + codes[row]


@helper
def _split_and_renumber(labels: Array, codes: Array, arity: int, table: Array) -> int:
    fill(table, -1)
    last, size = len(table) // 2 - 1, 0
    for row in range(len(labels)):
        key = labels[row] * arity + codes[row]
        slot = np.int64(scramble(np.uint64(key)) & np.uint64(last))
        while table[2 * slot] >= 0 and table[2 * slot] != key:
            slot = (slot + 1) & last
        if table[2 * slot] < 0:
            table[2 * slot], table[2 * slot + 1] = key, size
            size += 1
        labels[row] = table[2 * slot + 1]
    return size
