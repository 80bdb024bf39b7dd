"""The search over orders, against brute force."""

import numpy as np
import pytest
from brute import as_arcs, as_rows, is_acyclic, obeys, random_constraints, random_dag, table

from evo_bn import Dataset, Memetic, learn
from evo_bn.kernels.bits import to_set
from evo_bn.operators.core.turn import Budget, Turn, in_turn
from evo_bn.operators.local_search.ordering import catalogue as catalogues
from evo_bn.operators.local_search.ordering.breeding import Breeder
from evo_bn.operators.local_search.ordering.exploring import enter_families
from evo_bn.operators.local_search.ordering.order import choose_entries, move_each, new_order
from evo_bn.parallel.workers import Workers
from evo_bn.search.settings import Run


def bred(problem, local_scores, target=np.inf):
    breeder = Breeder(problem, problem.first_dag(), np.random.default_rng(1))
    return in_turn(problem.scorer, Turn(Budget(local_scores, target=target)), breeder.best_dag)


def filled_catalogue(problem, dags):
    """The catalogue of the DAGs' families, and for each variable their scores by parent set."""
    variables = problem.variables
    catalogue, known = catalogues.new_catalogue(*dags[0].shape), [{} for _ in range(variables)]
    for dag in dags:
        problem.scorer.run(enter_families, catalogue, dag)
        arcs = as_arcs(dag)
        for y in range(variables):
            parents = frozenset(x for x, head in arcs if head == y)
            known[y][parents] = problem.scorer.local(y, parents)
    return catalogue, known


def score_of_order(known, variables):
    return sum(
        max(score for parents, score in known[y].items() if parents <= set(variables[:place]))
        for place, y in enumerate(variables)
    )


@pytest.mark.parametrize(("variables", "score"), [(8, "bdeu"), (8, "k2"), (70, "bdeu")])
def test_an_order_keeps_the_best_known_families_as_it_moves(variables, score):
    problem = Run(score=score).problem(table(variables, seed=1))
    dags = [as_rows(random_dag(variables, seed).edges, variables) for seed in range(60)]
    catalogue, known = filled_catalogue(problem, [problem.first_dag(), *dags])
    assert catalogue.used[0] == sum(map(len, known))
    choose_entries(catalogue, order := new_order(np.random.default_rng(0).permutation(variables)))
    first = expected = score_of_order(known, order.variables.tolist())
    for seed in range(4):
        gain, _ = move_each(catalogue, order, np.array([seed], np.uint64))
        expected += gain
        assert gain >= 0 and expected == score_of_order(known, order.variables.tolist())
        assert expected == problem.scorer.total(catalogue.entries[order.chosen, :-1].copy())
        assert all(
            np.array_equal(order.before[order.variables[place]], to_set(order.variables[:place], variables))
            for place in range(variables)
        )
    assert expected > first


@pytest.mark.parametrize("score", ["bdeu", "bic", "k2", "mit"])
def test_finds_the_exact_optimum(score):
    dataset = table(12, seed=4, rows=1000)
    best, problem = learn(dataset, algorithm="exact", score=score).score, Run(score=score).problem(dataset)
    assert problem.scorer.total(bred(problem, 10**6, target=best)) == best


@pytest.mark.parametrize("seed", range(12))
def test_finds_the_exact_optimum_under_constraints(seed):
    dataset, constraints = table(8, seed), random_constraints(8, seed)
    problem = Run(score="aic", **constraints).problem(dataset)
    dag = bred(problem, 50_000)
    assert is_acyclic(as_arcs(dag)) and obeys(as_arcs(dag), **constraints)
    assert problem.scorer.total(dag) == learn(dataset, algorithm="exact", score="aic", **constraints).score


def test_a_full_catalogue_still_gives_a_network(monkeypatch):
    monkeypatch.setattr(catalogues, "_BYTES", 2000)
    problem = Run(score="bdeu").problem(table(20, seed=2))
    dag = bred(problem, 20_000)
    assert is_acyclic(as_arcs(dag)) and problem.scorer.total(dag) > problem.scorer.total(problem.first_dag())


def dense_table(variables=24, rows=4000):
    """A few hidden causes make all columns depend on each other."""
    rng = np.random.default_rng(0)
    tendency = rng.normal(size=(variables, 4)) @ rng.normal(size=(4, rows))
    codes = (tendency + rng.normal(size=tendency.shape) > 0).astype(int)
    return Dataset.from_codes(range(variables), [range(2)] * variables, codes)


def test_reordering_changes_with_neither_workers_nor_cache(monkeypatch):
    pools, start = [], Workers._started
    # Only the searches over orders go to the workers, and they always do.
    monkeypatch.setattr(Workers, "_pays", lambda self, key, *_: self.jobs > 1 and "_breed" in str(key))
    monkeypatch.setattr(Workers, "_started", lambda self: pools.append(pool := start(self)) or pool)
    dataset, algorithm = dense_table(), Memetic(escapes=["reorder"], effort=4, patience=4)
    runs = [
        learn(dataset, algorithm=algorithm, **settings).history.drop(columns="seconds")
        for settings in ({}, {"jobs": 2, "cache_megabytes": 1}, {"jobs": 2, "backend": "processes"})
    ]
    assert runs[0].restarted.sum() > 1 and all(history.equals(runs[0]) for history in runs)
    assert {type(pool).__name__ for pool in pools} == {"Threads", "Processes"}


@pytest.mark.parametrize("settings", [{"effort": 2}, {"effort": 99, "max_local_scores": 400_000}])
def test_reordering_leaves_work_for_the_round_that_it_begins(settings):
    algorithm = Memetic(escapes=["reorder"], patience=99, effort=settings["effort"])
    history = learn(
        dense_table(), algorithm=algorithm, score="bdeu", max_local_scores=settings.get("max_local_scores")
    ).history
    spent, second_round = history.local_scores, history.query("restarted == 1").index[1]
    assert spent[second_round] - spent[second_round - 1] < spent.iloc[-1] - spent[second_round]
