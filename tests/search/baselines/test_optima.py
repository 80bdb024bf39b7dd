"""The searches against brute force."""

from functools import partial

import pytest
from brute import (
    all_dags,
    class_key,
    groups,
    lopsided,
    neighbours,
    obeys,
    random_constraints,
    rpdag_key,
    scoring,
    table,
)

from evo_bn import GES, Dataset, HillClimbing, InputError, learn
from evo_bn.scores.dirichlet import BDeu


@pytest.mark.parametrize("algorithm", ["hc", "tabu", HillClimbing(restarts=4, perturbation=3)])
@pytest.mark.parametrize("score", ["bdeu", "k2"])
def test_no_allowed_arc_change_improves_a_climb(algorithm, score):
    for seed in range(8):
        dataset, constraints = table(8, seed), random_constraints(8, seed) if seed > 2 else {}
        result = learn(dataset, algorithm=algorithm, score=score, **constraints)
        allowed = filter(partial(obeys, **constraints), neighbours(frozenset(result.arcs), 8))
        assert max(map(scoring(dataset, score), allowed)) <= result.score


def test_hill_climbing_takes_the_best_step_each_time():
    dataset, arcs = table(7, seed=5), frozenset()
    score = scoring(dataset, "k2")
    path = [score(arcs)]
    while score(arcs := max(neighbours(arcs, 7), key=score)) > path[-1]:
        path.append(score(arcs))
    assert learn(dataset, algorithm="hc", score="k2").history.best.tolist() == path


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_hill_climbing_breaks_ties_by_name(names):
    copies = Dataset.from_codes(names, [(0, 1)] * 2, [[0, 1] * 50] * 2)
    assert learn(copies, algorithm="hc").arcs == (("a", "b"),)


@pytest.mark.parametrize(
    ("plain", "thorough"), [("hc", "tabu"), ("hc", HillClimbing(restarts=5)), ("ges", GES(extended=True))]
)
def test_going_past_a_local_optimum_pays(plain, thorough):
    gains = [
        learn(dataset, algorithm=thorough).score - learn(dataset, algorithm=plain).score
        for dataset in (table(15, seed, rows=2000) for seed in range(6))
    ]
    assert min(gains) >= 0 < max(gains)


@pytest.mark.parametrize(("algorithm", "key"), [("ges", class_key), ("rpdag", rpdag_key)])
def test_no_change_in_any_member_improves_a_class(algorithm, key):
    members = groups(5, key)
    for seed in range(30):
        dataset, constraints = table(5, seed, parents=4), random_constraints(5, seed) if seed > 15 else {}
        start = None if constraints or seed % 2 else sorted(all_dags(5)[1777 * seed])
        result = learn(dataset, algorithm=algorithm, score="bdeu", start=start, **constraints)
        near = {
            key(other)
            for dag in members[key(result.arcs)]
            for other in neighbours(dag, 5, algorithm == "ges")
        }
        allowed = [dag for other in near for dag in members[other] if obeys(dag, **constraints)]
        assert max(map(scoring(dataset, "bdeu"), allowed)) <= result.score


@pytest.mark.parametrize("algorithm", ["ges", "rpdag"])
def test_a_wide_climb_ends_where_a_fresh_one_cannot_go_on(algorithm):
    for seed in range(4):
        dataset = table(70, seed, rows=1000)
        result = learn(dataset, algorithm=algorithm, score="bdeu")
        assert len(learn(dataset, algorithm=algorithm, score="bdeu", start=result.arcs).history) == 1


@pytest.mark.parametrize(
    "score",
    [
        *("bdeu", "bic", "k2", "mit", "emit", "bds", "qnml", lopsided),
        BDeu(arc_penalty=2, arc_probabilities=[(0, 1, 0.999)]),
    ],
)
def test_exact_equals_brute_force(score):
    for seed in range(8):
        dataset, constraints = table(4, seed), random_constraints(4, seed) if seed > 2 else {}
        allowed = filter(partial(obeys, **constraints), all_dags(4))
        best = max(map(scoring(dataset, score), allowed))
        assert learn(dataset, algorithm="exact", score=score, **constraints).score == best


@pytest.mark.parametrize("score", ["bdeu", "emit", "k2"])
def test_nothing_beats_exact(score):
    dataset = table(13, seed=6)
    best = learn(dataset, algorithm="exact", score=score).score
    others = ("tabu", GES(extended=True), HillClimbing(restarts=100, perturbation=5))
    assert max(learn(dataset, algorithm=other, score=score).score for other in others) <= best


def test_exact_refuses_a_wide_table():
    with pytest.raises(InputError, match="at most 22 variables, not 23"):
        learn(table(23, seed=1), algorithm="exact")
