"""Where a graph's boxes and curves go, from Graphviz's layered layout. Units are points, and y runs down."""

import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

lazy from pygraphviz import AGraph

Point = complex  # x + yj, which makes the geometry short
Pair = tuple[int, int]

ARROW_LENGTH = 9.0
_MARGIN = 10 + 10j
_POINTS_PER_INCH = 72
# Graphviz's time grows quickly with the layers that edges cross, summed over the edges.
# Beyond this sum, the longest edges are left out of the layout and drawn straight.
_MOST_CROSSED_LAYERS = 5_000
_LOOSE_PER_LAYER = 8  # of a tier's boxes without edges


class Route(NamedTuple):
    curve: list[Point]  # a start, then three points for each cubic Bézier piece
    tip: Point | None  # of the arrowhead, whose base is the end of the curve


class Layout(NamedTuple):
    size: Point
    centres: list[Point]
    routes: list[Route]


def lay_out(
    sizes: Sequence[Point],
    edges: Sequence[Pair],
    directed: Sequence[bool],
    order: Sequence[int],
    tiers: Mapping[int, int],
) -> Layout:
    """Place boxes of these sizes, so that edges run from early in `order` to late.

    `tiers` gives some boxes a number that never falls along `order`. Each tier gets layers of its own.
    """
    rank = {node: position for position, node in enumerate(order)}
    forward = [(a, b) if rank[a] < rank[b] else (b, a) for a, b in edges]
    layers = _layers(forward, order, tiers)
    arrows = {
        forward[edge]: "none" if not directed[edge] else "forward" if forward[edge] == edges[edge] else "back"
        for edge in _affordable([layers[b] - layers[a] for a, b in forward])
    }
    corner, centres, routes = _ask_graphviz(sizes, layers, arrows, tiers) if layers else (_MARGIN, {}, {})
    centres |= _in_rows({node: size for node, size in enumerate(sizes) if node not in layers}, corner)
    corners = [corner, *(centres[node] + size / 2 for node, size in enumerate(sizes))]
    return Layout(
        complex(max(point.real for point in corners), max(point.imag for point in corners)) + _MARGIN,
        [centres[node] for node in range(len(sizes))],
        [
            routes.get((a, b)) or _straight(centres[a], sizes[a], centres[b], sizes[b], directed[edge])
            for edge, (a, b) in enumerate(edges)
        ],
    )


def _layers(forward: Sequence[Pair], order: Sequence[int], tiers: Mapping[int, int]) -> dict[int, int]:
    """The layer of each node that has an edge or a tier."""
    parents: dict[int, list[int]] = {node: [] for edge in forward for node in edge}
    for a, b in forward:
        parents[b].append(a)
    layers: dict[int, int] = {}
    floors: dict[int, int] = {}  # each tier's first layer
    loose: Counter[int] = Counter()
    for node in order:
        if node in parents:
            layers[node] = max((layers[parent] + 1 for parent in parents[node]), default=0)
        if (tier := tiers.get(node)) is None:
            continue
        if tier not in floors:
            floors[tier] = max(
                (layers[other] + 1 for other in layers if tiers.get(other, tier) < tier), default=0
            )
        if node in parents:
            layers[node] = max(layers[node], floors[tier])
        else:
            layers[node] = floors[tier] + loose[tier] // _LOOSE_PER_LAYER
            loose[tier] += 1
    return dict(sorted(layers.items()))


def _affordable(spans: Sequence[int]) -> list[int]:
    shortest_first = sorted(range(len(spans)), key=spans.__getitem__)
    totals = accumulate(spans[edge] for edge in shortest_first)
    return sorted(shortest_first[: bisect(list(totals), _MOST_CROSSED_LAYERS)])


def _ask_graphviz(
    sizes: Sequence[Point], layers: dict[int, int], arrows: dict[Pair, str], tiers: Mapping[int, int]
) -> tuple[Point, dict[int, Point], dict[Pair, Route]]:
    """The far corner, the centres, and the routes by their ends. Graphviz never sees a user's text."""
    inches = {node: sizes[node] / _POINTS_PER_INCH for node in layers}
    lines = [
        _header(sum(sizes) / len(sizes), list(layers.values()), len(arrows), bool(tiers)),
        *(f"{node} [width={size.real:.3f} height={size.imag:.3f}]" for node, size in inches.items()),
        *(f"{a} -> {b} [dir={way}]" for (a, b), way in arrows.items()),
        *_rungs({node: layers[node] for node in tiers}, max(layers.values())),
    ]
    graph = AGraph(string="digraph {" + "\n".join(lines) + "}")
    graph.layout("dot")
    left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))
    shift = complex(-left, top) + _MARGIN
    centres = {node: _point(graph.get_node(node).attr["pos"], shift) for node in layers}
    routes = {}
    for a, b in arrows:
        curve, tip = _route(graph.get_edge(a, b).attr["pos"], shift)
        routes[a, b], routes[b, a] = Route(curve, tip), Route(curve[::-1], tip)
    return complex(right - left, top - bottom) + _MARGIN, centres, routes


def _rungs(pinned: Mapping[int, int], last: int) -> Iterator[str]:
    """An unseen ladder with a rung for each layer, which holds the pinned nodes in theirs."""
    beside = defaultdict(list)
    for node, layer in pinned.items():
        beside[layer].append(str(node))
    layers = range(last + 1 if pinned else 0)
    yield from (f"{{rank=same rung{n} [width=0 height=0] {' '.join(beside[n])}}}" for n in layers)
    yield from (f"rung{a} -> rung{b}" for a, b in pairwise(layers))


def _header(box: Point, layers: Sequence[int], edges: int, tiered: bool) -> str:
    """Top to bottom, unless the layers are so full that left to right comes nearer a screen's shape."""
    # Roots do not crowd the first layer: Graphviz moves each down to its children.
    crowd, depth = max(Counter(layer for layer in layers if layer or tiered).values()), max(layers) + 1
    sideways = crowd > 8 and crowd * (box.real + 16) > 1.3 * depth * (box.real + 65)
    spacing = "rankdir=LR nodesep=.14 ranksep=.9" if sideways else "nodesep=.22 ranksep=.45"
    effort = "nslimit=.2 mclimit=.1" if edges > 500 else "nslimit=1 mclimit=.3" if edges > 150 else ""
    # Fitting separate pieces into each other's gaps takes time in the square of their number.
    packing = "" if tiered else "pack=14 packmode=array" if layers.count(0) > 40 else "pack=14"
    return (
        f'graph [{packing} {spacing} {effort}] node [shape=box fixedsize=true label=""] '
        f"edge [arrowsize={ARROW_LENGTH / 10}]"
    )


def _in_rows(sizes: dict[int, Point], corner: Point) -> dict[int, Point]:
    """The centres of boxes without edges, in rows below the rest."""
    gap, height = 12, max((size.imag for size in sizes.values()), default=0)
    width = max(corner.real, 400, math.sqrt(1.5 * (height + gap) * sum(s.real + gap for s in sizes.values())))
    centres, x, y = {}, _MARGIN.real, corner.imag + gap
    for node, size in sizes.items():
        if x + size.real > width:
            x, y = _MARGIN.real, y + height + gap
        centres[node] = complex(x + size.real / 2, y + height / 2)
        x += size.real + gap
    return centres


def _point(text: str, shift: Point) -> Point:
    x, y = text.split(",")[-2:]
    return complex(float(x), -float(y)) + shift


def _route(spline: str, shift: Point) -> Route:
    """Graphviz lists an arrow's tip first, marked by a letter."""
    words = spline.split()
    tip = _point(words.pop(0), shift) if words[0][0] in "se" else None
    curve = [_point(word, shift) for word in words]
    return Route(curve, tip)


def _straight(start: Point, start_size: Point, end: Point, end_size: Point, directed: bool) -> Route:
    heading = (end - start) / abs(end - start)
    start, tip = start + _to_border(start_size, heading), end - _to_border(end_size, heading)
    end = tip - heading * ARROW_LENGTH * directed
    return Route([start, start, end, end], tip if directed else None)


def _to_border(size: Point, heading: Point) -> Point:
    reaches = [(size.real, heading.real), (size.imag, heading.imag)]
    return heading * min(extent / 2 / abs(step) if step else math.inf for extent, step in reaches)
