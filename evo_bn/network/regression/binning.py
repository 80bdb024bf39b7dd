"""A regression as a table over the bins, for discrete tools."""

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from evo_bn.network.checks import table_shapes
from evo_bn.network.regression.nodes import Normal, Regression, confined
from evo_bn.network.regression.terms import Variables
from evo_bn.network.shrinking import shrunk_toward
from evo_bn.special import ndtri

_MOST_POINTS = 64  # in each configuration of the parents' bins
_BLOCK = 2**16
_WORK = 2**17  # points in all, where there are many configurations
_LEAST_CHANCE = 1e-9  # so that no row is impossible, even one with a word among the numbers


class TablesOverBins(Sequence[np.ndarray]):
    """A network's tables. That of a regression is made on first use, since it may be too large to make."""

    def __init__(
        self,
        given: Sequence[Any],
        names: Sequence[Hashable],
        parents: Sequence[Sequence[int]],
        variables: Variables,
    ) -> None:
        self._tables, self._names, self._parents, self._variables = list(given), names, parents, variables

    def __len__(self) -> int:
        return len(self._tables)

    def __getitem__(self, variable: Any) -> Any:
        if isinstance(variable, slice):
            return tuple(map(self.__getitem__, range(len(self))[variable]))
        if isinstance(own := self._tables[variable], Regression):
            variable = range(len(self))[variable]
            self._check({variable})
            self._tables[variable] = _table(own, variable, self._parents[variable], self._variables)
        return self._tables[variable]

    def __iter__(self) -> Iterator[np.ndarray]:
        self._check(set(range(len(self))))
        return super().__iter__()

    def _check(self, wanted: set[int]) -> None:
        states = list(map(range, self._variables.arities))
        table_shapes(self._names, states, self._parents, set(range(len(self))) - wanted)


def _table(regression: Regression, variable: int, parents: Sequence[int], variables: Variables) -> np.ndarray:
    """Within its bin, each numeric parent follows its own distribution, whatever the other parents are.

    That is only roughly so, and the family's counts correct it where they were kept.
    """
    shape, states = [variables.arities[parent] for parent in parents], variables.arities[variable]
    configurations, numeric = math.prod(shape), [parent for parent in parents if parent in variables.scales]
    points = int(np.clip(_WORK // configurations, 3, _MOST_POINTS)) if numeric else 1
    rng, deviates = np.random.default_rng(0), ndtri((np.arange(points) + 0.5) / points)
    within = {parent: _within_bins(parent, variables, rng.permutation(deviates)) for parent in numeric}
    table = np.empty((configurations, states))
    for start in range(0, configurations, size := _BLOCK // points):
        codes = np.unravel_index(np.arange(start, min(start + size, configurations)), shape or 1)
        values = {
            p: within[p][own] if p in within else own[:, None] for p, own in zip(parents, codes, strict=False)
        }
        if variable in variables.scales:
            chances = regression.normal(variable, variables, values).chances(states)
        else:
            chances = regression.chances(variables, values)
        table[start : start + size] = np.broadcast_to(chances, (len(codes[0]), points, states)).mean(axis=1)
    if regression.counts:
        cells, counts = zip(*regression.counts, strict=True)
        table = shrunk_toward(table, np.bincount(cells, counts, table.size))
    np.maximum(table, _LEAST_CHANCE, out=table)
    table /= table.sum(axis=1, keepdims=True)
    table.flags.writeable = False
    return table.reshape(*shape, states)


def _within_bins(variable: int, variables: Variables, deviates: np.ndarray) -> np.ndarray:
    """[state, point]"""
    scale = variables.scales[variable]
    marginal = Normal(np.zeros(1), 1.0, scale)
    bounds = marginal.deviates_between(*scale.ends(np.arange(variables.arities[variable])[:, None]))
    return scale.snapped(marginal.numbers(confined(deviates, *bounds)[0]))
