"""What each kind of column becomes."""

import numpy as np
import pandas as pd
import pytest

from evo_bn import Dataset, InputError
from evo_bn.data.dataset import MISSING


def cells(dataset, variable=0):
    return [None if code == MISSING else dataset.states[variable][code] for code in dataset.codes[variable]]


def test_none_is_an_answer(prepare):
    assert cells(prepare({"a": ["None", "Some", "none", "None"]})) == ["None", "Some", "None", "None"]


def test_markers_can_be_given(prepare):
    dataset = prepare({"a": ["NA", "refused", "EU"], "b": [1.5, -99.0, 2]}, missing_markers=["refused", -99])
    assert (cells(dataset), cells(dataset, 1)) == (["NA", None, "EU"], [1.5, None, 2])
    assert cells(prepare({"a": ["NA", "EU"]}, missing_markers=[])) == ["NA", "EU"]


def test_three_ways_with_missing_cells(prepare):
    columns = {"a": ["x", None, "y", " ", "x"], "b": ["u", "only here", "v", "u", "v"]}
    assert cells(prepare(columns)) == ["x", None, "y", None, "x"]
    assert cells(prepare(columns, missing="state")) == ["x", "(missing)", "y", "(missing)", "x"]
    dropped = prepare(columns, missing="drop")
    assert (cells(dropped), dropped.states[1]) == (["x", "y", "x"], ("u", "v"))
    assert "Dropped 2 rows with missing cells." in dropped.notes


def test_dropping_looks_only_at_the_variables(prepare):
    columns = {"a": ["x", "y", "x"], "b": [None, "u", "v"], "c": ["u", None, None], "d": [1, 2, None]}
    assert prepare(columns, missing="drop", exclude=["b", "d"]).rows == 3
    with pytest.raises(InputError, match="Every row"):
        prepare({"a": [None, 1, 2, None], "b": [1, None, None, 2]}, missing="drop")


def test_tick_box(prepare):
    assert cells(prepare({"a": ["yes", None, "Yes", "yes"]})) == ["yes", "(blank)", "yes", "yes"]
    assert cells(prepare({"a": [1, None]})) == [1, "(blank)"]
    assert cells(prepare({"a": ["x", None]}, tick_boxes=False)) == ["x", None]


def test_a_row_with_no_box_ticked_is_a_row(read):
    assert read("a,b\nx,\n,\n,x\n").codes.tolist() == [[0, 1, 1], [1, 1, 0]]


@pytest.mark.parametrize(
    "spellings",
    [
        ["Yes", " yes", "YES", "yes.", "ｙｅｓ"],
        ["no", "NO"],
        ["Male", "male"],
        ["1", "1.0"],
        ["café au lait", "cafe\u0301\u00a0au  lait"],
    ],
)
def test_spellings_are_one_state_under_the_commonest(spellings, prepare):
    dataset = prepare({"a": [*spellings, spellings[0], "zzz"]})
    assert dataset.states[0] == (spellings[0], "zzz")
    assert dataset.notes[0].startswith("a: merged")


def test_case_matters_in_short_labels_or_on_request(prepare):
    dataset = prepare({"gene": ["AA", "Aa", "aa", "aa"], "unit": ["m", "M", "m", "M"]})
    assert dataset.states[:2] == (("AA", "Aa", "aa"), ("M", "m"))
    assert all("apart" in note for note in dataset.notes) and len(dataset.notes) == 2
    assert prepare({"a": ["AaBb", "AABB"]}, keep_case="a").states[0] == ("AABB", "AaBb")


def test_equal_numbers_are_one_state_unless_spelling_matters(prepare):
    columns = {"section": ["1.1", "1.10", "1.2"]}
    assert prepare(columns).codes[0].tolist() == [0, 0, 1]
    assert "merged" in prepare(columns).notes[0]
    assert cells(prepare(columns, keep_case="all")) == columns["section"]


def test_values_are_labels_and_keep_their_type(prepare, read):
    dataset = prepare({"a": [9, 1, 10, 2], "b": [1.0, None, 2.5, 1.0], "c": ["2", "5more", "10", "2"]})
    assert repr(dataset.states[:3]) == "((1, 2, 9, 10), (1, 2.5), ('2', '10', '5more'))"
    assert dataset.codes[0].tolist() == [2, 0, 3, 1]
    assert read("a,b\n007,TRUE\n10,FALSE\n").states == (("007", "10"), ("FALSE", "TRUE"))
    assert prepare({"a": [2**60, 2**60 + 1]}).states[0] == (2**60, 2**60 + 1)


def test_names_come_back_as_given():
    frame = pd.DataFrame([[0, 1, True], [1, 1, False]])
    assert repr((Dataset(frame).names, Dataset(frame).states[2])) == "((0, 1, 2), (False, True))"
    assert Dataset(frame, columns=["2", 0]).names == (2, 0)


def test_more_than_twenty_numbers_are_binned_finer_as_rows_grow(prepare):
    assert prepare({"a": list(range(20)) * 5}).states[0] == tuple(range(20))
    assert prepare({"a": list(range(21)) * 5}).states[0] == ("<=6", "(6, 13]", ">13")
    values = np.random.default_rng(0).normal(size=10_000)
    dataset = prepare({"a": values})
    assert dataset.codes[0].tolist() == pytest.approx(pd.qcut(values, 6, labels=False), abs=1)
    assert set(np.bincount(dataset.codes[0])) <= {1666, 1667}
    assert max(map(len, dataset.states[0])) < 24


@pytest.mark.parametrize("heavy", [0, 50, 99])
def test_a_dominant_value_gets_its_own_bin(heavy, prepare):
    values = np.array([heavy] * 2000 + list(range(100)) * 2)
    dataset = prepare({"a": values})
    assert ((dataset.codes[0] == dataset.codes[0, 0]) == (values == heavy)).all()
    assert len(set(dataset.codes[0])) == dataset.arities[0] == 5


def test_bins_by_count_width_and_cuts(prepare):
    values = np.arange(101) ** 2 / 100
    assert prepare({"a": values}, bins=5).arities[0] == 5
    by_width = prepare({"a": values}, bins={"a": 4}, binning="width")
    assert by_width.codes[0].tolist() == pd.cut(values, 4, labels=False).tolist()
    for cuts in ([20, 30], np.array([30, 20]), ["20", "30"]):
        assert cells(prepare({"a": [20, 21, 30, 31]}, bins={"a": cuts})) == ["<=20", *["(20, 30]"] * 2, ">30"]


def test_a_few_words_among_numbers_stay_states(prepare):
    dataset = prepare({"a": [*(np.arange(60) / 2), "<LOD", "<LOD", np.inf]})
    assert cells(dataset)[-4:] == [">19.5", "<LOD", "<LOD", ">19.5"]


def test_dates_are_binned(prepare):
    days = pd.date_range("2024-01-01", periods=90)
    assert prepare({"a": days}).states[0] == ("<=2024-01-30", "(2024-01-30, 2024-02-29]", ">2024-02-29")
    assert np.bincount(prepare({"a": days}, bins={"a": ["2024-01-10"]}).codes[0]).tolist() == [10, 80]
    assert prepare({"a": days[:2]}, categorical="a").states[0] == ("2024-01-01", "2024-01-02")
    assert prepare({"a": ["1.2.10", "1.3.11"]}).states[0] == ("1.2.10", "1.3.11")


def test_dates_that_read_both_ways_need_a_setting(prepare):
    columns = {"a": ["01/02/2024", "02/01/2024"]}
    with pytest.raises(InputError, match=r"'a'.*01/02/2024.*day_first"):
        prepare(columns)
    assert prepare(columns, day_first=True).codes[0].tolist() == [1, 0]
    assert prepare(columns, day_first=False).codes[0].tolist() == [0, 1]


def test_rare_labels_are_pooled_only_among_many(prepare):
    common = ["north", "south"] * 100
    assert prepare({"a": common + [f"rare{n}" for n in range(30)]}).states[0] == ("north", "south", "(other)")
    assert prepare({"a": common + [f"rare{n}" for n in range(18)]}).arities[0] == 20
    assert prepare({"a": [f"even{n}" for n in range(40)] * 10}).arities[0] == 40
    assert prepare({"a": [f"thin{n}" for n in range(200)] * 3}).arities[0] == 20


def test_ids_and_free_text_are_left_out_by_name(prepare):
    rng = np.random.default_rng(0)
    columns = {
        "row": rng.permutation(100) + 1,
        "gaps": rng.permutation(200)[:100],
        "customer_id": rng.integers(10**6, 10**7, 100),
        "remark": [f"remark {n}" for n in range(30)] + [None] * 70,
        "nothing": [None] * 100,
        "salary": rng.permutation(10**5)[:100],
    }
    dataset = prepare(columns)
    assert dataset.names == ("salary", "other")
    assert [note.split(": left out")[0] for note in dataset.notes[:5]] == list(columns)[:5]
    assert prepare(columns, keep=["row", "remark"]).arities.tolist() == [3, 30, 3, 2]


@pytest.mark.parametrize("every", ["all", ["all"], "a"])
def test_categorical_keeps_every_code(every, prepare):
    dataset = prepare({"a": np.arange(300)[::-1]}, categorical=every)
    assert (dataset.states[0], dataset.codes[0, 0]) == (tuple(range(300)), 299)


def test_a_constant_column_stays(prepare):
    dataset = prepare({"a": ["same"] * 4})
    assert (dataset.states[0], dataset.notes) == (("same",), ("a: constant, so it gets no edges.",))


def test_a_category_column_is_taken_as_it_is():
    declared = ["yes", "never", "Yes", " yes", "NA", "", *map(str, range(30))]
    values = ["Yes", "NA", None, " yes", ""]
    dataset = Dataset(pd.DataFrame({"a": pd.Categorical(values, declared)}))
    assert (dataset.states[0], cells(dataset)) == (tuple(declared), values)


@pytest.mark.parametrize(
    ("values", "states"),
    [
        (pd.array([2, None, 1], "Int64"), (1, 2)),
        (pd.array([True, None, False], "boolean"), (False, True)),
        ([True, None, False], (False, True)),
        (np.array([0.1, 0.2, 0.1], np.float32), (0.1, 0.2)),
        (np.array([0.5, 1, 0.5], np.float16), (0.5, 1)),
        (pd.array(["b", None, "a"], "string[python]"), ("a", "b")),
        (pd.array([1.5, None, 1], "float64[pyarrow]"), (1, 1.5)),
        ([1, "a", 2.5], (1, 2.5, "a")),
        ([[1], {"k": 1}, [1]], ("[1]", "{'k': 1}")),
        ([(1, 2), (3, 4), (1, 2)], ("(1, 2)", "(3, 4)")),
        ([b"x", b"y", b"x"], ("x", "y")),
        ([1j, 2j, 1j], ("1j", "2j")),
        ([np.inf, 1, 1], (1, "inf")),
        ([10**400, 1, 1], (1, str(10**400))),
        (pd.cut([1, 25, 25], [0, 20, 30]), ("(0, 20]", "(20, 30]")),
        (pd.to_timedelta([1, 2, 2], "s"), (1, 2)),
        (pd.period_range("2024-01", periods=3, freq="Q"), ("2024Q1", "2024Q2", "2024Q3")),
        (pd.to_datetime(["2024-01-01", None, "2024-01-02"], utc=True), ("<=2024-01-01", ">2024-01-01")),
        (pd.arrays.SparseArray([0, 0, 1]), (0, 1)),
    ],
    ids=lambda value: repr(value)[:25],
)
def test_odd_columns(values, states):
    frame = pd.DataFrame({"a": pd.Series(values, dtype=object if isinstance(values, list) else None)})
    dataset = Dataset(frame)
    assert repr(dataset.states[0]) == repr(states)
    assert ((dataset.codes[0] == MISSING) == frame["a"].isna()).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"exclude": "incom"}, "Did you mean 'income'"),
        ({"bins": {"incom": 3}}, "Did you mean 'income'"),
        ({"categorial": "all"}, "Did you mean 'categorical'"),
        ({"bins": 1}, "bins"),
        ({"bins": {"town": 3}}, "no numbers"),
        ({"bins": {"income": ["x"]}}, "must be a number"),
        ({"bins": {"joined": [5]}}, "must be a date"),
        ({"bins": {"income": 3}, "categorical": "income"}, "both"),
        ({"columns": []}, "No column"),
        ({"counts": "children", "weights": "dose"}, "not both"),
        ({"missing": "zero"}, "missing"),
    ],
)
def test_bad_settings(settings, message, survey):
    with pytest.raises(InputError, match=message):
        Dataset(survey, **settings)


def test_a_number_of_bins_holds_for_few_values_too(prepare):
    dataset = prepare({"a": list(range(9)) * 2, "b": [1, 2, 3] * 6}, bins=3)
    assert dataset.states[:2] == (("<=2", "(2, 5]", ">5"), (1, 2, 3))


def test_what_holds_for_many_columns_is_said_once(prepare):
    dataset = prepare(
        {name: ["x", "y", "y", *["?"] * gaps, *["x"] * (4 - gaps)] for gaps, name in enumerate("abcde")}
    )
    assert dataset.notes == (
        "'b', 'c', 'd', 'e': read '?' as missing (override: missing_markers).",
        "10 cells unobserved in 4 columns, the most in 'e' (4), 'd' (3), 'c' (2), 'b' (1).",
    )
