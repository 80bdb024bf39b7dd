"""Which cells mean missing."""

import pytest

from evo_bn import Dataset, learn


def missing(dataset, variable=0):
    return int((dataset.codes[variable] < 0).sum())


@pytest.mark.parametrize(
    ("labels", "cell", "is_missing"),
    [
        *((["yes", "no"], marker, True) for marker in ("NA", "N/A", "NaN", "?")),
        (["EU", "Asia"], "NA", False),
        (["EU", "AS"], "N/A", True),
        (["YES", "NO"], "NA", True),
        (["M", "F"], "NA", True),
        (["AG", "GG"], "NA", True),
        *(([1, 2], sign, True) for sign in ("*", "-", ".a", "..", -99, -9)),
        ([20, 35, 41, 90], 999, True),
        ([1, 2, 3, 4, 5], 99, True),
        ([1, 2], 9, False),
        ([18, 50, 80, 96], 99, False),
        ([-7.5, -2, 4, 11], -9, False),
        ([9, 19], 99, False),
        (["tea", "milk"], "-", False),
        ([1], "-", False),
    ],
)
def test_one_column_decides_whatever_is_blank_elsewhere(labels, cell, is_missing, prepare):
    cells = [*labels, cell] * 3
    for blanks in (0, 1):
        dataset = prepare({"a": cells + [None] * blanks})
        assert missing(dataset) == 3 * is_missing + blanks
        assert (f"read '{cell}" in " ".join(dataset.notes)) == is_missing


@pytest.mark.parametrize(
    ("cells", "is_missing"),
    [(["tea", "milk", "-"], True), ([1, 2, 99], True), (["+", "++", "-"], False), (["x", "x", "-"], False)],
)
def test_a_code_that_several_columns_share(cells, is_missing, prepare):
    dataset = prepare({"a": cells, "b": cells[::-1]})
    assert missing(dataset, 0) == missing(dataset, 1) == is_missing


def test_settings_keep_a_code_as_a_value(prepare):
    for settings in ({"categorical": "a"}, {"missing_markers": []}):
        assert prepare({"a": [1, 2, -99]}, **settings).states[0] == (-99, 1, 2)


def test_new_rows_have_the_same_codes(prepare, tmp_path):
    (tmp_path / "new.csv").write_text("a\n-99.0\n25\n")
    new = prepare({"a": [*range(30), -99] * 2}).recipe.apply(tmp_path / "new.csv")
    assert repr(new.numbers[0].tolist()) == "[nan, 25.0]"


@pytest.mark.parametrize("name", ["star.txt", "dash.csv", "minus99.csv", "na_one_blank.csv"])
def test_missing_in_the_same_rows_is_no_edge(name, shared):
    assert not learn(Dataset(shared / "faults" / name), algorithm="hc").arcs
