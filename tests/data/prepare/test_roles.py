"""Groups, times and interventions."""

import json

import numpy as np
import pandas as pd
import pytest

from evo_bn import Dataset, InputError, learn
from evo_bn.data.dataset import Recipe


@pytest.mark.parametrize(
    ("name", "groups", "is_group"),
    [
        *((name, 10, True) for name in ("id", "Subject", "patient_id", "PatientNo", "USUBJID")),
        ("household_id", 100, True),
        ("store_id", 10, False),
        ("patient", 2, False),
        ("acid", 100, False),
    ],
)
def test_a_repeating_id_is_the_group(name, groups, is_group, prepare):
    ids = np.arange(400) % groups
    dataset = prepare({name: ids + 1})
    assert (name not in dataset.names, dataset.groups is not None) == (is_group, is_group)
    if is_group:
        assert pd.factorize(dataset.groups)[0].tolist() == ids.tolist()
        assert f"{groups} groups" in dataset.notes[-1]
        for settings in ({"group": False}, {"keep": name}):
            assert prepare({name: ids}, **settings).names == (name, "other")


def test_a_named_group_and_rows_without_one(prepare):
    dataset = prepare({"farm": ["b", "a", " b", None, None]}, group="farm")
    assert (dataset.names, dataset.groups.tolist()) == (("other",), [1, 0, 1, 2, 3])
    assert prepare({"subject": list("abcdefgh") * 3}).groups is None


def test_equal_survey_weights_are_no_counts(prepare):
    assert prepare({"w": [2, 2]}, counts="w").counted and not prepare({"w": [2, 2]}, weights="w").counted


def test_lags_equal_a_join_on_the_earlier_time():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"who": np.repeat(range(30), 8), "year": np.tile(range(2000, 2016, 2), 30)})
    frame = frame.assign(x=rng.normal(size=240), y=rng.choice(["a", "b"], 240), sex=frame.who % 2)
    frame = frame.sample(200, random_state=1)
    dataset = Dataset(frame, group="who", time="year", lags=2)
    assert dataset.names == ("x", "y", "sex", "x_lag1", "y_lag1", "x_lag2", "y_lag2")
    for lag in (1, 2):
        past = frame[["who", "year", "x", "y"]].assign(year=frame.year + 2 * lag)
        frame = frame.merge(past, "left", ["who", "year"], suffixes=("", f"_lag{lag}"))
    assert dataset.numbers[5].tolist() == frame.dropna().x_lag2.tolist()
    assert dataset.to_frame().y_lag1.tolist() == frame.dropna().y_lag1.tolist()
    recipe = Recipe.from_json(json.loads(json.dumps(dataset.recipe.to_json())))
    for new in (frame[["who", "year", "x", "y"]], frame[["x_lag1"]]):
        np.testing.assert_equal(recipe.apply(new).numbers[3], frame.x_lag1.to_numpy())


def test_months_are_even_steps_and_a_time_comes_once():
    frame = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=30, freq="MS"), "x": np.arange(30) / 2})
    assert Dataset(frame.drop(7), time="day").rows == 27
    assert Dataset(frame[["x"]], lags=1).numbers[1].tolist() == frame.x[:-1].tolist()
    with pytest.raises(InputError, match=r"2020-01-01.* twice"):
        Dataset(pd.concat([frame, frame]), time="day")
    with pytest.raises(InputError, match="Times are numbers"):
        Dataset(frame.assign(day="noon"), time="day")


def test_times_with_a_unit_in_new_rows():
    frame = pd.DataFrame({"t": ["1 week", "2 weeks", "3 weeks"], "x": [0.5, 1, 2]})
    assert Dataset(frame, time="t").recipe.apply(frame).numbers[1][1:].tolist() == [0.5, 1]


def test_a_dynamic_network_is_recovered():
    rng = np.random.default_rng(0)
    a, b, c = np.zeros((3, 6, 300), bool)
    for t in range(6):
        a[t] = a[t - 1] ^ (rng.random(300) < 0.2)
        b[t] = a[t - 1] ^ (rng.random(300) < 0.2)
        c[t] = (b[t] | c[t - 1]) ^ (rng.random(300) < 0.2)
    frame = pd.DataFrame({"a": a.ravel(), "b": b.ravel(), "c": c.ravel(), "id": np.tile(range(300), 6)})
    arcs = learn(frame, lags=1, algorithm="hc").arcs
    assert set(arcs) == {("a_lag1", "a"), ("a_lag1", "b"), ("b", "c"), ("c_lag1", "c")}
    assert set(learn(frame, lags=1, algorithm="pc").arcs) == set(arcs)
    with pytest.raises(InputError, match="against time"):
        learn(frame, lags=1, required=[("a", "b_lag1")])


def test_random_walks_are_joined_only_where_one_drives_another():
    false_arcs = 0
    for seed in range(10):
        steps = np.random.default_rng(seed).normal(size=(1000, 6))
        steps[:, 1] += 0.6 * steps[:, 0]
        arcs = learn(pd.DataFrame(steps.cumsum(axis=0), columns=list("abcdef")), lags=1, algorithm="hc").arcs
        pairs = {frozenset((parent[0], child[0])) for parent, child in arcs if parent[0] != child[0]}
        false_arcs += len(pairs - {frozenset("ab")})
        assert frozenset("ab") in pairs and {(f"{name}_lag1", name) for name in "abcdef"} <= set(arcs)
    assert false_arcs <= 1


@pytest.mark.parametrize("cells", [["b", None, "A", "gone"], [3, 0, 2, 1]])
def test_interventions_by_name_or_position(cells, prepare):
    columns = {"gone": list("xyxy"), "a": list("xyxy"), "b": list("xyyy"), "set": cells}
    dataset = prepare(columns, interventions="set", exclude="gone")
    assert (dataset.names, dataset.intervened.tolist()) == (("a", "b", "other"), [1, -1, 0, -1])


@pytest.mark.parametrize(
    ("cells", "message"), [(["dose", "dos"], "Did you mean 'dose'"), ([0, None], "from 0")]
)
def test_unclear_interventions_are_refused(cells, message, prepare):
    with pytest.raises(InputError, match=message):
        prepare({"dose": [1, 2], "set": cells, "b": [1, 2]}, interventions="set")
