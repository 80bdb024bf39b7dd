"""Mutation of a DAG by one arc, plain or inclusion-driven (Castelo & Kočka 2003)."""

from typing import Annotated

from pydantic import Field

from evo_bn.graph.arcs import may_reverse, may_toggle
from evo_bn.graph.constraints import Constraints
from evo_bn.kernels.bits import add, after, count_entries, has, nth_entry, remove, same, toggle
from evo_bn.kernels.chance import below
from evo_bn.kernels.jit import Array, helper
from evo_bn.operators.core.operator import INVALID, NO_ENTRY_POINT, VALID, Operator
from evo_bn.operators.mutation.pairs import Pairs, draw_pair

ADD_ARC, DELETE_ARC, REVERSE_ARC = range(3)


class AddArc(Operator):
    """Add an arc."""

    space, code = "dag", ADD_ARC


class DeleteArc(Operator):
    """Remove an arc."""

    space, code = "dag", DELETE_ARC


class ReverseArc(Operator):
    """Reverse an arc."""

    space, code = "dag", REVERSE_ARC


class InclusionDriven(Operator):
    """First walks within the class, by up to `reversals` reversals of covered arcs."""

    reversals: Annotated[int, Field(ge=0, le=10_000)] = 10


class RcarAdd(InclusionDriven, AddArc):
    """Reverse some covered arcs, and then add an arc."""


class RcarDelete(InclusionDriven, DeleteArc):
    """Reverse some covered arcs, and then remove an arc."""


class RcarReverse(InclusionDriven, ReverseArc):
    """Reverse some covered arcs, and then reverse any arc."""


@helper
def change_arc(constraints: Constraints, pairs: Pairs, operator: int, dag: Array, stream: Array) -> int:
    """Try the move at a random entry point, and return the outcome."""
    x, y = _draw_gap(pairs, dag, stream) if operator == ADD_ARC else _draw_arc(dag, stream)
    if x < 0:
        return NO_ENTRY_POINT
    reverses = operator == REVERSE_ARC
    if not (may_reverse(constraints, dag, x, y) if reverses else may_toggle(constraints, dag, x, y)):
        return INVALID
    toggle(dag[y], x)
    if reverses:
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
