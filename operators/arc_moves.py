"""Moves between DAGs: one arc added, deleted or reversed, after some reversals that keep the class."""

from evo_bn.graph.constraints import Constraints
from evo_bn.graph.dag import has_detour
from evo_bn.kernels.bits import add, after, count_entries, has, nth_entry, remove, same, size, toggle
from evo_bn.kernels.chance import below
from evo_bn.kernels.jit import Array, helper
from evo_bn.operators.core.operator import INVALID, NO_ENTRY_POINT, VALID
from evo_bn.operators.mutation.pairs import Pairs, draw_pair

# These follow the codes of `entry_points`.
ADD_ARC, DELETE_ARC, REVERSE_ARC = range(9, 12)


@helper
def change_arc(constraints: Constraints, pairs: Pairs, operator: int, dag: Array, stream: Array) -> int:
    """Try the move at a random entry point, and return the outcome."""
    x, y = _draw_gap(pairs, dag, stream) if operator == ADD_ARC else _draw_arc(dag, stream)
    if x < 0:
        return NO_ENTRY_POINT
    if operator == ADD_ARC:
        valid = _has_room(constraints, dag, x, y) and not has_detour(dag, y, x)
    elif operator == DELETE_ARC:
        valid = not has(constraints.required[y], x)
    else:  # the reverse of a required arc is never allowed
        valid = _has_room(constraints, dag, y, x) and not has_detour(dag, x, y)
    if not valid:
        return INVALID
    toggle(dag[y], x)
    if operator == REVERSE_ARC:
        add(dag[x], y)
    return VALID


@helper
def reverse_covered_arcs(constraints: Constraints, most: int, dag: Array, stream: Array) -> None:
    """RCAR (Castelo & Kočka 2003): from 0 to `most` times, reverse a uniformly drawn covered arc."""
    for _ in range(below(stream, most + 1)):
        seen, tail, head = 0, 0, 0
        for y in range(len(dag)):
            x = after(dag[y], -1)
            while x >= 0:
                remove(dag[y], x)
                if same(dag[x], dag[y]) and has(constraints.allowed[x], y):
                    seen += 1
                    if below(stream, seen) == 0:
                        tail, head = x, y
                add(dag[y], x)
                x = after(dag[y], x)
        if not seen:
            return
        remove(dag[head], tail)
        add(dag[tail], head)


@helper
def _has_room(constraints: Constraints, dag: Array, x: int, y: int) -> bool:
    return has(constraints.allowed[y], x) and size(dag[y]) < constraints.max_parents


@helper
def _draw_arc(dag: Array, stream: Array) -> tuple[int, int]:
    arcs = count_entries(dag)
    return nth_entry(dag, below(stream, arcs)) if arcs else (-1, -1)


@helper
def _draw_gap(pairs: Pairs, dag: Array, stream: Array) -> tuple[int, int]:
    """An ordered pair of variables that are not adjacent."""
    variables = len(dag)
    if 2 * count_entries(dag) == variables * (variables - 1):
        return -1, -1
    while True:
        x, y = draw_pair(pairs, stream)
        if x != y and not has(dag[y], x) and not has(dag[x], y):
            return x, y
