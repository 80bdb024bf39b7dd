"""Chickering's six operators on graphs whose bit rows take several words."""

from collections import Counter
from itertools import permutations

import numba
import numpy as np
import pytest
from brute import as_arcs, as_rows, class_key, head_to_heads, is_acyclic, random_dag, scoring, table

from evo_bn.graph.constraints import unconstrained
from evo_bn.graph.pdag import Pdag, class_of, extend
from evo_bn.operators.moves import NO_MOVE, apply, is_valid, score_change
from evo_bn.operators.mutation import classes as ops
from evo_bn.scores.dirichlet import BDeu
from evo_bn.scores.engine.scorer import Scorer

SIX = ops.INSERT_U, ops.DELETE_U, ops.INSERT_D, ops.DELETE_D, ops.REVERSE_D, ops.MAKE_V


@numba.njit(_nrt=False)
def make_move(scores, pdag, operator, x, y, z, chosen):
    """Edit the graph and return the score's change, or NaN if there is no valid move here."""
    move = ops.move_at(pdag, operator, x, y, z, chosen)
    if move.kind == NO_MOVE or not is_valid(pdag, move):
        return np.nan
    change = score_change(scores, pdag, move)
    apply(pdag, move)
    return change


def places(operator, arcs, links, variables, rng):
    """A few (x, y, z) of the operator's shape."""
    if operator == ops.MAKE_V:
        found = [(x, y, z) for (x, y), (z, head) in permutations(sorted(links), 2) if head == y]
    elif operator in (ops.INSERT_U, ops.INSERT_D):
        found = [(x, y, 0) for x, y in rng.integers(variables, size=(30, 2)).tolist()]
    else:
        found = [(x, y, 0) for x, y in sorted(links if operator == ops.DELETE_U else arcs)]
    return rng.permutation(found)[:30].tolist()


@pytest.mark.parametrize("variables", [65, 100, 140])
def test_a_valid_move_gives_the_class_that_it_describes_and_its_score(variables):
    rng, dataset = np.random.default_rng(variables), table(variables, 1, rows=100)
    scorer, score = Scorer(BDeu().on(dataset)), scoring(dataset, "bdeu")
    before = frozenset(random_dag(variables, variables).edges)
    cpdag = class_of(as_rows(before, variables))
    arcs, links, (skeleton, _), total = (
        as_arcs(cpdag.parents),
        as_arcs(cpdag.links),
        class_key(before),
        score(before),
    )
    made = Counter()
    for operator in SIX:
        for x, y, z in places(operator, arcs, links, variables, rng):
            edited, dag = Pdag(cpdag.parents.copy(), cpdag.links.copy()), as_rows([], variables)
            change = scorer.run(make_move, edited, operator, x, y, z, np.zeros_like(dag[0]))
            if np.isnan(change):
                continue
            made[operator] += 1
            assert extend(edited, np.arange(variables), unconstrained(variables), dag)
            after, edge = as_arcs(dag), {frozenset((x, y))}
            new_arcs, new_skeleton = {
                ops.INSERT_U: (arcs, skeleton | edge),
                ops.INSERT_D: (arcs | {(x, y)}, skeleton | edge),
                ops.DELETE_U: (arcs, skeleton - edge),
                ops.DELETE_D: (arcs - {(x, y)}, skeleton - edge),
                ops.REVERSE_D: (arcs ^ {(x, y), (y, x)}, skeleton),
                ops.MAKE_V: (arcs | {(x, y), (z, y)}, skeleton),
            }[operator]
            colliders = {v for v in head_to_heads(new_arcs) if frozenset(v[::2]) not in new_skeleton}
            assert is_acyclic(after) and class_key(after) == (new_skeleton, colliders)
            assert change == score(after) - total
    assert all(made[operator] for operator in SIX)
