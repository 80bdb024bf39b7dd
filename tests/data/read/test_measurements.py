"""Columns of many numbers take a shorter way, which must end where the general one does."""

import numpy as np
import pandas as pd
import pytest

from evo_bn import Dataset, InputError
from evo_bn.data.prepare.settings import Preparation
from evo_bn.data.read import delimited, frames
from evo_bn.data.read.measurements import Measurements
from evo_bn.data.read.source import read_columns

ROWS = 1500


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    sizes = rng.normal(50, 9, (5, ROWS))
    rare = rng.random(ROWS) < 0.03
    return pd.DataFrame(
        {
            "plain": sizes[0],
            "gaps": np.where(rare, np.nan, sizes[1]),
            "coded": np.where(rare, -99, sizes[2].round(2)),
            "short": sizes[3].round(1).astype(np.float32),
            "words": pd.Series(sizes[4], dtype=object).mask(rare, rng.choice(["<5", "NA", "no", " 7"], ROWS)),
            "long": rng.integers(10**5, 10**9, ROWS),
            "patient": rng.integers(10**5, 10**5 + 300, ROWS),
            "n": rng.integers(0, 3, ROWS),
        }
    )


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"missing": "drop", "counts": "n"},
        {"categorical": ["coded", "long"], "weights": "plain"},
        {"lags": 1},
    ],
    ids=str,
)
@pytest.mark.parametrize("kind", ["frame", "csv"])
def test_the_short_way_equals_the_general_one(kind, settings, frame, tmp_path, monkeypatch):
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    source = frame if kind == "frame" else path
    monkeypatch.setattr(delimited, "_LONG_FILE", 0)
    monkeypatch.setattr(delimited, "MAX_LINE_BYTES", 1 << 12)
    columns = read_columns(source, Preparation()).columns
    assert sum(isinstance(column, Measurements) for column in columns) >= 6
    short = Dataset.unpacked(source, Preparation(**settings))
    short_new = short.recipe.apply(source)
    monkeypatch.setattr(delimited, "_LONG_FILE", np.inf)
    monkeypatch.setattr(frames, "frame_measurements", lambda *_: None)
    general = Dataset.unpacked(source, Preparation(**settings))
    for first, second in ((short, general), (short_new, general.recipe.apply(source))):
        assert (first.recipe, first.notes) == (second.recipe, second.notes)
        np.testing.assert_equal(*((d.codes, d.numbers, d.groups, d.weights) for d in (first, second)))


def test_a_long_files_footer_is_still_seen(frame, read, monkeypatch):
    monkeypatch.setattr(delimited, "_LONG_FILE", 0)
    text = frame[["plain", "gaps"]].to_csv(index=False)
    with pytest.raises(InputError, match="skip_footer to 1 "):
        read(f"{text}{frame.plain.sum()},\n")
    assert read(f"{text}Source: us\n", skip_footer=1).rows == ROWS


def test_a_later_change_to_the_frame_does_not_reach_the_dataset(frame):
    dataset, first = Dataset(frame), frame.loc[0, "plain"]
    frame.loc[0, "plain"] = 0
    assert dataset.numbers[0][0] == first


def test_parquet_in_parts(frame, read, content, monkeypatch):
    monkeypatch.setattr(frames, "_CELLS_AT_ONCE", 2 * ROWS)
    frame = frame.drop(columns="words").set_index("long").astype({"n": "category"})
    frame["n"] = frame["n"].cat.rename_categories(["z", "y", "x"])
    assert content(read(frame.to_parquet(), "t.parquet")) == content(Dataset(frame))
