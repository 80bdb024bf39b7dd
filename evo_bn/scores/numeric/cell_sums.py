"""The sums of numeric terms within the cells of a set of categorical variables.

One pass over the rows sums a block of terms. Each thread keeps the sums until its store is full.
"""

import math
from typing import NamedTuple

import numpy as np

from evo_bn.counting.cells import split_labels
from evo_bn.kernels.bits import fill
from evo_bn.kernels.jit import Array, helper
from evo_bn.kernels.memory import reserve
from evo_bn.scores.engine.cache import key_of, look_up, store

BLOCK = 16  # terms: a cache line of each row
MOST_CELLS = 1 << 14
_STORED = 1 << 22


class CellSums(NamedTuple):
    blocks: Array  # float32 [block, row, term]: centred
    weights: Array  # float64 [row]: they sum to 1
    codes: Array  # int16 [variable, row]
    arities: Array  # int64 [variable]
    labels: Array  # int32 [row]
    index: Array  # a cache of numbers: where each set's block starts in `stored`
    stored: Array  # float64: [cell, term] for each, divided by the root of the cell's weight
    used: Array  # int64 [1]
    sizes: Array  # float64 [cell]


def as_blocks(terms: list[Array], rows: int) -> Array:
    blocks = np.zeros((-(-len(terms) // BLOCK), rows, BLOCK), np.float32)
    for position, term in enumerate(terms):
        blocks[position // BLOCK, :, position % BLOCK] = term
    return blocks


def new_cell_sums(blocks: Array, weights: Array, codes: Array, arities: Array) -> CellSums:
    labels, index = np.empty(len(weights), np.int32), reserve((1 << 16, 2), np.uint64)
    space = reserve((_STORED,), float), np.zeros(1, np.int64), np.empty(MOST_CELLS)
    return CellSums(blocks, weights, codes, arities, labels, index, *space)


@helper
def gather(sums: CellSums, categories: Array, cells: int, terms: Array, out: Array) -> None:
    """Write out[cell * len(terms) + position], so that products over the cells give the covariance between
    them. `categories` must always come in the same order.
    """
    block, start, labelled = -1, 0, False
    for position in range(len(terms)):
        if terms[position] // BLOCK != block:
            block = terms[position] // BLOCK
            key = key_of(categories, float(block))
            found = look_up(sums.index, key)
            if np.isnan(found):
                if not labelled:
                    _label(sums, categories, cells)
                found, labelled = float(_add_up(sums, block, cells)), True
                store(sums.index, key, found)
            start = int(found)
        for cell in range(cells):
            out[cell * len(terms) + position] = sums.stored[start + cell * BLOCK + terms[position] % BLOCK]


@helper
def _label(sums: CellSums, categories: Array, cells: int) -> None:
    fill(sums.labels, 0)
    for index in range(len(categories)):
        split_labels(sums.labels, sums.codes[categories[index]], sums.arities[categories[index]])
    fill(sums.sizes[:cells], 0.0)
    for row in range(len(sums.labels)):
        sums.sizes[np.uint32(sums.labels[row])] += sums.weights[row]


@helper
def _add_up(sums: CellSums, block: int, cells: int) -> int:
    """Returns where the sums start."""
    if sums.used[0] + cells * BLOCK > len(sums.stored):
        sums.used[0] = 0
        for slot in range(len(sums.index)):
            sums.index[slot, 0] = sums.index[slot, 1] = 0
    start, values = sums.used[0], sums.blocks[block]
    sums.used[0] += cells * BLOCK
    totals = sums.stored[start : sums.used[0]]
    fill(totals, 0.0)
    for row in range(len(sums.labels)):
        _add_scaled(totals, sums.labels[row] * BLOCK, values[row], sums.weights[row])
    for cell in range(cells):
        scale = 1 / math.sqrt(sums.sizes[cell]) if sums.sizes[cell] else 0.0
        for term in range(BLOCK):
            totals[cell * BLOCK + term] *= scale
    return start


@helper
def _add_scaled(totals: Array, first: int, values: Array, weight: float) -> None:
    for term in range(BLOCK):
        totals[np.uint64(first + term)] += weight * values[term]
