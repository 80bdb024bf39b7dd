"""Random graphs, and random distributions over them."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from evo_bn.network.checks import table_shapes
from evo_bn.network.network import Network

_CONCENTRATION = 0.5  # of the Dirichlet distribution of a table's row
_WEAKEST, _STRONGEST = 0.3, 1.0  # the root mean square of a parent's effect, beside standard noise
_PILOT_ROWS = 2000


class RandomGraph(NamedTuple):
    parents: list[list[int]]
    order: list[int]  # parents first


def random_graph(shape: str, variables: int, degree: float, rng: np.random.Generator) -> RandomGraph:
    """A DAG with this mean number of edges at a variable, over a random order."""
    edges = round(variables * degree / 2)
    earlier = (_erdos_renyi if shape == "erdos_renyi" else _scale_free)(variables, edges, rng)
    order = rng.permutation(variables)
    return RandomGraph([sorted(order[earlier[place]].tolist()) for place in order.argsort()], order.tolist())


def _erdos_renyi(variables: int, edges: int, rng: np.random.Generator) -> list[np.ndarray]:
    """All pairs are equally likely."""
    counts = rng.multivariate_hypergeometric(np.arange(variables), edges)
    return [rng.choice(place, count, replace=False) for place, count in enumerate(counts)]


def _scale_free(variables: int, edges: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Each variable takes its share of the edges, from earlier ones in proportion to their own plus one."""
    earlier, appeal = [np.zeros(0, int)], np.ones(variables)
    for place in range(1, variables):
        count = min(place, round(edges / (variables - place)))
        earlier.append(rng.choice(place, count, replace=False, p=appeal[:place] / appeal[:place].sum()))
        appeal[earlier[-1]] += 1
        appeal[place] += count
        edges -= count
    return earlier


def _labels(arity: int) -> list[str]:
    return [f"s{state + 1}" for state in range(arity)]


def dirichlet_network(
    names: Sequence[Hashable], graph: RandomGraph, arities: np.ndarray, rng: np.random.Generator
) -> Network:
    states = list(map(_labels, arities))
    shapes = table_shapes(names, states, graph.parents)
    tables = [rng.dirichlet(np.full(shape[-1], _CONCENTRATION), shape[:-1]) for shape in shapes]
    return Network(names, states, graph.parents, tables)


class LinearNetwork:
    """A number is a weighted sum of its parents with Gaussian noise, and a category a multinomial logit.

    `arities` is 0 for a number. Numbers are scaled to a variance near 1, which would else betray the order.
    """

    def __init__(
        self, names: Sequence[Hashable], graph: RandomGraph, arities: np.ndarray, rng: np.random.Generator
    ) -> None:
        self._names, self._graph, self._arities = names, graph, arities
        self._effects = [
            [_effect(arities[parent], arity, rng) for parent in own]
            for own, arity in zip(graph.parents, arities, strict=True)
        ]
        self._scales: dict[int, float] = {}
        self.sample(_PILOT_ROWS, rng)  # settles the scales

    def sample(self, rows: int, rng: np.random.Generator) -> pd.DataFrame:
        drawn: dict[int, np.ndarray] = {}
        for variable in self._graph.order:
            arity = self._arities[variable]
            sums = rng.gumbel(size=(rows, arity)) if arity else rng.normal(size=(rows, 1))
            for parent, effect in zip(self._graph.parents[variable], self._effects[variable], strict=True):
                sums += effect[drawn[parent]] if self._arities[parent] else drawn[parent][:, None] * effect
            if arity:
                drawn[variable] = sums.argmax(axis=1)
            else:
                drawn[variable] = sums[:, 0] / self._scales.setdefault(variable, sums.std())
        return pd.DataFrame(
            {
                name: pd.Categorical.from_codes(drawn[at], _labels(arity)) if arity else drawn[at]
                for at, (name, arity) in enumerate(zip(self._names, self._arities, strict=True))
            }
        )


def _effect(parent_arity: int, arity: int, rng: np.random.Generator) -> np.ndarray:
    """[parent's state, child's state], with one row or column for a number."""
    pattern = rng.normal(size=(max(parent_arity, 1), max(arity, 1)))
    for axis, states in enumerate((parent_arity, arity)):
        if states:  # Only differences between states have an effect.
            pattern -= pattern.mean(axis=axis, keepdims=True)
    return pattern * rng.uniform(_WEAKEST, _STRONGEST) / np.sqrt(np.mean(pattern**2))
