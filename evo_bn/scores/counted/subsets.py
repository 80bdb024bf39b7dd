"""The scores of all sets of variables, for an exact search.

Each set is counted once, by splitting the cells of the set without its lowest variable. Its sums are put
into the score cache just before a family needs them.
"""

import math
from typing import NamedTuple

import numpy as np

from evo_bn.counting.packing import Packed
from evo_bn.kernels.bits import fill, list_members
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.memory import reserve
from evo_bn.kernels.primitives import lowest_bit, popcount, stack_floats, stack_ints, stack_words
from evo_bn.scores.counted.formula import term_kinds
from evo_bn.scores.counted.penalties import count_configurations
from evo_bn.scores.counted.state import SPARSE_PRIOR, Counting
from evo_bn.scores.counted.terms import OCCURS, sum_terms
from evo_bn.scores.engine.cache import key_of, store


class Cells(NamedTuple):
    by_state: Array  # uint32 [variable, position]: the rows, sorted by the variable's state
    ends: Array  # int64 [variable, state]: the position at which the state's rows end
    labels: Array  # uint32 [size, row]: the cells of the latest set of each size
    part_of: Array  # int32 [cell]: its latest part, during a split
    counts: Array  # int64 [cell]
    occurring: Array  # int32 [set]: the number of its cells
    # float64 [child, set]: the sum over the set's cells, as that child's parents. Under an equivalent
    # score only the children below the set's lowest variable have a use for it.
    margins: Array


def new_cells(packed: Packed) -> Cells:
    variables, rows = packed.codes.shape
    return Cells(
        np.array([np.argsort(codes, kind="stable").astype(np.uint32) for codes in packed.codes]),
        np.array([np.bincount(codes, minlength=packed.arities.max()).cumsum() for codes in packed.codes]),
        np.zeros((variables + 1, rows), np.uint32),
        np.empty(rows, np.int32),
        np.empty(rows, np.int64),
        np.ones(1 << variables, np.int32),
        reserve((variables, 1 << variables), float),
    )


@kernel
def prepare_subset(state: Array, cells: Cells, members: int, equivalent: bool) -> float:
    counting, latest, family = state[0], stack_floats(2), stack_ints(64)
    formula, arities, latest[0] = counting.formula, counting.packed.arities, math.nan
    counts = cells.counts[: _count(counting.packed, cells, members)]
    own = _configurations(counting, cells, members, family[: _list(members, family)])
    for y in range(len(arities)):
        if equivalent and members & ((1 << y) - 1) and arities[y] > 1:
            continue
        if not members >> y & 1:
            cells.margins[y, members] = _sum(
                counting, term_kinds(formula, own, arities[y])[1], counts, latest
            )
            continue
        others = members ^ (1 << y)
        parents = family[: _list(others, family)]
        family[len(parents)] = y
        configurations = _configurations(counting, cells, others, parents)
        joint, margin = term_kinds(formula, configurations, arities[y])
        if formula.fit == SPARSE_PRIOR:
            store(counting.numbers, key_of(parents, OCCURS), configurations)
        store(counting.numbers, key_of(parents, margin), cells.margins[y, others])
        store(
            counting.numbers, key_of(family[: len(parents) + 1], joint), _sum(counting, joint, counts, latest)
        )
    return 0.0


@helper
def _count(packed: Packed, cells: Cells, members: int) -> int:
    if members == 0:
        cells.counts[0] = packed.total
        return 1
    x, depth, before = (
        lowest_bit(np.uint64(members)),
        popcount(members),
        cells.occurring[members & (members - 1)],
    )
    coarse, fine, rows = cells.labels[depth - 1], cells.labels[depth], cells.by_state[x]
    fill(cells.part_of[:before], -1)
    fill(cells.counts[: before * packed.arities[x]], 0)
    used, start = 0, 0
    for state in range(packed.arities[x]):
        first_of_state = used
        for position in range(start, cells.ends[x, state]):
            row = rows[np.uint64(position)]
            part = int(np.int64(cells.part_of[coarse[row]]))
            is_new = part < first_of_state
            part += is_new * (used - part)
            used += is_new
            cells.part_of[coarse[row]] = part
            fine[row] = part
            cells.counts[np.uint64(part)] += packed.weights[row]
        start = cells.ends[x, state]
    cells.occurring[members] = used
    return used


@helper
def _sum(counting: Counting, kind: float, counts: Array, latest: Array) -> float:
    """`latest` holds the last kind and its sum: under most scores, all families of a set share one."""
    if kind != latest[0]:
        latest[0], latest[1] = kind, sum_terms(counting.terms, kind, counts)
    return latest[1]


@helper
def _list(members: int, out: Array) -> int:
    word = stack_words(1)
    word[0] = members
    return list_members(word, out)


@helper
def _configurations(counting: Counting, cells: Cells, members: int, listed: Array) -> float:
    if counting.formula.fit == SPARSE_PRIOR:
        return float(cells.occurring[members])
    return count_configurations(counting.packed.arities, listed)
