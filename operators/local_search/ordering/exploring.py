"""The families that would be wanted in place of a given one, if some variable moved in the order."""

import numpy as np

from evo_bn.graph.constraints import Constraints, permits
from evo_bn.kernels.bits import add, after, assign, fill, has, remove, size, to_flags, unite
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import stack_floats, stack_ints, stack_words
from evo_bn.operators.core.problem import Problem
from evo_bn.scores.engine.local import Scoring, local_score, toggle_scores
from evo_bn.scores.engine.source import Families

_STAND_INS = 5  # for each parent: the best variables to take its place
_MOST_COUNTS, _CELLS_PER_ROW = 4e8, 1000


def neighbours(problem: Problem, families: Array) -> Families:
    """`families` is uint64 [family, (parent set..., child)]. They are among their own neighbours."""
    most = len(families) * problem.variables + (2 + _STAND_INS) * int(
        np.bitwise_count(families[:, :-1]).sum()
    )
    parents = np.empty((most, families.shape[1] - 1), np.uint64)
    found = Families(np.empty(most, np.int64), parents, np.empty(most))
    count = problem.scorer.run(
        _list_neighbours, problem.constraints, families, _is_dear(problem, families), found
    )
    return Families(*(column[:count].copy() for column in found))


def exploring_cost(problem: Problem, families: Array) -> Array:
    """The most local scores that each family's neighbours take."""
    return (np.bitwise_count(families[:, :-1]).sum(axis=1, dtype=int) + 1) * (problem.variables + 1)


def _is_dear(problem: Problem, families: Array) -> Array:
    """Whether a family's table is nearly all empty, or too large were all families like it."""
    arities, rows = problem.scorer.source.arities, problem.scorer.source.rows_per_score
    affordable = _MOST_COUNTS / (len(arities) * arities.sum())
    most_cells = affordable if rows > affordable else _CELLS_PER_ROW * rows or np.inf
    sizes = np.log(arities)
    return to_flags(families[:, :-1].copy(), len(arities)) @ sizes + sizes[families[:, -1]] > np.log(
        most_cells
    )


@kernel
def _list_neighbours(
    scoring: Scoring, given: Constraints, families: Array, dear: Array, found: Families
) -> int:
    count = 0
    for index in range(len(families)):
        y, family = int(np.int64(families[index, -1])), families[index][:-1]
        if dear[index]:
            count = _listed(found, count, y, family, local_score(scoring, y, family))
        else:
            count = _neighbours_of(scoring, given, y, family, found, count)
    return count


@helper
def _neighbours_of(
    scoring: Scoring, given: Constraints, y: int, family: Array, found: Families, count: int
) -> int:
    variables, trial = len(given.allowed), stack_words(len(family))
    # The best score with each variable as a new parent, and the parent that it then replaces, or else y.
    offers, replaced, scores = stack_floats(variables), stack_ints(variables), stack_floats(variables)
    toggle_scores(scoring, y, family, offers)
    own = offers[y]
    count = _listed(found, count, y, family, own)
    fill(replaced, y)
    if size(family) == given.max_parents:
        fill(offers, -np.inf)
    parent = after(family, -1)
    while parent >= 0:
        if not has(given.required[y], parent):
            assign(trial, family)
            remove(trial, parent)
            toggle_scores(scoring, y, trial, scores)
            count = _listed(found, count, y, trial, scores[y])
            for x in range(variables):
                if x != y and (has(family, x) or not has(given.allowed[y], x)):
                    scores[x] = -np.inf
                elif x != y and scores[x] > offers[x]:
                    offers[x], replaced[x] = scores[x], parent
            for _ in range(_STAND_INS):
                stand_in = y
                for x in range(variables):
                    stand_in = x if scores[x] > scores[stand_in] else stand_in
                if stand_in != y:
                    _swap(family, parent, stand_in, trial)
                    count = _listed(found, count, y, trial, scores[stand_in])
                    scores[stand_in] = -np.inf
            # With y's other parents, the arc turns round at little loss. No single change finds that family.
            _swap(family, parent, y, trial)
            unite(trial, given.required[parent])
            if permits(given, parent, trial):
                count = _listed(found, count, parent, trial, local_score(scoring, parent, trial))
        parent = after(family, parent)
    for x in range(variables):
        if offers[x] > own and x != y and has(given.allowed[y], x) and not has(family, x):
            _swap(family, replaced[x], x, trial)
            count = _listed(found, count, y, trial, offers[x])
    return count


@helper
def _listed(found: Families, count: int, y: int, family: Array, score: float) -> int:
    found.children[count], found.scores[count] = y, score
    assign(found.parents[count], family)
    return count + 1


@helper
def _swap(family: Array, old: int, new: int, out: Array) -> None:
    assign(out, family)
    remove(out, old)
    add(out, new)
