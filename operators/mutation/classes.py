"""The three mutations that reach every class one arc away, and a random move of any operator on classes."""

from evo_bn.graph.pdag import Pdag, adjacent
from evo_bn.kernels.bits import after, count_entries, has, nth_entry, nth_member, size, toggle
from evo_bn.kernels.chance import below
from evo_bn.kernels.jit import Array, helper
from evo_bn.operators.core.operator import Operator
from evo_bn.operators.moves import DELETE, INSERT, NO_MOVE, TURN_ARC, TURN_LINK, Move, plainest_move
from evo_bn.operators.mutation.chickering import (
    DELETE_D,
    DELETE_U,
    INSERT_D,
    INSERT_U,
    MAKE_V,
    REVERSE_D,
    six,
)
from evo_bn.operators.mutation.pairs import Pairs, draw_pair

ANY_INSERT, ANY_DELETE, ANY_TURN = 6, 7, 8  # after Chickering's six


class Insert(Operator):
    """Add an arc to any DAG of the class."""

    space, code = "cpdag", ANY_INSERT


class Delete(Operator):
    """Remove an arc from any DAG of the class."""

    space, code = "cpdag", ANY_DELETE


class Turn(Operator):
    """Reverse an arc that is not covered, in any DAG of the class."""

    space, code = "cpdag", ANY_TURN


@helper
def move_at(pdag: Pdag, operator: int, x: int, y: int, z: int, chosen: Array) -> Move:
    """The move at a place, of kind NO_MOVE if that is no entry point. Only MakeV reads z."""
    arc, link, kind = has(pdag.parents[y], x), has(pdag.links[y], x), NO_MOVE
    if operator == ANY_INSERT:
        kind = NO_MOVE if x == y or adjacent(pdag, x, y) else INSERT
    elif operator == ANY_DELETE:
        kind = DELETE if arc or link else NO_MOVE
    elif operator == ANY_TURN and arc:
        kind, x, y = TURN_ARC, y, x
    elif operator == ANY_TURN:
        kind = TURN_LINK if link else NO_MOVE
    else:
        return six(pdag, operator, x, y, z, chosen)
    return plainest_move(pdag, kind, x, y, chosen)


@helper
def draw_move(pdag: Pdag, pairs: Pairs, operator: int, stream: Array, chosen: Array) -> Move:
    """By rejection among the pairs, arcs or links at which it may apply; NO_MOVE if none turns up."""
    arcs = 0 if operator in (DELETE_U, MAKE_V) else count_entries(pdag.parents)
    links = 0 if operator in (INSERT_D, DELETE_D, REVERSE_D) else count_entries(pdag.links)
    most_links = 0
    for y in range(len(pdag.links)):
        most_links = max(most_links, size(pdag.links[y]))
    may_apply = arcs + links > 0 or operator in (INSERT_U, ANY_INSERT)
    for _ in range(may_apply * (8 * len(pdag.links) + 64)):
        if operator in (INSERT_U, INSERT_D, ANY_INSERT):
            x, y = draw_pair(pairs, stream)
        else:
            index = below(stream, arcs + links)
            x, y = nth_entry(pdag.parents, index) if index < arcs else nth_entry(pdag.links, index - arcs)
        z = nth_member(pdag.links[y], below(stream, most_links)) if operator == MAKE_V else 0
        if z < 0:
            continue
        move = move_at(pdag, operator, x, y, z, chosen)
        if move.kind != NO_MOVE:
            if operator in (ANY_INSERT, ANY_DELETE, ANY_TURN):
                _draw_neighbours(pdag, move, stream)
            return move
    return Move(NO_MOVE, 0, 0, chosen)


@helper
def _draw_neighbours(pdag: Pdag, move: Move, stream: Array) -> None:
    """Toss a coin for each neighbour of y that the kind of move leaves open."""
    z = after(pdag.links[move.y], -1)
    while z >= 0:
        is_open = move.kind == TURN_LINK or has(move.chosen, z) == (move.kind == DELETE)
        if z != move.x and is_open and below(stream, 2):
            toggle(move.chosen, z)
        z = after(pdag.links[move.y], z)
