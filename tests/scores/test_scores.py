import math

import numpy as np
import pandas as pd
import pytest
from brute import class_key, groups, lopsided, scoring, table
from scipy.special import gammaln

import evo_bn
from evo_bn.kernels.bits import to_set
from evo_bn.scores.engine.cache import look_up, new_cache, store, with_room
from evo_bn.scores.engine.local import toggle_scores
from evo_bn.scores.engine.scorer import Scorer
from evo_bn.scores.registry import SCORES

# MIT is equivalent unless the numbers of states differ enough.
DATA = evo_bn.Dataset.from_codes(range(4), [range(r) for r in (6, 5, 4, 3)], table(4, 5).codes)
PRIOR = evo_bn.Network.fit(DATA.take(slice(60)), [(0, 1), (2, 1), (1, 3)])
EVERY = {name: name for name in SCORES.names() if issubclass(SCORES.entry(name), evo_bn.Score)} | {
    "bde": evo_bn.BDe(prior=PRIOR, ess=5),
    "function": lopsided,
    "priors": evo_bn.BIC(arc_penalty=1, parameter_penalty=0.3, arc_probabilities=[(0, 1, 0.9)]),
}
every_score = pytest.mark.parametrize("score", EVERY.values(), ids=EVERY)
REFERENCE = {name: name for name in ("loglik", "aic", "bic", "k2", "qnml")} | {
    "bdeu_1": "bdeu",
    "bdeu_10": evo_bn.BDeu(ess=10),
    "bds_1": "bds",
    "mit_9999": "mit",
    "emit_9999": evo_bn.EMIT(confidence=0.9999),
}


@pytest.mark.parametrize(
    ("column", "score"),
    [*REFERENCE.items(), ("k2", "bd"), ("k2", evo_bn.BD(hyperparameters=lambda family: 1))],
)
def test_scores_agree_with_the_reference(shared, column, score):
    dataset = evo_bn.Dataset(
        pd.read_csv(shared / "reference/alarm_500.csv", dtype="category", na_filter=False)
    )
    scorer, index = Scorer(SCORES.make(score).on(dataset)), dataset.names.index
    for _, row in pd.read_csv(shared / "reference/local_scores.csv", na_filter=False).iterrows():
        found = scorer.local(index(row.child), map(index, row.parents.split()))
        assert found == pytest.approx(row[column], abs=0.002 if column == "qnml" else 1e-6)


@pytest.mark.parametrize(
    ("arities", "arcs", "mit", "emit"),
    [
        ((3, 2, 3, 4), ["ba", "ca", "da"], 112.89, None),
        ((5, 4, 3, 2), ["ba", "ca", "cb", "dc"], 131.67, 149.89),
        ((5, 4, 3, 2), ["ab", "cb", "ac", "cd"], 132.55, 149.89),
    ],
)
def test_the_mit_papers_penalties(arities, arcs, mit, emit):
    constant = evo_bn.Dataset.from_codes("abcd", [range(arity) for arity in arities], [[0]] * 4)
    for score, penalty in ((evo_bn.MIT, mit), (evo_bn.EMIT, emit)):
        if penalty:
            found = evo_bn.score(constant, list(map(tuple, arcs)), score=score(confidence=0.999))
            assert found == pytest.approx(-penalty, abs=0.01)


@every_score
def test_a_score_is_equivalent_if_it_says_so(score):
    total = scoring(DATA, score)
    spread = max(np.ptp(list(map(total, members))) for members in groups(4, class_key).values())
    assert (spread < 1e-8) == SCORES.make(score).is_equivalent()


@every_score
def test_toggled_scores_equal_single_ones(score):
    single, batched = (Scorer(SCORES.make(score).on(DATA)) for _ in range(2))
    row = np.empty(4)
    for child, parents in ((1, set()), (0, {3}), (1, {0, 2}), (3, {0, 1, 2})):
        batched.run(toggle_scores, child, to_set(parents, 4), row)
        assert row.tolist() == [single.local(child, parents ^ {x} - {child}) for x in range(4)]


@every_score
@pytest.mark.parametrize("algorithm", ["memetic", {"name": "ep", "population": 10, "generations": 10}])
def test_a_results_score_equals_a_fresh_scoring(score, algorithm):
    result = evo_bn.learn(DATA, score=score, algorithm=algorithm)
    assert result.score == evo_bn.score(DATA, result.dag, score=score)
    assert result.score == pytest.approx(result.history.best.iloc[-1], abs=1e-9)


def test_a_tiny_cache_gives_the_same_answers():
    tiny, large = (Scorer(evo_bn.EMIT().on(table(70, 1)), megabytes) for megabytes in (0.002, 64))
    rows = np.empty((2, 70))
    for child, *parents in np.random.default_rng(0).integers(60, 70, (300, 3)).tolist():
        for scorer, row in zip((tiny, large), rows, strict=True):
            scorer.run(toggle_scores, child, to_set(set(parents) - {child}, 70), row)
        assert (rows[0] == rows[1]).all()


def test_a_full_cache_grows_up_to_its_limit_and_keeps_its_entries():
    cache = new_cache(variables=5, megabytes=8)
    assert with_room(cache, 8) is cache
    keys = [tuple(key) for key in np.random.default_rng(0).integers(2**64, size=(40_000, 2), dtype=np.uint64)]
    for value, key in enumerate(keys):
        store(cache.numbers, key, float(value))
    grown = with_room(cache, 8)
    assert cache.numbers.nbytes < grown.numbers.nbytes <= 8 * 2**20 - grown.rows.nbytes
    before, after = ([look_up(one.numbers, key) for key in keys[::10]] for one in (cache, grown))
    assert np.array_equal(before, after, equal_nan=True) and np.isnan(after).mean() < 0.1
    grown.numbers.fill(1)
    assert with_room(grown, 8) is grown


def test_structure_priors_add_their_terms():
    data, arcs = DATA, [(0, 1), (2, 1), (3, 0)]
    prior = -3 - 0.3 * evo_bn.Network.fit(data, arcs).free_parameters + math.log(9)
    assert evo_bn.score(data, arcs, score=EVERY["priors"]) == pytest.approx(
        evo_bn.score(data, arcs, score="bic") + prior
    )


def test_nan_from_python_names_the_family():
    with pytest.raises(evo_bn.InputError, match=r"nan for 2 with parents \[1\]"):
        evo_bn.learn(
            DATA, algorithm="hc", score=lambda f: math.nan if (f.child, f.parents) == (2, (1,)) else 0
        )


@pytest.mark.parametrize("algorithm", ["hc", "exact"])
def test_bd_with_a_number_equals_bd_with_a_function(algorithm):
    compiled, in_python = (
        evo_bn.learn(DATA, algorithm=algorithm, score=evo_bn.BD(hyperparameters=given))
        for given in (0.3, lambda family: 0.3)
    )
    assert compiled.score == pytest.approx(in_python.score, abs=1e-8)


def test_a_subclass_of_bd_may_replace_its_formula():
    class Doubled(evo_bn.BD):
        def local(self, family):
            return 2 * super().local(family)

    arcs = [(0, 1), (2, 1)]
    assert evo_bn.score(DATA, arcs, score=Doubled()) == pytest.approx(
        2 * evo_bn.score(DATA, arcs, score="k2")
    )


@pytest.mark.parametrize("parents", [[], [2], [0, 3], [0, 2, 3, 4, 5]])
def test_a_score_in_python_gets_the_weighted_counts(parents):
    rng, seen = np.random.default_rng(0), []
    codes, weights = rng.integers(0, 8, (6, 300)), rng.uniform(0.5, 2, 300)
    dataset = evo_bn.Dataset.from_codes(range(6), [range(9)] * 6, codes, weights)
    Scorer(SCORES.make(lambda family: seen.append(family) or 0).on(dataset)).local(1, parents)
    (family,) = seen
    assert (family.child, family.parents, family.configurations) == (1, tuple(parents), 9 ** len(parents))
    assert sorted(map(tuple, family.parent_states)) == sorted(set(map(tuple, codes[parents].T)))
    for states, counts in zip(family.parent_states, family.counts, strict=True):
        rows = (states == codes[parents].T).all(axis=1)
        np.testing.assert_allclose(counts, np.bincount(codes[1, rows], weights[rows], 9))


def test_bde_with_a_uniform_prior_is_bdeu():
    data, arcs = DATA, [(0, 1), (2, 1), (3, 0)]
    uniform = evo_bn.Network(data.names, data.states, [()] * 4, [np.full(r, 1 / r) for r in data.arities])
    assert evo_bn.score(data, arcs, score=evo_bn.BDe(prior=uniform, ess=7)) == pytest.approx(
        evo_bn.score(data, arcs, score=evo_bn.BDeu(ess=7))
    )


def test_bde_of_a_full_graph_is_one_dirichlet_over_the_priors_joint():
    asia = evo_bn.Network.load("asia")
    frame = asia.sample(200, seed=1)[["bronc", "smoke"]].astype(str)
    imagined = 8 * asia.query(["bronc", "smoke"])
    counts = frame.value_counts().reindex(list(imagined.index)).to_numpy()
    expected = (gammaln(imagined + counts) - gammaln(imagined)).sum() - gammaln(208) + gammaln(8)
    bde = {"name": "bde", "prior": "asia", "ess": 8}
    assert evo_bn.score(frame, [("smoke", "bronc")], score=bde) == pytest.approx(expected)
    result = evo_bn.learn(frame, score=bde, algorithm="hc")
    assert evo_bn.learn(frame, **result.settings).score == result.score
    with pytest.raises(evo_bn.InputError, match="state of the prior's 'smoke' 'often'"):
        evo_bn.score(frame.replace({"smoke": {"yes": "often"}}), [], score=bde)
