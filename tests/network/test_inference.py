import gzip
import math

import numpy as np
import pandas as pd
import pyagrum as gum
import pytest
from network.builders import any_rows, blanked, brute_force, codes_of, full_joint, random_network

from evo_bn import Dataset, InputError, Network
from evo_bn.network.formats.files import BUNDLED
from evo_bn.network.inference import elimination, planning
from evo_bn.network.inference import posteriors as inference


@pytest.fixture(params=["as it comes", "logarithms", "min-fill", "shared plan", "plan per row"])
def route(request, monkeypatch):
    """Force small networks down each of the routes that large ones take."""

    def unsolved(network, codes, informative, target):
        return np.full((1 if target is None else network.arities[target], codes.shape[1]), np.nan)

    if request.param != "as it comes":
        monkeypatch.setattr(inference, "_by_islands", unsolved)
    if request.param == "logarithms":
        monkeypatch.setattr(elimination, "_LEAST_TOTAL", 2)
    if request.param == "min-fill":
        greedy = planning._greedy
        monkeypatch.setattr(planning, "_greedy", lambda *problem: greedy(*problem[:3], problem[2]))
    if request.param == "plan per row":
        monkeypatch.setattr(inference, "_SHARED_PLAN_CELLS", -1)


@pytest.mark.parametrize("seed", range(5))
def test_every_route_equals_brute_force(route, seed):
    network = random_network(seed, zeros=0.3)
    joint, rows = full_joint(network), blanked(network.sample(25, seed), 0.5, seed)
    codes = codes_of(rows).T
    expected = [math.log(brute_force(joint, [], row)) for row in codes]
    np.testing.assert_allclose(network.log_likelihood(rows), expected, atol=1e-10)
    for target, name in enumerate(network.names):
        expected = np.array([brute_force(joint, [target], row) for row in codes])
        np.testing.assert_allclose(
            network.predict_proba(rows, name), expected / expected.sum(axis=1, keepdims=True), atol=1e-10
        )
    expected = brute_force(joint, [4, 1], codes[0])
    answer = network.query(["v4", "v1"], rows.iloc[0].drop(["v4", "v1"]).dropna().to_dict())
    np.testing.assert_allclose(answer, expected.ravel() / expected.sum(), atol=1e-10)
    np.testing.assert_allclose(network.marginal([5, 0, 2]), brute_force(joint, [5, 0, 2], []), atol=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_a_rows_answer_does_not_depend_on_the_other_rows(route, seed):
    network = random_network(seed, zeros=0.5)
    rows = blanked(any_rows(network, 12, seed), 0.3)
    alone = pd.concat([network.predict_proba(rows.iloc[[row]], "v0") for row in range(len(rows))])
    np.testing.assert_allclose(network.predict_proba(rows, "v0"), alone, atol=1e-12)


@pytest.mark.parametrize("name", ["alarm", "hailfinder", "andes", "pigs", "munin"])
def test_queries_and_predictions_agree_with_pyagrum(shared, tmp_path, name):
    path = tmp_path / "network.bif"
    path.write_bytes(gzip.decompress((shared / f"networks/{name}.bif.gz").read_bytes()))
    network, oracle = Network.load(path), gum.loadBN(str(path))
    target = max(network.names, key=lambda name: len(network.markov_blanket(name)))
    rows = network.sample(4, 1).drop(columns=target)
    rows = rows.mask(np.random.default_rng(1).random(rows.shape) < np.array([[0.1], [0.3], [0.8], [0.97]]))
    predicted = network.predict_proba(rows, target)
    for row, cells in rows.iterrows():
        engine = gum.LazyPropagation(oracle)
        engine.addTarget(target)
        engine.setEvidence(evidence := cells.dropna().to_dict())
        expected = engine.posterior(target).tolist()
        np.testing.assert_allclose(network.query(target, evidence), expected, atol=1e-6)
        np.testing.assert_allclose(predicted.loc[row], expected, atol=1e-6)


def test_munin_with_all_its_findings_is_within_reach(shared):
    network = Network.load(shared / "networks/munin.bif.gz")
    row = network.sample(1, 0).iloc[0]
    findings = {name: row[name] for name, own in zip(network.names, network.children, strict=True) if not own}
    assert network.query(network.names[network.order[0]], findings)[row.iloc[network.order[0]]] > 0


def test_evidence_that_pulls_both_ways_does_not_underflow():
    features = 300
    table = [[0.999, 0.001], [0.001, 0.999]]
    network = Network(
        range(features + 1),
        ["ab"] * (features + 1),
        [[]] + [[0]] * features,
        [[0.3, 0.7]] + [table] * features,
    )
    evidence = {feature: "ab"[feature > features // 2] for feature in range(1, features + 1)}
    np.testing.assert_allclose(network.query(0, evidence), [0.3, 0.7])
    rows = pd.DataFrame([evidence, evidence | {1: None, features: None}])
    np.testing.assert_allclose(network.predict_proba(rows, 0), [[0.3, 0.7]] * 2)
    np.testing.assert_allclose(network.log_likelihood(rows), np.array([150, 149]) * math.log(0.999 * 0.001))


@pytest.mark.parametrize("rare", [1e-10, 1e-16, 1e-30])
def test_a_query_is_exact_however_rare_its_evidence(rare):
    table = [[rare, 1 - rare], [1.1 * rare, 1 - 1.1 * rare]]
    network = Network(range(21), ["ab"] * 21, [[]] + [[0]] * 20, [[0.5, 0.5]] + [table] * 20)
    odds = 1.1**20
    answer = network.query(0, dict.fromkeys(range(1, 21), "a"))
    np.testing.assert_allclose(answer, [1 / (1 + odds), odds / (1 + odds)], rtol=1e-10)


def test_impossible_evidence():
    asia = Network.load("asia")
    evidence = {"lung": "yes", "either": "no"}
    with pytest.raises(InputError, match="impossible"):
        asia.query("bronc", evidence | {"tub": "no"})
    for target in ("tub", "bronc"):
        with pytest.raises(InputError, match="impossible"):
            asia.query(target, evidence)
    rows = pd.DataFrame([evidence, {"lung": "no", "either": "yes"}])
    predicted = asia.predict(rows, "tub")
    assert pd.isna(predicted[0]) and predicted[1] == "yes"
    assert "impossible" in predicted.attrs["notes"][-1]
    assert asia.log_likelihood(rows)[0] == -math.inf


def test_a_query_too_large_for_memory_is_refused():
    pairs = [(a, b) for a in range(40) for b in range(a)]
    size = 40 + len(pairs)
    tables = [[0.5, 0.5]] * 40 + [np.full((2, 2, 2), 0.5)] * len(pairs)
    network = Network(range(size), ["ab"] * size, [[]] * 40 + pairs, tables)
    with pytest.raises(InputError, match="too large for memory"):
        network.query(0, dict.fromkeys(range(40, size), "a"))
    with pytest.raises(InputError, match="too large for memory"):
        network.query(list(range(40)))


@pytest.mark.parametrize(
    ("variables", "evidence", "message"),
    [
        ("lugn", {}, "Did you mean 'lung'"),
        ("lung", {"smoke": "yess"}, "Did you mean 'yes'"),
        ("lung", {"smoke": None}, "Unknown state"),
        ("lung", {"smoke": ["yess"]}, "Unknown state"),
        ("lung", {"smoke": set()}, "no state"),
        ("lung", {"smoke": {"yes": -1}}, "from 0 up"),
        ("lung", {"smoke": ("no", "yes")}, "no order"),
        ("lung", {"lung": "yes"}, "not in the evidence"),
        ([], {}, "one or more"),
        ("lung", ["smoke"], "dictionary"),
    ],
)
def test_bad_queries(variables, evidence, message):
    with pytest.raises(InputError, match=message):
        Network.load("asia").query(variables, evidence)


def test_imputation_keeps_observed_cells_and_takes_the_most_probable_states():
    network = random_network(3)
    rows = blanked(network.sample(60, 0), 0.3).set_axis(range(100, 160))
    filled = network.impute(rows)
    for name in network.names:
        expected = rows[name].where(rows[name].notna(), network.predict(rows, name))
        pd.testing.assert_series_equal(filled[name], expected)


def test_imputed_rows_are_possible():
    # The most probable state of a is 0 and that of b is 1, but then b is never 1.
    network = Network(
        "abc", [[0, 1, 2], [0, 1], [0, 1]], [[], [0], []], [[0.4, 0.3, 0.3], [1, 0, 0, 1, 0, 1], [0.5, 0.5]]
    )
    assert network.impute(pd.DataFrame({"c": [1]})).iloc[0].tolist() == [0, 0, 1]


def test_a_dataset_with_other_states_is_matched_by_label():
    asia = Network.load("asia")
    rows = asia.sample(40, 0)
    reordered = Dataset(rows.astype(str).iloc[:, ::-1])
    np.testing.assert_allclose(asia.log_likelihood(reordered), asia.log_likelihood(rows))


@pytest.mark.parametrize(
    ("name", "expected"),
    [("alarm", 10.05978), ("boblo", 7.42454), ("hailfinder", 20.58895), ("insurance", 8.43426)],
)
def test_divergence_from_the_product_of_marginals(shared, name, expected):
    network = Network.load(shared / f"networks/{name}.bif.gz")
    marginals = [network.marginal([variable]) for variable in range(len(network.names))]
    independent = Network(network.names, network.states, [[]] * len(marginals), marginals)
    assert network.kl_divergence(independent) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_divergence_matches_variables_and_states_by_name(seed):
    truth = random_network(seed, zeros=0.3)
    other = random_network(seed + 9, names=truth.names[::-1], states=[s[::-1] for s in truth.states[::-1]])
    p, q = full_joint(truth), np.flip(full_joint(other).T)
    assert truth.kl_divergence(other) == pytest.approx((p[p > 0] * np.log(p[p > 0] / q[p > 0])).sum())
    assert truth.kl_divergence(truth) == pytest.approx(0, abs=1e-12)
    assert other.kl_divergence(truth) == math.inf


def test_divergence_needs_the_same_variables():
    with pytest.raises(InputError, match="lacks"):
        random_network(0, 5).kl_divergence(random_network(0, 4))


@pytest.mark.parametrize("name", ["asia", "alarm", "insurance"])
def test_interventions_and_soft_evidence_agree_with_pyagrum(name):
    network, rng = Network.load(name), np.random.default_rng(0)
    for _, row in network.sample(10, 0).iterrows():
        target, cause, seen, soft = map(str, rng.choice(network.names, 4, replace=False))
        oracle = gum.loadBN(str(BUNDLED[name]))
        for parent in oracle.parents(cause):
            oracle.eraseArc(parent, oracle.idFromName(cause))
        oracle.cpt(cause).fillWith(1).normalize()
        likelihood = dict(zip(states := network.states[network.index(soft)], rng.random(99), strict=False))
        engine = gum.LazyPropagation(oracle)
        engine.setEvidence(
            {cause: row[cause], seen: row[seen], soft: [likelihood[state] for state in states]}
        )
        answer = network.query(target, {seen: row[seen], soft: likelihood}, do={cause: row[cause]})
        np.testing.assert_allclose(answer, engine.posterior(target).tolist(), atol=1e-6)


def test_sets_and_ranges_of_states():
    network = random_network(1, names=["a", "b", "c"], states=[[1, 2, 5, 9], "xy", "uvw"])
    expected = full_joint(network)[1:3].sum(axis=(0, 1))
    for given in ({2, 5}, ["2", "5"], (2, 8), slice(1.5, 5), pd.Interval(1, 5), {2: 3, 5: 3}):
        np.testing.assert_allclose(network.query("c", {"a": given}), expected / expected.sum())


def test_samples_follow_an_intervention():
    asia = Network.load("asia")
    rows = asia.sample(20_000, 0, do={"lung": "yes"})
    for name in ("smoke", "dysp"):
        shares = rows[name].value_counts(normalize=True, sort=False)
        np.testing.assert_allclose(shares, asia.query(name, do={"lung": "yes"}), atol=0.01)
    with pytest.raises(InputError, match="both observed and set"):
        asia.query("dysp", {"lung": "yes"}, do={"lung": "yes"})
