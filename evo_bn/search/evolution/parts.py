"""Survival, fitness and changes to the toolbox by name, so that settings files can choose them."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Annotated, Any

import numpy as np
from deap.base import Toolbox
from pydantic import PlainSerializer

from evo_bn.errors import InputError, unknown
from evo_bn.operators.core.individual import Individual
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.functions import FromFunction
from evo_bn.registry import Registry
from evo_bn.search.evolution.entries import admit


class Survival(FromFunction):
    """`function(population, children)` returns the next population."""

    arguments = ("population", "children")
    offered = ("size", "rng", "problem")

    def __call__(
        self, population: Sequence[Individual], children: Sequence[Individual], **offered: Any
    ) -> list[Individual]:
        return self.call(population, children, **offered)


class OwnFitness(FromFunction):
    """`function(arcs)` gets booleans [from, to], and returns a number or a tuple of them, to be maximised."""

    arguments = ("arcs",)
    offered = ("problem",)

    def __call__(self, problem: Problem, individual: Individual) -> Any:
        admit(problem, [individual])
        fitness = self.call(individual.arcs.copy(), problem=problem)
        return fitness if np.ndim(fitness) else (fitness,)


class Customiser(FromFunction):
    """`function(toolbox)` replaces or decorates entries."""

    arguments = ("toolbox",)

    def __call__(self, toolbox: Toolbox) -> None:
        """A new entry is a helper, unless nothing could call it or its name is nearly a known one."""
        before = dict(vars(toolbox))
        self.call(toolbox)
        known = {*toolbox.built_in, "improve"}
        changed = {name for name, entry in vars(toolbox).items() if entry is not before.get(name)}
        for name in sorted(changed - known):
            misspelt = "_" not in name and get_close_matches(name.lower(), known, cutoff=0.7)
            if callable(getattr(toolbox, name)) and (misspelt or not changed & known):
                raise unknown("toolbox entry", name, sorted(known))
        if lost := sorted(before.keys() - vars(toolbox).keys() - {"improve", "reorder"}):
            raise InputError(
                f"The loop needs the entry {lost[0]!r}. Of all entries, only 'improve' and 'reorder' can go."
            )


SURVIVALS = Registry(
    "survival",
    Survival,
    {
        "plus": "evo_bn.operators.selection:keep_best",
        "comma": "evo_bn.operators.selection:keep_children",
        "distinct": "evo_bn.operators.selection:keep_distinct",
        "fronts": "evo_bn.operators.selection:keep_fronts",
    },
    wrap=Survival,
)
FITNESSES = Registry("fitness", OwnFitness, {}, wrap=OwnFitness)
CUSTOMISERS = Registry("customise", Customiser, {}, wrap=Customiser)


def _by_name(registry: Registry[Any]) -> PlainSerializer:
    """A part without settings is written as its name, and one without a name as its function's `repr`."""

    def written(part: FromFunction) -> Any:
        if (name := registry.name_of(part)) not in registry.names():
            return repr(part.function)
        return registry.describe(part) if part.model_extra else name

    return PlainSerializer(written)


AnySurvival = Annotated[Survival, SURVIVALS, _by_name(SURVIVALS)]
AnyFitness = Annotated[OwnFitness, FITNESSES, _by_name(FITNESSES)]
AnyCustomiser = Annotated[Customiser, CUSTOMISERS, _by_name(CUSTOMISERS)]
