"""What a query is given: states, numbers, sets, ranges and likelihoods."""

from collections.abc import Mapping, Set
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evo_bn.data.dataset import MISSING
from evo_bn.data.labels import listed, number_in
from evo_bn.data.read.dates import AmbiguousDate
from evo_bn.errors import InputError, unknown
from evo_bn.network.labels import Labels
from evo_bn.network.model import Model


class Given(NamedTuple):
    values: dict[int, Any]  # the number of a numeric variable, the code of another
    bounds: dict[int, tuple[float, float]]  # a number is above the first and at most the second
    likelihoods: dict[int, np.ndarray]  # [state], at most 1

    @property
    def variables(self) -> set[int]:
        return {*self.values, *self.bounds, *self.likelihoods}


def read_evidence(network: Model, evidence: Mapping[Any, Any] | None) -> Given:
    given = Given({}, {}, {})
    for variable, value in _by_position(network, evidence, "Evidence").items():
        code = _state(network, variable, value)
        if code is None and (isinstance(value, pd.Interval) or not pd.api.types.is_scalar(value)):
            _add_vague(given, network, variable, value)
        elif code is None or (variable in network.scales and not _is_bin(network, variable)):
            given.values[variable] = read_value(network, variable, value)
        elif variable in network.scales:
            _add_vague(given, network, variable, [value])
        else:
            given.values[variable] = code
    return given


def read_settings(network: Model, do: Mapping[Any, Any] | None) -> dict[int, Any]:
    """What each variable is set to."""
    return {v: read_value(network, v, value) for v, value in _by_position(network, do, "`do`").items()}


def read_value(network: Model, variable: int, value: object) -> Any:
    """A number or a code. What is no state goes through the recipe, as a cell of a table would."""
    name, code = network.names[variable], _state(network, variable, value)
    if code is not None and variable not in network.scales:
        return code
    if pd.api.types.is_scalar(value):
        try:
            row = network.recipe.apply(pd.DataFrame({name: [value]}))
        except AmbiguousDate:
            raise InputError(
                f"The date {value!r} for {name!r} may start with the day or the month. "
                "Write it as year-month-day, like 2024-01-31."
            ) from None
        if variable in network.scales and not np.isnan(number := row.numbers[variable][0]):
            return float(number)
        code, pool = int(row.codes[variable, 0]), network.recipe.rules[variable].pool_state
        if code == pool != MISSING:  # The rare labels are not kept, so this may as well be a slip.
            problem = unknown(f"state of {name!r}:", value, network.states[variable])
            raise InputError(f"{problem} For a rare label, give {network.states[variable][pool]!r}.")
        if variable not in network.scales and code != MISSING:
            return code
    if variable in network.scales:
        raise InputError(f"{name!r} is numeric, and {value!r} is not one of its numbers.")
    raise unknown(f"state of {name!r}:", value, network.states[variable])


def _by_position(network: Model, given: Mapping[Any, Any] | None, what: str) -> dict[int, Any]:
    if not isinstance(given, Mapping | None):
        raise InputError(f"{what} is a dictionary from names to values, not {given!r}.")
    return {network.index(name): value for name, value in (given or {}).items()}


def _state(network: Model, variable: int, value: object) -> int | None:
    return Labels(network.states[variable], "state").find(value)


def _is_bin(network: Model, variable: int) -> bool:
    """Whether each state stands for a range of numbers."""
    return variable in network.scales and not network.scales[variable].levels


def _code(network: Model, variable: int, value: object) -> int:
    if (code := _state(network, variable, value)) is not None:
        return code
    if _is_bin(network, variable):
        raise unknown(f"bin of {network.names[variable]!r}:", value, network.states[variable])
    return int(network.codes_of(variable, np.array(read_value(network, variable, value))))


def _add_vague(given: Given, network: Model, variable: int, value: Any) -> None:
    likelihood = np.zeros(network.arities[variable])
    if isinstance(value, Mapping | pd.Series):
        for state, weight in value.items():
            if not isinstance(weight, Real) or not 0 <= float(weight) < np.inf:
                raise InputError(f"A likelihood is a number from 0 up, not {weight!r}.")
            likelihood[_code(network, variable, state)] = weight
    elif isinstance(value, Set | list | range | np.ndarray):
        likelihood[[_code(network, variable, state) for state in value]] = 1
    elif variable in network.scales:
        given.bounds[variable] = _bounds(network, variable, *_ends(value))
        return
    else:
        likelihood[_states_between(network, variable, *_ends(value))] = 1
    if not likelihood.any():
        raise InputError(f"The evidence leaves {network.names[variable]!r} no state.")
    given.likelihoods[variable] = likelihood / likelihood.max()
    if variable in network.scales:  # spares the points that would have no weight
        low, high = network.scales[variable].ends(np.flatnonzero(likelihood))
        given.bounds[variable] = low.min(), high.max()


def _ends(value: Any) -> tuple[Any, Any, bool, bool]:
    """The ends of a range, None where it is open, and whether each is included."""
    if isinstance(value, pd.Interval):
        ends = [value.left, value.right, value.closed_left, value.closed_right]
    elif isinstance(value, slice):
        ends = [value.start, value.stop, True, True]
    elif isinstance(value, tuple) and len(value) == 2:
        ends = [*value, True, True]
    else:
        raise InputError(f"Evidence is a value, a set, a range (low, high) or a dictionary, not {value!r}.")
    low, high = (None if isinstance(end, float) and np.isinf(end) else end for end in ends[:2])
    return low, high, ends[2], ends[3]


def _bounds(
    network: Model, variable: int, low: Any, high: Any, with_low: bool, with_high: bool
) -> tuple[float, float]:
    low = -np.inf if low is None else read_value(network, variable, low)
    high = np.inf if high is None else read_value(network, variable, high)
    if low > high:
        raise InputError(f"The range for {network.names[variable]!r} must have its lower end first.")
    return np.nextafter(low, -np.inf) if with_low else low, high if with_high else np.nextafter(high, -np.inf)


def _states_between(
    network: Model, variable: int, low: Any, high: Any, with_low: bool, with_high: bool
) -> np.ndarray:
    rule, codes = network.recipe.rules[variable], np.arange(network.arities[variable])
    ends: Any = [
        default if end is None else number_in(str(end)) for end, default in ((low, -np.inf), (high, np.inf))
    ]
    sizes: Any = [number_in(str(state)) for state in rule.states]
    if rule.reads == "numbers" and None not in ends:
        if not {*ends} <= {-np.inf, *rule.cuts, np.inf}:
            raise InputError(
                f"{rule.name!r} is in bins, so a range must end at its cuts: {listed(rule.cuts, 12)}."
            )
        tops = np.array([*rule.cuts, np.inf])
        return np.flatnonzero((tops > ends[0]) & (tops <= ends[1]))
    if None in ends or None in sizes:
        if rule.kind == "categorical" and rule.reads == "labels":
            raise InputError(f"The states of {rule.name!r} have no order. Give a set of them, not a range.")
        sizes = codes
        ends = [
            default if end is None else _code(network, variable, end)
            for end, default in ((low, -1), (high, np.inf))
        ]
    above = np.greater_equal(sizes, ends[0]) if with_low else np.greater(sizes, ends[0])
    return codes[above & (np.less_equal(sizes, ends[1]) if with_high else np.less(sizes, ends[1]))]
