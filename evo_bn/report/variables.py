"""What the page shows of each variable. All of it comes from the fitted network, and none from a row."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evo_bn.network.network import Network
from evo_bn.special import ndtri

_MOST_ROWS, _MOST_CELLS = 250, 300_000  # of one table of probabilities, and of all together
_MOST_DERIVED_CELLS = 5_000  # of a table over bins, which takes time to work out
_MOST_CURVES = 14  # in one picture; as many as there are colours


def describe(network: Network, variable: int) -> dict[str, Any]:
    parents, numeric = network.parents[variable], variable in network.scales
    node: dict[str, Any] = {
        "states": list(map(str, network.states[variable])),
        "parents": parents,
        "numeric": numeric,
        "dates": network.recipe.rules[variable].reads == "dates",
    }
    if numeric:
        scale = network.scales[variable]
        node["quantiles"] = _rounded(scale.snapped(scale.numbers(ndtri([0.1, 0.5, 0.9]))))
    if variable in network.regressions:
        node["curves"] = [_curves(network, parent, variable) for parent in parents]
    affordable = variable not in network.regressions or network.table_cells(variable) <= _MOST_DERIVED_CELLS
    return node | _table(network, variable) if affordable and not (numeric and parents) else node


def _table(network: Network, variable: int) -> dict[str, Any]:
    rows = network.tables[variable].reshape(-1, network.arities[variable])
    shown = max(1, min(_MOST_ROWS, _MOST_CELLS // len(network.names) // rows.shape[1]))
    behind = network.rows_behind(network.names[variable])
    return {
        "rows": rows[:shown].round(3).tolist(),
        "allRows": len(rows),
        "behind": None if behind is None else behind.iloc[:shown].round(1).tolist(),
    }


def _curves(network: Network, parent: int, child: int) -> dict[str, Any]:
    """Along one parent: a number's mean and range, a rating's mean, or the likelier states' probabilities."""
    curve = network.curve(network.names[parent], network.names[child])
    x = _rounded(curve.index) if parent in network.scales else list(range(len(curve)))
    if child in network.scales:
        y, low, high = (_rounded(curve[column]) for column in ("estimate", "low", "high"))
        return {"series": [{"x": x, "y": y, "low": low, "high": high}]}
    chances = curve.to_numpy()
    if network.recipe.rules[child].kind == "ordinal" and (steps := chances.shape[1]) > 2:
        return {"rating": True, "series": [{"x": x, "y": (chances @ np.arange(steps)).round(3).tolist()}]}
    # The first of two states says nothing that the second does not.
    states = [1] if chances.shape[1] == 2 else sorted(np.argsort(-chances.max(axis=0))[:_MOST_CURVES])
    return {
        "series": [
            {"name": str(curve.columns[s]), "x": x, "y": chances[:, s].round(3).tolist()} for s in states
        ]
    }


def _rounded(values: ArrayLike) -> list[float]:
    """As finely as a picture shows. Dates become seconds."""
    numbers = np.asarray(values)
    numbers = (numbers.astype("datetime64[s]") if numbers.dtype.kind == "M" else numbers).astype(float)
    digits = 3 - math.floor(math.log10(np.ptp(numbers) or abs(numbers[0]) or 1))
    return [round(number, digits) for number in numbers.tolist()]
