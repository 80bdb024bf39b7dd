"""Plots as matplotlib figures. They leave pyplot's state alone; save one with `figure.savefig`."""

from typing import Literal

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from evo_bn.drawing.picture import BOX_BORDER, BOX_FILL, COLOURS, FONT_SIZE, INK, Box, Line
from evo_bn.errors import InputError
from evo_bn.report.charts import Chart, convergence_chart, operator_charts
from evo_bn.report.subject import Shown, Subject
from evo_bn.results.result import Result

_MOST_INCHES = 60  # A larger graph is scaled down, so that its bitmap fits in memory.
_LEGEND_HEIGHT = 30


def plot_graph(shown: Shown, reference: "Shown | None" = None) -> Figure:
    """The CPDAG of a result, a network or a DAG. With a reference, the differences are in colour."""
    picture, _ = Subject.of(shown, plain=reference is not None).draw(reference)
    width, height = max(picture.size.real, 320), picture.size.imag + _LEGEND_HEIGHT
    scale = min(1, _MOST_INCHES * 72 / max(width, height))
    figure = Figure((width * scale / 72, height * scale / 72))
    left = (picture.size.real - width) / 2
    axes = figure.add_axes((0, 0, 1, 1), xlim=(left, left + width), ylim=(height, 0))
    axes.set_axis_off()
    for line in picture.lines:
        _draw_line(axes, line, scale)
    for box in picture.boxes:
        _draw_box(axes, box, scale)
    if kinds := [kind for kind in COLOURS if any(line.kind == kind for line in picture.lines)]:
        keys = [Line2D([], [], color=COLOURS[kind], linestyle=_style(kind)) for kind in kinds]
        axes.legend(keys, kinds, loc="lower center", ncols=len(kinds), frameon=False, fontsize=9)
    return figure


def plot_convergence(result: Result) -> Figure:
    """The best and the mean score by generation."""
    return _plot([convergence_chart(result.history)])


def plot_operators(result: Result) -> Figure:
    """Each operator's weight, validity ratio and success ratio by generation."""
    if not (charts := operator_charts(result.history)):
        raise InputError("This run has no operator statistics: only the evolutionary algorithms keep them.")
    return _plot(charts)


def _style(kind: str) -> Literal["-", "--"]:
    return "--" if kind == "missing" else "-"


def _draw_line(axes: Axes, line: Line, scale: float) -> None:
    curve, colour = [(point.real, point.imag) for point in line.route.curve], COLOURS[line.kind]
    path = Path(curve, [Path.MOVETO] + [Path.CURVE4] * (len(curve) - 1))
    axes.add_artist(PathPatch(path, fill=False, color=colour, lw=line.width * scale, ls=_style(line.kind)))
    if line.head:
        axes.add_artist(Polygon([(point.real, point.imag) for point in line.head], color=colour, lw=0))


def _draw_box(axes: Axes, box: Box, scale: float) -> None:
    corner, size, centre = box.centre - box.size / 2, box.size, box.centre
    shape = FancyBboxPatch((corner.real, corner.imag), size.real, size.imag, "round,pad=0,rounding_size=6")
    shape.set(facecolor=BOX_FILL, edgecolor=BOX_BORDER, linewidth=scale)
    axes.add_artist(shape)
    # Matplotlib's own font runs wider than a browser's.
    style = {"size": FONT_SIZE * 0.92 * scale, "color": INK, "ha": "center", "va": "center"}
    axes.text(centre.real, centre.imag, "\n".join(box.lines), style, parse_math=False)


def _plot(charts: list[Chart]) -> Figure:
    figure = Figure((8, 0.6 + 3 * len(charts)), layout="constrained")
    for axes, chart in zip(figure.subplots(len(charts), squeeze=False)[:, 0], charts, strict=True):
        lines = [axes.plot(s.x, s.y, color=s.colour, marker="." * (len(s.x) == 1))[0] for s in chart.series]
        axes.set(title=chart.title, xlabel="generation")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.ticklabel_format(axis="y", useOffset=False)
        axes.grid(alpha=0.25)
        names = [series.name for series in chart.series]
        legend = axes.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        for text in legend.get_texts():
            text.set_parse_math(False)
    return figure
