"""From PC's skeleton to a pattern and a DAG. Tests on real data can contradict each other: see `orient`."""

from itertools import combinations

import numpy as np

from evo_bn.graph.meek import orient_if_acyclic, propagate
from evo_bn.graph.pdag import Pdag, disconnect
from evo_bn.kernels.bits import has, to_flags, to_rows
from evo_bn.kernels.jit import Array
from evo_bn.search.baselines.skeleton import Skeleton


def orient(skeleton: Skeleton, allowed: Array, required: Array) -> tuple[Pdag, int]:
    """The pattern, and the number of v-structures skipped. The flags are [child, parent].

    The constraints come first, then the v-structures by falling p-value of their separating test, then
    Meek's rules. Whatever opposes an earlier arc or closes a cycle is skipped.
    """
    pattern = Pdag(to_rows(required), to_rows(skeleton.adjacent & ~required & ~required.T))
    forced = np.argwhere(skeleton.adjacent & ~allowed.T & ~required)
    for y, x in forced[np.argsort(-skeleton.association[tuple(forced.T)], kind="stable")].tolist():
        if not orient_if_acyclic(pattern, x, y):
            disconnect(pattern, x, y)
    skipped = sum(not _make_collider(pattern, *triple) for triple in _v_structures(skeleton))
    propagate(pattern)
    return pattern, skipped


def _v_structures(skeleton: Skeleton) -> list[tuple[int, int, int]]:
    ranked = []
    for z, neighbours in enumerate(skeleton.adjacent):
        for x, y in combinations(np.flatnonzero(neighbours).tolist(), 2):
            separator = skeleton.separator(x, y)
            if separator is not None and z not in separator:
                ranked.append((-skeleton.p_values[x, y], x, z, y))
    return [(x, z, y) for _, x, z, y in sorted(ranked)]


def _make_collider(pattern: Pdag, x: int, z: int, y: int) -> bool:
    linked = [end for end in (x, y) if not has(pattern.parents[z], end)]
    if not all(has(pattern.links[z], end) for end in linked):
        return False
    touched = [z, *linked]
    parents, links = pattern.parents[z].copy(), pattern.links[touched]
    if all(orient_if_acyclic(pattern, end, z) for end in linked):
        return True
    pattern.parents[z], pattern.links[touched] = parents, links
    return False


def force_dag(pattern: Pdag) -> Array:
    """Direct the links one at a time, each with what follows from it. Any acyclic pattern gives a DAG."""
    pdag = Pdag(pattern.parents.copy(), pattern.links.copy())
    for x, y in np.argwhere(np.triu(to_flags(pdag.links, len(pdag.links)))).tolist():
        if has(pdag.links[y], x):
            if not orient_if_acyclic(pdag, x, y):
                orient_if_acyclic(pdag, y, x)
            propagate(pdag)
    return pdag.parents
