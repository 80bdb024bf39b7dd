"""The best single change to one family, from its cached row of toggles."""

import numpy as np

from evo_bn.graph.constraints import Constraints
from evo_bn.kernels.bits import after, size, toggle
from evo_bn.kernels.chance import scramble
from evo_bn.kernels.jit import Array, helper
from evo_bn.kernels.primitives import lowest_bit, stack_floats, stack_words
from evo_bn.scores.engine.cache import key_with, look_up, store
from evo_bn.scores.engine.local import Scoring, local_score, row_cost, toggle_scores


@helper
def _changes(constraints: Constraints, y: int, family: Array, candidates: Array, out: Array) -> None:
    """The variables that may be added or removed."""
    may_grow = size(family) < constraints.max_parents
    for word in range(len(family)):
        added = candidates[word] & constraints.allowed[y, word] if may_grow else np.uint64(0)
        out[word] = (added | family[word]) & ~constraints.required[y, word]


@helper
def refit(scoring: Scoring, constraints: Constraints, y: int, family: Array, candidates: Array) -> float:
    """Add a candidate to `family` or remove a parent, if that raises the score; return the score."""
    scores, changes = stack_floats(len(constraints.allowed)), stack_words(len(family))
    toggle_scores(scoring, y, family, scores)
    _changes(constraints, y, family, candidates, changes)
    best = y
    for index in range(len(changes)):
        word = changes[index]
        while word:
            x = index * 64 + lowest_bit(word)
            best = x if scores[x] > scores[best] else best
            word &= word - np.uint64(1)
    if best != y:
        toggle(family, best)
    return scores[best]


@helper
def refit_further(
    scoring: Scoring,
    constraints: Constraints,
    y: int,
    family: Array,
    score: float,
    candidates: Array,
    most: int,
) -> float:
    """`refit` a family that has `score` until it stops gaining, or `most` times."""
    for _ in range(most):
        before, score = score, refit(scoring, constraints, y, family, candidates)
        if score <= before:
            break
    return score


@helper
def refit_nearby(
    scoring: Scoring, constraints: Constraints, y: int, family: Array, candidates: Array, near: Array
) -> float:
    """Like `refit`, but only with the candidates in `near` where that saves time."""
    shortlist = stack_words(len(family))
    for word in range(len(family)):
        shortlist[word] = candidates[word] & near[word]
    _changes(constraints, y, family, shortlist, shortlist)
    # A row is favoured twofold, because it also serves every later shortlist.
    if 2 * size(shortlist) > row_cost(scoring, y, family):
        return refit(scoring, constraints, y, family, candidates)
    return _change_best_of(scoring, y, family, shortlist)


@helper
def shrink(scoring: Scoring, constraints: Constraints, y: int, family: Array) -> float:
    """Like `refit` with no candidates, which takes a small part of the counting."""
    removable = stack_words(len(family))
    _changes(constraints, y, family, removable, removable)
    return _change_best_of(scoring, y, family, removable)


@helper
def _change_best_of(scoring: Scoring, y: int, family: Array, shortlist: Array) -> float:
    requested = scoring.requested[0] + size(shortlist) + 1
    place, check = key_with(key_with((np.uint64(y), np.uint64(y)), family), shortlist)
    numbers, best_key, score_key = scoring.cache.numbers, (place, check), (place, scramble(check))
    best, score = look_up(numbers, best_key), look_up(numbers, score_key)
    if np.isnan(best + score):
        by_row = size(shortlist) > row_cost(scoring, y, family)
        row = stack_floats(scoring.cache.rows.shape[1] - 1 if by_row else 0)
        if by_row:
            toggle_scores(scoring, y, family, row)
        best, score = float(y), row[y] if by_row else local_score(scoring, y, family)
        x = after(shortlist, -1)
        while x >= 0:
            toggle(family, x)
            found = row[x] if by_row else local_score(scoring, y, family)
            toggle(family, x)
            if found > score:
                best, score = float(x), found
            x = after(shortlist, x)
        store(numbers, best_key, best)
        store(numbers, score_key, score)
    scoring.requested[0] = requested
    if best != y:
        toggle(family, int(best))
    return score
