"""Moves between equivalence classes: their validity, edit and score change.

A move takes the member DAG in which y's parents among its linked neighbours are exactly `chosen`,
and there adds x→y, removes it, or turns y→x into it (Chickering 2002; Hauser & Bühlmann 2012).
Chickering's six operators are the cases in `mutation/chickering.py`.
"""

from typing import NamedTuple

from evo_bn.graph.dag import reach_back
from evo_bn.graph.pdag import Pdag, adjacent, disconnect, joined_to_all, orient
from evo_bn.kernels.bits import add, after, assign, has, intersect, overlap, remove, subtract, unite, within
from evo_bn.kernels.jit import Array, helper
from evo_bn.kernels.primitives import stack_words
from evo_bn.scores.engine.local import Scoring, local_score

INSERT, DELETE, TURN_ARC, TURN_LINK = range(4)
NO_MOVE = -1


class Move(NamedTuple):
    kind: int
    x: int
    y: int
    chosen: Array  # a subset of y's linked neighbours, without x


@helper
def shared_neighbours(pdag: Pdag, x: int, y: int, out: Array) -> None:
    """The nodes linked to y and adjacent to x."""
    assign(out, pdag.links[y])
    z = after(out, -1)
    while z >= 0:
        if not adjacent(pdag, x, z):
            remove(out, z)
        z = after(out, z)


@helper
def plainest_move(pdag: Pdag, kind: int, x: int, y: int, chosen: Array) -> Move:
    """The move that chooses the shared neighbours, and so makes no other v-structure at y."""
    if kind != NO_MOVE:
        shared_neighbours(pdag, x, y, chosen)
    return Move(kind, x, y, chosen)


@helper
def is_valid(pdag: Pdag, move: Move) -> bool:
    """For INSERT and TURN_ARC, `chosen` must hold the shared neighbours; for DELETE, no others."""
    if not joined_to_all(pdag, move.chosen, move.chosen):
        return False
    if move.kind == DELETE:
        return True
    if move.kind == TURN_LINK:
        return _separates(pdag, move)
    return _blocks_cycles(pdag, move)


@helper
def _blocks_cycles(pdag: Pdag, move: Move) -> bool:
    """Whether every other semi-directed path from y to x is blocked."""
    words = len(move.chosen)
    last_steps, reached = stack_words(words), stack_words(words)
    assign(last_steps, pdag.parents[move.x])
    if move.kind == INSERT:
        unite(last_steps, pdag.links[move.x])
    remove(last_steps, move.y)
    reach_back(pdag.parents, pdag.links, last_steps, move.chosen, reached)
    return not has(reached, move.y)


@helper
def _separates(pdag: Pdag, move: Move) -> bool:
    """Among y's neighbours, the chosen shared ones must cut the other chosen from the other shared."""
    words = len(move.chosen)
    shared, start, blocked, reached = (
        stack_words(words),
        stack_words(words),
        stack_words(words),
        stack_words(words),
    )
    shared_neighbours(pdag, move.x, move.y, shared)
    if within(move.chosen, shared):
        return False
    for word in range(words):
        start[word] = move.chosen[word] & ~shared[word]
        blocked[word] = ~pdag.links[move.y, word] | (move.chosen[word] & shared[word])
    add(blocked, move.x)
    reach_back(pdag.links, pdag.links, start, blocked, reached)
    return not overlap(reached, shared)


@helper
def apply(pdag: Pdag, move: Move) -> None:
    """Edit the graph by a valid move. It then needs completing."""
    x, y = move.x, move.y
    moved = stack_words(len(move.chosen))
    if move.kind == DELETE:
        shared_neighbours(pdag, x, y, moved)
        subtract(moved, move.chosen)
        disconnect(pdag, x, y)
    else:
        assign(moved, move.chosen)
        orient(pdag, x, y)
    z = after(moved, -1)
    while z >= 0:
        if move.kind != DELETE:
            orient(pdag, z, y)
        else:
            orient(pdag, y, z)
            if has(pdag.links[x], z):
                orient(pdag, x, z)
        z = after(moved, z)


@helper
def score_change(scoring: Scoring, pdag: Pdag, move: Move) -> float:
    """What a valid move adds to a score-equivalent score, from the graph before it is applied.

    The searches take the same terms from elsewhere: evolution rescores a child's changed families, which
    also serves other scores, and the greedy scan gets y's term from a batch and adds `turning_loss`.
    """
    family = stack_words(len(move.chosen))
    assign(family, pdag.parents[move.y])
    unite(family, move.chosen)
    change = _gain(scoring, move.y, family, move.x)
    if move.kind == INSERT or move.kind == DELETE:
        return change if move.kind == INSERT else -change
    return change - turning_loss(scoring, pdag, move)


@helper
def turning_loss(scoring: Scoring, pdag: Pdag, move: Move) -> float:
    """What x's family loses with y, in a turn."""
    family = stack_words(len(move.chosen))
    assign(family, pdag.parents[move.x])
    if move.kind == TURN_LINK:
        shared_neighbours(pdag, move.x, move.y, family)
        intersect(family, move.chosen)
        unite(family, pdag.parents[move.x])
    return _gain(scoring, move.x, family, move.y)


@helper
def _gain(scoring: Scoring, child: int, others: Array, parent: int) -> float:
    remove(others, parent)
    without = local_score(scoring, child, others)
    add(others, parent)
    return local_score(scoring, child, others) - without
