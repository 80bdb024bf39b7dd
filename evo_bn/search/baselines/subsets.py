"""One pass over all sets of variables, as bit masks in rising order, so that subsets come first.

Each set is counted once, by splitting the cells of the set without its lowest variable. Its sums are put
into the score cache just before a family needs them.
"""

import math
from typing import NamedTuple

import numpy as np

from evo_bn.counting.packing import Packed
from evo_bn.graph.constraints import Constraints, permits
from evo_bn.kernels.bits import fill, list_members
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import lowest_bit, popcount, stack_floats, stack_ints, stack_words
from evo_bn.scores.engine.cache import key_of, store
from evo_bn.scores.engine.formula import term_kinds
from evo_bn.scores.engine.local import IN_PYTHON, SPARSE_PRIOR, Scoring, local_score
from evo_bn.scores.engine.penalties import count_configurations
from evo_bn.scores.engine.terms import OCCURS, sum_terms


class Tables(NamedTuple):
    # float64 [child, set without the child]: the best score with parents from the set.
    # Until that is known, the family's sum over its parents' cells.
    families: Array
    networks: Array  # float64 [set]: the score of the best DAG on it
    sinks: Array  # int8 [set]: a sink of that DAG
    complete: Array  # float64 [set]: for an equivalent score, that of any complete DAG on it
    occurring: Array  # int32 [set]: the number of its cells


class Cells(NamedTuple):
    by_state: Array  # uint32 [variable, position]: the rows, sorted by the variable's state
    ends: Array  # int64 [variable, state]: the position at which the state's rows end
    labels: Array  # uint32 [size, row]: the cells of the latest set of each size
    part_of: Array  # int32 [cell]: its latest part, during a split
    counts: Array  # int64 [cell]


def new_tables(variables: int) -> Tables:
    sets = 1 << variables
    families = np.zeros((variables, sets // 2))
    return Tables(families, np.zeros(sets), np.zeros(sets, np.int8), np.zeros(sets), np.ones(sets, np.int32))


def new_cells(packed: Packed) -> Cells:
    variables, rows = packed.codes.shape
    return Cells(
        np.array([np.argsort(codes, kind="stable").astype(np.uint32) for codes in packed.codes]),
        np.array([np.bincount(codes, minlength=packed.arities.max()).cumsum() for codes in packed.codes]),
        np.zeros((variables + 1, rows), np.uint32),
        np.empty(rows, np.int32),
        np.empty(rows, np.int64),
    )


@helper
def without(members: int, y: int) -> int:
    """The position of a set among those that lack y."""
    return (members & ((1 << y) - 1)) | (members >> (y + 1) << y)


@kernel
def fill_sets(
    scoring: Scoring,
    constraints: Constraints,
    equivalent: bool,
    tables: Tables,
    cells: Cells,
    first: int,
    last: int,
) -> None:
    """Fill in the sets from `first` to before `last`. All earlier ones must be done."""
    latest = stack_floats(2)
    for members in range(first, last):
        small = popcount(members) <= constraints.max_parents + 1
        latest[0] = math.nan
        counts = cells.counts[:0]
        if small and scoring.formula.fit != IN_PYTHON:
            counts = cells.counts[: _count(scoring.packed, tables, cells, members)]
            _note_margins(scoring, tables, members, counts, latest)
        tables.networks[members] = -math.inf if members else 0.0
        for y in range(len(tables.families)):
            if members >> y & 1:
                own = (
                    _own_score(scoring, equivalent, tables, members, y, counts, latest)
                    if small
                    else -math.inf
                )
                _try_sink(constraints, tables, members, y, own)


@helper
def _count(packed: Packed, tables: Tables, cells: Cells, members: int) -> int:
    if members == 0:
        cells.counts[0] = packed.total
        return 1
    x, depth, before = (
        lowest_bit(np.uint64(members)),
        popcount(members),
        tables.occurring[members & (members - 1)],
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
    tables.occurring[members] = used
    return used


@helper
def _sum(scoring: Scoring, kind: float, counts: Array, latest: Array) -> float:
    """`latest` holds the last kind and its sum: under most scores, all families of a set share one."""
    if kind != latest[0]:
        latest[0], latest[1] = kind, sum_terms(scoring.terms, kind, counts)
    return latest[1]


@helper
def _list(members: int, out: Array) -> int:
    word = stack_words(1)
    word[0] = members
    return list_members(word, out)


@helper
def _configurations(scoring: Scoring, tables: Tables, members: int, listed: Array) -> float:
    if scoring.formula.fit == SPARSE_PRIOR:
        return float(tables.occurring[members])
    return count_configurations(scoring.packed.arities, listed)


@helper
def _note_margins(scoring: Scoring, tables: Tables, members: int, counts: Array, latest: Array) -> None:
    """Keep the set's sum for each family of which it is the parents."""
    listed = stack_ints(64)
    configurations = _configurations(scoring, tables, members, listed[: _list(members, listed)])
    for y in range(len(tables.families)):
        if not members >> y & 1:
            kind = term_kinds(scoring.formula, configurations, scoring.packed.arities[y])[1]
            tables.families[y, without(members, y)] = _sum(scoring, kind, counts, latest)


@helper
def _own_score(
    scoring: Scoring, equivalent: bool, tables: Tables, members: int, y: int, counts: Array, latest: Array
) -> float:
    """The score of y with the rest of the set as its parents. Call it for the lowest y first."""
    others, lowest = members ^ (1 << y), members & ((1 << y) - 1) == 0
    # A constant column changes too little to show in the difference of two huge penalties.
    if equivalent and not lowest and scoring.packed.arities[y] > 1:
        scoring.requested[0] += 1
        return tables.complete[members] - tables.complete[others]
    if len(counts):
        family, numbers = stack_ints(64), scoring.cache.numbers
        parents = family[: _list(others, family)]
        family[len(parents)] = y
        configurations = _configurations(scoring, tables, others, parents)
        joint, margin = term_kinds(scoring.formula, configurations, scoring.packed.arities[y])
        if scoring.formula.fit == SPARSE_PRIOR:
            store(numbers, key_of(parents, OCCURS), configurations)
        store(numbers, key_of(parents, margin), tables.families[y, without(members, y)])
        store(numbers, key_of(family[: len(parents) + 1], joint), _sum(scoring, joint, counts, latest))
    word = stack_words(1)
    word[0] = others
    own = local_score(scoring, y, word)
    if lowest:
        tables.complete[members] = tables.complete[others] + own
    return own


@helper
def _try_sink(constraints: Constraints, tables: Tables, members: int, y: int, own: float) -> None:
    others, word, families = members ^ (1 << y), stack_words(1), tables.families[y]
    word[0] = others
    best = own if permits(constraints, y, word) else -math.inf
    position = left = without(members, y)
    while left:
        best = max(best, families[np.uint64(position ^ (left & -left))])
        left &= left - 1
    families[position] = best
    if tables.networks[others] + best > tables.networks[members]:
        tables.networks[members], tables.sinks[members] = tables.networks[others] + best, y
