"""What effects need of a table beyond its network: cross-products of its columns, and its effective size."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import Field, PositiveFloat

from evo_bn.data.dataset import MISSING, Dataset
from evo_bn.network.model import Model
from evo_bn.network.regression.estimation import row_weights
from evo_bn.network.regression.scale import Stored
from evo_bn.network.regression.terms import Term

_MOST_COLUMNS = 256
_ROWS_PER_CURVED_COLUMN = 10
_MOST_STATES = 16
_FEWEST_ROWS = 3  # in a state; the products of fewer would give those rows away
_MOST_WORDS = 0.01
_BLOCK = 2**14

Share = Annotated[float, Field(ge=0, le=1)]


def line(network: Model, variable: int) -> Term:
    """A number as it is, or a column for each contrast of the states."""
    return ((variable, "raw" if variable in network.scales else "states"),)


def bend(variable: int) -> Term:
    return ((variable, "bend"),)


class Moments(Stored):
    rows: PositiveFloat
    observed: tuple[Share, ...] = ()  # of each variable's cells
    group_size: Annotated[float, Field(ge=1)] = 1.0  # that of a row's group, on average
    alike: tuple[Share, ...] = ()  # each variable's correlation within groups
    terms: tuple[Term, ...] = ((),)  # a constant, and variables' `line` and bend
    products: tuple[float, ...] = (1.0,)  # the mean ones of their columns: the lower triangle, row by row

    @classmethod
    def of(cls, network: Model, table: Dataset, given: Dataset) -> Self:
        """`table` is the one that the network was fitted to: `given` with its missing cells drawn."""
        weights, terms, total = row_weights(table), _summarised(network, table), np.zeros((1, 1))
        for start in range(0, table.rows, _BLOCK):
            block = slice(start, start + _BLOCK)
            values = {v: _values(network, table, v)[block] for term in terms for v, _ in term}
            design = np.nan_to_num(network.variables.design(terms, values, len(weights[block])))
            design *= np.sqrt(weights[block, None])
            total = total + design.T @ design
        observed = [np.average(codes != MISSING, weights=given.weights) for codes in given.codes]
        return cls(
            rows=weights.sum(),
            observed=np.clip(observed, 0, 1).tolist(),
            terms=tuple(terms),
            products=(total[np.tril_indices(len(total))] / weights.sum()).tolist(),
            **({} if table.groups is None else _grouping(network, table, table.groups)),
        )

    def fits(self, network: Model) -> bool:
        size = len(network.names)
        possible = {(), *(line(network, v) for v in range(size)), *map(bend, network.scales)}
        if {len(self.observed), len(self.alike)} - {0, size} or not {()} <= set(self.terms) <= possible:
            return False
        columns = sum(map(network.variables.width, self.terms))
        return len(self.products) == columns * (columns + 1) // 2

    def effective_rows(self, cause: int, outcome: int) -> float:
        """The number of independent, complete rows that say as much about an effect."""
        rows = self.rows * (self.observed[cause] * self.observed[outcome] if self.observed else 1)
        alike = (self.group_size - 1) * self.alike[cause] * self.alike[outcome] if self.alike else 0
        return rows / (1 + alike)

    def of_terms(self, network: Model, terms: Sequence[Term]) -> np.ndarray:
        """The mean products of these terms' columns, in this order."""
        owners = np.repeat(range(len(self.terms)), list(map(network.variables.width, self.terms)))
        columns = np.concatenate([np.flatnonzero(owners == self.terms.index(term)) for term in terms])
        high, low = np.maximum.outer(columns, columns), np.minimum.outer(columns, columns)
        return np.take(self.products, high * (high + 1) // 2 + low)


def _values(network: Model, table: Dataset, variable: int) -> np.ndarray:
    return table.numbers[variable] if variable in network.scales else table.codes[variable]


def _summarised(network: Model, table: Dataset) -> list[Term]:
    """None of a wide table, or of experiments, whose rows differ in their distribution."""

    def is_fit(variable: int) -> bool:
        if variable in network.scales:
            return bool(np.isnan(table.numbers[variable]).mean() <= _MOST_WORDS)
        if not 1 < network.arities[variable] <= _MOST_STATES or table.codes[variable].min() == MISSING:
            return False
        counts = np.bincount(table.codes[variable], table.weights if table.counted else None)
        return len(counts) == network.arities[variable] and bool(counts.min() >= _FEWEST_ROWS)

    variables, rows = list(filter(is_fit, range(len(network.names)))), row_weights(table).sum()
    lines: list[Term] = [(), *(line(network, variable) for variable in variables)]
    curves = [*lines, *(bend(variable) for variable in variables if variable in network.scales)]
    for terms, most in ((curves, rows / _ROWS_PER_CURVED_COLUMN), (lines, rows / 2)):
        if table.intervened is None and sum(map(network.variables.width, terms)) <= min(_MOST_COLUMNS, most):
            return terms
    return [()]


def _grouping(network: Model, table: Dataset, groups: np.ndarray) -> dict:
    """The mean product of two rows of one group, for a number or the most alike of the first few states."""
    members, weights = np.unique(groups, return_inverse=True)[1], row_weights(table)
    sizes = np.bincount(members, weights)
    selves = weights if table.counted else weights**2  # A row is no pair with itself.
    pairs, alike = sizes @ sizes - selves.sum(), []
    for variable, arity in enumerate(network.arities):
        values = _values(network, table, variable)
        columns: Iterable[np.ndarray] = (values == state for state in range(min(arity, _MOST_STATES)))
        if variable in network.scales:
            columns = [np.nan_to_num(network.scales[variable].straight.scores(values))]
        most = 0.0
        for column in columns:
            centred = column - np.average(column, weights=weights)
            sums, variance = np.bincount(members, weights * centred), np.average(centred**2, weights=weights)
            if pairs > 1e-9 * sizes.sum() and variance > 0:
                most = max(most, (sums @ sums - selves @ centred**2) / pairs / variance)
        alike.append(min(most, 1.0))
    return {"group_size": 1 + max(pairs, 0) / sizes.sum(), "alike": alike}
