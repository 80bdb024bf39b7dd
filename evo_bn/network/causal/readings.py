"""The ways to read an equivalence class causally that matter to one effect, and what each adjusts for.

As in the IDA method, they differ in which links point into the cause.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
lazy import networkx as nx

from evo_bn.errors import InputError
from evo_bn.graph.constraints import unconstrained
from evo_bn.graph.containers import as_digraph
from evo_bn.graph.cpdag import Cpdag
from evo_bn.graph.encoding import Arc, Names
from evo_bn.graph.pdag import Pdag, class_of, extend

_MOST_PARENT_SETS = 512


class Reading(NamedTuple):
    assumed: tuple[Arc, ...]  # the directions of the cause's links that it rests on
    adjusted: tuple[int, ...]
    has_path: bool  # whether arcs lead from the cause to the outcome
    ruled_out: bool  # whether the outcome comes before the cause


def readings(
    cpdag: Cpdag, arcs: tuple[Arc, ...], tiers: np.ndarray, cause: int, outcome: int
) -> list[Reading]:
    """`arcs` are those of one member, and `tiers` has a number or NaN for each variable."""
    found: dict[object, Reading] = {}
    for assumed, dag in _members(cpdag, arcs, cause):
        after, before = nx.descendants(dag, cause), nx.ancestors(dag, outcome)
        # The cause's parents are enough. The outcome's add precision, and cover a missed arc.
        on_paths = after & before | {outcome}
        others = {parent for node in on_paths for parent in dag.pred[node]} - after - {cause}
        adjusted = set(dag.pred[cause]) | {other for other in others if not tiers[other] > tiers[cause]}
        ruled_out = outcome not in after and (
            nx.has_path(dag, outcome, cause) or tiers[outcome] < tiers[cause]
        )
        reading = Reading(
            assumed, () if ruled_out else tuple(sorted(adjusted)), outcome in after, bool(ruled_out)
        )
        # Readings with the same `others` have the same effect, and so do all without a path.
        key = frozenset(others) if reading.has_path else None
        same = found.setdefault(key, reading)
        shared = tuple(arc for arc in same.assumed if arc in assumed)
        found[key] = (reading if same.ruled_out else same)._replace(assumed=shared)
    return sorted(found.values(), key=lambda reading: not reading.has_path)


def _members(cpdag: Cpdag, arcs: tuple[Arc, ...], cause: int) -> Iterator[tuple[tuple[Arc, ...], Any]]:
    """A DAG, by positions, for each way in which the class lets the cause's links point."""
    names, size = Names(cpdag.nodes), len(cpdag.nodes)
    positions = Names(range(size))
    name, whole_class = names.names[cause], class_of(names.rows(arcs))
    linked = [end for link in cpdag.links if name in link for end in link if end != name]
    rest = [arc for link in cpdag.links if name not in link for arc in (link, link[::-1])]
    # Two parents that are not joined would make a new v-structure.
    cliques = nx.enumerate_all_cliques(nx.Graph([*cpdag.arcs, *cpdag.links]).subgraph(linked))
    choices: list[list] = [[], *islice(cliques, _MOST_PARENT_SETS)]
    if len(choices) > _MOST_PARENT_SETS:
        raise InputError(
            f"The graph leaves too many directions open at {name!r}. Give tiers or required arcs."
        )
    for parents in choices:
        assumed = tuple((other, name) if other in parents else (name, other) for other in linked)
        pdag, rows = Pdag(names.rows([*cpdag.arcs, *assumed]), names.rows(rest)), names.rows(())
        has_member = extend(pdag, np.arange(size), unconstrained(size), rows)
        if has_member and np.array_equal(class_of(rows), whole_class):
            yield assumed, as_digraph(positions, positions.arcs(rows))
