"""Where each operator on classes applies, and the move that it makes there."""

from evo_bn.graph.pdag import Pdag, adjacent
from evo_bn.kernels.bits import add, after, has, intersect, nth_entry, nth_member, same, size, toggle
from evo_bn.kernels.chance import below
from evo_bn.kernels.jit import Array, helper
from evo_bn.operators.moves import DELETE, INSERT, TURN_ARC, TURN_LINK, Move, shared_neighbours
from evo_bn.operators.mutation.pairs import Pairs, draw_pair

INSERT_U, INSERT_D, ANY_INSERT, DELETE_D, REVERSE_D, DELETE_U, MAKE_V, ANY_DELETE, ANY_TURN = range(9)
NO_MOVE = -1


@helper
def move_at(pdag: Pdag, operator: int, x: int, y: int, z: int, chosen: Array) -> Move:
    """The move at the pair (x, y), of kind NO_MOVE if that is no entry point.

    Only MakeV reads z: it makes x→y←z. The ANY operators get their plainest subset.
    """
    kind = NO_MOVE
    arc, link = has(pdag.parents[y], x), has(pdag.links[y], x)
    if operator <= ANY_INSERT:
        fits = operator == ANY_INSERT or (operator == INSERT_U) == same(pdag.parents[x], pdag.parents[y])
        if fits and x != y and not adjacent(pdag, x, y):
            kind = INSERT
    elif operator == MAKE_V:
        if link and z != x and has(pdag.links[y], z) and not adjacent(pdag, x, z):
            kind = TURN_LINK
    elif operator == REVERSE_D or operator == ANY_TURN:
        if arc:
            kind, x, y = TURN_ARC, y, x
        elif link and operator == ANY_TURN:
            kind = TURN_LINK
    elif (arc and operator != DELETE_U) or (link and operator != DELETE_D):
        kind = DELETE
    if kind != NO_MOVE:
        shared_neighbours(pdag, x, y, chosen)
        if operator == MAKE_V:
            intersect(chosen, pdag.links[z])
            add(chosen, z)
    return Move(kind, x, y, chosen)


@helper
def draw_move(pdag: Pdag, pairs: Pairs, operator: int, stream: Array, chosen: Array) -> Move:
    """A move at a random entry point, by rejection; NO_MOVE if none turns up."""
    variables = len(pdag.parents)
    arcs, links, most_links = 0, 0, 0
    for y in range(variables):
        arcs += size(pdag.parents[y])
        links += size(pdag.links[y])
        most_links = max(most_links, size(pdag.links[y]))
    tries = 8 * variables + 64
    if operator == DELETE_U or operator == MAKE_V:
        arcs = 0
    elif operator <= REVERSE_D:
        links = 0
    if arcs + links == 0 and operator != INSERT_U and operator != ANY_INSERT:
        tries = 0
    for _ in range(tries):
        z = 0
        if operator <= ANY_INSERT:
            x, y = draw_pair(pairs, stream)
        else:
            index = below(stream, arcs + links)
            x, y = nth_entry(pdag.parents, index) if index < arcs else nth_entry(pdag.links, index - arcs)
        if operator == MAKE_V:
            z = nth_member(pdag.links[y], below(stream, most_links))
        if z >= 0:
            move = move_at(pdag, operator, x, y, z, chosen)
            if move.kind != NO_MOVE:
                if operator == ANY_INSERT or operator >= ANY_DELETE:
                    _draw_subset(pdag, move, stream)
                return move
    return Move(NO_MOVE, 0, 0, chosen)


@helper
def _draw_subset(pdag: Pdag, move: Move, stream: Array) -> None:
    """Toss a coin for each neighbour of y that the kind of move leaves open."""
    z = after(pdag.links[move.y], -1)
    while z >= 0:
        is_open = move.kind == TURN_LINK or has(move.chosen, z) == (move.kind == DELETE)
        if z != move.x and is_open and below(stream, 2):
            toggle(move.chosen, z)
        z = after(pdag.links[move.y], z)
