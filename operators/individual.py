"""The individual, for DEAP's algorithms and ours."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from deap import base

from evo_bn.bits import to_flags
from evo_bn.jit import Array


class Fitness(base.Fitness):
    weights = (1.0,)


class Individual:
    """A DAG, or the canonical member of a class, with the scores of the families that are known.

    Graph and scores are kept as bytes: clones share them, and a batch is one join.
    """

    __slots__ = ("fitness", "genes", "operator", "origin", "origin_fitness", "scores", "strategy", "work")

    def __init__(self, parents: Array) -> None:
        self.genes: bytes = parents.tobytes()
        self.scores: bytes = np.full(len(parents), np.nan).tobytes()  # NaN for a changed family
        self.fitness = Fitness()
        self.strategy: Array | None = None  # own operator weights, under self-adaptation
        # How it came about: from which graph, of what fitness, by which operator, for how many local scores.
        self.origin: bytes = self.genes
        self.origin_fitness = -np.inf
        self.operator: int | None = None
        self.work = 0

    @property
    def variables(self) -> int:
        return len(self.scores) // 8

    @property
    def parents(self) -> Array:
        """A copy of the parent sets [variable, word]. Assigning marks the families that differ as changed."""
        return graphs_of([self])[0]

    @parents.setter
    def parents(self, parents: Array) -> None:
        set_graphs([self], parents[None])

    @property
    def arcs(self) -> Array:
        """Booleans [from, to]."""
        return to_flags(self.parents, self.variables).T

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Individual) and self.genes == other.genes

    def __deepcopy__(self, memo: Any) -> "Individual":
        return clone(self)


def clone(individual: Individual) -> Individual:
    twin = Individual.__new__(Individual)
    twin.genes = twin.origin = individual.genes
    twin.scores, twin.strategy = individual.scores, individual.strategy
    twin.fitness = Fitness.__new__(Fitness)
    twin.fitness.wvalues = values = individual.fitness.wvalues
    twin.origin_fitness = values[0] if values else -np.inf
    twin.operator, twin.work = None, 0
    return twin


def fitness_of(individuals: Sequence[Individual]) -> Array:
    return np.array([individual.fitness.wvalues[0] for individual in individuals], float)


def graphs_of(individuals: Sequence[Individual]) -> Array:
    """A copy of the parent sets [individual, variable, word]."""
    joined = bytearray().join([individual.genes for individual in individuals])
    return np.frombuffer(joined, np.uint64).reshape(len(individuals), individuals[0].variables, -1)


def scores_of(individuals: Sequence[Individual]) -> Array:
    """A copy of the local scores [individual, variable]."""
    joined = bytearray().join([individual.scores for individual in individuals])
    return np.frombuffer(joined).reshape(len(individuals), -1)


def set_graphs(individuals: Sequence[Individual], graphs: Array, scores: Array | None = None) -> None:
    """Without `scores`, the families that differ are marked as changed."""
    if scores is None:
        scores = scores_of(individuals)
        scores[(graphs != graphs_of(individuals)).any(axis=2)] = np.nan
    for individual, genes, local in zip(individuals, as_bytes(graphs), as_bytes(scores), strict=True):
        individual.genes, individual.scores = genes, local
        individual.fitness.wvalues = ()


def as_bytes(batch: Array) -> list[bytes]:
    flat = np.ascontiguousarray(batch).reshape(len(batch), -1)
    return flat.view(f"V{flat[0].nbytes}").ravel().tolist()
