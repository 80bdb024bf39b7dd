"""The search over orders, against brute force."""

import numpy as np
import pytest
from brute import as_rows, random_constraints, random_dag, table

from evo_bn.graph.constraints import permits
from evo_bn.kernels.bits import to_flags, to_set
from evo_bn.operators.local_search.ordering import exploring
from evo_bn.operators.local_search.ordering.catalogue import ALL, enter_all, new_catalogue
from evo_bn.operators.local_search.ordering.order import choose_families, move_variables, new_orders
from evo_bn.scores.engine.source import Families
from evo_bn.search.settings import Run


def members(row, variables):
    return frozenset(np.flatnonzero(to_flags(row[None], variables)[0]).tolist())


def filled_catalogue(problem, dags, megabytes=8):
    """The catalogue of the DAGs' families, and for each variable their scores by parent set."""
    variables = problem.variables
    catalogue, known = new_catalogue(variables, megabytes), [{} for _ in range(variables)]
    for dag in dags:
        scores = [problem.scorer.local(y, members(dag[y], variables)) for y in range(variables)]
        if not enter_all(catalogue, Families(np.arange(variables), dag, np.array(scores))):
            return catalogue, None
        for y, score in enumerate(scores):
            known[y][members(dag[y], variables)] = score
    return catalogue, known


def score_of_order(known, variables):
    return sum(
        max(score for parents, score in known[y].items() if parents <= set(variables[:place]))
        for place, y in enumerate(variables)
    )


def sparse_dags(variables, count):
    """Each variable has up to three parents among the few before it, in a random order."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        order = np.argsort(np.arange(variables) + rng.normal(size=variables) * 9).tolist()
        pairs = [(place - step, place) for place in range(variables) for step in rng.integers(1, 9, 3)]
        yield as_rows([(order[x], order[y]) for x, y in pairs if x >= 0], variables)


# Beyond 192 variables a family has four words, and beyond 256 parents share lists.
@pytest.mark.parametrize(("variables", "score"), [(8, "bdeu"), (8, "k2"), (70, "bdeu"), (270, "loglik")])
def test_an_order_keeps_the_best_known_families_as_it_moves(variables, score):
    problem = Run(score=score).problem(table(variables, seed=1))
    catalogue, known = filled_catalogue(problem, [problem.first_dag(), *sparse_dags(variables, 30)])
    assert np.diff(catalogue.spans[:, ALL]).ravel().tolist() == list(map(len, known))
    streams = np.arange(3, dtype=np.uint64)[:, None]
    for order in new_orders(np.array([problem.first_dag()] * 3), streams):
        assert choose_families(catalogue, order)
        first = score_of_order(known, order.variables.tolist())
        assert first == order.local.sum()
        move_variables(catalogue, order, streams[0], np.inf)
        assert first < score_of_order(known, order.variables.tolist()) == problem.scorer.total(order.parents)
        assert all(
            np.array_equal(order.before[order.variables[place]], to_set(order.variables[:place], variables))
            for place in range(variables)
        )


def test_parents_that_share_a_list_enter_a_family_there_once():
    catalogue, parents = new_catalogue(600, 1), to_set([1, 257, 513], 600)[None]
    assert enter_all(catalogue, Families(np.zeros(1, np.int64), parents, np.zeros(1)))
    assert np.diff(catalogue.spans[0, [1, ALL]]).tolist() == [[1], [1]]


def test_a_new_order_fits_its_graph():
    graphs = np.array([as_rows(random_dag(70, seed).edges, 70) for seed in range(5)])
    for order in new_orders(graphs.copy(), np.arange(5, dtype=np.uint64)[:, None]):
        place = np.argsort(order.variables)
        children, parents = np.nonzero(to_flags(order.parents, 70))
        assert (place[parents] < place[children]).all()


def test_a_full_catalogue_says_so_and_keeps_its_lists():
    problem = Run(score="bdeu").problem(table(20, seed=2))
    catalogue, known = filled_catalogue(problem, [problem.first_dag(), *sparse_dags(20, 60)], megabytes=0.01)
    (order,) = new_orders(problem.first_dag()[None], np.zeros((1, 1), np.uint64))
    assert known is None and choose_families(catalogue, order)
    assert order.local.sum() == problem.scorer.total(order.parents)


@pytest.mark.parametrize("seed", range(6))
def test_neighbours_are_allowed_rightly_scored_and_hold_each_gainful_addition(seed):
    problem = Run(score="aic", **random_constraints(8, seed)).problem(table(8, seed))
    given, local = problem.constraints, problem.scorer.local
    dag = Run(algorithm="ep").algorithm.initialiser.draw(problem, np.random.default_rng(seed))
    found = exploring.neighbours(problem, np.column_stack([dag, np.arange(8, dtype=np.uint64)]))
    listed = [(int(y), members(row, 8), score) for y, row, score in zip(*found, strict=True)]
    assert all(permits(given, y, to_set(own, 8)) and score == local(y, own) for y, own, score in listed)
    for y in range(8):
        own = members(dag[y], 8)
        assert (y, own, local(y, own)) in listed
        for x in set(range(8)) - own - {y}:
            if permits(given, y, to_set(own | {x}, 8)) and local(y, own | {x}) > local(y, own):
                best = max(score for child, parents, score in listed if child == y and x in parents)
                assert best >= local(y, own | {x})


def test_a_family_that_is_too_dear_brings_no_neighbours(monkeypatch):
    monkeypatch.setattr(exploring, "_MOST_COUNTS", 1)
    problem = Run(score="aic").problem(table(8, seed=1))
    found = exploring.neighbours(problem, np.array([[0b110, 0]], np.uint64))
    assert found.scores.tolist() == [problem.scorer.local(0, [1, 2])]
