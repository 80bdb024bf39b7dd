"""A CPDAG as boxes and lines with their places and styles, ready for SVG or matplotlib."""

import textwrap
import unicodedata
from collections.abc import Hashable, Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from evo_bn.drawing.layout import Pair, Point, Route, lay_out
from evo_bn.graph.cpdag import Cpdag
from evo_bn.graph.distance import distance
from evo_bn.graph.encoding import Arc

FONT_SIZE, LINE_HEIGHT = 12, 14
INK, BOX_FILL, BOX_BORDER = "#1c2733", "#f3f6fa", "#93a3b5"
# Told apart by colour-blind readers too. A missing edge is also dashed.
COLOURS = {
    "arc": "#3d4a59",
    "link": "#1779c4",
    "same": "#8794a3",
    "added": "#d9480f",
    "missing": "#0072b2",
    "inverted": "#a83fb0",
}
Weights = Mapping[frozenset[Hashable], float]


class Box(NamedTuple):
    name: Hashable
    lines: list[str]
    centre: Point
    size: Point


class Line(NamedTuple):
    ends: Pair  # positions of boxes
    kind: str  # a key of COLOURS
    weight: float | None  # from 0 to 1
    route: Route

    @property
    def width(self) -> float:
        return 1.4 if self.weight is None else 0.7 + 2.5 * self.weight

    @property
    def head(self) -> list[Point]:
        """The corners of the arrowhead; none for a link."""
        tip, base = self.route.tip, self.route.curve[-1]
        if tip is None or tip == base:
            return []
        wing = (tip - base) / abs(tip - base) * (2.8j + 0.6j * self.width)
        return [tip, base + wing, base - wing]


class Picture(NamedTuple):
    size: Point
    boxes: list[Box]
    lines: list[Line]


def picture_of(
    cpdag: Cpdag, member: Sequence[Arc] = (), weights: Weights | None = None, reference: Cpdag | None = None
) -> Picture:
    """The arcs of `member`, a DAG of the class, decide which end of a link comes first."""
    position = {name: index for index, name in enumerate(cpdag.nodes)}
    edges = _edges(cpdag, reference)
    ends = [(position[a], position[b]) for (a, b), _, _ in edges]
    texts = [_wrapped(name) for name in cpdag.nodes]
    sizes = [complex(max(map(_width, lines)) + 18, len(lines) * LINE_HEIGHT + 12) for lines in texts]
    order = _order(len(position), [(position[a], position[b]) for a, b in member or cpdag.arcs])
    layout = lay_out(sizes, ends, [directed for _, directed, _ in edges], order)
    lines = [
        Line(
            pair,
            kind,
            None if weights is None or kind == "missing" else weights.get(frozenset(edge), 0),
            route,
        )
        for pair, (edge, _, kind), route in zip(ends, edges, layout.routes, strict=True)
    ]
    return Picture(layout.size, list(map(Box, cpdag.nodes, texts, layout.centres, sizes)), lines)


def _edges(cpdag: Cpdag, reference: Cpdag | None) -> list[tuple[Arc, bool, str]]:
    """Each edge, whether it is directed, and its kind."""
    edges = [(arc, True, "arc") for arc in cpdag.arcs] + [(link, False, "link") for link in cpdag.links]
    if reference is None:
        return edges
    difference, true_arcs = distance(cpdag, reference), set(reference.arcs)
    kinds = dict.fromkeys(difference.added, "added") | dict.fromkeys(difference.inverted, "inverted")
    missing = [(edge, edge in true_arcs, "missing") for edge in difference.deleted]
    return [(edge, directed, kinds.get(edge, "same")) for edge, directed, _ in edges] + missing


def _order(nodes: int, arcs: Iterable[Pair]) -> Sequence[int]:
    sorter: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(range(nodes), ()))
    for parent, child in arcs:
        sorter.add(child, parent)
    try:
        return list(sorter.static_order())
    except CycleError:  # A `Cpdag` that a user put together is still worth seeing.
        return range(nodes)


def printable(name: Hashable) -> str:
    """The name without the control characters that XML cannot hold."""
    return "".join(" " if unicodedata.category(c) in ("Cc", "Cs", "Cn") else c for c in str(name))


def _wrapped(name: Hashable) -> list[str]:
    return textwrap.wrap(printable(name), 24, max_lines=3, placeholder="…") or [""]


def _width(text: str) -> float:
    """An estimate that errs on the wide side, since the font is the viewer's."""
    return FONT_SIZE * sum(map(_ems, text))


def _ems(character: str) -> float:
    if character in "MWmw@%" or unicodedata.east_asian_width(character) in "WF":
        return 1.0
    if character in "Iijlft.,' ()":
        return 0.36
    return 0.73 if character.isupper() else 0.6
