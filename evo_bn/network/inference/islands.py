"""Exact inference row by row, compiled, for tables with scattered gaps.

Observed cells cut a network into small islands of unobserved variables, which differ from row to row.
This is the one fast path beside `elimination`, which takes the rows whose islands are too large for it.
"""

import math
from typing import NamedTuple

import numpy as np

from evo_bn.data.dataset import MISSING
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.network.flat import Flat

NO_TARGET = -1
_MAX_SLOTS = 62  # an island's variables are numbered by slots, and a set of slots is the bits of an int64
_MAX_CELLS = 2**14  # for all of an island's products; beyond it, array operations are quicker
_USED = -1  # the scope of a factor that has been multiplied into another


class Island(NamedTuple):
    """Working space. Factors are the island's tables, read in place, and then the products."""

    met: Array  # [variable] the last row in which it was given a slot
    included: Array  # [variable] the last row in which its table became a factor
    slots: Array  # [variable]
    variables: Array  # [slot]
    neighbours: Array  # [slot] the slots that share a factor with it, and itself
    costs: Array  # [slot] the cells of a table over its neighbours
    digits: Array  # [slot]
    scopes: Array  # [factor]
    positions: Array  # [factor] of its current cell, in the tables or the products
    strides: Array  # [factor, slot]
    bucket: Array  # the factors being multiplied
    products: Array


def log_joints(flat: Flat, codes: np.ndarray, informative: np.ndarray, target: int) -> np.ndarray:
    """[state, row]: ln P(target, row) up to a constant, or with NO_TARGET, ln P(row) as the only state.

    Only `informative` [variable, row] tables take part. NaN marks a row with too large an island.
    """
    island = _new_island(flat)
    logs = np.zeros((1 if target == NO_TARGET else flat.arities[target], codes.shape[1]))
    _solve_rows(
        flat, island, np.array(codes, np.int16, order="C"), np.ascontiguousarray(informative), target, logs
    )
    return logs


def _new_island(flat: Flat) -> Island:
    variables, factors = len(flat.arities), len(flat.arities) + _MAX_SLOTS + 1
    shapes = [variables] * 3 + [_MAX_SLOTS] * 4 + [factors, factors, (factors, _MAX_SLOTS), factors]
    indices = [np.zeros(shape, np.int64) for shape in shapes]
    island = Island._make([*indices, np.zeros(_MAX_CELLS + flat.arities.max())])
    island.met[:] = island.included[:] = -1
    return island


@kernel
def _solve_rows(
    flat: Flat, island: Island, codes: Array, informative: Array, target: int, logs: Array
) -> None:
    first, last = (0, len(codes)) if target == NO_TARGET else (target, target + 1)
    for row in range(codes.shape[1]):
        for seed in range(first, last):
            if not informative[seed, row] or island.included[seed] == row:
                continue
            slots, tables = _gather(flat, island, codes, informative, row, seed)
            result = _eliminate(flat, island, slots, tables, int(target != NO_TARGET)) if tables else -1
            for state in range(len(logs)):
                logs[state, row] += island.products[result + state] if result >= 0 else math.nan
            if result < 0:
                break


@helper
def _gather(
    flat: Flat, island: Island, codes: Array, informative: Array, row: int, seed: int
) -> tuple[int, int]:
    """Collect the tables joined to the seed's. Returns the numbers of slots and tables; 0 if too many."""
    slots, tables, done = 0, 1, 0
    island.bucket[0], island.included[seed] = seed, row
    while done < tables:
        family = island.bucket[done]
        scope, position = 0, flat.table_starts[family]
        for k in range(flat.members.starts[family], flat.members.starts[family + 1]):
            member = flat.members.items[k]
            if codes[member, row] != MISSING:
                position += codes[member, row] * flat.members.strides[k]
                continue
            if island.met[member] != row:
                if slots == _MAX_SLOTS:
                    return 0, 0
                island.met[member], island.slots[member], island.variables[slots] = row, slots, member
                slots += 1
                for j in range(flat.families.starts[member], flat.families.starts[member + 1]):
                    other = flat.families.items[j]
                    if informative[other, row] and island.included[other] != row:
                        island.bucket[tables], island.included[other] = other, row
                        tables += 1
            scope |= 1 << island.slots[member]
            island.strides[done, island.slots[member]] = flat.members.strides[k]
        island.scopes[done], island.positions[done] = scope, position
        done += 1
    return slots, tables


@helper
def _eliminate(flat: Flat, island: Island, slots: int, tables: int, kept: int) -> int:
    """Sum out all but the first `kept` slots, cheapest first. Returns the result's position, or -1."""
    for slot in range(slots):
        island.neighbours[slot] = 0
        for factor in range(tables):
            if island.scopes[factor] >> slot & 1:
                island.neighbours[slot] |= island.scopes[factor]
        island.costs[slot] = _cells(flat, island, island.neighbours[slot], slots)
    free = 0
    for factor in range(tables, tables + slots - kept + 1):
        summed, scope = -1, kept  # the last product sums nothing out
        for slot in range(kept, slots):
            if island.neighbours[slot] and (summed < 0 or island.costs[slot] < island.costs[summed]):
                summed = slot
        if summed >= 0:
            if free + island.costs[summed] > _MAX_CELLS:
                return -1
            scope, island.neighbours[summed] = island.neighbours[summed] ^ 1 << summed, 0
        island.scopes[factor], island.positions[factor] = scope, free
        free += _multiply(flat, island, slots, tables, factor, summed)
        for slot in range(slots):
            if scope >> slot & 1 and summed >= 0:
                island.neighbours[slot] = (island.neighbours[slot] | scope) ^ 1 << summed
                island.costs[slot] = _cells(flat, island, island.neighbours[slot], slots)
    return island.positions[tables + slots - kept]


@helper
def _cells(flat: Flat, island: Island, scope: int, slots: int) -> int:
    cells = 1
    for slot in range(slots):
        if scope >> slot & 1 and cells <= _MAX_CELLS:
            cells *= flat.arities[island.variables[slot]]
    return cells


@helper
def _multiply(flat: Flat, island: Island, slots: int, tables: int, product: int, summed: int) -> int:
    """Fill factor `product` from those that hold slot `summed` (-1: all that are left). Returns its size."""
    count, size = 0, 1
    for factor in range(product):
        if island.scopes[factor] != _USED and (summed < 0 or island.scopes[factor] >> summed & 1):
            island.bucket[count] = factor
            count += 1
    for slot in range(slots):
        if island.scopes[product] >> slot & 1:
            island.strides[product, slot] = size
            size *= flat.arities[island.variables[slot]]
    for cell in range(island.positions[product], island.positions[product] + size):
        island.products[cell] = _log_sum(flat, island, tables, count, summed)
        _advance(flat, island, slots, island.scopes[product], count)
    for k in range(count):
        island.scopes[island.bucket[k]] = _USED
    return size


@helper
def _log_sum(flat: Flat, island: Island, tables: int, count: int, summed: int) -> float:
    """ln Σ over the states of slot `summed` of the product of the bucket's current cells."""
    top, total = -math.inf, 0.0
    for state in range(flat.arities[island.variables[summed]] if summed >= 0 else 1):
        term = 0.0
        for k in range(count):
            factor = island.bucket[k]
            cell = island.positions[factor] + state * island.strides[factor, summed]
            term += flat.log_tables[cell] if factor < tables else island.products[cell]
        if term > top:
            top, total = term, total * math.exp(top - term) + 1
        elif term > -math.inf:
            total += math.exp(term - top)
    return top + math.log(total) if total else top


@helper
def _advance(flat: Flat, island: Island, slots: int, scope: int, count: int) -> None:
    """Move the bucket's factors to the next configuration of `scope`, like an odometer."""
    for slot in range(slots):
        if scope >> slot & 1:
            wraps = island.digits[slot] == flat.arities[island.variables[slot]] - 1
            change = -island.digits[slot] if wraps else 1
            island.digits[slot] += change
            for k in range(count):
                if island.scopes[island.bucket[k]] >> slot & 1:
                    island.positions[island.bucket[k]] += change * island.strides[island.bucket[k], slot]
            if not wraps:
                return
