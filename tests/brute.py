"""Slow and obvious graphs, as frozensets of (parent, child), and small tables to search."""

from functools import cache
from itertools import combinations, product

import networkx as nx
import numpy as np

from evo_bn import Dataset
from evo_bn.kernels.bits import to_flags, to_rows
from evo_bn.scores.engine.scorer import Scorer
from evo_bn.scores.registry import SCORES


def is_acyclic(arcs):
    while arcs:
        children = {y for _, y in arcs}
        left = {(x, y) for x, y in arcs if x in children}
        if len(left) == len(arcs):
            return False
        arcs = left
    return True


@cache
def all_dags(variables):
    choices = [((), ((x, y),), ((y, x),)) for x, y in combinations(range(variables), 2)]
    return [arcs for chosen in product(*choices) if is_acyclic(arcs := frozenset(sum(chosen, ())))]


def head_to_heads(arcs):
    return frozenset((x, y, z) for (x, y), (z, head) in product(arcs, arcs) if head == y and x < z)


def rpdag_key(arcs):
    return frozenset(map(frozenset, arcs)), head_to_heads(arcs)


def class_key(arcs):
    skeleton, patterns = rpdag_key(arcs)
    return skeleton, frozenset((x, y, z) for x, y, z in patterns if frozenset((x, z)) not in skeleton)


@cache
def groups(variables, key):
    grouped = {}
    for arcs in all_dags(variables):
        grouped.setdefault(key(arcs), []).append(arcs)
    return grouped


def neighbours(arcs, variables, reversals=True):
    for x, y in product(range(variables), repeat=2):
        changes = [{(x, y)}] + [{(x, y), (y, x)}] * (reversals and (x, y) in arcs)
        yield from (arcs ^ change for change in changes if x != y and is_acyclic(arcs ^ change))


def as_flags(arcs, variables):
    flags = np.zeros((variables, variables), bool)
    for x, y in arcs:
        flags[y, x] = True
    return flags


def as_rows(arcs, variables):
    return to_rows(as_flags(arcs, variables))


def as_arcs(rows):
    return frozenset((x, y) for y, x in np.argwhere(to_flags(rows, len(rows))).tolist())


def random_dag(variables, seed, parents=2):
    rng = np.random.default_rng(seed)
    order, dag = rng.permutation(variables).tolist(), nx.empty_graph(variables, nx.DiGraph)
    for at, y in enumerate(order):
        dag.add_edges_from((order[x], y) for x in rng.permutation(at)[: rng.integers(parents + 1)])
    return dag


def table(variables, seed, rows=400, parents=3):
    """Rows from a random network whose variables are named 0, 1, ..."""
    rng, dag = np.random.default_rng(seed), random_dag(variables, seed, parents)
    arities, codes = rng.integers(2, 4, variables), np.zeros((variables, rows), int)
    for y in nx.topological_sort(dag):
        given = list(dag.predecessors(y))
        chances = rng.dirichlet([0.6] * arities[y], arities[given])[tuple(codes[given])]
        codes[y] = (rng.random((rows, 1)) > chances.cumsum(axis=-1)[..., :-1]).sum(axis=1)
    return Dataset.from_codes(range(variables), [range(arity) for arity in arities], codes)


def scoring(dataset, score):
    """A function from arcs to their score."""
    local = cache(Scorer(SCORES.make(score).on(dataset)).local)
    variables = range(len(dataset.names))
    return lambda arcs: sum(local(y, frozenset(x for x, child in arcs if child == y)) for y in variables)


def lopsided(family):
    """A score in Python that is not equivalent."""
    counts = family.counts
    fit = (counts * np.log(np.maximum(counts, 1) / counts.sum(axis=1, keepdims=True))).sum()
    return fit - (2 + family.child % 3) * family.configurations * (counts.shape[1] - 1)


def obeys(arcs, required=(), forbidden=(), tiers=(), max_parents=None):
    level = {x: number for number, tier in enumerate(tiers) for x in tier}
    children = [y for _, y in arcs]
    return (
        set(required) <= set(arcs)
        and not set(forbidden) & set(arcs)
        and all(level[x] <= level[y] for x, y in arcs if x in level and y in level)
        and (max_parents is None or all(children.count(y) <= max_parents for y in children))
    )


def random_constraints(variables, seed):
    rng = np.random.default_rng(seed)
    order = rng.permutation(variables).tolist()
    required = [(order[0], order[2]), (order[1], order[-1])][: seed % 3]
    pairs = [(x, y) for x, y in product(order, order) if x != y and (x, y) not in required]
    return {
        "required": required,
        "forbidden": [pair for pair in pairs if rng.random() < 0.2],
        "tiers": [order[:2], order[3:]] if seed % 2 else [],
        "max_parents": [None, 1, 2, 3][seed % 4],
    }
