"""Take one varied child to a local optimum."""

import threading
from collections.abc import Callable
from weakref import WeakKeyDictionary

from evo_bn.kernels.jit import Array
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.local_search.climbing.ascents import NONE_YET
from evo_bn.operators.local_search.climbing.climb import advance
from evo_bn.operators.local_search.climbing.state import Climb, Depth, new_climb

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
    climb.stream[0], climb.ascent[0] = seed, NONE_YET
    if depth.varied and seed & 2:
        depth = depth._replace(greedy=False)
    while not (problem.scorer.run(advance, climb, depth, target, budget) or stopped()):
        pass
    return climb.parents.copy(), climb.local.copy()


def _climb_of(problem: Problem) -> Climb:
    climbs = vars(_threads).setdefault("climbs", WeakKeyDictionary())
    if problem not in climbs:
        climbs[problem] = new_climb(problem.constraints)
    return climbs[problem]
