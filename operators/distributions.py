"""How often each operator is drawn, and how that adapts."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from evo_bn.jit import Array
from evo_bn.operators.individual import Individual
from evo_bn.settings import Settings

Rate = Annotated[float, Field(gt=0, le=1)]
# A distribution's memory: float arrays [operator] by name. "weights" sums to 1.
State = dict[str, Array]


class Distribution(Settings):
    def begin(self, operators: Sequence[str]) -> State:
        return {"weights": np.full(len(operators), 1 / len(operators))}

    def weights(self, state: State, children: Sequence[Individual], rng: np.random.Generator) -> Array:
        """Weights [child, operator] for children that are about to be varied."""
        return np.tile(state["weights"], (len(children), 1))

    def update(self, state: State, children: Sequence[Individual], survived: Array) -> None:
        """Learn from a generation's evaluated children, each of which names its operator."""


class Uniform(Distribution):
    """Every operator alike, always."""


class AdaptivePursuit(Distribution):
    """Moves weight toward the operator with the best recent reward (Thierens 2005)."""

    rate: Rate = 0.1
    floor: Annotated[float, Field(ge=0, le=1)] = 0.5  # the share that is spread over all operators

    def begin(self, operators: Sequence[str]) -> State:
        return super().begin(operators) | {"quality": np.zeros(len(operators))}

    def update(self, state: State, children: Sequence[Individual], survived: Array) -> None:
        weights, quality = state["weights"], state["quality"]
        used = np.array([child.operator for child in children], np.intp)
        counts = np.bincount(used, minlength=len(weights))
        rewards = np.bincount(used, survived, len(weights)) / np.maximum(counts, 1)
        quality += self.rate * (rewards - quality) * (counts > 0)
        best = quality == quality.max()
        weights += self.rate * (self.floor / len(weights) + (1 - self.floor) * best / best.sum() - weights)
