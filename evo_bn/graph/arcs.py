"""Whether one arc x→y of a DAG may change, given its constraints."""

from evo_bn.graph.constraints import Constraints
from evo_bn.graph.dag import has_detour
from evo_bn.kernels.bits import has, size
from evo_bn.kernels.jit import Array, helper, kernel


@kernel
def may_toggle(constraints: Constraints, dag: Array, x: int, y: int) -> bool:
    """Delete the arc if it is there, and else add it."""
    if has(dag[y], x):
        return not has(constraints.required[y], x)
    return _has_room(constraints, dag, x, y) and not has(dag[x], y) and not has_detour(dag, y, x)


@kernel
def may_reverse(constraints: Constraints, dag: Array, x: int, y: int) -> bool:
    # The reverse of a required arc is never allowed.
    return _has_room(constraints, dag, y, x) and not has_detour(dag, x, y)


@helper
def _has_room(constraints: Constraints, dag: Array, x: int, y: int) -> bool:
    return has(constraints.allowed[y], x) and size(dag[y]) < constraints.max_parents
