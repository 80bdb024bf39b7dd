"""Recombination of DAGs."""

import numpy as np

from evo_bn.graph.dag import find_cycle, sort_topologically
from evo_bn.kernels.bits import add, assign, has, remove, same, size
from evo_bn.kernels.chance import below, new_streams, permute
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import stack_ints, stack_words
from evo_bn.operators.core.operator import NO_ENTRY_POINT, VALID, Operator
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.mutation.regions import grow_region
from evo_bn.scores.engine.local import Scoring, local_score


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
    _random_positions(donor, stream, position)
    x, y = _blocking_arc(dag, donor, position)
    while y >= 0:
        remove(dag[y], x)
        x, y = _blocking_arc(dag, donor, position)


@kernel
def _merge_orders(dag: Array, mate: Array, stream: Array) -> None:
    ours, theirs, placed = stack_ints(len(dag)), stack_ints(len(dag)), stack_ints(len(dag))
    permute(stream, ours)
    sort_topologically(dag, ours)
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


@kernel
def exchange_families(scoring: Scoring, dag: Array, donor: Array, stream: Array, spare: Array) -> float:
    """Take over each group of the donor's families that raises the score; return the gain.

    A group is one family and those that must come with it to avoid a cycle.
    """
    variables = len(dag)
    order, position, group = stack_ints(variables), stack_ints(variables), stack_ints(variables)
    tried = stack_words(dag.shape[1])
    _random_positions(donor, stream, position)
    permute(stream, order)
    total = 0.0
    for index in range(variables):
        y, count, gain = order[index], 0, 0.0
        if has(tried, y) or same(dag[y], donor[y]):
            continue
        while y >= 0:
            gain += local_score(scoring, y, donor[y]) - local_score(scoring, y, dag[y])
            assign(spare[y], dag[y])
            assign(dag[y], donor[y])
            add(tried, y)
            group[count] = y
            count += 1
            _, y = _blocking_arc(dag, donor, position)
        if gain > 0:
            total += gain
        else:
            for member in range(count):
                assign(dag[group[member]], spare[group[member]])
    return total


@helper
def _random_positions(dag: Array, stream: Array, position: Array) -> None:
    """Each variable's place in a random topological order."""
    order = stack_ints(len(dag))
    permute(stream, order)
    sort_topologically(dag, order)
    for index in range(len(dag)):
        position[order[index]] = index


@helper
def _blocking_arc(dag: Array, donor: Array, position: Array) -> tuple[int, int]:
    """An arc that lies on a cycle and runs against the donor's order; -1, -1 if there is no cycle."""
    cycle = stack_ints(len(dag))
    length = find_cycle(dag, cycle)
    tail = head = -1
    for index in range(length):
        y, x = cycle[index], cycle[(index + 1) % length]
        if position[x] > position[y] and (head < 0 or has(donor[x], y)):
            tail, head = x, y
    return tail, head
