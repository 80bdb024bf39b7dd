import copy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evo_bn import Dataset, InputError
from evo_bn.data.prepare.binning import quantile_cuts


@pytest.fixture
def messy(survey):
    rng = np.random.default_rng(1)
    return survey.assign(
        job=[f"job{n}" for n in np.r_[np.arange(90) % 3, np.arange(30)]],
        answer=rng.choice(["Yes", "yes", "NO", "no"], len(survey)),
    )


def test_row_order_changes_nothing(messy):
    order = np.random.default_rng(0).permutation(len(messy))
    first, second = Dataset(messy), Dataset(messy.iloc[order])
    assert (first.recipe, first.notes) == (second.recipe, second.notes)
    assert np.array_equal(first.codes[:, order], second.codes)


@pytest.mark.parametrize("missing", ["em", "state", "drop"])
def test_counts_equal_repeating_the_rows(missing, messy):
    counts = np.random.default_rng(2).integers(0, 9, len(messy))
    counted = Dataset(messy.assign(n=counts), counts="n", missing=missing)
    repeated = Dataset(messy.loc[messy.index.repeat(counts)], missing=missing)
    assert any(rule.pool_state >= 0 for rule in counted.recipe.rules) or missing == "drop"
    assert counted.recipe == repeated.recipe
    assert np.array_equal(counted.codes.repeat(counted.weights.astype(int), axis=1), repeated.codes)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_survey_weights_sum_to_the_effective_sample_size(unit, prepare):
    dataset = prepare({"w": np.array([1, 1, 2, 4]) * unit}, weights="w")
    assert dataset.names == ("other",)
    assert dataset.weights == pytest.approx(np.array([1, 1, 2, 4]) * 8 / 22)


@pytest.mark.parametrize("bad", [-1, None, "many", np.inf, 1.5])
def test_bad_counts_are_refused_by_row(bad, prepare):
    with pytest.raises(InputError, match=r"'n'.*row 2"):
        prepare({"n": [1, bad, 3]}, counts="n")


@given(st.lists(st.integers(1, 1000), min_size=1, max_size=40), st.integers(2, 12))
def test_quantile_bins_are_as_many_as_asked_and_none_is_empty(counts, bins):
    values = np.arange(len(counts)) / 7
    cuts = quantile_cuts(values, np.array(counts), bins)
    assert len(cuts) + 1 == len(set(np.searchsorted(cuts, values))) == min(bins, len(values))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"codes": [[0, 2], [0, 0]]}, "code 2"),
        ({"codes": [[0, -2], [0, 0]]}, "code -2"),
        ({"codes": [[0, 65536], [0, 0]]}, "code 65536"),
        ({"codes": [[0, 0.5], [0, 0]]}, "integers"),
        ({"codes": [[0, 1]]}, "shape"),
        ({"codes": [[0, 1], [0]]}, "shape"),
        ({"codes": np.zeros((2, 0), int)}, "one row"),
        ({"names": ["a", "a"]}, "both named"),
        ({"names": [1, "1"]}, "both named"),
        ({"names": ["a"]}, "1 names"),
        ({"states": [["x", "x"], ["u"]]}, "distinct"),
        ({"states": [[1, "1"], ["u"]]}, "distinct"),
        ({"states": [["x", "y"], []]}, "at least one"),
        ({"states": [range(32_768), ["u"]]}, "limit is 32,767"),
        ({"weights": [1]}, "one for each row"),
        ({"weights": [1, -1]}, "negative"),
        ({"weights": [1, np.nan]}, "finite"),
        ({"weights": [0, 0]}, "all zero"),
    ],
)
def test_from_codes_checks_its_input(changes, message):
    valid = {"names": ["a", "b"], "states": [["x", "y"], ["u"]], "codes": [[0, 1], [0, -1]]}
    with pytest.raises(InputError, match=message):
        Dataset.from_codes(**valid | changes)


def test_arrays_are_owned_and_read_only():
    codes, weights = np.zeros((1, 2), np.int16), np.ones(2)
    dataset = Dataset.from_codes(["a"], [["x"]], codes, weights)
    codes[0, 0] = weights[0] = 99
    for each in (dataset, copy.deepcopy(dataset), dataset.take([0, 1])):
        assert (each.codes.tolist(), each.weights.tolist()) == ([[0, 0]], [1, 1])
        assert each.codes.flags.c_contiguous
        assert not each.codes.flags.writeable and not each.weights.flags.writeable


def test_a_subsample_keeps_states_that_it_lacks(survey):
    dataset = Dataset(survey)
    sample = dataset.take([5, 5])
    assert (sample.states, sample.recipe) == (dataset.states, dataset.recipe)
    assert np.array_equal(sample.codes, dataset.codes[:, [5, 5]])
    with pytest.raises(InputError, match="out of bounds"):
        dataset.take([120])


def test_to_frame_gives_the_same_dataset(messy, content):
    dataset = Dataset(messy)
    assert content(Dataset(dataset.to_frame())) == content(dataset)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame(), "no columns"),
        (pd.DataFrame({"a": []}), "no rows"),
        (pd.DataFrame({"a": [None]}), "No column is left.*a: left out"),
        (pd.DataFrame(np.zeros((1, 5001))), "limit is 5,000"),
        (pd.DataFrame({"a": range(32_768)}), "limit is 32,767"),
        (pd.DataFrame({"a": pd.Series(["\ud800"], dtype=object)}), "Unicode"),
    ],
)
def test_frames_that_are_refused(frame, message):
    with pytest.raises(InputError, match=message):
        Dataset(frame, categorical="all")


def test_published_tables(shared):
    titanic = Dataset(shared / "tables/titanic.csv")
    assert titanic.names == ("Survived", "Pclass", "Sex", "Age", "SibSp", "Parch", "Fare", "Embarked")
    students = Dataset(shared / "tables/mass_survey.csv").to_frame()
    assert students["Exer"].value_counts().to_dict() == {"Freq": 115, "Some": 98, "None": 24}
    assert students["Height"].isna().sum() == 28
    assert Dataset(shared / "tables/nltcs.train.data.gz").codes.shape == (16, 16_181)
    assert Dataset(shared / "tables/sachs.2005.discrete.txt").states == ((1, 2, 3),) * 11


def test_every_classification_table_keeps_its_rows_and_class(shared):
    for path in sorted((shared / "classification").glob("*.csv.gz")):
        frame, dataset = pd.read_csv(path, keep_default_na=False, na_values=[""]), Dataset(path)
        assert set(frame) - set(dataset.names) <= {"sample_code_number"}, path.name
        assert dataset.to_frame()["class"].tolist() == frame["class"].tolist(), path.name
        assert np.array_equal(dataset.codes, Dataset(frame).codes), path.name
