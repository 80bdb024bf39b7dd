"""One pass over all sets of variables, as bit masks in rising order, so that subsets come first."""

import math
from typing import Any, NamedTuple

import numpy as np

from evo_bn.graph.constraints import Constraints, permits
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import call_kernel, popcount, stack_words
from evo_bn.scores.engine.local import Scoring, local_score


class Tables(NamedTuple):
    families: Array  # float64 [child, set without the child]: the best score with parents from the set
    networks: Array  # float64 [set]: the score of the best DAG on it
    sinks: Array  # int8 [set]: a sink of that DAG
    complete: Array  # float64 [set]: for an equivalent score, that of any complete DAG on it


def new_tables(variables: int) -> Tables:
    sets = 1 << variables
    return Tables(np.zeros((variables, sets // 2)), np.zeros(sets), np.zeros(sets, np.int8), np.zeros(sets))


@helper
def without(members: int, y: int) -> int:
    """The position of a set among those that lack y."""
    return (members & ((1 << y) - 1)) | (members >> (y + 1) << y)


@kernel
def fill_sets(
    scoring: Scoring,
    constraints: Constraints,
    tables: Tables,
    derived: Array,
    shortcut: int,
    extra: Any,
    first: int,
    last: int,
) -> None:
    """Fill in the sets from `first` to before `last`. All earlier ones must be done.

    The scores of `derived` variables follow from equivalence, unless they are a set's lowest.
    """
    equivalent = False
    for y in range(len(derived)):
        equivalent |= derived[y]
    for members in range(first, last):
        small = popcount(members) <= constraints.max_parents + 1
        if small:
            call_kernel(shortcut, scoring.state, extra, members, equivalent)
        tables.networks[members] = -math.inf if members else 0.0
        for y in range(len(tables.families)):
            if members >> y & 1:
                own = _own_score(scoring, derived[y], tables, members, y) if small else -math.inf
                _try_sink(constraints, tables, members, y, own)


@helper
def _own_score(scoring: Scoring, derived: bool, tables: Tables, members: int, y: int) -> float:
    """The score of y with the rest of the set as its parents. Call it for the lowest y first."""
    others, lowest = members ^ (1 << y), members & ((1 << y) - 1) == 0
    if derived and not lowest:
        scoring.requested[0] += 1
        return tables.complete[members] - tables.complete[others]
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
