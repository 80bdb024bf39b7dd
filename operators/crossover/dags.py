"""Recombination of DAGs."""

import numpy as np

from evo_bn.graph.constraints import Constraints
from evo_bn.graph.dag import draw_order, sort_topologically
from evo_bn.kernels.bits import assign, has, remove, size
from evo_bn.kernels.chance import below, new_streams
from evo_bn.kernels.jit import Array, kernel
from evo_bn.kernels.primitives import stack_ints, stack_words
from evo_bn.operators.core.operator import NO_ENTRY_POINT, VALID, Operator
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.crossover.exchange import blocking_arc, exchange_families, random_positions
from evo_bn.operators.mutation.regions import direct_by, grow_region


class _Crossover(Operator):
    space = "dag"
    recombines = True

    def attempt(self, problem: Problem, graphs: Array, mates: Array, rng: np.random.Generator) -> Array:
        before = graphs.copy()
        for dag, mate, stream in zip(graphs, mates, new_streams(rng, len(graphs)), strict=True):
            self.cross(problem, dag, mate, stream)
        copied = (graphs == before).all(axis=(1, 2)) | (graphs == mates).all(axis=(1, 2))
        return np.where(copied, NO_ENTRY_POINT, VALID)

    def cross(self, problem: Problem, dag: Array, mate: Array, stream: Array) -> None:
        raise NotImplementedError


class OrderCrossover(_Crossover):
    """Merge the parents' orders at random. Each variable brings its family from the order that gave it."""

    def cross(self, problem: Problem, dag: Array, mate: Array, stream: Array) -> None:
        _merge_orders(dag, mate, stream)


class PositionCrossover(_Crossover):
    """Half of the variables keep their places in the order, and the rest take the other parent's order."""

    def cross(self, problem: Problem, dag: Array, mate: Array, stream: Array) -> None:
        _share_places(problem.constraints, dag, mate, stream)


class FamilyExchange(_Crossover):
    """Take from the other parent each group of families that scores higher there."""

    def cross(self, problem: Problem, dag: Array, mate: Array, stream: Array) -> None:
        problem.scorer.run(exchange_families, dag, mate, stream, np.empty_like(dag))


class Graft(_Crossover):
    """Take the other parent's families in a connected region of the arcs in which the two differ."""

    def cross(self, problem: Problem, dag: Array, mate: Array, stream: Array) -> None:
        _graft(dag, mate, dag ^ mate, stream)


@kernel
def _graft(dag: Array, donor: Array, differences: Array, stream: Array) -> None:
    region, position = stack_words(dag.shape[1]), stack_ints(len(dag))
    first = below(stream, len(dag))
    for _ in range(len(dag)):
        first = first if size(differences[first]) else (first + 1) % len(dag)
    grow_region(differences, first, 2 << below(stream, 6), stream, region)
    for y in range(len(dag)):
        if has(region, y):
            assign(dag[y], donor[y])
    random_positions(donor, stream, position)
    x, y = blocking_arc(dag, donor, position)
    while y >= 0:
        remove(dag[y], x)
        x, y = blocking_arc(dag, donor, position)


@kernel
def _share_places(constraints: Constraints, dag: Array, mate: Array, stream: Array) -> None:
    ours, theirs, freed = stack_ints(len(dag)), stack_ints(len(dag)), stack_ints(len(dag))
    draw_order(dag, stream, ours)
    draw_order(mate, stream, theirs)
    for y in range(len(dag)):
        freed[y] = below(stream, 2)
    at_theirs = 0
    for place in range(len(dag)):
        if freed[ours[place]]:
            while not freed[theirs[at_theirs]]:
                at_theirs += 1
            ours[place] = theirs[at_theirs]
            at_theirs += 1
    direct_by(constraints, dag, ours)


@kernel
def _merge_orders(dag: Array, mate: Array, stream: Array) -> None:
    ours, theirs, placed = stack_ints(len(dag)), stack_ints(len(dag)), stack_ints(len(dag))
    draw_order(dag, stream, ours)
    assign(theirs, ours)
    sort_topologically(mate, theirs)
    at_ours = at_theirs = 0
    for _ in range(len(dag)):
        while placed[ours[at_ours]]:
            at_ours += 1
        while placed[theirs[at_theirs]]:
            at_theirs += 1
        y = ours[at_ours]
        if below(stream, 2):
            y = theirs[at_theirs]
            assign(dag[y], mate[y])
        placed[y] = 1
