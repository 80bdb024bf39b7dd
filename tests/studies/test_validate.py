import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

import evo_bn
from evo_bn import InputError
from evo_bn.cli import main
from evo_bn.data.read.source import read_columns
from evo_bn.studies.design import TableData
from evo_bn.studies.folds import Folded
from evo_bn.studies.sources import Coding

HC = {"algorithm": "hc"}


def parts(table, **given):
    """Each fold's training and held-out rows."""
    data = TableData(table="", **given)
    source = Folded(data, "t", read_columns(table, data.preparation))
    return [source.datasets(split, Coding()) for split in source.splits()]


@pytest.fixture(scope="module")
def asia():
    network = evo_bn.Network.load("asia")
    return network, network.sample(400, seed=1)


@pytest.fixture(scope="module")
def pair():
    """Two numbers with a correlation of 0.8, and standard deviations of 10."""
    x, noise = np.random.default_rng(0).normal(size=(2, 3000))
    return pd.DataFrame({"x": 10 * x, "y": 8 * x + 6 * noise})


def test_figures_and_intervals_are_those_worked_out_by_hand(asia):
    network, table = asia
    found = evo_bn.validate(table, {"none": [], "learned": HC, "expert": network.dag}, folds=4)
    by_hand = np.array(
        [
            [
                evo_bn.Network.fit(train, arcs).log_likelihood(test).mean()
                for arcs in (network.arcs, evo_bn.learn(train, **HC).arcs, [])
            ]
            for train, test in parts(table, folds=4)
        ]
    )
    assert list(found.summary.index) == ["expert", "learned", "none"]
    assert list(found.summary["log_likelihood"]) == pytest.approx(by_hand.mean(axis=0))
    lead = by_hand[:, 2] - by_hand[:, 0]
    expected = stats.t.interval(0.95, 3, lead.mean(), lead.std(ddof=1) * (1 / 4 + 1 / 3) ** 0.5)
    assert found.summary.loc["none", ["low", "high"]].tolist() == pytest.approx(expected)
    assert found.summary.loc["expert", ["gain_high", "gain_low"]].tolist() == pytest.approx(
        -np.array(expected)
    )
    assert found.summary["edges"]["expert"] == 8
    assert "'expert' predicts better than" in repr(found)


def test_numbers_compare_however_they_are_binned(pair):
    models = {"numbers": [("x", "y")], "2": HC | {"bins": 2}, "6": HC | {"bins": 6}, "none": []}
    summary = evo_bn.validate(pair, models, folds=3, target="y").summary
    assert list(summary.index) == ["numbers", "6", "2", "none"]
    agree = 0.5 + np.arcsin(0.8) / np.pi  # how often the two halves are the same
    information = {"numbers": -np.log(0.6), "2": np.log(2) - stats.bernoulli(agree).entropy(), "none": 0}
    entropy = 2 * stats.norm(scale=10).entropy()
    for model, nats in information.items():
        assert summary["gain"][model] == pytest.approx(nats, abs=0.03)
        assert summary["log_likelihood"][model] == pytest.approx(nats - entropy, abs=0.08)
    halved = np.sqrt(100 - (8 * np.sqrt(2 / np.pi)) ** 2)
    assert list(summary["rmse"][["numbers", "2", "none"]]) == pytest.approx([6, halved, 10], rel=0.04)


def test_folds_carry_their_rows_numbers(pair):
    folds = parts(pair[:50], folds=5)
    assert sorted(np.concatenate([test.numbers[1] for _, test in folds])) == sorted(pair["y"][:50])
    assert all(len({*train.numbers[1], *test.numbers[1]}) == 50 for train, test in folds)


def test_folds_keep_groups_whole():
    rng = np.random.default_rng(0)
    patient = rng.permutation(np.arange(30).repeat(rng.integers(2, 9, 30)))
    table = pd.DataFrame(
        {"patient_id": patient, "own": patient + 0.5, "y": rng.choice(["a", "b"], len(patient))}
    )
    folds = parts(table, folds=5, target="y", supervised=False)
    assert sum(test.rows for _, test in folds) == len(table)
    for train, test in folds:
        assert (len(set(train.groups)), len(set(test.groups))) == (24, 6)
        assert not {*train.numbers[0]} & {*test.numbers[0]}
    with pytest.raises(InputError, match="30 groups"):
        parts(table, folds=31)


def test_a_series_is_judged_given_its_past():
    noise = np.random.default_rng(0).normal(size=(40, 30))
    values = signal.lfilter([1], [1, -0.6], noise)
    table = pd.DataFrame({"who": np.arange(40).repeat(30), "visit": [*range(30)] * 40, "x": values.ravel()})
    models = {"numbers": HC, "halves": HC | {"bins": 2}}
    gains = evo_bn.validate(table, models, folds=3, group="who", time="visit", lags=1).summary["gain"]
    assert gains["numbers"] == pytest.approx(-np.log(0.8), abs=0.06)
    assert 0.03 < gains["halves"] < gains["numbers"]


def test_experiments_tell_an_arc_from_its_reverse():
    rng = np.random.default_rng(0)
    cause, chance, flipped, is_set = rng.random((4, 2000)) < [[0.5], [0.5], [0.1], [0.5]]
    table = pd.DataFrame(
        {"a": cause, "b": np.where(is_set, chance, cause ^ flipped), "set": np.where(is_set, "b", "")}
    )
    found = evo_bn.validate(
        table, {"wrong": [("b", "a")], "right": [("a", "b")]}, folds=3, interventions="set"
    )
    assert found.summary["gain"]["right"] == pytest.approx(
        (np.log(2) - stats.bernoulli(0.1).entropy()) / 2, abs=0.03
    )
    assert found.summary["high"]["wrong"] < 0


def test_counts_are_split_as_the_rows_that_they_stand_for(asia):
    table = asia[1].astype(str).sort_values(list(asia[1]))
    tally = table.groupby(list(table)).size().rename("n").reset_index()
    models = {"expert": asia[0]}
    counted, plain = (
        evo_bn.validate(tally, models, counts="n", folds=3),
        evo_bn.validate(table, models, folds=3),
    )
    assert list(counted.folds["gain"]) == pytest.approx(list(plain.folds["gain"]))


def test_held_out_rows_count_by_their_survey_weights():
    table = pd.DataFrame({"a": ["x", "y"] * 200, "w": [9, 1, 9, 1, 9, 1, 0, 0] * 50})
    found = evo_bn.validate(table, {"none": []}, weights="w", folds=2)
    assert found.summary["log_likelihood"].item() == pytest.approx(-stats.bernoulli(0.1).entropy(), abs=0.01)


def test_gaps_datasets_and_results_are_taken(asia):
    table = asia[1].mask(np.random.default_rng(0).random(asia[1].shape) < 0.05)
    models = {"learned": HC, "earlier": evo_bn.learn(asia[1], **HC)}
    found = evo_bn.validate(evo_bn.Dataset(table), models, folds=2, target="dysp")
    assert (found.summary["gain"] > 0.3).all()
    assert (found.summary["accuracy"] > 70).all()
    assert "flatter" in found.notes[-1]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"models": [{}]}, "by name"),
        ({"models": {"m": {"scor": "bic"}}}, "Did you mean 'score'"),
        ({"models": {"m": {"missing": "drop"}}}, "must share 'missing'"),
        ({"models": {"m": {"bins": {"lungs": 3}}}}, "'m'.*lungs"),
        ({"models": {"m": [("asia", "lungs")]}}, "arcs at 'lungs'"),
        ({"models": {"m": [("asia", "tub"), ("tub", "asia")]}}, "cycle"),
        ({"models": {"m": nx.Graph([("asia", "tub")])}}, "without a direction"),
        ({"models": {"m": 3}}, "dict of settings, or a DAG"),
        ({"models": {"m": None}}, "dict of settings, or a DAG"),
        ({"folds": 1}, "at least 2"),
        ({"folds": 401}, "too few"),
        ({"repeats": 10**9}, "at most"),
        ({"target": "lungs"}, "lungs"),
    ],
)
def test_bad_input_is_refused(asia, given, message):
    with pytest.raises(InputError, match=message):
        evo_bn.validate(asia[1], **given)


def test_the_command_compares_the_default_settings_and_graphs(asia, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    asia[1].to_csv("t.csv", index=False)
    (tmp_path / "g.csv").write_text("from,to\nsmoke,lung\n")
    command = ["validate", "t.csv", "--folds", "2", "--score", "bic", "--against", "g.csv", "asia"]
    for extra in ([], ["--out", "summary.csv"]):
        with pytest.raises(SystemExit, match=r"^0$"):
            main(command + extra)
    written = pd.read_csv("summary.csv", index_col="model")
    assert set(written.index) == {"default", "your settings", "g.csv", "asia"}
    assert list(written["edges"][["g.csv", "asia"]]) == [1, 8]
    assert f"{written['log_likelihood']['g.csv']:.3f}" in capsys.readouterr().out
