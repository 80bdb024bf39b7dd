"""The table of effects that users see."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from evo_bn.data.labels import number_in
from evo_bn.errors import InputError
from evo_bn.graph.cpdag import Cpdag
from evo_bn.network.causal.adjustment import Adjustment, Change
from evo_bn.network.causal.moments import Moments, line
from evo_bn.network.causal.readings import readings
from evo_bn.network.checks import tails
from evo_bn.network.evidence import read_value
from evo_bn.network.influence import rising_codes
from evo_bn.network.network import Network
from evo_bn.network.regression.terms import contrasts

_MOST_ESTIMATES = 300
_MOST_EARLIER_COLUMNS = 32
_ROWS_PER_COLUMN = 20
_DAY = 86_400  # Dates are held in seconds.


def effect(
    network: Network,
    cpdag: Cpdag,
    tiers: np.ndarray,
    moments: Moments,
    pair: tuple[Hashable, Hashable],
    values: Sequence[Any] | None,
    level: float,
) -> pd.DataFrame:
    """See `Result.effect`. `pair` is the cause and the outcome."""
    (cause, outcome), tail = map(network.index, pair), tails(level)[0]
    if cause == outcome or min(network.arities[v] + (v in network.scales) for v in (cause, outcome)) < 2:
        raise InputError(
            "The cause and the outcome must be two different variables, neither of them constant."
        )
    steps, measures = list(_steps(network, cause, values)), list(_measures(network, outcome))
    possible = readings(cpdag, tuple(network.arcs), tiers, cause, outcome)
    if (count := len(possible) * len(steps) * len(measures)) > _MOST_ESTIMATES:
        raise InputError(f"That would be {count:,} estimates. Give two values of the cause, or pool states.")
    adjustment = Adjustment(network, moments, cause, outcome)
    as_slope = cause in network.scales and values is None
    earlier, rows = _earlier(network, tiers, cause, moments.effective_rows(cause, outcome)), []
    contradicted = False
    for reading in possible:
        controls = [] if reading.ruled_out else sorted({*reading.adjusted, *earlier} - {outcome})
        for step, start, end in steps:
            for measure, weights, limit in measures:
                change = Change(start, end, weights, as_slope)
                centre, margin = (0, 0) if reading.ruled_out else adjustment.estimate(controls, change, tail)
                estimate, low, high = np.clip([centre, centre - margin, centre + margin], -limit, limit)
                # Without a path the graph says 0, which stands unless the data contradict it.
                estimate = estimate if reading.has_path or not low <= 0 <= high else 0.0
                contradicted |= not reading.has_path and estimate != 0
                adjusted = tuple(network.names[variable] for variable in controls)
                rows.append((step, measure, estimate, low, high, adjusted, reading.assumed))
    columns = ["change", "outcome", "estimate", "low", "high", "adjusted_for", "assuming"]
    table = pd.DataFrame(rows, columns=columns)
    notes = []
    if len(possible) > 1:
        notes.append(f"The graph leaves directions open, which gives {len(possible)} possible effects.")
    if contradicted:
        notes.append(
            f"The data show a change, too weak for arcs from {pair[0]} to {pair[1]}. It may be chance."
        )
    if any(not reading.has_path for reading in possible) and (table.estimate == 0).any():
        notes.append(f"An estimate of 0 means that no arcs lead from {pair[0]} to {pair[1]}.")
    table.attrs["notes"] = tuple(notes)
    return table


def _earlier(network: Network, tiers: np.ndarray, cause: int, rows: float) -> list[int]:
    """The variables of earlier tiers, if they are few. One may confound with both its arcs missed."""
    earlier = np.flatnonzero(tiers < tiers[cause]).tolist()
    columns = sum(network.variables.width(line(network, variable)) for variable in earlier)
    return earlier if columns <= min(_MOST_EARLIER_COLUMNS, rows / _ROWS_PER_COLUMN) else []


def _steps(network: Network, cause: int, values: Sequence[Any] | None) -> Iterator[tuple[str, float, float]]:
    """Each change of the cause: its description, start and end."""
    states = network.states[cause]
    if values is not None:
        if not isinstance(values, tuple | list) or len(values) != 2:
            raise InputError(f"Give two values of the cause, from and to, not {values!r}.")
        start, end = (read_value(network, cause, value) for value in values)
        shown = values if cause in network.scales else (states[start], states[end])
        yield f"{shown[0]} to {shown[1]}", start, end
    elif cause in network.scales:
        dated = network.recipe.rules[cause].reads == "dates"
        yield "+1 day" if dated else "+1", 0.0, _DAY if dated else 1.0
    else:
        first, *others = _in_order(network, cause)
        yield from ((f"{states[first]} to {states[other]}", first, other) for other in others)


def _measures(network: Network, outcome: int) -> Iterator[tuple[str, np.ndarray, float]]:
    """What is measured of the outcome: its description, the weights on its `line`, and the largest change."""
    name, rule = network.names[outcome], network.recipe.rules[outcome]
    if outcome in network.scales:
        spread, dated = network.scales[outcome].spread, rule.reads == "dates"
        yield f"{name}, days" if dated else str(name), np.array([spread / _DAY if dated else spread]), np.inf
        return
    basis = contrasts(len(rule.states))
    sizes = np.array([number_in(str(state)) for state in rule.states], float)
    if rule.kind == "ordinal" and len(sizes) > 2 and not np.isnan(sizes).any():
        yield str(name), sizes @ basis, np.ptp(sizes)
    else:
        codes = _in_order(network, outcome)
        yield from ((f"P({name}={rule.states[code]})", basis[code], 1.0) for code in codes[len(codes) == 2 :])


def _in_order(network: Network, variable: int) -> list[int]:
    rising = rising_codes(network, variable)
    first = [] if rising is None else rising.tolist()
    return list(dict.fromkeys([*first, *range(network.arities[variable])]))
