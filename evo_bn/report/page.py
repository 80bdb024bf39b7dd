"""report.html: one file that opens without a network."""

import json
from collections import Counter
from collections.abc import Hashable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from evo_bn.data.labels import counted
from evo_bn.drawing.picture import COLOURS, Picture
from evo_bn.drawing.svg import to_svg
from evo_bn.files import atomic
from evo_bn.network.network import Network
from evo_bn.report import axes
from evo_bn.report.charts import convergence_chart, operator_charts
from evo_bn.report.subject import Shown, Subject
from evo_bn.results.record import plain
from evo_bn.results.result import Result

_TEMPLATES = Path(__file__).parent / "templates"
_MOST_ROWS, _MOST_CELLS = 250, 300_000  # of one table of probabilities, and of all together


def write_report(
    shown: Shown, path: str | PathLike[str], reference: "Shown | None" = None, title: str = "Bayesian network"
) -> None:
    """Write the page for a result, a network or a graph. With a reference, the differences are in colour."""
    subject = Subject.of(shown, plain=reference is not None)
    picture, bits = subject.draw(reference)
    templates = Environment(loader=FileSystemLoader(_TEMPLATES), autoescape=True, undefined=StrictUndefined)
    templates.filters["counted"] = counted
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = templates.get_template("report.html").render(
        title=title,
        subject=subject,
        compared=reference is not None,
        kinds=Counter(line.kind for line in picture.lines),
        colours=COLOURS,
        axes=axes,
        svg=to_svg(picture),
        run=_run(subject.result) if subject.result else None,
        data={"nodes": _nodes(subject), "edges": _edges(subject, picture, bits)},
        style=(_TEMPLATES / "report.css").read_text("utf-8"),
        script=(_TEMPLATES / "report.js").read_text("utf-8"),
    )
    with atomic(Path(path)) as temporary:
        temporary.write_text(page, "utf-8", errors="replace")


def _run(result: Result) -> dict[str, Any]:
    charts = [convergence_chart(result.history), *operator_charts(result.history)]
    settings = {name: value for name, value in plain(result.settings).items() if value not in (None, [])}
    call = "".join(f"    {name}={value!r},\n" for name, value in settings.items())
    joined = {frozenset(edge) for edge in result.cpdag.arcs + result.cpdag.links}
    return {
        "result": result,
        "charts": [axes.plotted(chart) for chart in charts if chart.series],
        "command": result.command or f"evo_bn.learn(\n    data,\n{call})",
        "settings": {name: json.dumps(value, ensure_ascii=False) for name, value in settings.items()},
        "rivals": [
            row for row in result.strength_rows or () if row[2] >= 0.3 and frozenset(row[:2]) not in joined
        ],
    }


def _nodes(subject: Subject) -> list[dict[str, Any]]:
    names, network = subject.cpdag.nodes, subject.network
    return [{"name": str(name), **(_table(network, v) if network else {})} for v, name in enumerate(names)]


def _table(network: Network, variable: int) -> dict[str, Any]:
    rows = network.tables[variable].reshape(-1, network.arities[variable])
    shown = max(1, min(_MOST_ROWS, _MOST_CELLS // len(network.names) // rows.shape[1]))
    return {
        "states": list(map(str, network.states[variable])),
        "parents": network.parents[variable],
        "rows": rows[:shown].round(3).tolist(),
        "allRows": len(rows),
    }


def _edges(
    subject: Subject, picture: Picture, bits: Mapping[frozenset[Hashable], float]
) -> list[dict[str, Any]]:
    """In the order of the picture's lines."""
    directions: dict[tuple[Hashable, Hashable], float] = {}
    for a, b, _, direction in (subject.result and subject.result.strength_rows) or ():
        directions[a, b], directions[b, a] = direction, 1 - direction
    edges = []
    for line in picture.lines:
        a, b = (picture.boxes[end].name for end in line.ends)
        measures = {
            "bits": bits.get(frozenset((a, b))),
            "strength": line.weight if subject.bootstrapped else None,
            "direction": directions.get((a, b)),
        }
        known = {name: round(float(value), 3) for name, value in measures.items() if value is not None}
        edges.append({"ends": line.ends, "directed": line.route.tip is not None, "kind": line.kind, **known})
    return edges
