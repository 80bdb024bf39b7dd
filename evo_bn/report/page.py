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
from evo_bn.report.charts import PALETTE, Chart, convergence_chart, operator_charts
from evo_bn.report.subject import Shown, Subject
from evo_bn.report.variables import describe
from evo_bn.results.record import plain
from evo_bn.results.result import Result

_TEMPLATES = Path(__file__).parent / "templates"
_SCRIPTS = ("elements", "view", "tables", "charts", "choosing")


def write_report(
    shown: Shown,
    path: str | PathLike[str],
    reference: Shown | None = None,
    title: str = "Bayesian network",
    *,
    labels: Mapping[Any, object] | None = None,
    svg: str | PathLike[str] | None = None,
) -> None:
    """Write the page for a result, a network or a graph. With a reference, the differences are marked.

    `labels` maps names to the text to show. `svg` is a path for the graph alone.
    """
    subject = Subject.of(shown, labels)
    picture = picture_of(subject.graph, reference)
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
        svg=drawing,
        run=_run(subject.result) if subject.result else None,
        data={
            "size": (picture.size.real, picture.size.imag),
            "nodes": _nodes(subject, picture),
            "edges": _edges(subject.graph, picture),
            "search": _charts(subject.result),
            "palette": PALETTE,
        },
        style=(_TEMPLATES / "report.css").read_text("utf-8"),
        script="\n".join((_TEMPLATES / f"{name}.js").read_text("utf-8") for name in _SCRIPTS),
    )
    for target, text in ((path, page), (svg, drawing)):
        if target is not None:
            with atomic(Path(target)) as temporary:
                temporary.write_text(text, "utf-8", errors="replace")


def _run(result: Result) -> dict[str, Any]:
    settings = {name: value for name, value in plain(result.settings).items() if value not in (None, [])}
    call = "".join(f"    {name}={value!r},\n" for name, value in settings.items())
    joined = {frozenset(edge) for edge in result.cpdag.arcs + result.cpdag.links}
    return {
        "result": result,
        "command": result.command or f"evo_bn.learn(\n    data,\n{call})",
        "settings": {name: json.dumps(value, ensure_ascii=False) for name, value in settings.items()},
        "rivals": [
            row for row in result.strength_rows or () if row[2] >= 0.3 and frozenset(row[:2]) not in joined
        ],
    }


def _charts(result: Result | None) -> dict[str, list[dict[str, Any]]]:
    """By the place in the page where they go."""
    if result is None:
        return {}
    charts = {
        "scores": [convergence_chart(result.history)],
        "operator-charts": operator_charts(result.history),
    }
    return {place: [_chart(chart) for chart in own if chart.series] for place, own in charts.items()}


def _chart(chart: Chart) -> dict[str, Any]:
    series = [{"name": own.name, "x": own.x.tolist(), "y": own.y.round(3).tolist()} for own in chart.series]
    return {"title": chart.title, "y": {"span": [0] * chart.of_shares}, "series": series}


def _nodes(subject: Subject, picture: Picture) -> list[dict[str, Any]]:
    network = subject.network
    return [
        {"name": box.label, **(describe(network, v) if network else {})}
        for v, box in enumerate(picture.boxes)
    ]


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
