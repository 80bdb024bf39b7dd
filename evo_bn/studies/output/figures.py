"""A study's figures. Each has a panel for each setting, or for each arm."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle, product
from typing import Any, NamedTuple

import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evo_bn.data.labels import unused_label
from evo_bn.studies.columns import MEASURES, SETTING, Plan
from evo_bn.studies.output.comparisons import arm_labels, families_of
from evo_bn.studies.output.tables import Tables
from evo_bn.studies.output.wording import setting_name

# Users' names are drawn as they are, never as formulas.
STYLE: Any = {
    "text.parse_math": False,
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "pdf.fonttype": 42,
}
MOST_PANELS = 36
_COLUMNS = 4
_SHOWN = ("gap", "hamming", "kl", "accuracy", "rmse")
_SHOWN_OTHERWISE = "log_likelihood"
_RATIOS = {"success": "Success ratio", "validity": "Validity ratio", "weight": "Weight"}
_SPENT = {"local_scores": "Local scores requested", "seconds": "Seconds"}
Panels = list[tuple[str, pd.DataFrame]]


class Plot(NamedTuple):
    name: str
    caption: str
    figure: Figure


def plots(tables: Tables, plan: Plan) -> Iterator[Plot]:
    """Draw and save these within `rc_context(STYLE)`."""
    arms = arm_labels(tables.results)
    yield from _means(tables.summary, arms, plan)
    # Greedy searches alone have nothing to show in a race.
    if len(tables.operators) or tables.results["stop_reason"].isin(["time_limit", "max_local_scores"]).any():
        yield from _convergence(tables.convergence, arms, plan.within)
    yield from _operators(tables.operators)


def _means(summary: pd.DataFrame, arms: pd.DataFrame, plan: Plan) -> Iterator[Plot]:
    present = set(summary["measure"])
    chosen = [name for name in plan.leading(*_SHOWN) if name in present]
    stems: list[str] = []  # of the files, which two measures must not share
    for measure in chosen or present & {_SHOWN_OTHERWISE}:
        rows = summary[summary["measure"] == measure]
        families = _families(arms, (), measure)
        if len(families) * 2 > len(arms) > 2:  # Most arms have a score of their own, so gaps don't compare.
            continue
        panels = _panels(rows, families)
        height = 0.7 + 0.15 * max(len(panel) for _, panel in panels[:MOST_PANELS])
        title = plan.measures[measure].title
        figure = _grid(panels, _draw_means, title, "", height)
        stems.append(unused_label(re.sub(r"\W", "_", measure), stems))
        name = measure if measure in MEASURES else f"own-{stems[-1]}"
        yield Plot(name, _caption(f"{title}: means with 95% intervals.", panels), figure)


def _convergence(curves: pd.DataFrame, arms: pd.DataFrame, within: Sequence[str]) -> Iterator[Plot]:
    for axis, rows in curves.groupby("axis", sort=False):
        panels = _panels(rows, _families(arms, within, "score"))
        column = "gap" if rows["gap"].notna().all() else "best"
        # Arms that differ only from panel to panel get one name, and so one colour.
        shared = arms[[name for name in dict.fromkeys([*within, "scored_by"]) if name != "arm"]]
        names = {arm: _without(str(arm), list(labels)) for arm, labels in shared.iterrows()}
        panels = [(title, panel.assign(line=panel["arm"].map(names))) for title, panel in panels]
        draw = partial(_draw_convergence, column=column, styles=_styles(names.values()))
        figure = _grid(panels, draw, _SPENT[str(axis)], MEASURES[column.replace("best", "score")].title)
        caption = _caption("The best score so far, as a mean over runs.", panels)
        yield Plot(f"convergence-{axis}", caption, figure)


def _operators(curves: pd.DataFrame) -> Iterator[Plot]:
    """For each arm's first setting only, since the ratios differ most from arm to arm."""
    styles = _styles(curves["operator"])
    for ratio, title in _RATIOS.items():
        rows = curves[curves["ratio"] == ratio]
        first = rows.groupby("arm", sort=False)[SETTING].transform("first")
        rows, panels = rows[(rows[SETTING] == first).all(axis=1)], []
        for labels, panel in rows.groupby([*SETTING, "arm"], sort=False):
            if ratio != "weight" or panel.groupby("operator")["value"].std().max() > 1e-9:
                panels.append((f"{labels[-1]}\n{setting_name(*labels[:-1])}", panel))
        if panels:
            figure = _grid(panels, partial(_draw_operators, styles=styles), "Generation", title)
            caption = f"{title} of each operator, as a mean over the runs of each arm's first setting."
            yield Plot(f"operators-{ratio}", _caption(caption, panels), figure)


def _families(arms: pd.DataFrame, within: Sequence[str], measure: str) -> dict[str, list[str]]:
    families = families_of(arms, within, measure)
    return families if len(families) > 1 else {"": list(arms.index)}


def _panels(rows: pd.DataFrame, families: dict[str, list[str]]) -> Panels:
    return [
        (f"{setting_name(*setting)}\n{name}".strip(), panel)
        for setting, own in rows.groupby(SETTING, sort=False)
        for name, members in families.items()
        if len(panel := own[own["arm"].isin(members)])
    ]


def _without(arm: str, labels: list[Any]) -> str:
    return ", ".join(part for part in arm.split(", ") if part not in labels) or arm


def _caption(text: str, panels: Panels) -> str:
    return text + f" The first {MOST_PANELS} of {len(panels)} panels." * (len(panels) > MOST_PANELS)


def _styles(names: Any) -> dict[str, dict[str, Any]]:
    """All colours, and then all again with the next kind of dashes."""
    pens = cycle(product(("-", "--", ":", "-."), map(colormaps["tab10"], range(10))))
    return {
        name: {"color": colour, "ls": dashes, "lw": 1.2, "label": name}
        for name, (dashes, colour) in zip(dict.fromkeys(names), pens, strict=False)
    }


def _grid(
    panels: Panels, draw: Callable[[Axes, pd.DataFrame], None], across: str, up: str, height: float = 2.2
) -> Figure:
    panels = panels[:MOST_PANELS]
    columns = 3 if len(panels) % 3 == 0 and len(panels) <= 24 else min(len(panels), _COLUMNS)
    rows = math.ceil(len(panels) / columns)
    figure = Figure((max(3.2 * columns + 1.4, 6), min(height * rows + 0.6, 100)), layout="constrained")
    lines: dict[str, Any] = {}
    for place, (title, panel) in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, place, title=title)
        draw(axes, panel)
        lines |= {str(line.get_label()): line for line in axes.lines if up}
    figure.supxlabel(across, size=9)
    if lines:
        figure.supylabel(up, size=9)
        figure.legend(list(lines.values()), list(lines), loc="outside right upper", frameon=False)
    return figure


def _draw_means(axes: Axes, rows: pd.DataFrame) -> None:
    places = range(len(rows))
    axes.hlines(places, rows["low"], rows["high"], lw=1.2)
    axes.plot(rows["mean"], places, "o", markersize=3.5)
    axes.set_yticks(places, rows["arm"])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.locator_params(axis="x", nbins=4)


def _draw_convergence(axes: Axes, rows: pd.DataFrame, column: str, styles: dict[str, Any]) -> None:
    for name, line in rows.groupby("line", sort=False):
        axes.plot(line["spent"], line[column], marker="o", markersize=3, markevery=[-1], **styles[str(name)])
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:g}" if value < 1000 else _engineering(value))
    axes.xaxis.set_minor_formatter(lambda *_: "")
    if column == "gap":  # The last few units matter as much as the first thousands.
        axes.set_yscale("symlog", linthresh=100)
        axes.yaxis.set_major_formatter(lambda value, _: f"{value:,.0f}")


def _engineering(value: float) -> str:
    return f"{value / 1e6:g}M" if value >= 1e6 else f"{value / 1e3:g}k"


def _draw_operators(axes: Axes, rows: pd.DataFrame, styles: dict[str, Any]) -> None:
    for name, line in rows.groupby("operator", sort=False):
        axes.plot(line["generation"], line["value"], **styles[str(name)])
    axes.set_ylim(0, 1.02)
