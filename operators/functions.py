"""Operators, initialisers and distributions written as plain functions. Their answers are checked."""

import inspect
import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import ConfigDict, model_validator

from evo_bn.errors import InputError
from evo_bn.kernels.bits import to_flags
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.individual import Individual, parents_from
from evo_bn.operators.core.operator import NO_ENTRY_POINT, VALID, Operator, screen
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.distributions import Adaptive, State
from evo_bn.operators.initialisers import Initialiser
from evo_bn.settings import Settings


class FromFunction(Settings):
    """A part that calls `function`. Any further settings are its keyword arguments.

    The function gets `arguments` in order, and any of `offered` for which it has a parameter of that name.
    """

    model_config = ConfigDict(extra="allow")
    arguments: ClassVar[tuple[str, ...]]
    offered: ClassVar[tuple[str, ...]] = ()
    function: Callable[..., Any]

    @model_validator(mode="after")
    def _fits(self) -> Self:
        try:
            self._pass(inspect.signature(self.function).bind, self.arguments, dict.fromkeys(self.offered))
        except TypeError as error:
            others = f", and may also take {' or '.join(self.offered)}" if self.offered else ""
            raise InputError(
                f"{self.title} is called with ({', '.join(self.arguments)}){others}: {error}."
            ) from None
        return self

    @cached_property
    def wanted(self) -> dict[str, float]:
        """The place of each offered parameter that the function has."""
        parameters = enumerate(inspect.signature(self.function).parameters.values())
        return {
            one.name: math.inf if one.kind is one.KEYWORD_ONLY else place
            for place, one in parameters
            if one.name in self.offered and one.name not in (self.model_extra or ())
        }

    @property
    def title(self) -> str:
        return f"The function {getattr(self.function, '__name__', self.function)!r}"

    def call(self, *arguments: Any, **offered: Any) -> Any:
        return self._pass(self.function, arguments, offered)

    def _pass(self, function: Callable[..., Any], arguments: Sequence[Any], offered: dict[str, Any]) -> Any:
        listed, named = list(arguments), dict(self.model_extra or {})
        for name, place in self.wanted.items():
            if place < len(listed):
                listed.insert(int(place), offered[name])
            else:
                named[name] = offered[name]
        return function(*listed, **named)


class FunctionMutation(Operator, FromFunction):
    """`function(arcs, rng)` gets booleans [from, to], and returns new ones or None if it does not apply."""

    arguments: ClassVar[tuple[str, ...]] = ("arcs", "rng")
    offered = ("problem",)

    def attempt(self, problem: Problem, graphs: Array, mates: Array, rng: np.random.Generator) -> Array:
        before, outcomes = graphs.copy(), np.full(len(graphs), NO_ENTRY_POINT)
        for index in range(len(graphs)):
            parents = (graphs[index], mates[index])[: 1 + self.recombines]
            arcs = self.call(*(to_flags(rows, problem.variables).T for rows in parents), rng, problem=problem)
            if arcs is not None:
                graphs[index], outcomes[index] = parents_from(arcs, problem.variables, self.title), VALID
        return screen(problem, before, graphs, outcomes)


class FunctionCrossover(FunctionMutation):
    """`function(arcs, mate, rng)`."""

    arguments = ("arcs", "mate", "rng")
    recombines = True


def operator_from(function: Callable[..., Any], **settings: Any) -> Operator:
    """A crossover if the function's second parameter is named `mate`."""
    crosses = list(inspect.signature(function).parameters)[1:2] == ["mate"]
    return (FunctionCrossover if crosses else FunctionMutation)(function=function, **settings)


class FunctionInitialiser(Initialiser, FromFunction):
    """`function(dataset, rng)` returns booleans [from, to]."""

    arguments = ("dataset", "rng")
    offered = ("problem",)

    def draw(self, problem: Problem, rng: np.random.Generator) -> Array:
        arcs = self.call(problem.dataset, rng, problem=problem)
        return parents_from(arcs, problem.variables, self.title)


class FunctionDistribution(Adaptive, FromFunction):
    """`function(weights, quality)` gets a number of each per operator, and returns the next weights."""

    arguments = ("weights", "quality")

    def update(self, state: State, children: Sequence[Individual], survived: Array) -> None:
        quality = self.quality(state, children, survived)
        weights = np.array(self.call(state["weights"].copy(), quality), float)
        if weights.shape != quality.shape or not (weights >= 0).all() or not 0 < weights.sum() < np.inf:
            raise InputError(f"{self.title} must return a weight for each operator, not {weights}.")
        state["weights"] = self.floored(state, weights / weights.sum())
