"""Partly directed graphs, and the conversions between a DAG and its equivalence class."""

from typing import NamedTuple

import numpy as np

from evo_bn.graph.constraints import Constraints, permits
from evo_bn.graph.dag import sort_topologically
from evo_bn.kernels.bits import add, after, assign, empty_rows, fill, has, intersect, remove, unite, within
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import stack_ints, stack_words


class Pdag(NamedTuple):
    parents: Array  # uint64 [variable, word]
    links: Array  # uint64 [variable, word], symmetric


def empty_pdag(variables: int) -> Pdag:
    return Pdag(empty_rows(variables), empty_rows(variables))


def class_of(dag: Array) -> Pdag:
    cpdag = empty_pdag(len(dag))
    complete(np.ascontiguousarray(dag), cpdag)
    return cpdag


@helper
def adjacent(pdag: Pdag, x: int, y: int) -> bool:
    return has(pdag.parents[y], x) or has(pdag.parents[x], y) or has(pdag.links[y], x)


@helper
def joined_to_all(pdag: Pdag, some: Array, others: Array) -> bool:
    """Whether each of `some` is adjacent to each of `others` but itself. With one set twice: a clique."""
    x = after(some, -1)
    while x >= 0:
        y = after(others, -1)
        while y >= 0:
            if x != y and not adjacent(pdag, x, y):
                return False
            y = after(others, y)
        x = after(some, x)
    return True


@helper
def disconnect(pdag: Pdag, x: int, y: int) -> None:
    remove(pdag.parents[y], x)
    remove(pdag.parents[x], y)
    remove(pdag.links[y], x)
    remove(pdag.links[x], y)


@helper
def orient(pdag: Pdag, x: int, y: int) -> None:
    """Put the arc x→y in place of whatever joins them."""
    disconnect(pdag, x, y)
    add(pdag.parents[y], x)


@kernel
def complete(dag: Array, cpdag: Pdag) -> None:
    """Write the CPDAG of a DAG (Chickering 1995)."""
    order, position = stack_ints(len(dag)), stack_ints(len(dag))
    others = stack_words(dag.shape[1])
    for y in range(len(dag)):
        order[y] = y
        fill(cpdag.links[y], 0)
    sort_topologically(dag, order)
    for index in range(len(dag)):
        y = order[index]
        position[y] = index
        assign(cpdag.parents[y], dag[y])
        latest = x = after(dag[y], -1)
        if latest < 0:
            continue
        while x >= 0:
            latest = x if position[x] > position[latest] else latest
            x = after(dag[y], x)
        assign(others, dag[y])
        remove(others, latest)
        if within(cpdag.parents[latest], dag[y]) and within(others, dag[latest]):
            assign(cpdag.parents[y], cpdag.parents[latest])
            x = after(dag[y], -1)
            while x >= 0:
                if not has(cpdag.parents[y], x):
                    add(cpdag.links[y], x)
                    add(cpdag.links[x], y)
                x = after(dag[y], x)


@kernel
def extend(pdag: Pdag, preference: Array, constraints: Constraints, dag: Array) -> bool:
    """Write a consistent extension that obeys the constraints, if there is one (Dor & Tarsi 1992).

    Links point along the permutation `preference` where they can, so the result depends on nothing else.
    """
    variables, words = dag.shape
    children, waiting = stack_ints(variables), stack_ints(variables)
    left, links = stack_words(words), stack_words(words)
    for y in range(variables):
        add(left, y)
        waiting[y] = preference[variables - 1 - y]
        _count_child(pdag.parents[y], children, 1)
    count = variables
    while count > 0:
        passed_over = 0
        for index in range(count):
            y = waiting[index]
            if children[y] == 0:
                assign(links, pdag.links[y])
                intersect(links, left)
                assign(dag[y], pdag.parents[y])
                unite(dag[y], links)
                if permits(constraints, y, dag[y]) and joined_to_all(pdag, links, dag[y]):
                    remove(left, y)
                    _count_child(pdag.parents[y], children, -1)
                    continue
            waiting[passed_over] = y
            passed_over += 1
        if passed_over == count:
            return False
        count = passed_over
    return True


@helper
def _count_child(parents: Array, children: Array, change: int) -> None:
    x = after(parents, -1)
    while x >= 0:
        children[x] += change
        x = after(parents, x)
