"""Who becomes a parent, and who survives."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np
from deap.tools.emo import assignCrowdingDist, sortLogNondominated

from evo_bn.errors import InputError
from evo_bn.operators.core.individual import Individual, fitness_of

_fitness = attrgetter("fitness.wvalues")


def tournament(
    population: Sequence[Individual], k: int, *, rng: np.random.Generator, size: int = 2
) -> list[Individual]:
    """DEAP's tournament, but on our generator instead of the global one."""
    entrants = _below(len(population), (k, size), rng)
    winners = entrants[np.arange(k), fitness_of(population)[entrants].argmax(axis=1)]
    return [population[index] for index in winners.tolist()]


def tournament_by_place(
    population: Sequence[Individual], k: int, *, rng: np.random.Generator
) -> list[Individual]:
    """Binary tournaments in a population that survival has left in order, best first."""
    return [population[index] for index in _below(len(population), (k, 2), rng).min(axis=1).tolist()]


def keep_best(
    population: Sequence[Individual], children: Sequence[Individual], size: int
) -> list[Individual]:
    """The best of parents and children, best first. On a tie, the older one."""
    return sorted([*population, *children], key=_fitness, reverse=True)[:size]


def keep_distinct(
    population: Sequence[Individual], children: Sequence[Individual], size: int
) -> list[Individual]:
    """The best distinct scores. On a tie a new child wins, so that the search drifts on plateaus."""
    by_score = {_fitness(individual): individual for individual in population}
    by_score |= {_fitness(child): child for child in children if by_score.get(_fitness(child)) != child}
    return keep_best(list(by_score.values()), (), size)


def keep_children(
    population: Sequence[Individual], children: Sequence[Individual], size: int
) -> list[Individual]:
    """The best children. The best parents take any places that are left."""
    return (keep_best(children, (), size) + keep_best(population, (), size))[:size]


def keep_fronts(
    population: Sequence[Individual], children: Sequence[Individual], size: int
) -> list[Individual]:
    """NSGA-II's choice among distinct fitnesses: front by front, and in each the least crowded first."""
    ranked = []
    for front in fronts_of(keep_distinct(population, children, len(population) + len(children)), size):
        assignCrowdingDist(front)
        ranked += sorted(front, key=attrgetter("fitness.crowding_dist"), reverse=True)
    return ranked[:size]


def fronts_of(individuals: list[Individual], size: int) -> list[list[Individual]]:
    """The Pareto fronts, best first, until they hold `size` individuals."""
    if len(individuals[0].fitness.wvalues) < 2:
        raise InputError("Pareto fronts need a fitness of two or more numbers.")
    return sortLogNondominated(individuals, size)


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
