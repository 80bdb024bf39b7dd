"""Plots as matplotlib figures. They leave pyplot's state alone; save one with `figure.savefig`."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, cast

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, FancyBboxPatch, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from evo_bn.drawing.picture import picture_of
from evo_bn.drawing.shapes import BOX_BORDER, BOX_FILL, INK, MARK_RADIUS, Box, Line, Picture
from evo_bn.drawing.text import FONT_SIZE
from evo_bn.errors import InputError
from evo_bn.graph.containers import as_groups
from evo_bn.report.charts import Chart, convergence_chart, operator_charts
from evo_bn.report.subject import Shown, Subject
from evo_bn.results.result import Result

_MOST_INCHES = 60  # A larger graph is scaled down, so that its bitmap fits in memory.
_LEGEND_WIDTH, _KEY_HEIGHT = 290, 14


def plot_graph(
    shown: Shown,
    reference: Shown | None = None,
    *,
    labels: Mapping[Any, object] | None = None,
    threshold: float = 0,
    tiers: Sequence[Sequence[Hashable]] | None = None,
    ax: Axes | None = None,
) -> Figure:
    """The CPDAG of a result, a network or a DAG. With a reference, the differences are marked.

    `labels` maps names to the text to show. Edges with a bootstrap strength below `threshold` are left out;
    without a bootstrap, it applies to their bits. `tiers` are laid out in order, by default a result's own.
    """
    if not isinstance(threshold, Real) or not threshold >= 0:
        raise InputError(f"The threshold is a number from 0 up, not {threshold!r}.")
    graph = Subject.of(shown, labels).graph
    if tiers is not None:
        graph = replace(graph, tiers=as_groups(tiers))
    picture = picture_of(graph, reference, threshold)
    width = max(picture.size.real, _LEGEND_WIDTH)
    height = picture.size.imag + (len(picture.legend) + 1) * _KEY_HEIGHT
    if ax is None:
        inches = min(1 / 72, _MOST_INCHES / max(width, height))
        ax = Figure((width * inches, height * inches)).add_axes((0, 0, 1, 1))
    left = (picture.size.real - width) / 2
    ax.set(xlim=(left, left + width), ylim=(height, 0), aspect="equal")
    ax.set_axis_off()
    ax.apply_aspect()
    _draw(ax, picture, scale=ax.bbox.width / ax.figure.dpi * 72 / width)
    return cast(Figure, ax.figure.figure)


def plot_convergence(result: Result) -> Figure:
    """The best and the mean score by generation."""
    return _plot([convergence_chart(result.history)])


def plot_operators(result: Result) -> Figure:
    """Each operator's weight, validity ratio and success ratio by generation."""
    if not (charts := operator_charts(result.history)):
        raise InputError("This run has no operator statistics: only the evolutionary algorithms keep them.")
    return _plot(charts)


def plot_front(result: Result) -> Figure:
    """The best score for each number of arcs, after `nsga2`."""
    if (front := result.front) is None:
        raise InputError("This run has no Pareto front: only the algorithm 'nsga2' finds one.")
    axes = (figure := Figure((8, 3.6), layout="constrained")).subplots()
    axes.plot(front["size"], front["score"], marker="o", markersize=3, drawstyle="steps-post")
    _label(axes, title="Score against size", xlabel="arcs", ylabel="score")
    return figure


def _draw(axes: Axes, picture: Picture, scale: float) -> None:
    """Fonts and line widths are in points, of which the picture's unit gets `scale`."""
    for line in picture.lines:
        _draw_line(axes, line, scale)
    for box in picture.boxes:
        _draw_box(axes, box, scale)
    if picture.legend:
        keys = [
            Line2D([], [], marker=">" * bool(line.head), markersize=7 * scale, **_pen(line, scale))
            for line, _ in picture.legend
        ]
        texts = [f"({line.mark}) {text}" if line.mark else text for line, text in picture.legend]
        axes.legend(keys, texts, loc="lower left", frameon=False, fontsize=9 * scale, handlelength=3.5)


def _pen(line: Line, scale: float) -> dict[str, Any]:
    # Matplotlib measures dashes in line widths.
    dashes = (0, [length / line.width for length in line.style.dashes]) if line.style.dashes else "-"
    return {"color": line.style.colour, "linewidth": line.width * scale, "linestyle": dashes}


def _draw_line(axes: Axes, line: Line, scale: float) -> None:
    curve, colour = [(point.real, point.imag) for point in line.route.curve], line.style.colour
    path = Path(curve, [Path.MOVETO] + [Path.CURVE4] * (len(curve) - 1))
    axes.add_artist(PathPatch(path, fill=False, **_pen(line, scale)))
    if line.head:
        axes.add_artist(Polygon([(point.real, point.imag) for point in line.head], color=colour, lw=0))
    if line.mark:
        x, y = line.spot.real, line.spot.imag
        axes.add_artist(Circle((x, y), MARK_RADIUS, facecolor="white", edgecolor=colour, lw=scale, zorder=2))
        axes.text(
            x, y, line.mark, size=8 * scale, weight="bold", color=INK, ha="center", va="center_baseline"
        )


def _draw_box(axes: Axes, box: Box, scale: float) -> None:
    corner, size, centre = box.centre - box.size / 2, box.size, box.centre
    shape = FancyBboxPatch((corner.real, corner.imag), size.real, size.imag, "round,pad=0,rounding_size=6")
    shape.set(facecolor=BOX_FILL, edgecolor=BOX_BORDER, linewidth=scale)
    axes.add_artist(shape)
    # Matplotlib's own font runs wider than a browser's.
    style = {"size": FONT_SIZE * 0.92 * scale, "color": INK, "ha": "center", "va": "center"}
    axes.text(centre.real, centre.imag, "\n".join(box.lines), style, parse_math=False)


def _label(axes: Axes, **texts: str) -> None:
    """For a chart over whole numbers."""
    axes.set(**texts)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.grid(alpha=0.25)


def _plot(charts: list[Chart]) -> Figure:
    figure = Figure((8, 0.6 + 3 * len(charts)), layout="constrained")
    for axes, chart in zip(figure.subplots(len(charts), squeeze=False)[:, 0], charts, strict=True):
        lines = [axes.plot(s.x, s.y, color=s.colour, marker="." * (len(s.x) == 1))[0] for s in chart.series]
        _label(axes, title=chart.title, xlabel="generation")
        names = [series.name for series in chart.series]
        legend = axes.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        for text in legend.get_texts():
            text.set_parse_math(False)
    return figure
