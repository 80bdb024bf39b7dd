"""Who becomes a parent, and who survives."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from evo_bn.operators.core.individual import Individual, fitness_of

_fitness = attrgetter("fitness.wvalues")


def tournament(
    population: Sequence[Individual], k: int, *, rng: np.random.Generator, size: int = 2
) -> list[Individual]:
    """DEAP's tournament, but on our generator instead of the global one."""
    entrants = _below(len(population), (k, size), rng)
    winners = entrants[np.arange(k), fitness_of(population)[entrants].argmax(axis=1)]
    return [population[index] for index in winners.tolist()]


def keep_best(population: Sequence[Individual], children: Sequence[Individual], k: int) -> list[Individual]:
    """The best k of all, best first. On a tie, the older one."""
    return sorted([*population, *children], key=_fitness, reverse=True)[:k]


def keep_distinct(
    population: Sequence[Individual], children: Sequence[Individual], k: int
) -> list[Individual]:
    """The best k distinct scores. On a tie a new child wins, so that the search drifts on plateaus."""
    by_score = {_fitness(individual): individual for individual in population}
    by_score |= {_fitness(child): child for child in children if by_score.get(_fitness(child)) != child}
    return keep_best(list(by_score.values()), (), k)


def keep_children(
    population: Sequence[Individual], children: Sequence[Individual], k: int
) -> list[Individual]:
    """The best k children. The best parents take any places that are left."""
    return (keep_best(children, (), k) + keep_best(population, (), k))[:k]


def all_children(population: Sequence[Individual], children: Sequence[Individual]) -> Sequence[Individual]:
    return children


def new_only(population: Sequence[Individual], children: Sequence[Individual]) -> list[Individual]:
    """The children that differ from the population and from the children before them."""
    first: dict[bytes, Individual] = {}
    for individual in (*population, *children):
        first.setdefault(individual.genes, individual)
    return [child for child in children if first[child.genes] is child]


def _below(limit: int, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """For a few numbers, several times as fast as `rng.integers`."""
    return (rng.random(shape) * limit).astype(np.intp)


def other_parents(
    population: Sequence[Individual], children: Sequence[Individual], *, rng: np.random.Generator
) -> list[Individual]:
    """A mate for each child: the first from a random place on that differs from it, if any does."""
    size = len(population)
    starts = _below(size, (len(children),), rng).tolist()
    return [
        next((mate for step in range(size) if (mate := population[(start + step) % size]) != child), child)
        for child, start in zip(children, starts, strict=True)
    ]
