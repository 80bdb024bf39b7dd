"""How kernels ask for local scores. This is all that a search knows of them."""

from typing import Any, NamedTuple

import numpy as np

from evo_bn.kernels.bits import list_members, size
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import call_kernel, stack_ints
from evo_bn.scores.engine.cache import Cache, key_of, key_with, look_up, look_up_row, store, store_row

_ROW_TAG = -2.0  # less the child. A source's own tags are above this, or below −10⁶.


class Addresses(NamedTuple):
    """Of a source's kernels, as `ScoreSource` describes them; 0 for one that it lacks."""

    family_score: int
    score_additions: int
    row_cost: int


class Scoring(NamedTuple):
    """All that one thread needs to score families."""

    cache: Cache
    requested: Array  # int64 [1]: local scores requested so far, whether cached or not
    state: Any  # the handle of the source's pinned state
    addresses: Addresses


@kernel
def local_score(scoring: Scoring, child: int, parents: Array) -> float:
    """The score of `child` with the set `parents`."""
    scoring.requested[0] += 1
    key = key_with((np.uint64(child), np.uint64(child)), parents)
    score = look_up(scoring.cache.numbers, key)
    if np.isnan(score):
        family = stack_ints(size(parents) + 1)
        family[list_members(parents, family)] = child
        score = call_kernel(scoring.addresses.family_score, scoring.state, family)
        store(scoring.cache.numbers, key, score)
    return score


@kernel
def toggle_scores(scoring: Scoring, child: int, parents: Array, out: Array) -> None:
    """out[x] is the score with x added to `parents`, or else removed; out[child] is for no change."""
    scoring.requested[0] += len(out)
    family = stack_ints(size(parents) + 2)
    count = list_members(parents, family)
    key = key_of(family[:count], _ROW_TAG - child)
    if not look_up_row(scoring.cache, key, out):
        family[count + 1] = child
        score_row(scoring.addresses, scoring.state, family, out)
        store_row(scoring.cache, key, out)


@helper
def score_row(addresses: Addresses, state: Any, family: Array, out: Array) -> None:
    """`toggle_scores` without the cache. `family` lists the parents, a free place, and the child."""
    count, child = len(family) - 2, family[-1]
    for x in range(len(out)):
        out[x] = np.nan
    out[child] = np.inf
    for index in range(count):
        out[family[index]] = np.inf
    if addresses.score_additions:
        call_kernel(addresses.score_additions, state, family, out)
    for x in range(len(out)):
        if np.isnan(out[x]):
            family[count] = x
            out[x] = call_kernel(addresses.family_score, state, family)
    family[count] = child
    if not np.isfinite(out[child]):
        out[child] = call_kernel(addresses.family_score, state, family[:-1])
    for index in range(count):
        family[0], family[index] = family[index], family[0]
        if not np.isfinite(out[family[0]]):
            out[family[0]] = call_kernel(addresses.family_score, state, family[1:-1])


@helper
def row_cost(scoring: Scoring, child: int, parents: Array) -> float:
    """What `toggle_scores` costs, in calls of `local_score`. It never depends on what is cached."""
    if not scoring.addresses.row_cost:
        return np.inf
    return call_kernel(scoring.addresses.row_cost, scoring.state, child, parents)
