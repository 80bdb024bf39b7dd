"""Grow the catalogue around the families that an order has chosen."""

import numpy as np

from evo_bn.graph.constraints import Constraints, permits
from evo_bn.kernels.bits import add, after, assign, fill, has, remove, size, unite
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import stack_floats, stack_ints, stack_words
from evo_bn.operators.local_search.ordering.catalogue import Catalogue, best_within, enter
from evo_bn.operators.local_search.ordering.order import Order
from evo_bn.scores.engine.local import Scoring, local_score, toggle_scores


@kernel
def enter_families(scoring: Scoring, catalogue: Catalogue, dag: Array) -> None:
    for y in range(len(dag)):
        enter(catalogue, y, dag[y], local_score(scoring, y, dag[y]))


@kernel
def enter_listed(catalogue: Catalogue, children: Array, parents: Array, scores: Array) -> None:
    for index in range(len(children)):
        enter(catalogue, children[index], parents[index], scores[index])


@kernel
def explore(scoring: Scoring, given: Constraints, catalogue: Catalogue, order: Order, budget: int) -> None:
    """Go on until each variable's best entry has been explored, or `budget` local scores are spent."""
    limit, chosen = scoring.requested[0] + budget, order.chosen
    for y in range(len(chosen)):
        while not catalogue.explored[chosen[y]] and scoring.requested[0] < limit:
            catalogue.explored[chosen[y]] = True
            _enter_neighbours(
                scoring, given, catalogue, y, catalogue.entries[chosen[y]][:-1], order.before[y]
            )
            chosen[y] = best_within(catalogue, y, order.before[y])


@helper
def _enter_neighbours(
    scoring: Scoring, given: Constraints, catalogue: Catalogue, y: int, family: Array, before: Array
) -> None:
    """Enter the families that would be wanted if any one variable passed y, in either direction."""
    variables, trial = len(given.allowed), stack_words(len(family))
    # The best score with each variable as a new parent, and the parent that it then replaces, or else y.
    offers, replaced, scores = stack_floats(variables), stack_ints(variables), stack_floats(variables)
    toggle_scores(scoring, y, family, offers)
    own = offers[y]
    fill(replaced, y)
    if size(family) == given.max_parents:
        fill(offers, -np.inf)
    parent = after(family, -1)
    while parent >= 0:
        if not has(given.required[y], parent):
            assign(trial, family)
            remove(trial, parent)
            toggle_scores(scoring, y, trial, scores)
            enter(catalogue, y, trial, scores[y])
            stand_in = y
            for x in range(variables):
                if has(given.allowed[y], x) and not has(family, x):
                    stand_in = x if has(before, x) and scores[x] > scores[stand_in] else stand_in
                    if scores[x] > offers[x]:
                        offers[x], replaced[x] = scores[x], parent
            if stand_in != y:
                _swap(family, parent, stand_in, trial)
                enter(catalogue, y, trial, scores[stand_in])
            # With y's other parents, the arc turns round at little loss. No single change finds that family.
            _swap(family, parent, y, trial)
            unite(trial, given.required[parent])
            if permits(given, parent, trial):
                enter(catalogue, parent, trial, local_score(scoring, parent, trial))
        parent = after(family, parent)
    for x in range(variables):
        if offers[x] > own and has(given.allowed[y], x) and not has(family, x):
            _swap(family, replaced[x], x, trial)
            enter(catalogue, y, trial, offers[x])


@helper
def _swap(family: Array, old: int, new: int, out: Array) -> None:
    assign(out, family)
    remove(out, old)
    add(out, new)
