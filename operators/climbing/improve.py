"""Take one varied child to a local optimum."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

import numpy as np

from evo_bn.jit import Array
from evo_bn.operators.climbing.climb import advance, begin
from evo_bn.operators.climbing.probe import probe
from evo_bn.operators.climbing.state import Climb, Depth, new_climb
from evo_bn.operators.crossovers import exchange_families
from evo_bn.operators.problem import Problem
from evo_bn.scores.scorer import rescore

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
    climb, run = _climb_of(problem), problem.scorer.run
    climb.parents[:], climb.local[:], climb.stream[0] = parents, local, seed
    home, budget = math.inf, _CACHED_PER_COUNTED * problem.scorer.scores_per_call
    if depth.varied and seed & 2:
        depth = depth._replace(greedy=False)
    if (origin != parents).any():
        at_origin = local[None].copy()
        run(rescore, origin[None], at_origin)
        home = float(at_origin.sum())

    def ascend() -> bool:
        """False if it came back to the parent's score, reached the target or was stopped."""
        run(begin, climb)
        while not run(advance, climb, depth, target, home, budget):
            if stopped():
                return False
        return home != climb.local.sum() < target

    changed, go_on = origin ^ parents, True
    # The first moves would undo a small change. A large one is held half of the time.
    count = np.bitwise_count(changed).sum()
    if depth.varied and (0 < count <= _SMALL_CHANGE or (count and seed & 1)):
        with _holding(climb, changed & origin, changed & parents if count <= _SMALL_CHANGE else 0 * changed):
            go_on = ascend()
        if go_on:
            climb.local[changed.any(axis=1)] = np.nan
    if go_on and ascend() and home < math.inf:
        # A child is often better in one place and worse in another: keep only the better places.
        merged = origin.copy()
        gain = run(exchange_families, merged, climb.parents, climb.stream, climb.trial_parents)
        if gain > max(climb.local.sum() - home, 0):
            climb.local[(merged != climb.parents).any(axis=1)] = np.nan
            climb.parents[:] = merged
            ascend()
    if depth.probes and climb.local.sum() < target and not stopped() and run(probe, climb, depth.probes):
        ascend()
    return climb.parents.copy(), climb.local.copy()


@contextmanager
def _holding(climb: Climb, absent: Array, present: Array) -> Iterator[None]:
    allowed, required, _ = climb.constraints
    allowed ^= absent
    required ^= present
    try:
        yield
    finally:
        allowed ^= absent
        required ^= present


def _climb_of(problem: Problem) -> Climb:
    climbs = vars(_threads).setdefault("climbs", WeakKeyDictionary())
    if problem not in climbs:
        climbs[problem] = new_climb(problem.constraints)
    return climbs[problem]
