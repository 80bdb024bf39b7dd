"""The default search against exact optima, and the promises of its parts."""

import gc
import signal
from collections import Counter
from weakref import ref

import numpy as np
import pytest
from brute import (
    as_arcs,
    as_rows,
    is_acyclic,
    lopsided,
    neighbours,
    obeys,
    random_constraints,
    random_dag,
    scoring,
    table,
)
from outcomes import outcome

from evo_bn import BIC, Dataset, InputError, Memetic, Network, learn, toolbox
from evo_bn.operators.core.operator import VALID
from evo_bn.operators.registry import OPERATORS
from evo_bn.search.settings import Run

BRIEF = Memetic().brief()


@pytest.mark.parametrize("score", ["bdeu", "bic", "k2", "mit"])
@pytest.mark.parametrize(("variables", "rows"), [(6, 100), (10, 400), (13, 2000), (15, 1000)])
def test_finds_the_exact_optimum(score, variables, rows):
    dataset = table(variables, seed=variables, rows=rows)
    best = learn(dataset, algorithm="exact", score=score).score
    assert learn(dataset, score=score, target_score=best).score == best


@pytest.mark.parametrize("seed", range(12))
def test_finds_the_exact_optimum_under_constraints(seed):
    dataset, settings = table(7, seed), {"score": ["bdeu", "k2"][seed % 2], **random_constraints(7, seed)}
    best = learn(dataset, algorithm="exact", **settings).score
    result = learn(dataset, target_score=best, **settings)
    assert result.score == best


@pytest.mark.parametrize("seed", range(12))
def test_every_class_it_reports_obeys_the_constraints(seed):
    constraints = random_constraints(9, seed)
    result = learn(table(9, seed), algorithm=Memetic(max_children=150), score="aic", **constraints)
    assert all(is_acyclic(found.arcs) and obeys(found.arcs, **constraints) for found in result.best_classes)


@pytest.mark.parametrize("score", ["bdeu", "k2", "mit", "emit", "bds", "qnml", lopsided])
def test_history_ends_at_a_fresh_scoring_of_the_result(score):
    dataset = table(7, seed=1)
    result = learn(dataset, algorithm=Memetic(max_children=80), score=score)
    assert result.score == result.history.best.iloc[-1] == scoring(dataset, score)(result.arcs)


def test_the_first_climb_leaves_no_arc_to_add_or_remove():
    for seed in range(6):
        dataset = table(9, seed)
        result = learn(dataset, algorithm=Memetic(generations=0), score="bdeu", seed=seed)
        others = neighbours(frozenset(result.arcs), 9, reversals=False)
        assert max(map(scoring(dataset, "bdeu"), others)) <= result.score


def test_passes_hill_climbing_beyond_64_variables():
    dataset = table(80, seed=2, rows=1000)
    result = learn(dataset, algorithm=BRIEF, score="bdeu")
    assert is_acyclic(result.arcs) and result.score > learn(dataset, algorithm="hc", score="bdeu").score


def test_passes_the_true_network():
    truth = Network.load("alarm")
    dataset = Dataset(truth.sample(5000, seed=3))
    index = dataset.names.index
    true_score = scoring(dataset, "bdeu")([(index(x), index(y)) for x, y in truth.arcs])
    assert learn(dataset, score="bdeu", target_score=true_score).score >= true_score


def test_the_size_of_the_cache_changes_nothing_while_the_catalogue_fits():
    dataset, algorithm = table(70, seed=4), Memetic(max_children=120)
    small, large = (learn(dataset, algorithm=algorithm, cache_megabytes=size) for size in (4, 512))
    assert small.arcs == large.arcs
    assert small.history.drop(columns="seconds").equals(large.history.drop(columns="seconds"))


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"algorithm": Memetic(patience=0.01)}, "stagnation"),
        ({"algorithm": Memetic(effort=0.01)}, "effort"),
        ({"algorithm": Memetic(generations=3)}, "generations"),
        ({"time_limit": 1e-9}, "time_limit"),
        ({"max_local_scores": 500}, "max_local_scores"),
        ({"target_score": 1.0}, "target_score"),
    ],
)
def test_says_why_it_stopped(settings, reason):
    assert learn(table(12, seed=5), **settings).stop_reason == reason


@pytest.mark.parametrize("codes", [[[0, 1, 1]], [[0] * 9] * 3, [[0], [1], [0]]])
def test_ends_on_tables_with_nothing_to_learn(codes):
    dataset = Dataset.from_codes(range(len(codes)), [range(max(column) + 1) for column in codes], codes)
    result = learn(dataset, algorithm=BRIEF)
    assert not result.arcs and result.stop_reason == "stagnation"


def test_never_ends_below_its_start():
    dataset = table(10, seed=6)
    best = learn(dataset, algorithm="exact")
    assert learn(dataset, algorithm=Memetic(generations=0), start=best.arcs).score == best.score


@pytest.mark.parametrize(("states", "rows"), [(2, 100), (5, 5000), (50, 2500)])
def test_independent_columns_stay_unjoined(states, rows):
    codes = np.random.default_rng(states).integers(states, size=(12, rows))
    assert not learn(Dataset.from_codes(range(12), [range(states)] * 12, codes)).arcs


def offspring(name, variables, **constraints):
    """(parent, mate, child) as sets of arcs, for the attempts that succeed."""
    problem, rng = Run(score="bdeu", **constraints).problem(table(variables, 1)), np.random.default_rng(0)
    dags = [frozenset(random_dag(variables, seed).edges) for seed in range(200)]
    if constraints:
        dags = [as_arcs(Run(algorithm="ep").algorithm.initialiser.draw(problem, rng)) for _ in dags]
    graphs = np.array([as_rows(dag, variables) for dag in dags])
    outcomes = OPERATORS.make(name).attempt(problem, graphs, graphs[::-1].copy(), rng)
    assert (outcomes == VALID).sum() > 20
    return [(dags[at], dags[-1 - at], as_arcs(graphs[at])) for at in np.flatnonzero(outcomes == VALID)]


@pytest.mark.parametrize(
    "name", ["orphan", "isolate", "flip", "order_crossover", "position_crossover", "family_exchange", "graft"]
)
@pytest.mark.parametrize("constraints", [{}, random_constraints(9, 2)])
def test_operators_give_new_dags_within_the_constraints(name, constraints):
    for parent, _, child in offspring(name, 9, **constraints):
        assert child != parent and is_acyclic(child) and obeys(child, **constraints)


@pytest.mark.parametrize("name", ["order_crossover", "family_exchange"])
def test_crossovers_hand_on_whole_families(name):
    for parent, mate, child in offspring(name, 70):
        for y in range(70):
            ours, theirs, got = ({x for x, head in arcs if head == y} for arcs in (parent, mate, child))
            assert got in (ours, theirs)


def test_a_graft_adds_only_the_mates_arcs():
    for parent, mate, child in offspring("graft", 70):
        assert is_acyclic(child) and child - parent <= mate and parent & mate <= child


def test_a_position_crossover_keeps_the_skeleton_or_thins_it():
    for parent, _, child in offspring("position_crossover", 70):
        assert set(map(frozenset, child)) <= set(map(frozenset, parent))


def dense_table(variables=24, rows=4000):
    """A few hidden causes make all columns depend on each other."""
    rng = np.random.default_rng(0)
    tendency = rng.normal(size=(variables, 4)) @ rng.normal(size=(4, rows))
    codes = (tendency + rng.normal(size=tendency.shape) > 0).astype(int)
    return Dataset.from_codes(range(variables), [range(2)] * variables, codes)


def test_a_stalled_population_gives_way_to_new_founders_who_later_meet_the_elders():
    result = learn(dense_table(), algorithm=Memetic(stall=8, patience=4, effort=4), score="bdeu")
    history = result.history[1:]
    restarts, reunions = history.query("restarted == 1"), history[history.immigrants.shift() == 0]
    reunions = reunions.query("immigrants > 0 and restarted == 0")
    assert len(restarts) > 1 and (restarts.leader < restarts.best).any()
    assert len(reunions) and reunions.leader.equals(reunions.best)
    assert result.score == history.best.iloc[-1]


def test_the_default_crosses_and_mutates_a_population_of_distinct_optima():
    calls = Counter()

    def count(box):
        for entry in ("mate", "mutate"):
            box.decorate(entry, lambda own, entry=entry: lambda *given: calls.update([entry]) or own(*given))

    result = learn(dense_table(), algorithm=Memetic(max_children=48, customise=count), score="bdeu")
    assert calls["mate"] > 8 and calls["mutate"] > 0
    assert len({one.fitness.values for one in result.population}) == 8


@pytest.mark.parametrize("cache_megabytes", [512, 1])
def test_workers_change_nothing_even_when_the_catalogue_fills(eager, cache_megabytes):
    dataset, algorithm = dense_table(), Memetic(stall=8, max_children=60, patience=9, effort=9)
    first, *others = (
        outcome(learn(dataset, algorithm=algorithm, cache_megabytes=cache_megabytes, score="bdeu", **workers))
        for workers in ({"jobs": 1}, {"jobs": 3}, {"jobs": 2, "backend": "processes"})
    )
    assert others == [first, first]


def test_an_interruption_ends_the_reordering_after_one_family():
    calls = Counter()

    def score(family):
        calls["after"] += bool(calls["reordering"])
        if calls["after"] == 1:
            signal.raise_signal(signal.SIGINT)
        return lopsided(family)

    def note(box):
        box.decorate("reorder", lambda own: lambda *given: calls.update(["reordering"]) or own(*given))

    result = learn(table(40, seed=1), algorithm=Memetic(customise=note), score=score)
    assert result.stop_reason == "interrupted" and 0 < calls["after"] < 20 * 40  # rows of toggles


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("score", ["emit", "bdeu"])
def test_finds_a_parity_of_three_among_seven_columns(score, seed):
    codes = np.random.default_rng(seed).integers(2, size=(7, 2000))
    codes[3] = codes[0] ^ codes[1] ^ codes[2]
    dataset = Dataset.from_codes(range(7), [range(2)] * 7, codes)
    result = learn(dataset, score=score, seed=seed)
    assert len(result.arcs) == 3 and result.score == learn(dataset, score=score, algorithm="exact").score


def test_family_exchange_raises_the_score():
    score = scoring(table(9, 1), "bdeu")
    assert all(score(child) > score(parent) for parent, _, child in offspring("family_exchange", 9))


def test_a_finished_run_frees_its_cache_at_once():
    held = []
    gc.disable()
    try:
        algorithm = Memetic(max_children=60, customise=lambda box: held.append(ref(box.problem.scorer)))
        learn(table(6, seed=1), algorithm=algorithm)
        assert held[0]() is None
    finally:
        gc.enable()


def test_an_individual_is_scored_afresh_by_another_toolbox():
    train, test = table(6, seed=1), table(6, seed=2)
    individual = (first := toolbox(train)).improve(first.individual())
    first.evaluate(individual)
    assert toolbox(test).evaluate(individual) == (scoring(test, "emit")(as_arcs(individual.parents)),)
    with pytest.raises(InputError, match="5 variables"):
        toolbox(table(5, seed=1)).evaluate(individual)


def test_local_replaces_the_formula_of_a_compiled_score():
    class Sparse(BIC):
        def local(self, family):
            return -len(family.parents)

    assert not learn(table(5, seed=1), algorithm=BRIEF, score=Sparse()).arcs


def test_an_unfinished_run_is_not_replaced(tmp_path):
    (tmp_path / "checkpoint.json").write_text("{}")
    with pytest.raises(InputError, match="unfinished run"):
        learn(table(3, seed=1), checkpoint=tmp_path)
