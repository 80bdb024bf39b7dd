"""How much of the true graph a search recovered."""

import os
from collections.abc import Hashable, Sequence, Set
from functools import cache

import numpy as np
lazy from gadjid import parent_aid

from evo_bn.graph.cpdag import Cpdag
from evo_bn.graph.distance import distance
from evo_bn.graph.encoding import Arc, Names

Measures = dict[str, float]
_first_process = cache(os.getpid)


def edge_measures(learned: Cpdag, true: Cpdag | None) -> Measures:
    arcs, links = len(learned.arcs), len(learned.links)
    measures: Measures = {"edges": arcs + links, "arcs": arcs, "links": links}
    if true is None:
        return measures
    apart = distance(learned, true)
    measures |= {name: len(getattr(apart, name)) for name in ("added", "deleted", "inverted")}
    measures |= {name: getattr(apart, name) for name in ("hamming", "shared_arcs", "shared_links")}
    pairs = (set(map(frozenset, graph.arcs + graph.links)) for graph in (learned, true))
    return measures | _retrieval("adjacency", *pairs) | _retrieval("arrowhead", {*learned.arcs}, {*true.arcs})


def _retrieval(what: str, found: Set[object], true: Set[object]) -> Measures:
    """A share of nothing is left out."""
    totals = {"precision": len(found), "recall": len(true), "f1": (len(found) + len(true)) / 2}
    return {f"{what}_{name}": len(found & true) / total for name, total in totals.items() if total}


def intervention_distance(nodes: Sequence[Hashable], learned: Sequence[Arc], true: Sequence[Arc]) -> Measures:
    """The parent adjustment identification distance (Henckel et al., 2024) between two DAGs' classes."""
    # gadjid's threads do not survive a fork, after which a call would wait for ever.
    if len(nodes) < 2 or _first_process() != os.getpid():
        return {}
    names = Names(nodes)
    classes = (Cpdag.from_arcs(nodes, arcs) for arcs in (true, learned))
    matrices = ((names.flags(own.arcs) + 2 * names.flags(own.links)).astype(np.int8) for own in classes)
    return {"intervention_distance": parent_aid(*matrices, edge_direction="from column to row")[1]}
