"""Try the moves near each change until none of them improves the DAG."""

import numpy as np

from evo_bn.kernels.bits import (
    add,
    after,
    assign,
    fill,
    has,
    nth_entry,
    nth_member,
    remove,
    same,
    size,
    subtract,
)
from evo_bn.kernels.chance import below, permute
from evo_bn.kernels.jit import helper, kernel
from evo_bn.kernels.primitives import popcount, stack_words
from evo_bn.operators.local_search.climbing.ascents import NONE_YET, choose_ascent, prepare
from evo_bn.operators.local_search.climbing.refit import refit, shrink
from evo_bn.operators.local_search.climbing.shift import acyclic_parents, shift, worth_reversing
from evo_bn.operators.local_search.climbing.state import (
    Climb,
    Depth,
    adopt,
    update_relatives,
    update_wants,
    wake,
)
from evo_bn.scores.engine.local import Scoring, local_score


@kernel
def advance(scoring: Scoring, climb: Climb, depth: Depth, target: float, budget: int) -> bool:
    """Spend `budget` local scores. True when the last ascent has ended, or at `target`.

    One call makes all the ascents, so that threads seldom wait for the GIL.
    """
    limit = scoring.requested[0] + budget
    if climb.ascent[0] == NONE_YET:
        prepare(scoring, climb, depth.varied)
        _begin(scoring, climb)
    while scoring.requested[0] < limit:
        # Single families settle first: it is wasted work to shift among families that are about to change.
        arcs = 0 if size(climb.waiting) else _count_untried(climb)
        moved = settled = False
        if size(climb.waiting):
            moved = _refit_one(scoring, climb, depth.greedy)
        elif arcs:
            moved = _shift_one(scoring, climb, depth, arcs)
        else:
            settled = not _wake_unblocked(scoring, climb)
        if moved:
            update_relatives(climb)
        elif not settled:
            continue
        total = 0.0
        for y in range(len(climb.local)):
            total += climb.local[y]
        if total >= target:
            return True
        if settled or total == climb.home[0]:
            if not choose_ascent(scoring, climb, total, depth.probes):
                return True
            _begin(scoring, climb)
    return False


@helper
def _begin(scoring: Scoring, climb: Climb) -> None:
    """Start from `climb.parents`, where the families to start at have NaN scores."""
    fill(climb.waiting, np.uint64(0))
    for y in range(len(climb.local)):
        fill(climb.untried[y], np.uint64(0))
    climb.ties[0] = 0
    permute(climb.stream, climb.order)
    update_relatives(climb)
    for y in range(len(climb.local)):
        if np.isnan(climb.local[y]):
            climb.local[y] = local_score(scoring, y, climb.parents[y])
            climb.ties[0] += 1
            wake(climb, y)


@helper
def _refit_one(scoring: Scoring, climb: Climb, greedy: bool) -> bool:
    """Best first. A variable whose gain has shrunk since it was priced goes back to wait its turn."""
    v = (
        _most_promising(climb)
        if greedy
        else nth_member(climb.waiting, below(climb.stream, size(climb.waiting)))
    )
    family, candidates = stack_words(len(climb.waiting)), stack_words(len(climb.waiting))
    assign(family, climb.parents[v])
    score = shrink(scoring, climb.constraints, v, family)
    if same(family, climb.parents[v]):
        acyclic_parents(climb, v, candidates)
        score = refit(scoring, climb.constraints, v, family, candidates)
    gain = score - climb.local[v]
    if gain <= 0:
        remove(climb.waiting, v)
        if not same(family, climb.parents[v]):
            # The row's gain was a rounding error of a score for numbers. Wanted still, it would never rest.
            subtract(climb.wants[v], candidates)
        return False
    if greedy and gain < climb.promise[v]:
        climb.promise[v] = gain
        return False
    adopt(climb, v, family, score)
    climb.ties[0] += 1
    return True


@helper
def _most_promising(climb: Climb) -> int:
    best, ties = -1, 1
    y = after(climb.waiting, -1)
    while y >= 0:
        if best < 0 or climb.promise[y] > climb.promise[best]:
            best, ties = y, 1
        elif climb.promise[y] == climb.promise[best]:
            ties += 1
            best = best if below(climb.stream, ties) else y
        y = after(climb.waiting, y)
    return best


@helper
def _count_untried(climb: Climb) -> int:
    count = 0
    for y in range(len(climb.parents)):
        for word in range(len(climb.waiting)):
            climb.untried[y, word] &= climb.parents[y, word] | climb.children[y, word]
            count += popcount(climb.untried[y, word])
    return count


@helper
def _shift_one(scoring: Scoring, climb: Climb, depth: Depth, untried: int) -> bool:
    w, v = nth_entry(climb.untried, below(climb.stream, untried))
    remove(climb.untried[v], w)
    tail, head = (v, w) if has(climb.parents[w], v) else (w, v)
    if worth_reversing(scoring, climb, tail, head, depth.share):
        return shift(scoring, climb, v, w, depth)
    remove(climb.untried[w], v)
    return False


@helper
def _wake_unblocked(scoring: Scoring, climb: Climb) -> bool:
    """Queue the variables that want a parent which no longer descends from them."""
    for y in range(len(climb.parents)):
        update_wants(scoring, climb, y)
        for word in range(len(climb.waiting)):
            wanted = climb.wants[y, word] & climb.constraints.allowed[y, word] & ~climb.descendants[y, word]
            if wanted and size(climb.parents[y]) < climb.constraints.max_parents:
                add(climb.waiting, y)
                climb.promise[y] = np.inf
    return size(climb.waiting) > 0
