"""The individual, for DEAP's algorithms and ours."""

import math
from collections.abc import Sequence
from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np
from deap import base

from evo_bn.errors import InputError
from evo_bn.kernels.bits import to_flags, to_rows
from evo_bn.kernels.jit import Array


class Fitness(base.Fitness):
    """Any number of objectives, all maximised."""

    __slots__ = ("wvalues",)  # spares each child a dictionary

    def __init__(self, values: Sequence[float] = ()) -> None:
        self.wvalues = tuple(values)

    @property
    def weights(self) -> tuple[float, ...]:
        return (1.0,) * max(len(self.wvalues), 1)

    values = property(lambda self: self.wvalues, __init__, __init__)


class Individual:
    """A DAG, or the canonical member of a class, as a DEAP individual.

    It has a `fitness`, takes any other attribute, and can be subclassed, also by DEAP's `creator`. Two are
    equal if their graphs are. `toolbox.individual()` makes one, and `toolbox.clone` copies it.
    """

    # Graph and scores are kept as bytes: clones share them, and a batch is one join.
    __slots__ = (
        *("genes", "scores", "fitness", "admitted", "scorer_token", "strategy", "shown"),
        *("origin", "origin_fitness", "operator", "work", "__dict__"),
    )

    def __init__(self, parents: Array) -> None:
        self.genes: bytes = _checked(parents, len(parents)).tobytes()
        self.admitted = False  # whether the graph is known to be in the problem's space
        self.scores: bytes = np.full(len(parents), np.nan).tobytes()  # NaN for a changed family
        self.scorer_token = 0  # of the scorer that `admitted` and `scores` hold for
        self.fitness: Any = getattr(self, "fitness", None) or Fitness()  # `creator` sets its own first
        self.strategy: Array | None = None  # own operator weights, under self-adaptation
        self.shown: Array | None = None  # the matrix that `arcs` gave out, which may have been edited since
        # How it came about: from which graph, of what fitness, by which operator, for how many local scores.
        self.origin: bytes = self.genes
        self.origin_fitness = -math.inf
        self.operator: int | None = None
        self.work = 0

    @property
    def variables(self) -> int:
        """Their number."""
        return len(self.scores) // 8

    @property
    def arcs(self) -> Array:
        """The graph as booleans [from, to]. Edit it in place or assign it; `arcs.copy()` is for scratch."""
        if self.shown is None:
            self.shown = to_flags(self.parents, self.variables).T
        return self.shown

    @arcs.setter
    def arcs(self, arcs: Array) -> None:
        self.parents = parents_from(arcs, self.variables, "The code that assigns `arcs`")

    @property
    def parents(self) -> Array:
        """A copy of the graph as uint64 [variable, word], with y's parents in row y. It can be assigned."""
        self.take_edits()
        return graphs_of([self])[0]

    @parents.setter
    def parents(self, parents: Array) -> None:
        set_graphs([self], _checked(parents, self.variables)[None])
        self.admitted = False

    def take_edits(self) -> None:
        if (shown := self.shown) is not None and (parents := to_rows(shown.T)).tobytes() != self.genes:
            self.parents, self.shown = parents, shown

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Individual) and hash(self) == hash(other) and self.genes == other.genes

    def __hash__(self) -> int:
        self.take_edits()
        return hash(self.genes)

    def __deepcopy__(self, memo: Any) -> Individual:
        return clone(self)


def parents_from(arcs: Any, variables: int, giver: str) -> Array:
    """Parent sets from a user's adjacency matrix [from, to]."""
    try:
        matrix = np.asarray(arcs)
    except ValueError:
        matrix = np.array(arcs, object)
    if matrix.shape != (variables, variables) or matrix.dtype.kind not in "biuf" or np.isnan(matrix).any():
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
    if individual.shown is not None:
        individual.take_edits()
    twin = object.__new__(type(individual))
    twin.genes = twin.origin = individual.genes
    twin.scores, twin.strategy = individual.scores, individual.strategy
    twin.scorer_token = individual.scorer_token
    values = individual.fitness.wvalues
    twin.fitness = Fitness(values) if type(individual.fitness) is Fitness else deepcopy(individual.fitness)
    twin.origin_fitness = values[0] if values else -np.inf
    twin.operator, twin.work, twin.admitted = None, 0, individual.admitted
    twin.shown = None
    if own := vars(individual):
        vars(twin).update(deepcopy(own))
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
        individual.genes, individual.scores, individual.shown = genes, local, None
        individual.fitness.wvalues = ()


def as_bytes(batch: Array) -> list[bytes]:
    return np.frombuffer(np.ascontiguousarray(batch), _blob(batch.nbytes // len(batch))).tolist()


@cache
def _blob(size: int) -> np.dtype:
    return np.dtype(f"V{size}")
