"""Where a graph's boxes and curves go, from Graphviz's layered layout. Units are points, and y runs down."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

Point = complex  # x + yj, which makes the geometry short
Pair = tuple[int, int]

ARROW_LENGTH = 9.0
_MARGIN = 10 + 10j
_POINTS_PER_INCH = 72
# Graphviz's time grows quickly with the layers that edges cross, summed over the edges.
# Beyond this sum, the longest edges are left out of the layout and drawn straight.
_MOST_CROSSED_LAYERS = 5_000


class Route(NamedTuple):
    curve: list[Point]  # a start, then three points for each cubic Bézier piece
    tip: Point | None  # of the arrowhead, whose base is the end of the curve


class Layout(NamedTuple):
    size: Point
    centres: list[Point]
    routes: list[Route]


def lay_out(
    sizes: Sequence[Point], edges: Sequence[Pair], directed: Sequence[bool], order: Sequence[int]
) -> Layout:
    """Place boxes of these sizes, so that edges run from early in `order` to late."""
    from pygraphviz import AGraph

    rank = {node: position for position, node in enumerate(order)}
    forward = [(a, b) if rank[a] < rank[b] else (b, a) for a, b in edges]
    layers = _layers(forward, rank)
    spans = sorted((layers[b] - layers[a], edge) for edge, (a, b) in enumerate(forward))
    totals = accumulate(span for span, _ in spans)
    routed = {edge for (_, edge), total in zip(spans, totals, strict=True) if total <= _MOST_CROSSED_LAYERS}

    # Graphviz sees numbers only, never a user's text.
    lines = [_header(sizes, [layers[node] for node in {node for edge in edges for node in edge}])]
    for node, size in enumerate(sizes):
        lines.append(
            f"{node} [width={size.real / _POINTS_PER_INCH:.3f} height={size.imag / _POINTS_PER_INCH:.3f}]"
        )
    for edge in sorted(routed):
        way = "none" if not directed[edge] else "forward" if forward[edge] == edges[edge] else "back"
        lines.append(f"{forward[edge][0]} -> {forward[edge][1]} [dir={way}]")
    graph = AGraph(string="digraph {" + "\n".join(lines) + "}")
    graph.layout("dot")

    left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))
    shift = complex(-left, top) + _MARGIN
    centres = [_point(graph.get_node(node).attr["pos"], shift) for node in range(len(sizes))]
    routes = [
        _route(graph.get_edge(*forward[edge]).attr["pos"], shift, backwards=forward[edge] != (a, b))
        if edge in routed
        else _straight(centres[a], sizes[a], centres[b], sizes[b], directed[edge])
        for edge, (a, b) in enumerate(edges)
    ]
    return Layout(complex(right - left, top - bottom) + 2 * _MARGIN, centres, routes)


def _layers(forward: Sequence[Pair], rank: dict[int, int]) -> dict[int, int]:
    layers = dict.fromkeys(rank, 0)
    for a, b in sorted(forward, key=lambda edge: rank[edge[0]]):
        layers[b] = max(layers[b], layers[a] + 1)
    return layers


def _header(sizes: Sequence[Point], layers: Sequence[int]) -> str:
    """Top to bottom, unless the layers are so full that left to right comes nearer a screen's shape."""
    crowd, depth = max(Counter(layers).values(), default=0), max(layers, default=0) + 1
    box = sum(sizes) / len(sizes)
    sideways = crowd > 8 and crowd * (box.real + 14) > 3 * depth * (box.imag + 36)
    spacing = "rankdir=LR nodesep=.14 ranksep=.9" if sideways else "nodesep=.22 ranksep=.45"
    effort = (
        "nslimit=.2 mclimit=.1" if len(sizes) > 400 else "nslimit=1 mclimit=.3" if len(sizes) > 120 else ""
    )
    # Fitting separate pieces into each other's gaps takes time in the square of their number.
    packing = "pack=14 packmode=array" if len(sizes) - len(layers) + layers.count(0) > 40 else "pack=14"
    return (
        f'graph [{packing} {spacing} {effort}] node [shape=box fixedsize=true label=""] '
        f"edge [arrowsize={ARROW_LENGTH / 10}]"
    )


def _point(text: str, shift: Point) -> Point:
    x, y = text.split(",")[-2:]
    return complex(float(x), -float(y)) + shift


def _route(spline: str, shift: Point, backwards: bool) -> Route:
    """Graphviz lists an arrow's tip first, marked by a letter."""
    words = spline.split()
    tip = _point(words.pop(0), shift) if words[0][0] in "se" else None
    curve = [_point(word, shift) for word in words]
    return Route(curve[::-1] if backwards else curve, tip)


def _straight(start: Point, start_size: Point, end: Point, end_size: Point, directed: bool) -> Route:
    heading = (end - start) / abs(end - start)
    start, tip = start + _to_border(start_size, heading), end - _to_border(end_size, heading)
    end = tip - heading * ARROW_LENGTH * directed
    return Route([start, start, end, end], tip if directed else None)


def _to_border(size: Point, heading: Point) -> Point:
    reaches = [(size.real, heading.real), (size.imag, heading.imag)]
    return heading * min(extent / 2 / abs(step) if step else math.inf for extent, step in reaches)
