"""How kernels ask for local scores."""

from typing import NamedTuple

import numpy as np

from evo_bn.counting.cells import Tally
from evo_bn.counting.packing import Packed
from evo_bn.counting.sweep import Sweep
from evo_bn.kernels.bits import list_members, size
from evo_bn.kernels.jit import Array, kernel
from evo_bn.kernels.primitives import call_kernel, stack_ints
from evo_bn.scores.engine.cache import Cache, key_of, key_with, recall, recall_row, store, store_row
from evo_bn.scores.engine.terms import Terms

# How a formula measures fit.
LIKELIHOOD, INFORMATION, UNIFORM_PRIOR, SPARSE_PRIOR, CELL_PRIOR, IN_PYTHON = range(6)
# What it charges for, through the score's `cost` function.
NOTHING, TABLE_SIZE, FAMILY_TESTS, SET_TESTS = range(4)

# Tags of cache keys, less a child or an amount. Those from -1 up are kinds of term.
ROW_TAG, FAMILY_TAG, COST_TAG = -2.0, -1e6, -2e6


class Formula(NamedTuple):
    fit: int
    penalty: int
    prior_rows: float  # the equivalent sample size; for CELL_PRIOR, the imagined rows in each cell
    callback: int  # the address of `cost`, or of the whole score when it is in Python
    per_arc: float
    per_parameter: float
    arc_terms: Array  # float64 [child, parent], or empty


class Addresses(NamedTuple):
    """Of the kernels with these names."""

    count_term: int = 0
    family_score: int = 0
    score_toggles: int = 0


class Scoring(NamedTuple):
    """All that one thread needs to score families."""

    packed: Packed
    formula: Formula
    cache: Cache
    terms: Terms
    tally: Tally
    sweep: Sweep
    asked: Array  # int64: the family put to a score in Python, child last; at the end, 1 until answered
    requested: Array  # int64 [1]: local scores requested so far, whether cached or not
    addresses: Addresses


@kernel
def local_score(scoring: Scoring, child: int, parents: Array) -> float:
    """The score of `child` with the set `parents`."""
    scoring.requested[0] += 1
    # The family's terms are cached too, but one look-up is quicker than two and the penalty.
    key = key_with((np.uint64(child), np.uint64(child)), parents)
    score = recall(scoring.cache.numbers, key)
    if np.isnan(score):
        family = stack_ints(size(parents) + 1)
        family[list_members(parents, family)] = child
        score = call_kernel(scoring.addresses.family_score, scoring, family)
        store(scoring.cache.numbers, key, score)
    return score


@kernel
def toggle_scores(scoring: Scoring, child: int, parents: Array, out: Array) -> None:
    """out[x] is the score with x added to `parents`, or else removed; out[child] is for no change."""
    scoring.requested[0] += len(out)
    family = stack_ints(size(parents) + 2)
    count = list_members(parents, family)
    key = key_of(family[:count], ROW_TAG - child)
    if not recall_row(scoring.cache, key, out):
        family[count + 1] = child
        call_kernel(scoring.addresses.score_toggles, scoring, family, out)
        store_row(scoring.cache, key, out)
