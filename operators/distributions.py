"""How often each operator is drawn, and how that adapts."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from evo_bn.errors import InputError, unknown
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.individual import Individual
from evo_bn.settings import Settings

Rate = Annotated[float, Field(gt=0, le=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0, le=1e100)]
# A distribution's memory: float arrays by name. "weights" [operator] sums to 1.
State = dict[str, Array]


class Distribution(Settings):
    """How often each operator is drawn. To add one, write `update`; fields are its settings."""

    # The share of insertions that try a pair which some survivor has joined before.
    recall: Annotated[float, Field(ge=0, le=0.99)] = 0.0

    def begin(self, operators: Sequence[str]) -> State:
        """The first state: float arrays by name, which checkpoints keep. "weights" [operator] sums to 1."""
        return {"weights": np.full(len(operators), 1 / len(operators))}

    def for_children(self, state: State, children: Sequence[Individual], rng: np.random.Generator) -> Array:
        """Weights [child, operator] for children that are about to be varied."""
        return state["weights"][None].repeat(len(children), axis=0)

    def update(self, state: State, children: Sequence[Individual], survived: Array) -> None:
        """Learn from a generation's evaluated children, each with the index of its `operator`."""


class Uniform(Distribution):
    """Every operator alike, always."""


class Fixed(Distribution):
    """Relative weights by operator name. An operator that is not named has weight 1."""

    weights: dict[str, Amount]

    def begin(self, operators: Sequence[str]) -> State:
        for name in sorted(self.weights.keys() - set(operators)):
            raise unknown("operator in the weights", name, operators)
        return {"weights": _shares(self.weights, operators)}


def _shares(weights: dict[str, float], operators: Sequence[str]) -> Array:
    listed = np.array([weights.get(name, 1.0) for name in operators])
    if not listed.any():
        raise InputError("At least one operator needs a weight above 0.")
    return listed / listed.sum()


class Floored(Distribution):
    floor: Share = 0.5  # the share that is spread over all operators


class Adaptive(Floored):
    """Follows each operator's quality: its recent reward per child, or per local score requested."""

    credit: Literal["survival", "improvement"] = "survival"
    rate: Rate = 0.1  # how much of the past a generation forgets
    # Relative first weights, which also divide the floor. They may name operators that a run leaves out.
    prior: dict[str, Annotated[Amount, Field(gt=0)]] = Field(default={})

    def begin(self, operators: Sequence[str]) -> State:
        shares = {name: _shares(self.prior, operators) for name in ("weights", "prior")}
        return shares | {name: np.zeros(len(operators)) for name in ("reward", "cost", "draws")}

    def floored(self, state: State, weights: Array) -> Array:
        """The floor is shared out by cost, so that a dear operator cannot take most of a run."""
        # A fraction of an average child stands in for an operator that has not been drawn lately.
        average = state["cost"].sum() / state["draws"].sum()
        shares = state["prior"] * (state["draws"] + 0.3) / (state["cost"] + 0.3 * average)
        return self.floor * shares / shares.sum() + (1 - self.floor) * weights

    def quality(self, state: State, children: Sequence[Individual], survived: Array) -> Array:
        """Credit the children to their operators, and return the qualities, scaled so that the best is 1."""
        rewards, costs = survived, None
        if self.credit == "improvement":
            gains = [child.fitness.wvalues[0] - child.origin_fitness for child in children]
            rewards = np.array([gain if 0 < gain < math.inf else 0.0 for gain in gains])
            rewards /= rewards.max() or 1.0  # gains shrink by orders of magnitude during a run
            costs = [max(child.work, 1) for child in children]
        used, count = np.array([child.operator for child in children]), len(state["weights"])
        state["reward"] = (1 - self.rate) * state["reward"] + np.bincount(used, rewards, count)
        state["cost"] = (1 - self.rate) * state["cost"] + np.bincount(used, costs, count)
        state["draws"] = (1 - self.rate) * state["draws"] + np.bincount(used, minlength=count)
        quality = state["reward"] / np.maximum(state["cost"], 1e-9)
        return quality / (quality.max() or 1.0)


class ProbabilityMatching(Adaptive):
    """Weights in proportion to quality."""

    def update(self, state: State, children: Sequence[Individual], survived: Array) -> None:
        quality = self.quality(state, children, survived)
        if quality.any():
            state["weights"] = self.floored(state, quality / quality.sum())


class AdaptivePursuit(Adaptive):
    """Moves weight toward the operator of the best quality (Thierens 2005)."""

    def update(self, state: State, children: Sequence[Individual], survived: Array) -> None:
        quality = self.quality(state, children, survived)
        best = quality == quality.max()
        state["weights"] += self.rate * (self.floored(state, best / best.sum()) - state["weights"])


class Bandit(Adaptive):
    """Discounted UCB1. A generation's children go where as many draws in a row would go."""

    exploration: Amount = 1.0
    # Above 0, a child whose operator has no entry point can still draw another.
    floor: Share = 0.05

    def update(self, state: State, children: Sequence[Individual], survived: Array) -> None:
        quality, count = self.quality(state, children, survived), len(children)
        draws = state["draws"]
        bonus = np.sqrt(2 * math.log(draws.sum() + count) / (draws[:, None] + np.arange(count) + 1e-9))
        bounds = quality[:, None] + self.exploration * bonus  # [operator, its further draws]
        chosen = np.argsort(-bounds, axis=None, kind="stable")[:count] // count
        state["weights"] = self.floored(state, np.bincount(chosen, minlength=len(quality)) / count)


class SelfAdaptation(Floored):
    """A child mutates its parent's weights and draws its operator from them. Selection does the rest."""

    step: Annotated[float, Field(ge=0, le=10)] | None = None  # by default 1/√(2√K) for K operators

    def for_children(self, state: State, children: Sequence[Individual], rng: np.random.Generator) -> Array:
        mean = state["weights"]
        step = (2 * len(mean) ** 0.5) ** -0.5 if self.step is None else self.step
        weights = np.array([mean if child.strategy is None else child.strategy for child in children])
        weights *= np.exp(step * rng.standard_normal(weights.shape))
        weights = np.maximum(weights / weights.sum(axis=1, keepdims=True), self.floor / len(mean))
        weights /= weights.sum(axis=1, keepdims=True)
        for child, own in zip(children, weights.copy(), strict=True):
            child.strategy = own
        return weights

    def update(self, state: State, children: Sequence[Individual], survived: Array) -> None:
        state["weights"] = np.array([child.strategy for child in children]).mean(axis=0)
