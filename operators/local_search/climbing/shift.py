"""Move one variable later or earlier in the order, refitting each family that the move touches.

Only the variable's descendants, or its ancestors, stand in its way, so only they are passed.
"""

import numpy as np

from evo_bn.graph.constraints import Constraints, permits
from evo_bn.kernels.bits import add, assign, has, intersect, remove, same, size, subtract, unite, within
from evo_bn.kernels.jit import Array, helper
from evo_bn.kernels.primitives import stack_ints, stack_words
from evo_bn.operators.local_search.climbing.refit import refit_further, refit_nearby, shrink
from evo_bn.operators.local_search.climbing.state import Climb, Depth, adopt, update_wants
from evo_bn.scores.engine.local import Scoring, local_score

# A family that grows by more at once is hopeless, and slow to count.
_MOST_NEW_PARENTS = 3


@helper
def acyclic_parents(climb: Climb, v: int, out: Array) -> None:
    """Everything that v could take as a parent without closing a cycle."""
    for word in range(len(out)):
        out[word] = ~climb.descendants[v, word]
    remove(out, v)


@helper
def worth_reversing(scoring: Scoring, climb: Climb, tail: int, head: int, share: float) -> bool:
    """Whether the arc, turned round, would win back `share` of what it gives now."""
    parents, family = climb.parents, stack_words(len(climb.waiting))
    assign(family, parents[head])
    remove(family, tail)
    needed = climb.local[tail] + share * (climb.local[head] - local_score(scoring, head, family))
    unite(family, parents[tail])
    add(family, head)
    if (
        size(family) <= size(parents[tail]) + _MOST_NEW_PARENTS
        and local_score(scoring, tail, family) >= needed
    ):
        return True
    assign(family, parents[tail])
    add(family, head)
    return local_score(scoring, tail, family) >= needed


@helper
def shift(scoring: Scoring, climb: Climb, v: int, first: int, depth: Depth) -> bool:
    """Move v past its neighbour `first` and on, to the best place found. True if the DAG changed."""
    parents, constraints, words = climb.parents, climb.constraints, len(climb.waiting)
    later, route = has(parents[first], v), stack_ints(len(parents))
    candidates, near = stack_words(words), stack_words(words)
    family, best_family = stack_words(words), stack_words(words)
    acyclic_parents(climb, v, candidates)
    _look_near(climb, v, near)
    assign(family, parents[v])
    own, others, steps, misses = climb.local[v], 0.0, 0, 0
    best, best_own, best_steps = -np.inf, own, 0
    for index in range(_list_route(climb, v, first, later, route)):
        w = route[index]
        if has(constraints.required[w], v) or has(constraints.required[v], w):
            break
        joined = has(parents[w], v) if later else has(family, w)
        taker, taken = (v, w) if later else (w, v)
        update_wants(scoring, climb, taker)
        offered = (joined or has(climb.wants[taker], taken)) and has(constraints.allowed[taker], taken)
        if not later:
            remove(candidates, w)
            subtract(candidates, climb.descendants[w])
        if not (joined or offered) and within(family, candidates):
            if later:
                add(candidates, w)
            continue
        if joined:
            _look_near(climb, w, near)
        other, score = climb.trial_parents[steps], climb.local[w]
        assign(other, parents[w])
        if later:
            if joined:
                remove(other, v)
                score = refit_nearby(scoring, constraints, w, other, candidates, near)
                score = refit_further(scoring, constraints, w, other, score, candidates, depth.refits)
            add(candidates, w)
            if offered:
                own = _offer(scoring, constraints, v, family, own, w, parents[w], candidates)
                own = refit_further(scoring, constraints, v, family, own, candidates, depth.refits)
        else:
            if offered:
                score = _offer(scoring, constraints, w, other, score, v, family, candidates)
                score = refit_further(scoring, constraints, w, other, score, candidates, depth.refits)
            if not within(family, candidates):
                intersect(family, candidates)
                own = refit_nearby(scoring, constraints, v, family, candidates, near)
                own = refit_further(scoring, constraints, v, family, own, candidates, depth.refits)
        if not same(other, parents[w]):
            climb.trial_nodes[steps], climb.trial_local[steps] = w, score
            others += score - climb.local[w]
            steps += 1
        gain = others + (own - climb.local[v])
        if gain > best and (steps > 0 or not same(family, parents[v])) and permits(constraints, v, family):
            best, best_own, best_steps = gain, own, steps
            assign(best_family, family)
        misses += joined and gain < 0
        if misses > depth.reach:
            break
    if best < 0 or (best == 0 and climb.ties[0] <= 0):
        return False
    climb.ties[0] += 1 if best > 0 else -1
    for step in range(best_steps):
        adopt(climb, climb.trial_nodes[step], climb.trial_parents[step], climb.trial_local[step])
    adopt(climb, v, best_family, best_own)
    return True


@helper
def _look_near(climb: Climb, x: int, near: Array) -> None:
    unite(near, climb.parents[x])
    unite(near, climb.children[x])


@helper
def _list_route(climb: Climb, v: int, first: int, later: bool, route: Array) -> int:
    """List v's descendants, or its ancestors, in an order that reaches `first` as soon as possible."""
    count, descendants, variables = 0, climb.descendants, len(climb.order)
    for urgent in (True, False):
        for position in range(variables):
            w = climb.order[position if later else variables - 1 - position]
            if has(descendants[v], w) if later else has(descendants[w], v):
                on_the_way = has(descendants[w], first) if later else has(descendants[first], w)
                if (on_the_way or w == first) == urgent:
                    route[count] = w
                    count += 1
    return count


@helper
def _offer(
    scoring: Scoring,
    constraints: Constraints,
    y: int,
    family: Array,
    score: float,
    x: int,
    parents_of_x: Array,
    candidates: Array,
) -> float:
    """x now precedes y. Try it in y's `family`, which has `score`, and return the score after.

    Where x was y's child, try it with its other parents too: that reverses the arc at no loss.
    """
    trial, wider = stack_words(len(family)), stack_words(len(family))
    assign(trial, family)
    add(trial, x)
    assign(wider, parents_of_x)
    intersect(wider, candidates)
    unite(wider, trial)
    may_widen = has(parents_of_x, y) and not same(wider, trial) and permits(constraints, y, wider)
    if may_widen and local_score(scoring, y, wider) > local_score(scoring, y, trial):
        assign(trial, wider)
    found = shrink(scoring, constraints, y, trial)
    if found <= score or not permits(constraints, y, trial):
        return score
    assign(family, trial)
    return found
