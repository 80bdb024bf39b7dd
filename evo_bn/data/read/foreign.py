"""The files of Weka, SPSS, Stata, SAS and R, each read by a library."""

import re
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
lazy import arff
lazy import pyreadstat
lazy import rdata

from evo_bn.data.labels import MANY, as_label, listed, tidy_number
from evo_bn.data.read.frames import from_frames
from evo_bn.data.read.table import Table
from evo_bn.errors import InputError, unknown

_READSTAT = {
    ".sav": "sav",
    ".zsav": "sav",
    ".por": "por",
    ".dta": "dta",
    ".sas7bdat": "sas7bdat",
    ".xpt": "xport",
}
WORKSPACES = (".rdata", ".rda")
FOREIGN = (".arff", ".rds", *WORKSPACES, *_READSTAT)


def read_foreign(path: Path, name: str | None, encoding: str | None) -> Table:
    """`name` chooses among the data frames of an R workspace."""
    suffix = path.suffix.lower()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about attributes that only the other program understands
            if suffix in _READSTAT:
                return _labelled(path, encoding)
            return from_frames([_arff(path, encoding) if suffix == ".arff" else _r(path, name, encoding)])
    except InputError, MemoryError, UnicodeError:
        raise
    except Exception as error:  # The libraries raise all kinds on a damaged file.
        raise InputError(f"It is not a {suffix} file that can be opened ({error}).") from None


def _arff(path: Path, encoding: str | None) -> pd.DataFrame:
    # The library knows no dates, but we read them from text.
    text = re.sub(
        r"""(?im)^(@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*""",
        r"\1string",
        path.read_text(encoding or "utf-8-sig"),
    )
    parsed = arff.loads(text, encode_nominal=True)
    frame = pd.DataFrame(parsed["data"], columns=[name for name, _ in parsed["attributes"]])
    for name, labels in parsed["attributes"]:
        if isinstance(labels, list):
            frame[name] = _declared(frame[name].to_numpy(int, na_value=-1), labels)
    return frame


def _r(path: Path, name: str | None, encoding: str | None) -> pd.DataFrame:
    found = rdata.read_rda(path, default_encoding=encoding or "utf-8")
    objects = found if isinstance(found, dict) else {path.stem: found}
    frames = {str(key): value for key, value in objects.items() if isinstance(value, pd.DataFrame)}
    if not frames:
        raise InputError("It holds no data frame.")
    if name is None and len(frames) > 1:
        raise InputError(f"It holds the data frames {listed(frames)}. Set sheet to one of them.")
    if name is not None and name not in frames:
        raise unknown("data frame", name, frames)
    return frames[name or next(iter(frames))]


def _labelled(path: Path, encoding: str | None) -> Table:
    """The library leaves the cells with a declared missing code empty."""
    form = _READSTAT[path.suffix.lower()]
    options: dict[str, Any] = {"dates_as_pandas_datetime": True} | (
        {"encoding": encoding} if encoding else {}
    )
    frame, about = getattr(pyreadstat, f"read_{form}")(str(path), **options)
    labels = about.variable_value_labels
    catalogues = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    if form == "sas7bdat" and (catalogue := next(filter(Path.is_file, catalogues), None)):
        formats = pyreadstat.read_sas7bcat(str(catalogue))[1].value_labels
        labels = {name: formats[key] for name, key in about.variable_to_label.items() if key in formats}
    for name, by_code in labels.items():
        frame[name] = _with_labels(frame[name], by_code)
    table = from_frames([frame])
    # Labelled codes are as often ratings as categories, and SPSS's "nominal" is only its default.
    columns = (
        replace(column, ordered=about.variable_measure.get(column.name) == "ordinal" or None)
        if column.declared
        else column
        for column in table.columns
    )
    return replace(table, columns=tuple(columns))


def _with_labels(cells: pd.Series, by_code: Mapping[Any, str]) -> pd.Series:
    """The labels, in the order of their codes. Many numbers of which only some have one stay numbers."""
    codes = sorted(code for code in cells.dropna().unique().tolist() if code != "")
    if sum(code not in by_code for code in codes) > MANY or not any(code in by_code for code in codes):
        return cells
    labels = {
        code: by_code.get(code, tidy_number(code) if type(code) is float else as_label(code))
        for code in codes
    }
    if len(codes) == 1:
        return cells.map(pd.Series(labels, dtype=object))
    states = {label: state for state, label in enumerate(dict.fromkeys(labels.values()))}
    by_position = np.array([*(states[label] for label in labels.values()), -1])
    return _declared(by_position[pd.Index(codes).get_indexer(cells)], list(states))


def _declared(codes: np.ndarray, labels: list[Any]) -> pd.Series:
    return pd.Series(pd.Categorical.from_codes(codes, labels))
