"""Every parent set that an optimal graph could have, up to a size."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from evo_bn.errors import InputError
from evo_bn.kernels.bits import to_flags, to_set
from evo_bn.operators.core.problem import Problem
from evo_bn.scores.engine.local import toggle_scores
from evo_bn.scores.jkl import MOST_VARIABLES, ScoredSets, most_sets

MOST_CANDIDATES = 200_000_000


def parent_sets(problem: Problem) -> Iterator[ScoredSets]:
    """For each variable, best first, the allowed sets that score above all allowed sets within them."""
    optional = (problem.allowed & ~problem.required).sum(axis=0).tolist()
    rooms = (problem.max_parents - problem.required.sum(axis=0)).tolist()
    candidates = 0
    for count, room in zip(optional, rooms, strict=True):
        for size in range(min(room, count) + 1):
            if (candidates := candidates + math.comb(count, size)) > MOST_CANDIDATES or len(
                rooms
            ) > MOST_VARIABLES:
                raise InputError(
                    f"The limits are {MOST_CANDIDATES:,} sets to score and {MOST_VARIABLES:,} variables. "
                    "Lower max_parents, or choose fewer columns."
                )
    left = most_sets(problem.variables)
    for child in range(problem.variables):
        left -= len(kept := _sets_of(problem, child))
        if left < 0:
            raise InputError(f"More than {most_sets(problem.variables):,} sets are left. Lower max_parents.")
        yield sorted(kept, key=lambda scored: -scored[0])


def _sets_of(problem: Problem, child: int) -> list[tuple[float, list[int]]]:
    variables, constraints = problem.variables, problem.constraints
    required = np.flatnonzero(to_flags(constraints.required[child], variables)).tolist()
    optional = np.flatnonzero(to_flags(constraints.allowed[child] & ~constraints.required[child], variables))
    kept, row = [(problem.local_score(child, required), required)], np.empty(variables)
    # For each set of one size: the best score within it, and within it and each one further variable.
    smaller: dict[tuple[int, ...], np.ndarray] = {}
    for size in range(min(problem.max_parents - len(required), len(optional))):
        best_with = {}
        for base in combinations(range(len(optional)), size):
            members = [*required, *optional[list(base)].tolist()]
            problem.scorer.run(toggle_scores, child, to_set(members, variables), row)
            subsets = [smaller[base[:at] + base[at + 1 :]] for at in range(size)]
            within = np.maximum.reduce(
                [*subsets, np.full(len(optional), subsets[0][base[0]] if base else kept[0][0])]
            )
            scores, first = row[optional], base[-1] + 1 if base else 0
            for at in np.flatnonzero(scores[first:] > within[first:]) + first:
                kept.append((float(scores[at]), [*members, int(optional[at])]))
            if size + 1 < problem.max_parents - len(required):
                best_with[base] = np.maximum(scores, within)
        smaller = best_with
    return kept
