"""A chart in the page's coordinates. Importing matplotlib for this would take longer than most searches."""

import math
from typing import Any, NamedTuple

import numpy as np

from evo_bn.report.charts import Chart

WIDTH, HEIGHT = 460, 250
LEFT, RIGHT, TOP, BOTTOM = 70, WIDTH - 16, 10, HEIGHT - 38


class Scale(NamedTuple):
    low: float
    high: float
    start: float
    end: float

    def place(self, values: Any) -> Any:
        return self.start + (values - self.low) / (self.high - self.low) * (self.end - self.start)

    def ticks(self, finest: float = 0) -> list[tuple[float, str]]:
        """The places and labels of up to seven round values."""
        rough = max((self.high - self.low) / 6, finest)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
        decimals = max(0, -math.floor(math.log10(step)))
        multiples = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(round(self.place(n * step), 1), f"{n * step:,.{decimals}f}") for n in multiples]


def plotted(chart: Chart) -> dict[str, Any]:
    """What the template needs to draw the chart."""
    values = np.concatenate([series.y for series in chart.series])
    low, high = min(values.min(), 0 if chart.of_shares else np.inf), values.max()
    room = max((high - low) * 0.04, abs(high) * 1e-6, 0.01)
    x = Scale(0, max(1, *(series.x[-1] for series in chart.series)), LEFT, RIGHT)
    y = Scale(low - room, high + room, BOTTOM, TOP)
    lines = []
    for series in chart.series:
        points = [f"{a:.1f},{b:.1f}" for a, b in zip(x.place(series.x), y.place(series.y), strict=True)]
        # The last point is repeated, so that a series of one still leaves a dot.
        lines.append({"name": series.name, "colour": series.colour, "points": " ".join(points + points[-1:])})
    return {"title": chart.title, "x_ticks": x.ticks(finest=1), "y_ticks": y.ticks(), "lines": lines}
