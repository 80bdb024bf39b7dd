"""A result or a comparison in a screenful of text."""

from evo_bn.cli.console import aligned
from evo_bn.data.labels import counted, listed
from evo_bn.drawing.picture import Annotated
from evo_bn.graph.cpdag import Cpdag
from evo_bn.graph.distance import Distance
from evo_bn.graph.encoding import Arc
from evo_bn.results.result import Result

_MOST_EDGES = 60
_LISTED = "no rows", "as listed"  # for a run on a file of scores


def describe_result(result: Result) -> list[str]:
    cpdag = result.cpdag
    rows, score = (counted(result.rows, "row"), result.settings["score"]["name"]) if result.rows else _LISTED
    return [
        f"{counted(len(result.nodes), 'variable')}, {rows}: "
        f"{counted(len(cpdag.arcs), 'arc')} (->) and {counted(len(cpdag.links), 'link')} (--, either way).",
        f"Score ({score}): {result.score:,.2f}",
        result.why_stopped,
    ]


def list_edges(result: Result) -> list[str]:
    cpdag = result.cpdag
    edges = sorted(cpdag.arcs + cpdag.links, key=lambda edge: [str(name).casefold() for name in edge])
    rows = [_edge(cpdag, edge) for edge in edges[:_MOST_EDGES]]
    if (strengths := result.edge_strengths) is not None:
        disputed = Annotated(cpdag, strength_rows=result.strength_rows).disputed
        rows = [
            (a, "-?" if (a, b) in disputed else way, b, f"strength {strengths.get(frozenset((a, b)), 0):.2f}")
            for a, way, b in rows
        ]
    lines = aligned(rows, "  ")
    if len(edges) > _MOST_EDGES:
        lines.append(f"  ... and {len(edges) - _MOST_EDGES:,} more in cpdag.csv")
    if any(row[1] == "-?" for row in rows):
        lines.append("-? is an arc that most bootstrap runs reverse.")
    joined = {name for edge in edges for name in edge}
    if alone := [name for name in result.nodes if name not in joined]:
        lines.append(f"Joined to nothing: {listed(alone, 10)}.")
    return lines


def describe_distance(distance: Distance, learned: Cpdag, reference: Cpdag) -> list[str]:
    kinds = (
        ("added", distance.added, learned),
        ("deleted", distance.deleted, reference),
        ("inverted", distance.inverted, learned),
    )
    counts = ", ".join(f"{len(edges)} {kind}" for kind, edges, _ in kinds)
    return [
        f"Hamming distance: {distance.hamming} ({counts})",
        f"In common: {counted(distance.shared_arcs, 'arc')} and {counted(distance.shared_links, 'link')}",
        *aligned([(kind, *_edge(graph, edge)) for kind, edges, graph in kinds for edge in edges], "  "),
    ]


def _edge(cpdag: Cpdag, edge: Arc) -> tuple[object, ...]:
    return edge[0], "--" if edge in cpdag.links else "->", edge[1]
