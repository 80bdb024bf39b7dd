"""What effects need of a table beyond its network: cross-products of its columns, and its effective size."""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat

from evo_bn.data.dataset import MISSING, Dataset
from evo_bn.network.model import Model
from evo_bn.network.regression.estimation import row_weights
from evo_bn.network.regression.scale import Stored
from evo_bn.network.regression.terms import Term

_MOST_COLUMNS = 256
_MOST_STATES = 16
_FEWEST_ROWS = 3  # in a state; the products of fewer would give those rows away
_MOST_WORDS = 0.01
_BLOCK = 2**14

Share = Annotated[float, Field(ge=0, le=1)]


def line(network: Model, variable: int) -> Term:
    """A number as it is, or a column for each contrast of the states."""
    return ((variable, "raw" if variable in network.scales else "states"),)


class Moments(Stored):
    rows: PositiveFloat
    observed: tuple[Share, ...] = ()  # of each variable's cells
    group_size: Annotated[float, Field(ge=1)] = 1.0  # that of a row's group, on average
    alike: tuple[Share, ...] = ()  # each variable's correlation within groups
    variables: tuple[NonNegativeInt, ...] = ()
    # The mean products of a constant and those variables' `line`: the lower triangle, row by row.
    products: tuple[float, ...] = (1.0,)

    @classmethod
    def of(cls, network: Model, table: Dataset, given: Dataset) -> Self:
        """`table` is the one that the network was fitted to: `given` with its missing cells drawn."""
        weights, variables = row_weights(table), _summarised(network, table)
        terms, total = [(), *(line(network, variable) for variable in variables)], np.zeros((1, 1))
        for start in range(0, table.rows, _BLOCK):
            block = slice(start, start + _BLOCK)
            values = {v: _values(network, table, v)[block] for v in variables}
            design = np.nan_to_num(network.variables.design(terms, values, len(weights[block])))
            design *= np.sqrt(weights[block, None])
            total = total + design.T @ design
        observed = [np.average(codes != MISSING, weights=given.weights) for codes in given.codes]
        return cls(
            rows=weights.sum(),
            observed=np.clip(observed, 0, 1).tolist(),
            variables=tuple(variables),
            products=(total[np.tril_indices(len(total))] / weights.sum()).tolist(),
            **({} if table.groups is None else _grouping(network, table, table.groups)),
        )

    def fits(self, network: Model) -> bool:
        size = len(network.names)
        if {len(self.observed), len(self.alike)} - {0, size} or max(self.variables, default=0) >= size:
            return False
        columns = 1 + sum(network.variables.width(line(network, variable)) for variable in self.variables)
        return len(self.products) == columns * (columns + 1) // 2

    def effective_rows(self, cause: int, outcome: int) -> float:
        """The number of independent, complete rows that say as much about an effect."""
        rows = self.rows * (self.observed[cause] * self.observed[outcome] if self.observed else 1)
        return rows / (
            1 + (self.group_size - 1) * self.alike[cause] * self.alike[outcome] if self.alike else 1
        )

    def of_lines(self, network: Model, variables: Sequence[int]) -> np.ndarray:
        """The mean products of the constant and these variables' columns, in this order."""
        widths = [network.variables.width(line(network, variable)) for variable in self.variables]
        owners = np.repeat([-1, *self.variables], [1, *widths])
        columns = np.concatenate([np.flatnonzero(owners == variable) for variable in (-1, *variables)])
        high, low = np.maximum.outer(columns, columns), np.minimum.outer(columns, columns)
        return np.take(self.products, high * (high + 1) // 2 + low)


def _values(network: Model, table: Dataset, variable: int) -> np.ndarray:
    return table.numbers[variable] if variable in network.scales else table.codes[variable]


def _summarised(network: Model, table: Dataset) -> list[int]:
    """None of a wide table, or of experiments, whose rows differ in their distribution."""

    def is_fit(variable: int) -> bool:
        if variable in network.scales:
            return bool(np.isnan(table.numbers[variable]).mean() <= _MOST_WORDS)
        if not 1 < network.arities[variable] <= _MOST_STATES or table.codes[variable].min() == MISSING:
            return False
        counts = np.bincount(table.codes[variable], table.weights if table.counted else None)
        return len(counts) == network.arities[variable] and bool(counts.min() >= _FEWEST_ROWS)

    variables = list(filter(is_fit, range(len(network.names))))
    columns = sum(network.variables.width(line(network, variable)) for variable in variables)
    return (
        variables
        if table.intervened is None and columns <= min(_MOST_COLUMNS, row_weights(table).sum() / 2)
        else []
    )


def _grouping(network: Model, table: Dataset, groups: np.ndarray) -> dict:
    """The mean product of two rows of one group, for a number or the most alike of the first few states."""
    members, weights = np.unique(groups, return_inverse=True)[1], row_weights(table)
    sizes = np.bincount(members, weights)
    selves = weights if table.counted else weights**2  # A row is no pair with itself.
    pairs, alike = sizes @ sizes - selves.sum(), []
    for variable, arity in enumerate(network.arities):
        values = _values(network, table, variable)
        states = (values == state for state in range(min(arity, _MOST_STATES)))
        most = 0.0
        for column in (
            [np.nan_to_num(network.scales[variable].straight.scores(values))]
            if variable in network.scales
            else states
        ):
            centred = column - np.average(column, weights=weights)
            sums, variance = np.bincount(members, weights * centred), np.average(centred**2, weights=weights)
            if pairs > 1e-9 * sizes.sum() and variance > 0:
                most = max(most, (sums @ sums - selves @ centred**2) / pairs / variance)
        alike.append(min(most, 1.0))
    return {"group_size": 1 + max(pairs, 0) / sizes.sum(), "alike": alike}
