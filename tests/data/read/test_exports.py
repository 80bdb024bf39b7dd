"""Files as other tools write them."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata
import xlsxwriter

from evo_bn import Dataset, InputError

ANSWERS = "Yes,Agree\nNo,Disagree\nYes,Disagree\n" * 10
IMPORT_IDS = '"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"\n'


@pytest.mark.parametrize("more", [IMPORT_IDS, "", "Which?,How?\n" + IMPORT_IDS])
def test_qualtrics(more, read, content, tmp_path):
    clean = read("Q1,Q2\n" + ANSWERS)
    assert content(read("Q1,Q2\nDo you cycle?,Roads are safe\n" + more + ANSWERS)) == content(clean)
    assert content(clean.recipe.apply(tmp_path / "table.csv")) == content(clean)


@pytest.mark.parametrize("title", ["", "Our survey,,,,\n"])
@pytest.mark.parametrize("whole", ["Response", ""])
def test_surveymonkey(title, whole, read):
    dataset = read(
        f"{title}Sex,Drinks?,,,\n{whole},Tea,Milk,Juice,Gin\n" + "F,Tea,,Juice,\nM,,Milk,,Gin\n" * 9
    )
    assert dataset.names == ("Sex", *(f"Drinks? - {drink}" for drink in ("Tea", "Milk", "Juice", "Gin")))
    assert (dataset.rows, dataset.states[2]) == (18, ("Milk", "(blank)"))


@pytest.mark.parametrize("notes", ["Site:,North\n", "Site:,North\nWeek,2\n\nChecked,by us\n"])
def test_wide_notes_are_refused_with_the_lines_to_skip(notes, read, content):
    text, lines = notes + "cycles,safe\n" + ANSWERS, notes.count("\n")
    with pytest.raises(InputError, match=f"'cycles', 'safe'. Set skip_rows to {lines} "):
        read(text)
    assert content(read(text, skip_rows=lines)) == content(read("cycles,safe\n" + ANSWERS))


def test_words_without_a_header(read):
    dataset = read(ANSWERS)
    assert (dataset.names, dataset.rows) == (("V1", "V2"), 30)


@pytest.mark.parametrize("town", ["Oslo", "New York"])
@pytest.mark.parametrize("line", ["{:12}{:8}{}\n", "{:>10}{:>8}{:>6} \r\n"])
def test_aligned_columns(town, line, read):
    rows = [("town", "dose", "play"), *[(town, "1,5", "yes"), ("Rome", "10", "no")] * 5]
    dataset = read("Weather\n" + "".join(line.format(*row) for row in rows))
    assert dataset.states == ((town, "Rome"), (1.5, 10), ("no", "yes"))


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("gbk", "性别 男 女"),
        ("cp932", "性別 男性 いいえ"),
        ("cp1251", "пол мужской женский"),
        ("cp1252", "é très 5€"),
    ],
)
def test_code_pages(encoding, labels, read):
    name, *states = labels.split()
    dataset = read((f"{name},b\n" + "".join(f"{state},x\n" for state in states) * 9).encode(encoding))
    assert (dataset.names[0], set(dataset.states[0])) == (name, set(states))
    assert dataset.notes[0].startswith("Read the file as")


def test_numbers_beside_a_word_keep_their_order(prepare):
    numbers = [*range(10, 201, 10), *[100] * 50]
    dataset = prepare({"a": [*numbers, *["refused"] * 5]})
    assert list(map(str, dataset.states[0])) == [*map(str, range(10, 201, 10)), "refused"]


@pytest.mark.parametrize("form", ["{} cm", "{}kg", "EUR {}", "{} °C", "{} mg/dL"])
def test_a_shared_unit_is_dropped(form, prepare, content):
    numbers = np.arange(60) * 1.5
    dataset = prepare({"a": [form.format(number) for number in numbers]})
    assert content(dataset) == content(prepare({"a": numbers}))
    new = dataset.recipe.apply(pd.DataFrame({"a": [form.format(7), "8", "9 ft"]}))
    assert repr(new.numbers[0].tolist()) == "[7.0, 8.0, nan]"


def test_labels_that_only_look_like_units_stay(prepare):
    assert prepare({"a": ["3G", "4G", "5G"]}).states[0] == ("3G", "4G", "5G")
    assert prepare({"a": ["1 day", "2 days", "3 days"]}).states[0] == (1, 2, 3)
    assert prepare({"a": ["1 mg", "2 mg", "3 mg"]}, categorical="a").states[0][0] == "1 mg"
    assert prepare({"a": ["1 mg", "2 mg", "3 mg"]}, ordinal={"a": ["3 mg", "2 mg", "1 mg"]}).codes[0, 0] == 2


@pytest.mark.parametrize("separator", [";", ", ", "|"])
def test_several_answers_in_a_cell(separator, prepare):
    ticks = np.random.default_rng(0).random((3, 60)) < 0.5
    cells = [separator.join(np.array(["gin", "milk", "tea"])[row]) for row in ticks.T]
    dataset = prepare({"a": cells})
    assert dataset.names == ("a - gin", "a - milk", "a - tea", "other")
    assert np.array_equal(dataset.codes[:3], ticks)
    new = dataset.recipe.apply(pd.DataFrame({"a": ["Tea", "NA"]}))
    assert new.codes[:3].T.tolist() == [[0, 0, 1], [-1, -1, -1]]
    assert prepare({"a": cells}, categorical="a").names == ("a", "other")
    assert prepare({"a": cells}, exclude="a").names == ("other",)
    assert prepare({"a": cells}, columns=["a - tea"]).names == ("a - tea",)


@pytest.mark.parametrize(
    "labels",
    [
        ["Salem, OR", "Bend, OR", "Salem, MA"],
        ["No", "Yes, often", "Yes, once"],
        ["1,5", "5,1", "1", "none"],
        ["Lee, Ann", "Ann, Paul", "Paul, Lee"],
    ],
)
def test_labels_with_a_comma_stay_whole(labels, prepare):
    assert prepare({"a": labels * 9}).names == ("a", "other")


def test_columns_of_one_name(read):
    dataset = read("a,a,a (2)\nx,y,z\nu,v,w\n")
    assert dataset.names == ("a", "a (3)", "a (2)") and "'a (3)'" in dataset.notes[0]
    assert Dataset(pd.DataFrame([[1, 2]], columns=["a", "a"])).names == ("a", "a (2)")


def test_a_workbooks_errors_and_hidden_sheets(tmp_path, read, content):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        hidden, shown = book.add_worksheet(), book.add_worksheet()
        hidden.write_column(0, 0, range(99))
        shown.write_column(0, 0, ["a", "x"])
        shown.write_column(0, 1, ["b", 1, 2])
        shown.write_formula(2, 0, "=NA()", value="#N/A")
        shown.activate()
        hidden.hide()
    assert content(Dataset(path)) == content(read("a,b\nx,1\n#N/A,2\n"))


def test_weka(read):
    head = "% note\n@relation t\n@attribute 'the sky' {sunny,rain,snö}\n@attribute day date 'yyyy-MM-dd'\n"
    dataset = read(head + "@attribute n real\n@data\nrain,2020-01-01,1.5\n?,2021-01-01,2\n", "t.arff")
    assert (dataset.names, dataset.states[0]) == (("the sky", "day", "n"), ("sunny", "rain", "snö"))
    assert dataset.codes.tolist() == [[1, -1], [0, 1], [0, 1]]


def test_spss_and_stata_bring_their_labels_and_missing_codes(tmp_path):
    frame = pd.DataFrame({"pain": [3.0, 1, 2, 8], "kg": [1.5, 2.5, 2.5, 4]})
    labels = {"pain": {1: "some", 2: "much", 3: "a lot", 8: "refused"}}
    declared = {"missing_ranges": {"pain": [8]}, "variable_measure": {"pain": "ordinal"}}
    pyreadstat.write_sav(frame, tmp_path / "t.sav", variable_value_labels=labels, **declared)
    frame["pain"] = pd.Series([3, 1, 2, "a"], dtype=object)
    declared = {"missing_user_values": {"pain": ["a"]}}
    pyreadstat.write_dta(frame, tmp_path / "t.dta", variable_value_labels=labels, **declared)
    for name in ("t.dta", "t.sav"):
        dataset = Dataset(tmp_path / name)
        assert dataset.states == (("some", "much", "a lot"), (1.5, 2.5, 4))
        assert dataset.codes[0].tolist() == [2, 0, 1, -1]
    assert dataset.kinds["pain"] == "ordinal"


def test_sas_and_r(tmp_path, content):
    frame = pd.DataFrame({"pain": ["some", "much", "much"], "kg": [1.5, np.nan, 4]})
    pyreadstat.write_xport(frame, tmp_path / "t.xpt")
    assert content(Dataset(tmp_path / "t.xpt")) == content(Dataset(frame))
    frame["pain"] = pd.Categorical(frame["pain"], ["some", "much"])
    frame.columns = frame.columns.astype(object)
    rdata.write_rds(tmp_path / "t.rds", frame)
    rdata.write_rda(tmp_path / "t.RData", {"few": frame[:1], "all": frame})
    assert content(Dataset(tmp_path / "t.rds")) == content(Dataset(frame))
    assert content(Dataset(tmp_path / "t.RData", sheet="all")) == content(Dataset(frame))
    with pytest.raises(InputError, match=r"'few', 'all'. Set sheet"):
        Dataset(tmp_path / "t.RData")


@pytest.mark.parametrize("suffix", ["arff", "sav", "dta", "sas7bdat", "xpt", "rds", "rda"])
def test_a_foreign_file_that_is_none(suffix, read):
    with pytest.raises(InputError, match="that can be opened"):
        read("a,b\n1,2\n", f"t.{suffix}")
