import json
import pickle

import numpy as np
import pandas as pd
import pytest
from network.builders import assert_same, brute_force, codes_of, full_joint, random_network
from scipy.special import gammaln

from evo_bn import Dataset, InputError, Network
from evo_bn.network.gibbs import draw_missing
from evo_bn.network.shrinking import shrunk


def small_dataset(weights=None):
    codes = [[0, 0, 0, 1, -1, 1], [0, 0, 1, 1, 0, -1], [0] * 6]
    return Dataset.from_codes("abc", ["xyz", "uv", "k"], codes, weights)


@pytest.mark.parametrize(
    ("settings", "extra"),
    [
        ({"method": "bdeu"}, 1 / 6),
        ({"equivalent_sample_size": 12}, 2),
        ({"method": "laplace"}, 1),
        ({"method": "ml"}, 0),
    ],
)
def test_fitting_counts_the_rows_where_the_family_is_observed(settings, extra):
    table = Network.fit(small_dataset(), [("a", "b")], **settings).table("b")
    counts = np.array([[2, 1], [0, 1]]) + extra
    np.testing.assert_allclose(table, [*counts / counts.sum(axis=1, keepdims=True), [0.5, 0.5]])
    assert (list(table.index), list(table.columns)) == (list("xyz"), list("uv"))


def test_weights_equal_repeated_rows():
    weights = [1, 3, 2, 0, 5, 1]
    repeated = small_dataset().take(np.repeat(range(6), weights))
    assert_same(Network.fit(small_dataset(weights), [("a", "b")]), Network.fit(repeated, [("a", "b")]))


def test_a_variable_without_edges_survives():
    network = Network.fit(small_dataset(), [("a", "b")])
    assert list(network.dag) == list(network.sample(3, 0)) == list("abc")
    assert Network.fit(small_dataset(), network.dag).arcs == [("a", "b")]
    assert network.query("c").tolist() == [1] and network.markov_blanket("c") == []


@pytest.mark.parametrize(
    ("arcs", "settings", "message"),
    [
        ([("a", "b"), ("b", "a")], {}, "cycle"),
        ([("a", "q")], {}, "Unknown variable 'q'"),
        (["ab"], {}, "pair of names"),
        ([], {"method": "mle"}, "method"),
        ([], {"equivalent_sample_size": 0}, "greater than 0"),
        ([], {"method": "ml", "equivalent_sample_size": 5}, "only"),
    ],
)
def test_bad_fits(arcs, settings, message):
    with pytest.raises(InputError, match=message):
        Network.fit(small_dataset(), arcs, **settings)


def test_a_table_that_cannot_fit_is_refused():
    dataset = Dataset.from_codes(range(46), ["ab"] * 46, np.zeros((46, 5), int))
    with pytest.raises(InputError, match="45 parents"):
        Network.fit(dataset, [(parent, 45) for parent in range(45)])


@pytest.mark.parametrize("arity", [181, 182, 300])
def test_large_tables_are_fitted_and_sampled_in_the_right_cells(arity):
    states = np.arange(arity)
    network = Network.fit(Dataset.from_codes("ab", [states] * 2, [states] * 2), [("a", "b")], method="ml")
    np.testing.assert_array_equal(network.tables[1], np.eye(arity))
    rows = network.sample(2000, 0)
    assert rows["a"].tolist() == rows["b"].tolist()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"names": "aa"}, "twice"),
        ({"names": [1, "1"]}, "'1' twice"),
        ({"states": [[1, "1"], "xyz"]}, "'1' twice"),
        ({"states": ["xy", ""]}, "missing"),
        ({"tables": [[0.5, 0.5], [0, 1, 0, 0.5, 0, 0]]}, "'b' sums to 0.5"),
        ({"tables": [[0.5, 0.5], [-1, 1, 1, 0, 0, 1]]}, "'b' has a value"),
        ({"parents": [[], [2]]}, "positions"),
        ({"parents": [[], [0, 0]]}, "same parent twice"),
        ({"tables": [[0.5, 0.5]]}, "for each"),
        ({"tables": [[0.5, 0.5], np.full((3, 2), 0.5)]}, "shape"),
        ({"tables": [[np.nan, 1], np.full((2, 3), 1 / 3)]}, "between 0 and 1"),
    ],
)
def test_a_network_is_checked(change, message):
    parts = {"names": "ab", "states": ["xy", "uvw"], "parents": [[], [0]]}
    with pytest.raises(InputError, match=message):
        Network(**parts | {"tables": [[0.5, 0.5], np.full((2, 3), 1 / 3)]} | change)


def test_markov_blanket():
    assert Network.load("asia").markov_blanket("lung") == ["tub", "smoke", "either"]


def test_a_used_network_can_be_sent_to_a_worker():
    network = random_network(0)
    network.marginal([0, 1])
    assert_same(pickle.loads(pickle.dumps(network)), network)


def test_raw_values_get_the_training_bins_also_after_storing():
    rng = np.random.default_rng(0)
    age = rng.uniform(1, 80, 2000)
    rows = pd.DataFrame(
        {"age": age, "retired": np.where(age > 60, "yes", "no"), "code": rng.choice([1, 9], 2000)}
    )
    fitted = Network.fit(rows, [("age", "retired")])
    network = Network.from_json(json.loads(json.dumps(fitted.to_json(), allow_nan=False)))
    assert network.recipe == fitted.recipe
    for young in (30, 30.5, "30", network.states[0][0]):
        assert network.query("retired", {"age": young, "code": "9"})["no"] > 0.99
    assert network.query("age", {"retired": " YES"}).idxmax() == network.states[0][-1]
    predicted = network.predict(pd.DataFrame({"age": [20, 500], "code": [1, 5]}, ["ann", "bo"]), "retired")
    assert predicted.to_dict() == {"ann": "no", "bo": "yes"}
    assert "unseen label" in predicted.attrs["notes"][-1]


def frequencies(codes, arities):
    counts = np.bincount(np.ravel_multi_index(codes, arities), minlength=np.prod(arities))
    return counts.reshape(arities) / codes.shape[1]


def test_samples_follow_the_joint_distribution():
    network = random_network(5, zeros=0.3, names=list("abcd"), states=["xy", "uvwxy", "k", "xyz"])
    found, joint = frequencies(codes_of(network.sample(100_000, 1)), network.arities), full_joint(network)
    np.testing.assert_allclose(found, joint, atol=0.005)
    assert not found[joint == 0].any()


def test_a_seed_gives_one_sample():
    asia = Network.load("asia")
    assert asia.sample(50, 1).equals(asia.sample(50, 1)) and not asia.sample(50, 1).equals(asia.sample(50, 2))
    assert list(asia.sample(0).tub.cat.categories) == ["yes", "no"]


@pytest.mark.parametrize(("rows", "seed"), [(-1, 0), (1.5, 0), (10**12, 0), (5, -1)])
def test_bad_samples(rows, seed):
    with pytest.raises(InputError, match="whole number"):
        Network.load("asia").sample(rows, seed)


def test_gibbs_draws_follow_the_posterior():
    network = random_network(6, names=list("abcde"), states=["xy", "xyz", "xy", "xyz", "xy"])
    row = np.array([-1, -1, 1, -1, 0], np.int16)
    codes = np.repeat(row[:, None], 20_000, axis=1)
    drawn = draw_missing(network, codes, codes >= 0, np.random.default_rng(0), sweeps=15)
    expected = brute_force(full_joint(network), [0, 1, 3], row)
    np.testing.assert_allclose(
        frequencies(drawn[[0, 1, 3]], expected.shape), expected / expected.sum(), atol=0.01
    )
    assert (drawn[[2, 4]] == codes[[2, 4]]).all() and (codes[0] == -1).all()


def test_gibbs_gives_a_state_even_in_an_impossible_row():
    network = Network("ab", ["xy", "xy"], [[], [0]], [[0, 1], [1, 0, 1, 0]])
    drawn = draw_missing(network, np.array([[0], [1]]), np.array([[False], [True]]), np.random.default_rng(0))
    assert drawn.tolist() == [[1], [1]]


@pytest.mark.parametrize("codes", [[[2]], [[-2]], [[-1]], [[0], [0]], [[0, 0]], [[0.0]]])
def test_gibbs_checks_its_input(codes):
    with pytest.raises(InputError):
        draw_missing(
            Network("a", ["xy"], [[]], [[0.5, 0.5]]), np.array(codes), [[True]], np.random.default_rng(0)
        )


def test_a_row_without_data_follows_the_coarser_tables():
    rng = np.random.default_rng(0)
    old, smokes = rng.integers(2, size=(2, 2000))
    rows = pd.DataFrame({"old": old, "smokes": smokes, "died": rng.random(2000) < np.where(old, 0.4, 0.03)})
    rows = rows[(old == 1) | (smokes == 0)]
    network = Network.fit(rows, [("old", "died"), ("smokes", "died")])
    unseen, seen = (network.query("died", {"old": age, "smokes": 1}) for age in (0, 1))
    assert unseen[True] < 0.15 and unseen.attrs["rows"] == 0
    assert seen[True] == pytest.approx(rows.died[rows.smokes == 1].mean(), abs=0.005)
    assert seen.attrs["rows"] == rows.smokes.sum() == network.rows_behind("died")[1, 1]
    assert network.query("old", {"died": True, "smokes": 0}).attrs["rows"] == (rows.smokes == 0).sum()


def test_shrinking_equals_its_slow_twin():
    counts = np.random.default_rng(0).poisson(1.0, (2, 3, 4)) * 1.5
    margin = (counts.sum((0, 1)) + 1) / (counts.sum() + 4)
    singles = [counts.sum(axis, keepdims=True) + 4 * margin for axis in (0, 1)]
    prior = margin * (singles[0] * singles[1] / margin**2) ** 2**-0.5
    even = 40 / (40 + counts.sum())
    prior = (1 - even) * prior / prior.sum(-1, keepdims=True) + even / 4
    logs, rows = np.log(4) * np.arange(-3, 3), counts.sum(-1, keepdims=True)
    fits = [
        np.sum(gammaln(counts + a * prior) - gammaln(a * prior)) - np.sum(gammaln(rows + a) - gammaln(a))
        for a in 4 * np.exp(logs)
    ]
    strength = 4 * np.exp(np.average(logs, weights=np.exp(fits - (logs / 1.5) ** 2 / 2)))
    found = shrunk(np.array([1, 2, *counts.ravel()]), [(2,), counts.shape])
    np.testing.assert_allclose(found, [0.4, 0.6, *((counts + strength * prior) / (rows + strength)).ravel()])


def test_rows_in_which_a_variable_was_set_say_nothing_of_its_table():
    table = small_dataset().replace(intervened=np.array([1, 1, -1, 0, -1, -1]))
    network = Network.fit(table, [("a", "b")], method="ml")
    assert network.tables[1][0].tolist() == [0, 1] and network.tables[0].tolist() == [0.75, 0.25, 0]


def test_a_slip_in_evidence_is_not_taken_for_a_rare_label():
    towns = ["Oslo"] * 300 + [f"hamlet{k // 2}" for k in range(60)]
    network = Network.fit(pd.DataFrame({"town": towns, "coast": ["yes", "no"] * 180}), [("town", "coast")])
    assert network.query("coast", {"town": "(other)"}).attrs["rows"] == 60
    with pytest.raises(InputError, match=r"Did you mean 'Oslo'.*\(other\)"):
        network.query("coast", {"town": "Olso"})
