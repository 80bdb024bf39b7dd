"""From a CPDAG, and what is known about it, to a picture."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from evo_bn.drawing.layout import Pair, lay_out
from evo_bn.drawing.legend import legend_of
from evo_bn.drawing.shapes import Box, Line, Picture, with_marks_apart
from evo_bn.drawing.text import LINE_HEIGHT, width_of, wrapped
from evo_bn.errors import InputError
from evo_bn.graph.cpdag import Cpdag
from evo_bn.graph.distance import as_cpdag, distance
from evo_bn.graph.encoding import Arc, Names
from evo_bn.graph.knowledge import tier_numbers

Ends = frozenset[Hashable]


@dataclass(frozen=True)
class Annotated:
    """A class with all that a picture of it can show."""

    cpdag: Cpdag
    member: Sequence[Arc] = ()  # a DAG of the class, which decides which end of a link comes first
    strength_rows: Sequence[tuple[Hashable, Hashable, float, float]] | None = None
    tiers: Sequence[Sequence[Hashable]] = ()
    bits: Mapping[Ends, float] | None = None
    signs: Mapping[Ends, str] = field(default_factory=dict)
    labels: Mapping[Hashable, object] = field(default_factory=dict)

    @cached_property
    def strengths(self) -> dict[Ends, float] | None:
        rows = self.strength_rows
        return None if rows is None else {frozenset(row[:2]): row[2] for row in rows}

    @cached_property
    def directions(self) -> dict[Arc, float]:
        """Of the bootstrap runs that joined a pair, the share that had it this way round."""
        rows = self.strength_rows or ()
        return {(a, b): share for a, b, _, share in rows} | {(b, a): 1 - share for a, b, _, share in rows}

    @cached_property
    def disputed(self) -> set[Arc]:
        """The arcs that most bootstrap runs reverse."""
        return {arc for arc in self.cpdag.arcs if self.directions.get(arc, 1) < 0.5}

    @property
    def measures(self) -> Mapping[Ends, float] | None:
        """What widths show, and what a threshold applies to."""
        return self.bits if self.strengths is None else self.strengths

    def weight(self, edge: Arc) -> float | None:
        if self.measures is None:
            return None
        amount = self.measures.get(frozenset(edge), 0)
        return math.sqrt(min(amount, 1)) if self.strengths is None else amount


def picture_of(graph: Annotated, reference: object = None, threshold: float = 0) -> Picture:
    """Edges whose measure is below `threshold` are left out, before they are compared with `reference`."""
    names = Names(graph.cpdag.nodes)
    given = {names.index(name): label for name, label in graph.labels.items()}
    labels = [str(given.get(position, name)) for position, name in enumerate(names.names)]
    texts = list(map(wrapped, labels))
    sizes = [complex(max(map(width_of, lines)) + 18, len(lines) * LINE_HEIGHT + 12) for lines in texts]

    cpdag = _at_least(graph, threshold)
    edges = _plain_edges(cpdag, graph.disputed) if reference is None else _compared_edges(cpdag, reference)
    ends = [(names.index(a), names.index(b)) for (a, b), _, _ in edges]
    tiers = {v: int(number) for v, number in enumerate(tier_numbers(names, graph.tiers)) if number >= 0}
    arcs = [(names.index(a), names.index(b)) for a, b in graph.member or cpdag.arcs]
    layout = lay_out(
        sizes, ends, [directed for _, directed, _ in edges], _order(len(sizes), arcs, tiers), tiers
    )

    signs = graph.signs if reference is None else {}
    lines = [
        Line(
            pair,
            kind,
            None if kind == "deleted" else graph.weight(edge),
            route,
            signs.get(frozenset(edge), ""),
        )
        for pair, (edge, _, kind), route in zip(ends, edges, layout.routes, strict=True)
    ]
    width_means = "information, up to 1 bit" if graph.strengths is None else "bootstrap strength, up to 1"
    boxes = list(map(Box, names.names, labels, texts, layout.centres, sizes, strict=True))
    return Picture(
        layout.size, boxes, with_marks_apart(lines), legend_of(lines, reference is not None, width_means)
    )


def _at_least(graph: Annotated, threshold: float) -> Cpdag:
    if not threshold:
        return graph.cpdag
    if (measures := graph.measures) is None:
        raise InputError(
            "A threshold needs the edges' strengths or bits, and a graph without tables has neither."
        )
    arcs, links = (
        tuple(edge for edge in edges if measures.get(frozenset(edge), 0) >= threshold)
        for edges in (graph.cpdag.arcs, graph.cpdag.links)
    )
    return Cpdag(graph.cpdag.nodes, arcs, links)


def _plain_edges(cpdag: Cpdag, disputed: set[Arc]) -> list[tuple[Arc, bool, str]]:
    """Each edge, whether it gets an arrowhead, and its kind."""
    arcs = [(arc, False, "disputed") if arc in disputed else (arc, True, "arc") for arc in cpdag.arcs]
    return arcs + [(link, False, "link") for link in cpdag.links]


def _compared_edges(cpdag: Cpdag, other: object) -> list[tuple[Arc, bool, str]]:
    reference = as_cpdag(other)
    difference, true_arcs = distance(cpdag, reference), set(reference.arcs)
    kinds = dict.fromkeys(difference.added, "added") | dict.fromkeys(difference.inverted, "inverted")
    ours = [(edge, directed, kinds.get(edge, "same")) for edge, directed, _ in _plain_edges(cpdag, set())]
    return ours + [(edge, edge in true_arcs, "deleted") for edge in difference.deleted]


def _order(nodes: int, arcs: Iterable[Pair], tiers: Mapping[int, int]) -> Sequence[int]:
    """By tier, and then parents first. A variable in no tier goes with the latest of its parents."""
    parents: dict[int, list[int]] = {node: [] for node in range(nodes)}
    for parent, child in arcs:
        parents[child].append(parent)
    try:
        order = list(TopologicalSorter(parents).static_order())
    except CycleError:  # A `Cpdag` that a user put together is still worth seeing.
        order = list(parents)
    levels = dict(tiers)
    for node in order:
        levels.setdefault(node, max((levels.get(parent, 0) for parent in parents[node]), default=0))
    return sorted(order, key=levels.__getitem__)
