"""How far one equivalence class is from another."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from evo_bn.errors import InputError
from evo_bn.graph.cpdag import Cpdag
from evo_bn.graph.encoding import Arc


@dataclass(frozen=True)
class Distance:
    added: tuple[Arc, ...]  # only in the learned graph
    deleted: tuple[Arc, ...]  # only in the reference
    inverted: tuple[Arc, ...]  # in both, but reversed, or an arc in one and a link in the other
    shared_arcs: int
    shared_links: int

    @property
    def hamming(self) -> int:
        return len(self.added) + len(self.deleted) + len(self.inverted)


def distance(learned: Any, reference: Any) -> Distance:
    """Each graph is a `Cpdag`, a `Result`, a `Network` or a `networkx.DiGraph`."""
    learned, reference = as_cpdag(learned), as_cpdag(reference)
    if unmatched := set(learned.nodes) ^ set(reference.nodes):
        listed = ", ".join(sorted(map(repr, unmatched))[:10])
        raise InputError(f"The graphs have different variables. In only one of them: {listed}.")
    ours, theirs = _edges(learned), _edges(reference)
    arcs = set(learned.arcs) & set(reference.arcs)
    links = set(map(frozenset, learned.links)) & set(map(frozenset, reference.links))
    return Distance(
        added=tuple(edge for ends, edge in ours.items() if ends not in theirs),
        deleted=tuple(edge for ends, edge in theirs.items() if ends not in ours),
        inverted=tuple(
            edge for ends, edge in ours.items() if ends in theirs and edge not in arcs and ends not in links
        ),
        shared_arcs=len(arcs),
        shared_links=len(links),
    )


def as_cpdag(graph: Any) -> Cpdag:
    """A result's class has the directions that its constraints force."""
    if isinstance(cpdag := getattr(graph, "cpdag", graph), Cpdag):
        return cpdag
    if hasattr(graph, "predecessors"):
        return Cpdag.of(graph)
    if hasattr(graph, "names") and hasattr(graph, "arcs"):
        return Cpdag.from_arcs(graph.names, graph.arcs)
    raise InputError(f"Give a Result, a Network, a Cpdag or a DiGraph, not {type(graph).__name__}.")


def _edges(graph: Cpdag) -> dict[frozenset[Hashable], Arc]:
    return {frozenset(edge): edge for edge in graph.arcs + graph.links}
