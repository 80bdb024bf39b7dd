"""A climb is a few ascents. Where does the next one start, and under which constraints?"""

import numpy as np

from evo_bn.graph.constraints import Constraints
from evo_bn.kernels.bits import add, assign, assign_rows, fill, has, same
from evo_bn.kernels.jit import helper
from evo_bn.kernels.primitives import popcount
from evo_bn.operators.crossover.exchange import exchange_families
from evo_bn.operators.local_search.climbing.probe import probe
from evo_bn.operators.local_search.climbing.state import Climb
from evo_bn.scores.engine.local import Scoring, local_score

# The ascents, in order. All but the free one may be left out.
NONE_YET, _HELD, _FREE, _MERGED, _PROBED = range(5)
_SMALL_CHANGE = 4  # arcs added or removed


@helper
def prepare(scoring: Scoring, climb: Climb, may_hold: bool) -> None:
    """Score the parent, and perhaps forbid undoing the mutation."""
    parents, origin = climb.parents, climb.origin
    changes, home = 0, 0.0
    climb.ascent[0], climb.home[0] = _FREE, np.inf
    _release(climb.constraints, climb.given)
    fill(climb.mutated, np.uint64(0))
    for y in range(len(parents)):
        for word in range(parents.shape[1]):
            if parents[y, word] != origin[y, word]:
                changes += popcount(parents[y, word] ^ origin[y, word])
                add(climb.mutated, y)
    if not changes:
        return
    for y in range(len(parents)):
        home += local_score(scoring, y, origin[y]) if np.isnan(climb.local[y]) else climb.local[y]
    climb.home[0] = home
    # The first moves would undo a small change. A large one is held half of the time.
    small = changes <= _SMALL_CHANGE
    if not may_hold or not (small or climb.stream[0] & np.uint64(1) != 0):
        return
    climb.ascent[0] = _HELD
    for y in range(len(parents)):
        for word in range(parents.shape[1]):
            climb.constraints.allowed[y, word] ^= origin[y, word] & ~parents[y, word]
            if small:
                climb.constraints.required[y, word] ^= parents[y, word] & ~origin[y, word]


@helper
def _release(held: Constraints, given: Constraints) -> None:
    assign_rows(held.allowed, given.allowed)
    assign_rows(held.required, given.required)


@helper
def choose_ascent(scoring: Scoring, climb: Climb, total: float, probes: int) -> bool:
    """After an ascent to `total`, mark the families at which the next starts. False if none follows."""
    ended, home = climb.ascent[0], climb.home[0]
    if ended == _HELD:
        _release(climb.constraints, climb.given)
        if total != home:
            for y in range(len(climb.local)):
                climb.local[y] = np.nan if has(climb.mutated, y) else climb.local[y]
            climb.ascent[0] = _FREE
            return True
    if ended == _FREE and total != home < np.inf:
        # A child is often better in one place and worse in another: keep only the better places.
        merged = climb.origin
        gain = exchange_families(scoring, merged, climb.parents, climb.stream, climb.trial_parents)
        if gain > max(total - home, 0):
            for y in range(len(merged)):
                climb.local[y] = climb.local[y] if same(merged[y], climb.parents[y]) else np.nan
                assign(climb.parents[y], merged[y])
            climb.ascent[0] = _MERGED
            return True
    climb.ascent[0] = _PROBED
    return ended != _PROBED and probe(scoring, climb, probes)
