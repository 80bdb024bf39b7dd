"""The orientations that follow from others (Meek 1995)."""

from evo_bn.graph.constraints import Constraints
from evo_bn.graph.dag import has_detour
from evo_bn.graph.pdag import Pdag, adjacent, orient
from evo_bn.kernels.bits import after, has, to_flags, to_rows
from evo_bn.kernels.jit import helper, kernel


def with_forced_arcs(cpdag: Pdag, constraints: Constraints) -> Pdag:
    """The class with the arcs common to its members that obey the constraints. One must exist."""
    if not (cpdag.links & ~constraints.allowed).any():
        return cpdag
    forced = to_flags(cpdag.links & ~constraints.allowed, len(cpdag.links)).T
    pdag = Pdag(cpdag.parents | to_rows(forced), cpdag.links & ~to_rows(forced | forced.T))
    propagate(pdag)
    return pdag


@kernel
def propagate(pdag: Pdag) -> None:
    """Apply the four rules until none applies. None closes a cycle, even in a pattern that no DAG fits."""
    changed = True
    while changed:
        changed = False
        for a in range(len(pdag.links)):
            b = after(pdag.links[a], -1)
            while b >= 0:
                if _follows(pdag, a, b) and orient_if_acyclic(pdag, a, b):
                    changed = True
                b = after(pdag.links[a], b)


@kernel
def orient_if_acyclic(pdag: Pdag, x: int, y: int) -> bool:
    """Make the arc x→y, unless arcs lead from y to x."""
    if has(pdag.parents[x], y) or has_detour(pdag.parents, y, x):
        return False
    orient(pdag, x, y)
    return True


@helper
def _follows(pdag: Pdag, a: int, b: int) -> bool:
    """Whether a rule turns a−b into a→b."""
    c = after(pdag.parents[a], -1)
    while c >= 0:
        if not adjacent(pdag, c, b):
            return True  # R1: c→a, with c and b not adjacent
        c = after(pdag.parents[a], c)
    d = after(pdag.parents[b], -1)
    while d >= 0:
        if has(pdag.parents[d], a):
            return True  # R2: a→d→b
        if adjacent(pdag, a, d) and _follows_with_parent(pdag, a, b, d):
            return True
        d = after(pdag.parents[b], d)
    return False


@helper
def _follows_with_parent(pdag: Pdag, a: int, b: int, d: int) -> bool:
    """Given d→b, with a and d adjacent."""
    c = after(pdag.links[a], -1)
    while c >= 0:
        if c != d and has(pdag.links[a], d) and has(pdag.parents[b], c) and not adjacent(pdag, c, d):
            return True  # R3: a−c→b and a−d, with c and d not adjacent
        if c != b and has(pdag.parents[d], c) and not adjacent(pdag, c, b):
            return True  # R4: a−c→d, with c and b not adjacent
        c = after(pdag.links[a], c)
    return False
