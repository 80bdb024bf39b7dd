"""What every baseline promises."""

import numpy as np
import pytest
from brute import is_acyclic, lopsided, obeys, random_constraints, scoring, table

from evo_bn import Dataset, InputError, learn

SEARCHES = {
    "hc": "hc",
    "restarts": {"name": "hc", "restarts": 3},
    "tabu": "tabu",
    "ges": "ges",
    "xges": {"name": "ges", "extended": True},
    "rpdag": "rpdag",
    "exact": "exact",
}
BASELINES = SEARCHES | {"pc": "pc", "pc-adjusted": {"name": "pc", "test": "g2-adjusted"}}
every_baseline = pytest.mark.parametrize("algorithm", BASELINES.values(), ids=BASELINES)
every_search = pytest.mark.parametrize("algorithm", SEARCHES.values(), ids=SEARCHES)


@every_baseline
@pytest.mark.parametrize("score", ["bdeu", "k2", "mit", "emit", "bds", "loglik", lopsided])
def test_history_ends_at_a_fresh_scoring_of_the_result(algorithm, score):
    dataset = table(6, seed=1)
    result = learn(dataset, algorithm=algorithm, score=score)
    assert result.arcs and is_acyclic(result.arcs)
    assert result.score == result.history.best.iloc[-1] == scoring(dataset, score)(result.arcs)
    assert result.history.local_scores.is_monotonic_increasing and result.history.local_scores.iloc[-1] > 0
    assert result.stop_reason in {"local_optimum", "stagnation", "optimum", "finished"}


@every_baseline
def test_constraints_are_obeyed(algorithm):
    for seed in range(24):
        constraints = random_constraints(7, seed)
        result = learn(table(7, seed), algorithm=algorithm, score=["bdeu", "k2"][seed // 12], **constraints)
        assert is_acyclic(result.arcs) and obeys(result.arcs, **constraints)
        assert set(constraints["required"]) <= set(result.cpdag.arcs) <= set(result.arcs)


@every_baseline
@pytest.mark.parametrize("banned", [("a", "b"), ("b", "a")])
def test_a_forbidden_arc_leaves_the_other_direction(algorithm, banned):
    copies = Dataset.from_codes("ab", [(0, 1)] * 2, [[0, 1] * 50] * 2)
    result = learn(copies, algorithm=algorithm, forbidden=[banned])
    assert result.arcs == result.cpdag.arcs == (banned[::-1],)
    assert not learn(copies, algorithm=algorithm, max_parents=0).arcs


@every_baseline
@pytest.mark.parametrize("codes", [[[0, 1, 1]], [[0] * 9] * 3, [[0], [1], [0]], [[0] * 4, [0, 1, 0, 1]]])
def test_degenerate_tables_give_no_arcs(algorithm, codes):
    dataset = Dataset.from_codes(range(len(codes)), [range(max(column) + 1) for column in codes], codes)
    result = learn(dataset, algorithm=algorithm)
    assert not result.arcs and np.isfinite(result.score)


@every_search
def test_the_search_begins_at_the_start_graph(algorithm):
    dataset, start = table(6, seed=2), [(0, 1), (2, 1), (1, 5)]
    result = learn(dataset, algorithm=algorithm, score="bdeu", start=start)
    assert result.history.best[0] == scoring(dataset, "bdeu")(start) < result.score


def test_pc_refuses_a_start_graph():
    with pytest.raises(InputError, match="takes no `start`"):
        learn(table(3, seed=1), algorithm="pc", start=[(0, 1)])


@every_baseline
@pytest.mark.parametrize("limit", [{"time_limit": 1e-9}, {"max_local_scores": 500}])
def test_a_stopped_run_returns_an_allowed_graph(algorithm, limit):
    # So many rows that no kernel call gets through a whole level of PC's tests.
    dataset = table(22, seed=3, rows=50_000)
    result = learn(dataset, algorithm=algorithm, required=[(0, 1)], **limit)
    assert result.stop_reason in limit
    assert is_acyclic(result.arcs) and (0, 1) in result.arcs and len(result.history)


@every_search
def test_the_target_score_ends_the_run(algorithm):
    result = learn(table(8, seed=3), algorithm=algorithm, target_score=1.0)
    assert result.stop_reason == "target_score" and len(result.arcs) == 1


@every_baseline
def test_counts_equal_repeated_rows(algorithm):
    dataset, counts = table(6, seed=4), np.arange(400) % 3
    weighted = Dataset.from_codes(dataset.names, dataset.states, dataset.codes, counts)
    repeated = dataset.take(np.repeat(np.arange(400), counts))
    assert learn(weighted, algorithm=algorithm).arcs == learn(repeated, algorithm=algorithm).arcs
