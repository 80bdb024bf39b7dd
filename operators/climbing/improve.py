"""Take one varied child to a local optimum, in a few ascents.

One kernel does them all, so that threads seldom wait for the GIL.
"""

import threading
from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np

from evo_bn.bits import add, assign, fill, has, same
from evo_bn.graph.constraints import Constraints
from evo_bn.jit import Array, helper, kernel
from evo_bn.operators.climbing.climb import MOVED, SETTLED, begin, step
from evo_bn.operators.climbing.probe import probe
from evo_bn.operators.climbing.state import Climb, Depth, new_climb
from evo_bn.operators.crossovers import exchange_families
from evo_bn.operators.problem import Problem
from evo_bn.primitives import popcount
from evo_bn.scores.local import Scoring, local_score

# The ascents, in order. All but the free one may be left out.
_NONE_YET, _HELD, _FREE, _MERGED, _PROBED = range(5)
_SMALL_CHANGE = 4  # arcs added or removed
_CACHED_PER_COUNTED = 8  # most of the local scores that a climb requests cost nothing
_threads = threading.local()


def improve(
    problem: Problem,
    parents: Array,
    local: Array,
    origin: Array,
    seed: int,
    depth: Depth,
    target: float,
    stopped: Callable[[], bool],
) -> tuple[Array, Array]:
    """The improved parent sets and their scores. `local` is NaN where they differ from the parent, `origin`.

    Unless it is stopped, the result depends on the arguments alone.
    """
    climb, budget = _climb_of(problem), _CACHED_PER_COUNTED * problem.scorer.scores_per_call
    climb.parents[:], climb.local[:], climb.origin[:] = parents, local, origin
    climb.stream[0], climb.ascent[0] = seed, _NONE_YET
    if depth.varied and seed & 2:
        depth = depth._replace(greedy=False)
    while not (problem.scorer.run(_advance, climb, depth, target, budget) or stopped()):
        pass
    return climb.parents.copy(), climb.local.copy()


@kernel
def _advance(scoring: Scoring, climb: Climb, depth: Depth, target: float, budget: int) -> bool:
    """Spend `budget` local scores. True when the last ascent has ended, or at `target`."""
    limit = scoring.requested[0] + budget
    if climb.ascent[0] == _NONE_YET:
        _prepare(scoring, climb, depth.varied)
        begin(scoring, climb)
    while scoring.requested[0] < limit:
        outcome = step(scoring, climb, depth)
        if outcome == MOVED or outcome == SETTLED:
            total = 0.0
            for y in range(len(climb.local)):
                total += climb.local[y]
            if total >= target:
                return True
            if outcome == SETTLED or total == climb.home[0]:
                if not _choose_ascent(scoring, climb, total, depth.probes):
                    return True
                begin(scoring, climb)
    return False


@helper
def _prepare(scoring: Scoring, climb: Climb, may_hold: bool) -> None:
    """Score the parent, and perhaps forbid undoing the mutation."""
    parents, origin = climb.parents, climb.origin
    changes, home = 0, 0.0
    fill(climb.mutated, np.uint64(0))
    for y in range(len(parents)):
        for word in range(parents.shape[1]):
            if parents[y, word] != origin[y, word]:
                changes += popcount(parents[y, word] ^ origin[y, word])
                add(climb.mutated, y)
    for y in range(len(parents) if changes else 0):
        home += local_score(scoring, y, origin[y]) if np.isnan(climb.local[y]) else climb.local[y]
    climb.home[0] = home if changes else np.inf
    _release(climb.constraints, climb.given)
    # The first moves would undo a small change. A large one is held half of the time.
    small = changes <= _SMALL_CHANGE
    holds = may_hold and changes > 0 and (small or climb.stream[0] & np.uint64(1) != 0)
    climb.ascent[0] = _HELD if holds else _FREE
    for y in range(len(parents) if holds else 0):
        for word in range(parents.shape[1]):
            climb.constraints.allowed[y, word] ^= origin[y, word] & ~parents[y, word]
            if small:
                climb.constraints.required[y, word] ^= parents[y, word] & ~origin[y, word]


@helper
def _release(held: Constraints, given: Constraints) -> None:
    for y in range(len(held.allowed)):
        assign(held.allowed[y], given.allowed[y])
        assign(held.required[y], given.required[y])


@helper
def _choose_ascent(scoring: Scoring, climb: Climb, total: float, probes: int) -> bool:
    """After an ascent to `total`, mark the families at which the next starts. False if none follows."""
    ended, home = climb.ascent[0], climb.home[0]
    if ended == _HELD:
        _release(climb.constraints, climb.given)
        if total != home:
            for y in range(len(climb.local)):
                climb.local[y] = np.nan if has(climb.mutated, y) else climb.local[y]
            climb.ascent[0] = _FREE
            return True
    if ended == _FREE and total != home < np.inf and _keep_better_places(scoring, climb, total - home):
        climb.ascent[0] = _MERGED
        return True
    climb.ascent[0] = _PROBED
    return ended != _PROBED and probe(scoring, climb, probes)


@helper
def _keep_better_places(scoring: Scoring, climb: Climb, gain: float) -> bool:
    """A child is often better than its parent in one place and worse in another. This uses up `origin`."""
    merged = climb.origin
    if exchange_families(scoring, merged, climb.parents, climb.stream, climb.trial_parents) <= max(gain, 0):
        return False
    for y in range(len(merged)):
        if not same(merged[y], climb.parents[y]):
            assign(climb.parents[y], merged[y])
            climb.local[y] = np.nan
    return True


def _climb_of(problem: Problem) -> Climb:
    climbs = vars(_threads).setdefault("climbs", WeakKeyDictionary())
    if problem not in climbs:
        climbs[problem] = new_climb(problem.constraints)
    return climbs[problem]
