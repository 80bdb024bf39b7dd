"""The choice among graphs of one score."""

import numpy as np
import pytest
from brute import as_arcs, as_rows

from evo_bn import GES, Dataset, HillClimbing, Network, learn
from evo_bn.search.algorithm import Found
from evo_bn.search.monitor import Monitor
from evo_bn.search.settings import Run
from evo_bn.search.ties import settle_ties


@pytest.fixture(scope="module")
def rows():
    """With two copies of a column that has parents and children, and a column that two others fix."""
    rows = Network.load("asia").sample(3000, seed=1)
    return rows.assign(illness=rows.either.cat.codes, outcome=1 - rows.either.cat.codes)


@pytest.mark.parametrize(
    "algorithm",
    ["memetic", "hc", HillClimbing(restarts=3), "tabu", "ges", GES(extended=True), "rpdag", "exact", "pc"],
    ids=str,
)
@pytest.mark.parametrize("score", ["emit", "bdeu"])
def test_the_order_of_the_columns_changes_nothing(rows, algorithm, score):
    orders = [np.random.default_rng(seed).permutation(rows.columns) for seed in range(3)]
    results = [learn(rows[order], algorithm=algorithm, score=score) for order in orders]
    assert len({(result.score, frozenset(result.arcs)) for result in results}) == 1
    assert all(result.score == result.history.best.iloc[-1] for result in results)


@pytest.mark.parametrize("algorithm", ["memetic", "ep", "exact"])
def test_the_first_of_several_copies_by_name_gets_their_edges(rows, algorithm):
    alone = learn(rows.iloc[:, :8], algorithm="exact", score="bic")
    result = learn(rows.iloc[:, ::-1], algorithm=algorithm, score="bic")
    expected = (*alone.arcs, ("either", "illness"), ("either", "outcome"))
    assert set(map(frozenset, result.arcs)) == set(map(frozenset, expected))


def test_the_constraints_come_first(rows):
    result = learn(rows, required=[("outcome", "xray")], forbidden=[("either", "dysp")])
    assert {("outcome", "xray"), ("illness", "dysp")} <= set(result.arcs)


def settled(codes, arcs, score, monitor=None):
    states = [range(max(column) + 1) for column in codes]
    problem = Run(score=score).problem(Dataset.from_codes(range(len(codes)), states, codes))
    given = as_rows(arcs, len(codes))
    dag = settle_ties(problem, Found(given), monitor or Monitor()).dag
    assert problem.scorer.total(dag) == problem.scorer.total(given)
    return as_arcs(dag)


def test_an_arc_that_adds_nothing_goes_and_a_parent_with_fewer_states_is_preferred():
    row = np.arange(240)
    assert settled([row % 2, row // 2 % 2], [(0, 1)], lambda family: 0.0) == set()

    def any_parent(family):
        return float(family.child == 2 and len(family.parents) == 1)

    assert settled([row % 4, row % 3, row % 5], [(0, 2)], any_parent) == {(1, 2)}


def test_a_spent_budget_leaves_the_graph_alone():
    row, spent = np.arange(240), Monitor(max_local_scores=50, local_scores=50)
    assert settled([row % 2, row // 2 % 2], [(0, 1)], lambda family: 0.0, spent) == {(0, 1)}
