"""Draw an operator for each child and apply it, again and again until it gives a valid move."""

from collections.abc import Sequence

import numpy as np

from evo_bn.jit import Array
from evo_bn.operators.base import NO_ENTRY_POINT, VALID, Operator
from evo_bn.operators.distributions import Distribution
from evo_bn.operators.individual import Individual, graphs_of, set_graphs
from evo_bn.operators.problem import Problem
from evo_bn.operators.registry import OPERATORS

# Constraints can leave a graph with no valid move. Its child is then a copy.
_MOST_DRAWS = 200


class Variation:
    """A run's operators, their distribution, and this generation's tally of attempts."""

    def __init__(
        self,
        problem: Problem,
        operators: Sequence[Operator],
        distribution: Distribution,
        rng: np.random.Generator,
    ) -> None:
        self.problem, self.operators, self.distribution, self.rng = problem, operators, distribution, rng
        self.names = [OPERATORS.name_of(operator) for operator in operators]
        self.recombines = np.array([operator.recombines for operator in operators])
        self.state = distribution.begin(self.names)
        self._attempts, self._valid = np.zeros((2, len(operators)), np.int64)

    def apply(self, children: Sequence[Individual], mates: Sequence[Individual] | None = None) -> None:
        """Mutate the children in place or, given mates, cross them."""
        weights = self.distribution.weights(self.state, children, self.rng)
        weights *= self.recombines == (mates is not None)
        graphs = graphs_of(children)
        mate_graphs = graphs if mates is None else graphs_of(mates)
        made_by = np.full(len(children), -1)
        for _ in range(_MOST_DRAWS):
            waiting = np.flatnonzero((made_by < 0) & weights.any(axis=1))
            if not len(waiting):
                break
            drawn = _draw(weights[waiting], self.rng)
            for index in sorted(set(drawn.tolist())):
                rows = waiting[drawn == index]
                edited = graphs[rows]
                outcomes = self.operators[index].attempt(self.problem, edited, mate_graphs[rows], self.rng)
                valid, absent = outcomes == VALID, rows[outcomes == NO_ENTRY_POINT]
                graphs[rows[valid]], made_by[rows[valid]], weights[absent, index] = edited[valid], index, 0
                self._attempts[index] += len(rows) - len(absent)
                self._valid[index] += np.count_nonzero(valid)
        set_graphs(children, graphs)
        for child, index in zip(children, made_by.tolist(), strict=True):
            child.operator = index if index >= 0 else None

    def crossover_share(self) -> float:
        return float(self.state["weights"][self.recombines].sum())

    def adapt(self, children: Sequence[Individual], population: Sequence[Individual]) -> dict[str, float]:
        """Credit the operators for a generation, and return its columns for the history."""
        alive = set(map(id, population))
        made = [child for child in children if child.operator is not None]
        survived = np.array([id(child) in alive for child in made], bool)
        used = np.array([child.operator for child in made], np.intp)
        with np.errstate(invalid="ignore"):
            columns = {
                "weight": self.state["weights"].tolist(),
                "validity": (self._valid / self._attempts).tolist(),
                "success": (np.bincount(used, survived, len(self.names)) / self._valid).tolist(),
            }
        self._attempts[:] = self._valid[:] = 0
        if made:
            self.distribution.update(self.state, made, survived)
        return {
            f"{measure}_{name}": value
            for measure, values in columns.items()
            for name, value in zip(self.names, values, strict=True)
        }


def _draw(weights: Array, rng: np.random.Generator) -> Array:
    running = weights.cumsum(axis=1)
    return (running <= rng.random((len(weights), 1)) * running[:, -1:]).sum(axis=1)
