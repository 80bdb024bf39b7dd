"""The genetic algorithm over orders, and the K2 heuristic."""

from itertools import permutations

import numpy as np
import pytest
from brute import as_arcs, lopsided, obeys, random_constraints, scoring, table

from evo_bn import K2Orders, learn
from evo_bn.operators.initialisers import k2
from evo_bn.search.baselines.k2_orders import cycle_crossover, displaced
from evo_bn.search.settings import Run


def slow_k2(problem, order, most):
    arcs = set()
    for place, y in enumerate(order):
        parents = []
        while len(parents) < most:
            options = [parents, *([*parents, x] for x in sorted(order[:place]) if x not in parents)]
            if (best := max(options, key=lambda option, y=y: problem.local_score(y, option))) is parents:
                break
            parents = best
        arcs |= {(x, y) for x in parents}
    return arcs


@pytest.mark.parametrize(("variables", "score"), [(8, "k2"), (8, lopsided), (70, "bdeu")])
def test_k2_equals_its_slow_twin(variables, score):
    problem = Run(score=score).problem(table(variables, seed=1))
    order = np.random.default_rng(1).permutation(variables)
    assert as_arcs(k2(problem, order, 3, np.inf)) == slow_k2(problem, order.tolist(), 3) != set()


def test_finds_the_best_of_all_orders():
    data = table(6, seed=4)
    problem, total = Run(score="k2").problem(data), scoring(data, "k2")
    best = max(total(as_arcs(k2(problem, np.array(order), 4, np.inf))) for order in permutations(range(6)))
    assert learn(data, algorithm="k2ga", score="k2").score == best


def test_breeding_improves_on_the_first_orders_within_the_constraints():
    constraints = random_constraints(25, 2) | {"forbidden": []}
    result = learn(table(25, seed=2), algorithm=K2Orders(population=20, patience=100), **constraints)
    assert result.score > result.history.best[19] and obeys(result.arcs, **constraints)


def test_children_are_orders_and_a_cross_keeps_each_place_of_one_parent():
    rng, mixed = np.random.default_rng(1), 0
    for _ in range(50):
        ours, theirs = rng.permutation(9), rng.permutation(9)
        child = cycle_crossover(ours, theirs, rng)
        assert sorted(child) == sorted(displaced(child, rng)) == list(range(9))
        assert ((child == ours) | (child == theirs)).all()
        mixed += (child != ours).any() and (child != theirs).any()
    assert mixed > 10
