"""Which series of a run's history are plotted, for the page and the figures alike."""

from itertools import cycle
from typing import NamedTuple

import numpy as np
import pandas as pd

_MOST_SCORES, _MOST_SHARES = 400, 50  # points per series
_CHILDREN_PER_POINT = 10  # of each operator, on average
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#5b3f99"),
    *("#8c6d31", "#222222", "#9aa813", "#8a949e", "#b2182b", "#17becf", "#f781bf"),
)
OPERATOR_MEASURES = {
    "weight": "Chance of drawing each operator",
    "validity": "Share of attempts that were valid",
    "success": "Share of children that survived",
}


class Series(NamedTuple):
    name: str
    colour: str
    x: np.ndarray
    y: np.ndarray


class Chart(NamedTuple):
    title: str
    series: list[Series]  # by generation
    of_shares: bool


def convergence_chart(history: pd.DataFrame) -> Chart:
    rows = np.linspace(0, len(history) - 1, min(len(history), _MOST_SCORES)).round().astype(int)
    scores = _numbers(history).iloc[rows]
    return Chart("Score", _series(scores[[name for name in ("best", "mean") if name in scores]]), False)


def operator_charts(history: pd.DataFrame) -> list[Chart]:
    """Generations are averaged in stretches, since a single one may give an operator just one child."""
    numbers, charts = _numbers(history), []
    for measure, title in OPERATOR_MEASURES.items():
        if names := {name: name.partition("_")[2] for name in numbers if str(name).startswith(f"{measure}_")}:
            shares = numbers[list(names)].rename(columns=names).dropna(how="all")
            points = _MOST_SHARES
            if measure != "weight":  # Weights are exact; the other shares are estimates.
                supported = np.max(numbers.get("children", 0)) // (_CHILDREN_PER_POINT * len(names))
                points = int(np.clip(supported, 2, points))
            charts.append(Chart(title, _series(_averaged(shares, points)), True))
    return [chart for chart in charts if chart.series]


def _averaged(shares: pd.DataFrame, points: int) -> pd.DataFrame:
    """The means over at most `points` equal stretches, each placed at its middle generation."""
    stretches = np.arange(len(shares)) * points // max(len(shares), 1)
    middles = shares.index.to_series().groupby(stretches).mean()
    return shares.groupby(stretches).mean().set_axis(middles)


def _numbers(history: pd.DataFrame) -> pd.DataFrame:
    return history.select_dtypes("number").astype(float).reset_index(drop=True)


def _series(columns: pd.DataFrame) -> list[Series]:
    series, generations = [], columns.index.to_numpy(float)
    for name, values, colour in zip(columns, columns.to_numpy().T, cycle(PALETTE)):
        if (known := np.isfinite(values)).any():
            series.append(Series(name, colour, generations[known], values[known]))
    return series
