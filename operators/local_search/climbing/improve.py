"""Take one varied child to a local optimum."""

import threading
from weakref import WeakKeyDictionary

from evo_bn.kernels.jit import Array
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.core.turn import TURN
from evo_bn.operators.local_search.climbing.ascents import NONE_YET
from evo_bn.operators.local_search.climbing.climb import advance
from evo_bn.operators.local_search.climbing.state import Climb, Depth, new_climb

_CACHED_PER_COUNTED = 8  # most of the local scores that a climb requests cost nothing
_threads = threading.local()


def climbed(problem: Problem, parents: Array, local: Array, origin: Array, seed: int, depth: Depth) -> Climb:
    """This thread's working space after a climb. `local` is NaN where `parents` differ from `origin`.

    Unless its turn ends first, the result depends on the arguments alone.
    """
    climb, scorer, turn = _climb_of(problem), problem.scorer, TURN.get()
    climb.parents.flat, climb.local[:], climb.origin.flat = parents, local, origin
    climb.stream[0], climb.ascent[0] = seed, NONE_YET
    if depth.varied and seed & 2:
        depth = depth._replace(greedy=False)
    per_call, target = _CACHED_PER_COUNTED * scorer.scores_per_call, turn.budget.target
    # The smallest step requests a row of toggles, which must still fit.
    while (affordable := turn.left(scorer) - len(local)) >= 1:
        if scorer.run(advance, climb, depth, target, int(min(per_call, affordable))) or turn.ended(scorer):
            break
    return climb


def _climb_of(problem: Problem) -> Climb:
    climbs = vars(_threads).setdefault("climbs", WeakKeyDictionary())
    if problem not in climbs:
        climbs[problem] = new_climb(problem.constraints)
    return climbs[problem]
