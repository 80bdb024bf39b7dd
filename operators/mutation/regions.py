"""Large mutations for a local search to repair: each disturbs a connected region of the DAG."""

from typing import ClassVar

import numpy as np
from pydantic import PositiveInt

from evo_bn.graph.constraints import Constraints, permits
from evo_bn.graph.dag import draw_order, sort_topologically
from evo_bn.kernels.bits import add, after, fill, has, nth_member, remove, size, subtract, unite
from evo_bn.kernels.chance import below, new_streams
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import stack_ints, stack_words
from evo_bn.operators.core.operator import INVALID, VALID, Operator
from evo_bn.operators.core.problem import Problem

_ORPHAN, _ISOLATE, _FLIP = range(3)


class RegionMutation(Operator):
    """Regions twice as large are half as frequent, up to `largest` variables."""

    largest: PositiveInt = 16

    space = "dag"
    kind: ClassVar[int]
    smallest: ClassVar[int] = 1

    def attempt(self, problem: Problem, graphs: Array, mates: Array, rng: np.random.Generator) -> Array:
        sizes = np.minimum(self.smallest * (1 + rng.pareto(1.0, len(graphs))), self.largest)
        before = graphs.copy()
        _disturb(problem.constraints, self.kind, graphs, sizes, new_streams(rng, len(graphs)))
        return np.where((graphs != before).any(axis=(1, 2)), VALID, INVALID)


class Orphan(RegionMutation):
    """Remove the arcs into a region."""

    kind = _ORPHAN


class Isolate(RegionMutation):
    """Remove the arcs into and out of a region."""

    kind = _ISOLATE


class Flip(RegionMutation):
    """Permute a region's places in the order, and reverse the arcs that then point backwards."""

    kind = _FLIP
    smallest = 2


@kernel
def _disturb(constraints: Constraints, kind: int, graphs: Array, sizes: Array, streams: Array) -> None:
    region = stack_words(graphs.shape[2])
    for index in range(len(graphs)):
        dag = graphs[index]
        grow_region(dag, below(streams[index], len(dag)), int(sizes[index]), streams[index], region)
        if kind == _FLIP:
            _permute_region(constraints, dag, region, streams[index])
            continue
        for y in range(len(dag)):
            if has(region, y):
                fill(dag[y], np.uint64(0))
            elif kind == _ISOLATE:
                subtract(dag[y], region)
            unite(dag[y], constraints.required[y])


@helper
def grow_region(dag: Array, first: int, wanted: int, stream: Array, region: Array) -> None:
    """Gather `wanted` variables that arcs connect to `first`, or as many as there are."""
    border = stack_words(len(region))
    fill(region, np.uint64(0))
    add(border, first)
    while size(border) and size(region) < wanted:
        x = nth_member(border, below(stream, size(border)))
        add(region, x)
        unite(border, dag[x])
        for y in range(len(dag)):
            if has(dag[y], x):
                add(border, y)
        subtract(border, region)


@helper
def _permute_region(constraints: Constraints, dag: Array, region: Array, stream: Array) -> None:
    order, places = stack_ints(len(dag)), stack_ints(len(dag))
    draw_order(dag, stream, order)
    count = 0
    for place in range(len(order)):
        if has(region, order[place]):
            places[count] = place
            count += 1
            other = places[below(stream, count)]
            order[place], order[other] = order[other], order[place]
    direct_by(constraints, dag, order)


@helper
def direct_by(constraints: Constraints, dag: Array, order: Array) -> None:
    """Reverse the arcs that point backwards in the order, or drop those that cannot be reversed."""
    position = stack_ints(len(dag))
    sort_topologically(constraints.required, order)
    # Far larger families are slow to count, and so sparse that dropping one parent gains nothing.
    most_parents = 0
    for place in range(len(order)):
        position[order[place]] = place
        most_parents = max(most_parents, size(dag[place]) + 1)
    for y in range(len(dag)):
        x = after(dag[y], -1)
        while x >= 0:
            if position[x] > position[y]:
                remove(dag[y], x)
                add(dag[x], y)
                if size(dag[x]) > most_parents or not permits(constraints, x, dag[x]):
                    remove(dag[x], y)
            x = after(dag[y], x)
