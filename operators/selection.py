"""Who becomes a parent, and who survives."""

from collections.abc import Sequence

import numpy as np

from evo_bn.operators.individual import Individual, fitness_of


def tournament(
    population: Sequence[Individual], k: int, *, rng: np.random.Generator, size: int = 2
) -> list[Individual]:
    """DEAP's tournament, but on our generator instead of the global one."""
    entrants = rng.integers(len(population), size=(k, size))
    winners = entrants[np.arange(k), fitness_of(population)[entrants].argmax(axis=1)]
    return [population[index] for index in winners.tolist()]


def keep_best(population: Sequence[Individual], children: Sequence[Individual], k: int) -> list[Individual]:
    """The best k of all, best first. On a tie, the older one."""
    everyone = [*population, *children]
    return [everyone[index] for index in np.argsort(-fitness_of(everyone), kind="stable")[:k].tolist()]


def other_parents(
    population: Sequence[Individual], children: Sequence[Individual], *, rng: np.random.Generator
) -> list[Individual]:
    """A mate for each child: the first from a random place on that differs from it, if any does."""
    size = len(population)
    return [
        next((mate for step in range(size) if (mate := population[(start + step) % size]) != child), child)
        for child, start in zip(children, rng.integers(size, size=len(children)).tolist(), strict=True)
    ]
