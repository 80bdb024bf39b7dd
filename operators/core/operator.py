"""What a variation operator is."""

from typing import ClassVar, Literal

import numpy as np

from evo_bn.kernels.jit import Array
from evo_bn.operators.core.problem import Problem
from evo_bn.settings import Settings

NO_ENTRY_POINT, INVALID, VALID = range(3)
IN_PYTHON = -1


class Operator(Settings):
    """A mutation or, with `recombines`, a crossover. To add one, write `attempt`; fields are its settings."""

    space: ClassVar[Literal["cpdag", "dag"] | None] = None  # None suits both
    recombines: ClassVar[bool] = False
    code: ClassVar[int] = IN_PYTHON  # the smallest mutations have a place in one kernel, instead of `attempt`

    def attempt(self, problem: Problem, graphs: Array, mates: Array, rng: np.random.Generator) -> Array:
        """Try once on each of `graphs` [child, variable, word], and return an outcome for each.

        Row y of a graph holds y's parents as bits. The outcomes are 0 for no entry point, 1 for an invalid
        move and 2 for a valid one. A valid graph has been changed in place; the others are then ignored.
        `mates` has the same shape, and holds the second parents of a crossover.
        """
        raise NotImplementedError


def screen(problem: Problem, before: Array, graphs: Array, outcomes: Array) -> Array:
    """Put the graphs from users' code in the problem's space. A cycle, a breach or no change is INVALID."""
    for index in np.flatnonzero(outcomes == VALID):
        dag = problem.in_space(graphs[index])
        if dag is None or np.array_equal(dag, before[index]):
            outcomes[index] = INVALID
        else:
            graphs[index] = dag
    return outcomes
