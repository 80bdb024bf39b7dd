"""A DAG that is being improved, and what is kept up to date about it."""

from typing import NamedTuple

import numpy as np

from evo_bn.graph.constraints import Constraints
from evo_bn.graph.dag import sort_topologically
from evo_bn.kernels.bits import add, after, assign, empty_rows, fill, has, same, unite
from evo_bn.kernels.jit import Array, helper
from evo_bn.kernels.primitives import stack_floats
from evo_bn.scores.engine.local import Scoring, toggle_scores

_ALL = np.uint64(2**64 - 1)


class Depth(NamedTuple):
    """How hard a climb tries."""

    reach: int  # a variable is moved on until it has passed this many more neighbours at a loss
    share: float  # an arc is tried turned round if that wins back this share of what it gives
    varied: bool  # whether, by lot, the mutation is held for a first climb and `greedy` is turned off
    probes: int  # families that are tried two additions ahead at the end
    refits: int = 0  # further changes to each family that a move touches
    greedy: bool = True  # whether families are refitted best first, or else in random order


QUICK = Depth(reach=0, share=0.0, varied=False, probes=0)
THOROUGH = Depth(reach=2, share=0.5, varied=True, probes=8)


class Climb(NamedTuple):
    """Sets are uint64 rows, one per variable unless said otherwise."""

    given: Constraints
    constraints: Constraints  # a copy, which tightens while a mutation is held
    origin: Array  # the parent's families
    home: Array  # float64 [1]: the parent's score, or infinity if the child is a copy
    mutated: Array  # one set: the variables whose families differed from the parent's
    ascent: Array  # int64 [1]: which one is under way
    parents: Array
    local: Array  # float64 [variable]
    children: Array
    descendants: Array
    order: Array  # int64 [position]: topological
    # The variables whose addition would raise a family's score. They outlive a climb.
    wants: Array
    wants_of: Array  # the family that `wants` was worked out for
    # What is left to try.
    waiting: Array  # one set: variables to refit
    promise: Array  # float64 [variable]: what its refit gained when last priced
    untried: Array  # the neighbours that a variable has yet to be moved past
    ties: Array  # int64 [1]: moves of equal score that may still be made
    # The families that the move under trial would change, in the order met.
    trial_nodes: Array  # int64 [step]
    trial_parents: Array
    trial_local: Array  # float64 [step]
    stream: Array


def new_climb(constraints: Constraints) -> Climb:
    variables, words = constraints.allowed.shape
    return Climb(
        given=constraints,
        constraints=constraints._replace(
            allowed=constraints.allowed.copy(), required=constraints.required.copy()
        ),
        origin=empty_rows(variables),
        home=np.zeros(1),
        mutated=np.zeros(words, np.uint64),
        ascent=np.zeros(1, np.int64),
        parents=empty_rows(variables),
        local=np.zeros(variables),
        children=empty_rows(variables),
        descendants=empty_rows(variables),
        order=np.arange(variables),
        wants=empty_rows(variables),
        wants_of=~empty_rows(variables),
        waiting=np.zeros(words, np.uint64),
        promise=np.zeros(variables),
        untried=empty_rows(variables),
        ties=np.zeros(1, np.int64),
        trial_nodes=np.zeros(variables, np.int64),
        trial_parents=empty_rows(variables),
        trial_local=np.zeros(variables),
        stream=np.zeros(1, np.uint64),
    )


@helper
def update_relatives(climb: Climb) -> None:
    """Bring the order, the children and the descendants up to date with the parents."""
    parents, descendants = climb.parents, climb.descendants
    sort_topologically(parents, climb.order)
    for y in range(len(parents)):
        for word in range(parents.shape[1]):
            descendants[y, word] = climb.children[y, word] = 0
    for position in range(len(parents) - 1, -1, -1):
        y = climb.order[position]
        x = after(parents[y], -1)
        while x >= 0:
            unite(descendants[x], descendants[y])
            add(descendants[x], y)
            add(climb.children[x], y)
            x = after(parents[y], x)


@helper
def wake(climb: Climb, y: int) -> None:
    """After a change of y's family, try y and each of its arcs again, from both ends."""
    add(climb.waiting, y)
    climb.promise[y] = np.inf
    fill(climb.untried[y], _ALL)
    for x in range(len(climb.untried)):
        add(climb.untried[x], y)


@helper
def adopt(climb: Climb, y: int, family: Array, score: float) -> None:
    """Change a family. The caller then calls `update_relatives`."""
    if not same(family, climb.parents[y]):
        assign(climb.parents[y], family)
        climb.local[y] = score
        wake(climb, y)


@helper
def update_wants(scoring: Scoring, climb: Climb, y: int) -> None:
    # Kept this short so that it is inlined: a call costs more than the check.
    if not same(climb.wants_of[y], climb.parents[y]):
        _find_wants(scoring, climb, y)


@helper
def _find_wants(scoring: Scoring, climb: Climb, y: int) -> None:
    # Whether we get here depends on the thread's earlier climbs, so it must not count as work.
    requested, scores = scoring.requested[0], stack_floats(len(climb.parents))
    toggle_scores(scoring, y, climb.parents[y], scores)
    scoring.requested[0] = requested
    assign(climb.wants_of[y], climb.parents[y])
    fill(climb.wants[y], np.uint64(0))
    for x in range(len(scores)):
        if scores[x] > scores[y] and not has(climb.parents[y], x):
            add(climb.wants[y], x)
