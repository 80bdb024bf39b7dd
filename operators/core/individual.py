"""The individual, for DEAP's algorithms and ours."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from deap import base

from evo_bn.errors import InputError
from evo_bn.kernels.bits import to_flags, to_rows
from evo_bn.kernels.jit import Array


class Fitness(base.Fitness):
    __slots__ = ("wvalues",)  # spares each child a dictionary
    weights = (1.0,)

    def __init__(self, values: tuple[float, ...] = ()) -> None:
        self.wvalues = tuple(values)


class Individual:
    """A DAG, or the canonical member of a class, with the scores of the families that are known.

    Graph and scores are kept as bytes: clones share them, and a batch is one join.
    """

    __slots__ = (
        "admitted",
        "fitness",
        "genes",
        "operator",
        "origin",
        "origin_fitness",
        "scorer_token",
        "scores",
        "strategy",
        "work",
    )

    def __init__(self, parents: Array) -> None:
        self.genes: bytes = _checked(parents, len(parents)).tobytes()
        self.admitted = False  # whether the graph is known to be in the problem's space
        self.scores: bytes = np.full(len(parents), np.nan).tobytes()  # NaN for a changed family
        self.scorer_token = 0  # of the scorer that `admitted` and `scores` hold for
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
        set_graphs([self], _checked(parents, self.variables)[None])
        self.admitted = False

    @property
    def arcs(self) -> Array:
        """A copy of the graph as booleans [from, to]. It too can be assigned."""
        return to_flags(self.parents, self.variables).T

    @arcs.setter
    def arcs(self, arcs: Array) -> None:
        self.parents = parents_from(arcs, self.variables, "The code that assigns `arcs`")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Individual) and self.genes == other.genes

    def __deepcopy__(self, memo: Any) -> "Individual":
        return clone(self)


def parents_from(arcs: Any, variables: int, giver: str) -> Array:
    """Parent sets from a user's adjacency matrix [from, to]."""
    matrix = np.asarray(arcs)
    if matrix.shape != (variables, variables) or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"{giver} must give a {variables} × {variables} matrix of booleans, "
            f"not {matrix.dtype} of shape {matrix.shape}."
        )
    return to_rows(matrix.T != 0)


def _checked(parents: Array, variables: int) -> Array:
    shape = variables, (variables + 63) // 64
    if not isinstance(parents, np.ndarray) or parents.dtype != np.uint64 or parents.shape != shape:
        raise InputError(f"Parent sets are uint64 of shape {shape}. Assign a matrix to `arcs` instead.")
    return parents


def clone(individual: Individual) -> Individual:
    twin = Individual.__new__(Individual)
    twin.genes = twin.origin = individual.genes
    twin.scores, twin.strategy = individual.scores, individual.strategy
    twin.scorer_token = individual.scorer_token
    twin.fitness = Fitness.__new__(Fitness)
    twin.fitness.wvalues = values = individual.fitness.wvalues
    twin.origin_fitness = values[0] if values else -np.inf
    twin.operator, twin.work, twin.admitted = None, 0, individual.admitted
    return twin


def fitness_of(individuals: Sequence[Individual]) -> Array:
    return np.array([individual.fitness.wvalues[0] for individual in individuals], float)


def graphs_of(individuals: Sequence[Individual]) -> Array:
    """A copy of the parent sets [individual, variable, word]."""
    joined, variables = (
        bytearray().join([individual.genes for individual in individuals]),
        individuals[0].variables,
    )
    return np.ndarray((len(individuals), variables, (variables + 63) // 64), np.uint64, joined)


def scores_of(individuals: Sequence[Individual]) -> Array:
    """A copy of the local scores [individual, variable]."""
    joined = bytearray().join([individual.scores for individual in individuals])
    return np.ndarray((len(individuals), individuals[0].variables), float, joined)


def set_graphs(individuals: Sequence[Individual], graphs: Array, scores: Array | None = None) -> None:
    """Without `scores`, the families that differ are marked as changed."""
    if scores is None:
        scores = scores_of(individuals)
        changed = np.flatnonzero(graphs != graphs_of(individuals)) // graphs.shape[2]
        scores.put(changed, np.nan)
    for individual, genes, local in zip(individuals, as_bytes(graphs), as_bytes(scores), strict=True):
        individual.genes, individual.scores = genes, local
        individual.fitness.wvalues = ()


def as_bytes(batch: Array) -> list[bytes]:
    return np.frombuffer(np.ascontiguousarray(batch), _blob(batch.nbytes // len(batch))).tolist()


@cache
def _blob(size: int) -> np.dtype:
    return np.dtype(f"V{size}")
