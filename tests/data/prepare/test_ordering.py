import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm, rankdata

from evo_bn import Dataset, InputError
from evo_bn.data.prepare import ordering
from evo_bn.data.ranks import normal_scores

SIZES = list(np.arange(100) * 1.5)


@pytest.fixture
def data_say(monkeypatch):
    """Fix the verdict of the data on every candidate."""

    def say(ordinal):
        monkeypatch.setattr(ordering, "ordered_by_data", lambda *given: given[4] if ordinal else [])

    return say


@pytest.mark.parametrize(
    ("cells", "settings", "kind"),
    [
        (SIZES, {}, "numeric"),
        ([0.5, 1, 2] * 9, {}, "numeric"),
        ([0.5, 1.5] * 9, {}, "categorical"),
        ([1, 2, 3] * 9, {}, "ordinal"),
        (["red", "green", "blue"] * 9, {}, "categorical"),
        (["2020-01-01", "2020-02-01", "2021-01-01"] * 9, {}, "numeric"),
        (["2020-01-01", "2020-02-01"] * 9, {}, "categorical"),
        ([*SIZES, *["refused"] * 5], {}, "numeric"),
        ([*SIZES, *["refused"] * 6], {}, "categorical"),
        ([*SIZES, *["<5"] * 30], {}, "numeric"),
        ([*SIZES, None], {"missing": "state"}, "categorical"),
        ([1, 2, 3, None] * 9, {"missing": "state"}, "categorical"),
        (SIZES, {"bins": 3}, "categorical"),
        (SIZES, {"bins": {"a": 3}}, "categorical"),
        (SIZES, {"bins": {"a": 3}, "numeric": "a"}, "numeric"),
        (SIZES, {"bins": {"a": 3}, "ordinal": "a"}, "ordinal"),
        (SIZES, {"discrete": True}, "categorical"),
        ([1, 2, 3] * 9, {"numeric": ["a"], "categorical": "all"}, "numeric"),
        ([1, 2, 3] * 9, {"categorical": "a"}, "categorical"),
    ],
)
def test_kinds(cells, settings, kind, prepare, data_say):
    data_say(ordinal=True)
    dataset = prepare({"a": cells}, **settings)
    assert dataset.kinds == {"a": kind, "other": "categorical"}
    assert list(dataset.numbers) == [0] * (kind == "numeric")
    assert kind == "categorical" or dataset.notes[-1].lower().startswith(kind)


@pytest.mark.parametrize(
    "scale",
    [
        ("Strongly disagree", "Disagree", "Neither agree nor disagree", "Somewhat agree", "Strongly Agree"),
        ("never", "rarely", "often", "always"),
        ("LOW", "MEDIUM", "HIGH"),
        ("None", "mild", "severe"),
        ("Poor", "Fair", "Good", "Very good", "Excellent"),
        ("under 18", "18-24", "25 to 64", "65+"),
        ("<$5k", "$5k-$20k", "$20,000-$100,000", "over $100k"),
    ],
)
@pytest.mark.parametrize("borne_out", [True, False])
def test_a_spelled_scale_is_ordinal_unless_the_data_contradict_it(scale, borne_out, prepare, data_say):
    data_say(borne_out)
    dataset = prepare({"a": scale[::-1] * 9})
    assert (dataset.states[0], dataset.kinds["a"]) == (scale, "ordinal" if borne_out else "categorical")
    assert prepare({"a": scale * 9}, discrete=True).states[0] != scale


def test_declared_and_given_orders(prepare):
    frame = pd.DataFrame({name: pd.Categorical(list("cab"), list("cab"), name == "a") for name in "ab"})
    assert Dataset(frame).kinds == {"a": "ordinal", "b": "categorical"}
    dataset = prepare({"a": ["sour", "Sweet", "sweet", None]}, ordinal={"a": ["sweet", "plain", "sour"]})
    assert (dataset.kinds["a"], dataset.codes[0].tolist()) == ("ordinal", [2, 0, 0, -1])
    with pytest.raises(InputError, match="'sour', which its order leaves out"):
        prepare({"a": ["sour", "sweet"]}, ordinal={"a": ["sweet", "plain"]})
    with pytest.raises(InputError, match="holds no numbers"):
        prepare({"a": ["sour", "sweet"]}, numeric="a")
    with pytest.raises(InputError, match="both ordinal and numeric"):
        prepare({"a": [1, 2]}, numeric="a", ordinal="a")


def test_numbers_are_in_their_own_units_in_new_rows_too(prepare):
    days = [f"1970-01-0{day}" for day in (2, 3, 4, 5)]
    dataset = prepare({"a": [*SIZES, "refused", None, "<0", ">=200"], "day": days * 26})
    np.testing.assert_allclose(dataset.numbers[0], [*SIZES, np.nan, np.nan, 0, 200], atol=1e-300)
    assert dataset.numbers[0][-2] < 0 and dataset.numbers[1][:2].tolist() == [86400, 172800]
    new = dataset.recipe.apply(pd.DataFrame({"a": ["7.25", dataset.states[0][0]]}))
    np.testing.assert_equal(new.numbers, {0: [7.25, np.nan], 1: [np.nan, np.nan]})


def test_parts_and_copies_carry_everything(prepare):
    dataset = prepare({"a": SIZES}).replace(groups=np.arange(100), intervened=np.arange(100) % 3 - 1)
    part = pickle.loads(pickle.dumps(dataset.take([3, 4, 5]).select([1, 0])))
    assert (part.names, part.numbers[1].tolist()) == (("other", "a"), SIZES[3:6])
    assert (part.groups.tolist(), part.intervened.tolist()) == ([3, 4, 5], [-1, 1, 0])


def test_normal_scores_weigh_rows_as_repeats():
    values, counts = np.array([3, 1, np.nan, 3, 8, 2]), np.array([1, 2, 1, 3, 1, 2])
    repeated = np.repeat(values, counts)
    expected = norm.ppf((rankdata(repeated, nan_policy="omit") - 0.5) / 9)
    np.testing.assert_allclose(normal_scores(repeated), expected)
    np.testing.assert_allclose(np.repeat(normal_scores(values, counts), counts), expected)
