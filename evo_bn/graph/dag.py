"""Orders and reachability in a DAG, given as parent sets [variable, word]."""

from collections.abc import Iterable

import numpy as np
lazy import networkx

from evo_bn.errors import InputError
from evo_bn.graph.encoding import Arc, Names, show_arcs
from evo_bn.kernels.bits import after, assign, has, remove, subtract, unite
from evo_bn.kernels.chance import permute
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import stack_ints, stack_words


@kernel
def sort_topologically(parents: Array, order: Array) -> bool:
    """Rearrange the permutation `order` so that parents come first, moving few. False on a cycle."""
    return _depth_first(parents, order, stack_ints(len(parents))) == 0


@helper
def draw_order(parents: Array, stream: Array, order: Array) -> None:
    """A random order in which parents come first."""
    permute(stream, order)
    sort_topologically(parents, order)


@helper
def find_cycle(parents: Array, cycle: Array) -> int:
    """Write the nodes of a cycle, each a child of the next, and return their number; 0 if there is none."""
    order = stack_ints(len(parents))
    for y in range(len(order)):
        order[y] = y
    return _depth_first(parents, order, cycle)


@helper
def _depth_first(parents: Array, order: Array, path: Array) -> int:
    variables = len(parents)
    wanted, seen_up_to, placed = stack_ints(variables), stack_ints(variables), stack_ints(variables)
    assign(wanted, order)
    count = 0
    for index in range(variables):
        path[0] = wanted[index]
        depth = -placed[path[0]]
        while depth >= 0:
            y = path[depth]
            x = after(parents[y], seen_up_to[y] - 1)
            if x < 0:
                order[count], placed[y] = y, 1
                count += 1
                depth -= 1
                continue
            seen_up_to[y] = x + 1
            if not placed[x]:
                if seen_up_to[x]:
                    return _keep_from(path[: depth + 1], x)
                depth += 1
                path[depth] = x
    return 0


@helper
def _keep_from(path: Array, x: int) -> int:
    start = 0
    while path[start] != x:
        start += 1
    assign(path[: len(path) - start], path[start:])
    return len(path) - start


@helper
def reach_back(parents: Array, links: Array, start: Array, blocked: Array, reached: Array) -> None:
    """Set `reached` to `start` and all with a path to it, by arcs and links, that avoids `blocked`.

    For a DAG, pass its parents as the links too.
    """
    waiting, step = stack_words(len(start)), stack_words(len(start))
    assign(waiting, start)
    subtract(waiting, blocked)
    assign(reached, waiting)
    y = after(waiting, -1)
    while y >= 0:
        remove(waiting, y)
        for word in range(len(step)):
            step[word] = (parents[y, word] | links[y, word]) & ~(reached[word] | blocked[word])
        unite(reached, step)
        unite(waiting, step)
        y = after(waiting, -1)


@helper
def has_detour(parents: Array, x: int, y: int) -> bool:
    """Whether a directed path other than the arc itself leads from x to y."""
    start, reached = stack_words(parents.shape[1]), stack_words(parents.shape[1])
    assign(start, parents[y])
    remove(start, x)
    reach_back(parents, parents, start, stack_words(len(start)), reached)
    return has(reached, x)


def encode_dag(names: Names, arcs: Iterable[Arc], what: str = "The arcs") -> Array:
    """Parent sets from named arcs, which must not form a cycle."""
    parents = names.rows(arcs)
    if parents.any() and not sort_topologically(parents, np.arange(len(parents))):
        cycle = networkx.find_cycle(networkx.DiGraph(list(names.arcs(parents))))
        raise InputError(f"{what} form a cycle: {show_arcs(cycle)}.")
    return parents
