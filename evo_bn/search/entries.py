"""The built-in toolbox entries. Each works on one individual, as DEAP expects, and offers a `batch` form."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from deap.base import Toolbox

from evo_bn.errors import InputError
from evo_bn.jit import Array
from evo_bn.operators.individual import Individual, as_bytes, graphs_of, scores_of
from evo_bn.operators.initialisers import Initialiser
from evo_bn.operators.problem import Problem
from evo_bn.operators.variation import Variation
from evo_bn.scores.scorer import rescore
from evo_bn.search.algorithm import Map


def batch_form(toolbox: Toolbox, name: str) -> Callable[..., Any] | None:
    """None once a user has replaced or decorated the entry."""
    entry = getattr(toolbox, name)
    return getattr(getattr(entry, "func", entry), "batch", None)


def new_individual(problem: Problem, initialiser: Initialiser, rng: np.random.Generator) -> Individual:
    before = problem.scorer.requested
    individual = from_dag(problem, initialiser.draw(problem, rng))
    individual.work = problem.scorer.requested - before
    return individual


def from_dag(problem: Problem, dag: Array) -> Individual:
    parents = problem.in_space(dag)
    if parents is None:
        raise InputError("An initial graph has a cycle or breaks the constraints.")
    return Individual(parents)


class Mutate:
    def __init__(self, variation: Variation) -> None:
        self.variation = variation

    def __call__(self, individual: Individual) -> tuple[Individual]:
        self.batch([individual])
        return (individual,)

    def batch(self, individuals: Sequence[Individual]) -> None:
        self.variation.apply(individuals)


class Mate:
    def __init__(self, variation: Variation) -> None:
        self.variation = variation

    def __call__(self, first: Individual, second: Individual) -> tuple[Individual, Individual]:
        self.batch([first, second], [second, first])
        return first, second

    def batch(self, individuals: Sequence[Individual], mates: Sequence[Individual]) -> None:
        self.variation.apply(individuals, mates)


class Evaluate:
    """Scores the families that changed."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    def __call__(self, individual: Individual) -> tuple[float]:
        return self.batch([individual], map)[0]

    def batch(self, individuals: Sequence[Individual], map: Map) -> list[tuple[float]]:
        graphs, scores = graphs_of(individuals), scores_of(individuals)
        step = -(-len(graphs) // self.problem.jobs)
        tasks = [(graphs[at : at + step], scores[at : at + step]) for at in range(0, len(graphs), step)]
        scores = np.concatenate(list(map(partial(_rescore, self.problem), tasks)))
        for individual, local in zip(individuals, as_bytes(scores), strict=True):
            individual.scores = local
        return [(total,) for total in scores.sum(axis=1).tolist()]


def _rescore(problem: Problem, task: tuple[Array, Array]) -> Array:
    graphs, scores = task
    problem.scorer.run(rescore, graphs, scores)
    return scores
