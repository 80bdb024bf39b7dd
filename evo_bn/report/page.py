"""report.html: one file that opens without a network."""

import json
from collections import Counter
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from evo_bn.data.labels import counted
from evo_bn.drawing.picture import Annotated, picture_of
from evo_bn.drawing.shapes import Picture
from evo_bn.drawing.svg import strokes, to_svg
from evo_bn.files import atomic
from evo_bn.network.network import Network
from evo_bn.report import axes
from evo_bn.report.charts import convergence_chart, operator_charts
from evo_bn.report.subject import Shown, Subject, reference_class
from evo_bn.results.record import plain
from evo_bn.results.result import Result

_TEMPLATES = Path(__file__).parent / "templates"
_SCRIPTS = ("elements", "view", "tables", "choosing")
_MOST_ROWS, _MOST_CELLS = 250, 300_000  # of one table of probabilities, and of all together


def write_report(
    shown: Shown,
    path: str | PathLike[str],
    reference: "Shown | None" = None,
    title: str = "Bayesian network",
    *,
    labels: Mapping[Any, object] | None = None,
    svg: str | PathLike[str] | None = None,
) -> None:
    """Write the page for a result, a network or a graph. With a reference, the differences are marked.

    `labels` maps names to the text to show. `svg` is a path for the graph alone.
    """
    subject = Subject.of(shown, labels)
    picture = picture_of(subject.graph, reference_class(reference))
    drawing = to_svg(picture)
    templates = Environment(loader=FileSystemLoader(_TEMPLATES), autoescape=True, undefined=StrictUndefined)
    templates.filters |= {"counted": counted, "strokes": strokes}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = templates.get_template("report.html").render(
        title=title,
        subject=subject,
        compared=reference is not None,
        kinds=Counter(line.kind for line in picture.lines),
        legend=picture.legend,
        axes=axes,
        svg=drawing,
        run=_run(subject.result) if subject.result else None,
        data={
            "size": (picture.size.real, picture.size.imag),
            "nodes": _nodes(subject, picture),
            "edges": _edges(subject.graph, picture),
        },
        style=(_TEMPLATES / "report.css").read_text("utf-8"),
        script="\n".join((_TEMPLATES / f"{name}.js").read_text("utf-8") for name in _SCRIPTS),
    )
    for target, text in ((path, page), (svg, drawing)):
        if target is not None:
            with atomic(Path(target)) as temporary:
                temporary.write_text(text, "utf-8", errors="replace")


def _run(result: Result) -> dict[str, Any]:
    scores = convergence_chart(result.history)
    settings = {name: value for name, value in plain(result.settings).items() if value not in (None, [])}
    call = "".join(f"    {name}={value!r},\n" for name, value in settings.items())
    joined = {frozenset(edge) for edge in result.cpdag.arcs + result.cpdag.links}
    return {
        "result": result,
        "scores": axes.plotted(scores) if scores.series else None,
        "operators": list(map(axes.plotted, operator_charts(result.history))),
        "command": result.command or f"evo_bn.learn(\n    data,\n{call})",
        "settings": {name: json.dumps(value, ensure_ascii=False) for name, value in settings.items()},
        "rivals": [
            row for row in result.strength_rows or () if row[2] >= 0.3 and frozenset(row[:2]) not in joined
        ],
    }


def _nodes(subject: Subject, picture: Picture) -> list[dict[str, Any]]:
    network = subject.network
    return [
        {"name": box.label, **(_table(network, v) if network else {})} for v, box in enumerate(picture.boxes)
    ]


def _table(network: Network, variable: int) -> dict[str, Any]:
    rows = network.tables[variable].reshape(-1, network.arities[variable])
    shown = max(1, min(_MOST_ROWS, _MOST_CELLS // len(network.names) // rows.shape[1]))
    return {
        "states": list(map(str, network.states[variable])),
        "parents": network.parents[variable],
        "rows": rows[:shown].round(3).tolist(),
        "allRows": len(rows),
    }


def _edges(graph: Annotated, picture: Picture) -> list[dict[str, Any]]:
    """In the order of the picture's lines."""
    edges = []
    for line in picture.lines:
        a, b = (picture.boxes[end].name for end in line.ends)
        measures = {
            "bits": (graph.bits or {}).get(frozenset((a, b))),
            "strength": None if graph.strengths is None else line.weight,
            "direction": graph.directions.get((a, b)),
        }
        known = {name: round(float(value), 3) for name, value in measures.items() if value is not None}
        directed = line.route.tip is not None or line.kind == "disputed"
        edges.append({"ends": line.ends, "directed": directed, "kind": line.kind, "sign": line.sign, **known})
    return edges
