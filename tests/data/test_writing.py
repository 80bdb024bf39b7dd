import csv
import os
import stat

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evo_bn import Dataset, InputError
from evo_bn.data.writing import write_table
from evo_bn.files import atomic

LABELS = ["=1+1", "+x", "-", "@a", "'=1+1", "'tis", "None", "NA", "'NA", "?", "TRUE", "(20, 30]", 'a"b<', "é"]
LABELS += ["a;=1", "two\nlines", "-1+1"]


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.csv.gz", "t.parquet"])
def test_our_reader_gives_back_what_was_written(name, tmp_path):
    numbers = np.resize([-1, 2.5, -1e-7], 3 * len(LABELS))
    frame = pd.DataFrame({"=1+1": pd.Categorical(LABELS * 3), "<script>": numbers, "NA": LABELS[::-1] * 3})
    if name == "t.parquet":
        frame["NA"] = frame["NA"].astype("category")
    write_table(frame, tmp_path / name)
    assert Dataset(tmp_path / name).to_frame().to_dict("list") == frame.to_dict("list")


def test_no_cell_is_a_formula_and_negative_numbers_stay_numbers(tmp_path):
    frame = pd.DataFrame({"=a": ["=1+1", " =1", "\t1", "-x", "-2"], "b": [-1.5, 2, None, -3e-9, 0]})
    write_table(frame, tmp_path / "t.csv")
    text, numbers = zip(*rows_of(tmp_path / "t.csv"), strict=True)
    assert text == ("'=a", "'=1+1", "' =1", "'\t1", "'-x", "-2")
    assert [float(cell) for cell in numbers[1:] if cell] == [-1.5, 2, -3e-9, 0]


@given(
    st.lists(st.none() | st.text('ab,;"\n\r é', min_size=1).map("x{}".format), min_size=1), st.integers(1, 3)
)
def test_the_standard_reader_agrees(tmp_path_factory, cells, width):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    write_table(pd.DataFrame(dict.fromkeys(range(width), cells)), path)
    assert rows_of(path)[1:] == [[cell or ""] * width for cell in cells]


def test_a_table_of_several_blocks(tmp_path):
    codes = np.random.default_rng(0).integers(-1, 200, (3, 800_000))
    write_table(Dataset.from_codes("abc", [range(200)] * 3, codes).to_frame(), tmp_path / "t.csv")
    assert np.array_equal(pd.read_csv(tmp_path / "t.csv").fillna(-1).T, codes)


def test_mixed_types_and_no_rows(tmp_path):
    frame = pd.DataFrame({0: pd.Categorical([1, "a"]), "b": [2.5, "=x"], "c": [0.1 + 0.2, 1e300]})
    write_table(frame, tmp_path / "t.parquet")
    write_table(frame, tmp_path / "t.csv")
    assert Dataset(tmp_path / "t.parquet").states == Dataset(tmp_path / "t.csv").states
    write_table(frame[:0], tmp_path / "t.csv")
    assert rows_of(tmp_path / "t.csv") == [["0", "b", "c"]]


def test_what_cannot_be_written(tmp_path):
    (tmp_path / "folder.csv").mkdir()
    for name in ("t.xlsx", "folder.csv"):
        with pytest.raises(InputError, match="Cannot write"):
            write_table(pd.DataFrame({"a": [1]}), tmp_path / name)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX links, modes and pipes")
def test_links_modes_and_pipes_survive(tmp_path):
    private, link, pipe = (tmp_path / name for name in ("private", "link", "pipe"))
    private.touch(0o600)
    link.symlink_to(private)
    with atomic(link) as temporary:
        temporary.write_text("new")
    assert (link.is_symlink(), private.read_text(), stat.S_IMODE(private.stat().st_mode)) == (
        True,
        "new",
        0o600,
    )
    os.mkfifo(pipe)
    with atomic(pipe) as direct:
        assert direct == pipe
    assert pipe.is_fifo()
