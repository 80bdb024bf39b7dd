"""`max_local_scores` holds for every algorithm."""

import pytest
from brute import lopsided, table

import evo_bn

ALGORITHMS = [
    *("memetic", "ep", "nsga2", "hc", "tabu", "ges", "rpdag", "k2ga", "pc"),
    evo_bn.GES(extended=True),
    evo_bn.EP(operators=["insert", "relink"]),
    evo_bn.Memetic(stall=8),
]


@pytest.fixture(scope="module")
def wide():
    return evo_bn.Dataset(evo_bn.Network.load("alarm").sample(300, seed=1))


def check(result, budget):
    spent = result.logbook[-1]["local_scores"]
    assert spent <= 1.1 * budget
    assert spent >= 0.9 * budget or result.stop_reason != "max_local_scores"


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_run_ends_within_a_tenth_of_its_budget(wide, algorithm):
    for budget in (1000, 1700, 3000, 6000, 20_000, 60_000):
        check(evo_bn.learn(wide, algorithm=algorithm, score="bdeu", max_local_scores=budget), budget)


@pytest.mark.parametrize(
    "settings",
    [
        {"algorithm": "exact"},
        {"algorithm": "ep", "islands": 3},
        {"islands": 3},
        {
            "algorithm": evo_bn.EP(
                fitness=lambda arcs, problem: sum(problem.local_score(0, []) for _ in range(30))
            )
        },
    ],
)
def test_so_do_exact_islands_and_a_fitness_that_scores(data, settings):
    for budget in (1000, 5000):
        check(evo_bn.learn(data, max_local_scores=budget, **settings), budget)


@pytest.mark.parametrize("algorithm", ["memetic", "ep", "hc", "pc"])
def test_a_budget_of_a_few_rows_of_toggles_is_not_passed(algorithm):
    result = evo_bn.learn(table(200, seed=1, rows=100), algorithm=algorithm, max_local_scores=1000)
    assert result.logbook[-1]["local_scores"] <= 1100


@pytest.mark.parametrize("algorithm", ["ep", "k2ga", "hc"])
def test_the_work_counted_covers_the_calls_of_a_score(algorithm):
    calls = []
    result = evo_bn.learn(
        table(20, seed=1),
        algorithm=algorithm,
        score=lambda family: calls.append(1) or lopsided(family),
        max_local_scores=1000,
    )
    assert len(calls) <= 1.1 * result.logbook[-1]["local_scores"]


def test_a_small_budget_leaves_ep_some_generations(wide):
    history = evo_bn.learn(wide, algorithm="ep", max_local_scores=3000).history
    assert history.local_scores[0] <= 1500 and history.best.iloc[-1] > history.best[0]


def test_k2_seeding_is_charged_for_predecessors_alone(wide):
    seeding = evo_bn.EP(population=1, generations=0, initialiser={"name": "k2", "max_parents": 1})
    # Each variable but the first is scored alone and with each predecessor, and then the whole graph.
    assert evo_bn.learn(wide, algorithm=seeding).logbook[0]["local_scores"] == 36 + 37 * 36 // 2 + 37
