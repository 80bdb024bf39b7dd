"""Chickering's (2002) six operators. Each class says what the function below it does.

A function takes a place in a CPDAG, and returns the `Move` there: of kind NO_MOVE if that is no entry point.
`moves.is_valid` then makes the test, and `moves.apply` the edit. N is the set of nodes that are linked to
the head of the move and adjacent to its tail.
"""

from evo_bn.graph.pdag import Pdag, adjacent
from evo_bn.kernels.bits import add, has, intersect, same
from evo_bn.kernels.jit import Array, helper
from evo_bn.operators.core.operator import Operator
from evo_bn.operators.moves import DELETE, INSERT, NO_MOVE, TURN_ARC, TURN_LINK, Move, plainest_move

INSERT_U, DELETE_U, INSERT_D, DELETE_D, REVERSE_D, MAKE_V = range(6)


class InsertU(Operator):
    """Link two variables that have the same parents.

    Test: N is a clique, and blocks every semi-directed path from y to x. Edit: add x−y.
    """

    space, code = "cpdag", INSERT_U


@helper
def insert_u(pdag: Pdag, x: int, y: int, chosen: Array) -> Move:
    applies = x != y and not adjacent(pdag, x, y) and same(pdag.parents[x], pdag.parents[y])
    return plainest_move(pdag, INSERT if applies else NO_MOVE, x, y, chosen)


class DeleteU(Operator):
    """Remove a link.

    Test: N is a clique. Edit: remove x−y.
    """

    space, code = "cpdag", DELETE_U


@helper
def delete_u(pdag: Pdag, x: int, y: int, chosen: Array) -> Move:
    return plainest_move(pdag, DELETE if has(pdag.links[y], x) else NO_MOVE, x, y, chosen)


class InsertD(Operator):
    """Add an arc between two variables whose parents differ.

    Test: N is a clique, and blocks every semi-directed path from y to x. Edit: add x→y.
    """

    space, code = "cpdag", INSERT_D


@helper
def insert_d(pdag: Pdag, x: int, y: int, chosen: Array) -> Move:
    applies = not adjacent(pdag, x, y) and not same(pdag.parents[x], pdag.parents[y])
    return plainest_move(pdag, INSERT if applies else NO_MOVE, x, y, chosen)


class DeleteD(Operator):
    """Remove an arc.

    Test: N is a clique. Edit: remove x→y.
    """

    space, code = "cpdag", DELETE_D


@helper
def delete_d(pdag: Pdag, x: int, y: int, chosen: Array) -> Move:
    return plainest_move(pdag, DELETE if has(pdag.parents[y], x) else NO_MOVE, x, y, chosen)


class ReverseD(Operator):
    """Reverse an arc.

    Test: N is a clique, and blocks every other semi-directed path from x to y. Edit: turn x→y into y→x.
    """

    space, code = "cpdag", REVERSE_D


@helper
def reverse_d(pdag: Pdag, x: int, y: int, chosen: Array) -> Move:
    return plainest_move(pdag, TURN_ARC if has(pdag.parents[y], x) else NO_MOVE, y, x, chosen)


class MakeV(Operator):
    """Turn x−y−z into x→y←z, where x and z are not adjacent.

    Test: every path of links from x to z passes a node that is linked to both.
    """

    space, code = "cpdag", MAKE_V


@helper
def make_v(pdag: Pdag, x: int, y: int, z: int, chosen: Array) -> Move:
    applies = has(pdag.links[y], x) and has(pdag.links[y], z) and z != x and not adjacent(pdag, x, z)
    move = plainest_move(pdag, TURN_LINK if applies else NO_MOVE, x, y, chosen)
    intersect(chosen, pdag.links[z])
    add(chosen, z)
    return move


@helper
def six(pdag: Pdag, operator: int, x: int, y: int, z: int, chosen: Array) -> Move:
    """The move of the operator with this code."""
    if operator == INSERT_U:
        return insert_u(pdag, x, y, chosen)
    if operator == DELETE_U:
        return delete_u(pdag, x, y, chosen)
    if operator == INSERT_D:
        return insert_d(pdag, x, y, chosen)
    if operator == DELETE_D:
        return delete_d(pdag, x, y, chosen)
    if operator == REVERSE_D:
        return reverse_d(pdag, x, y, chosen)
    return make_v(pdag, x, y, z, chosen)
