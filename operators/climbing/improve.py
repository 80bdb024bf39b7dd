"""Take one varied child to a local optimum."""

import math
import threading
from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np

from evo_bn.jit import Array
from evo_bn.operators.climbing.climb import advance, begin
from evo_bn.operators.climbing.state import Climb, new_climb
from evo_bn.operators.crossovers import exchange_families
from evo_bn.operators.problem import Problem
from evo_bn.scores.scorer import rescore

_threads = threading.local()


def improve(
    problem: Problem,
    parents: Array,
    local: Array,
    origin: Array,
    seed: int,
    target: float = math.inf,
    stopped: Callable[[], bool] = lambda: False,
) -> tuple[Array, Array]:
    """The improved parent sets and their scores. `local` is NaN where they differ from the parent, `origin`.

    Unless it is stopped, the result depends on the arguments alone.
    """
    climb, run = _climb_of(problem), problem.scorer.run
    climb.parents[:], climb.local[:], climb.stream[0] = parents, local, seed
    removed = origin & ~parents
    home = math.inf
    if (origin != parents).any():
        at_origin = local[None].copy()
        run(rescore, origin[None], at_origin)
        home = float(at_origin.sum())

    def ascend() -> bool:
        """False if there is nothing left to gain or no time for it."""
        run(begin, climb)
        while not run(advance, climb, target, home):
            if stopped():
                return False
        return home != climb.local.sum() < target

    # Without a ban on the removed arcs, the first moves would undo a small change.
    if removed.any() and (np.count_nonzero(removed) <= 2 or seed & 1) and climb.tune[5]:
        climb.constraints.allowed[:] &= ~removed
        try:
            go_on = ascend()
        finally:
            climb.constraints.allowed[:] = problem.constraints.allowed
        if not go_on:
            return climb.parents.copy(), climb.local.copy()
        climb.local[removed.any(axis=1)] = np.nan
    if ascend() and home < math.inf and climb.tune[4]:
        # A child is often better in one place and worse in another: keep only the better places.
        merged = origin.copy()
        gain = run(exchange_families, merged, climb.parents, climb.stream, climb.trial_parents)
        if gain > max(climb.local.sum() - home, 0):
            climb.local[(merged != climb.parents).any(axis=1)] = np.nan
            climb.parents[:] = merged
            ascend()
    return climb.parents.copy(), climb.local.copy()


def _climb_of(problem: Problem) -> Climb:
    climbs = vars(_threads).setdefault("climbs", WeakKeyDictionary())
    if problem not in climbs:
        climbs[problem] = new_climb(problem.constraints)
    return climbs[problem]
