"""From a DataFrame or a file to named columns."""

import os
from collections.abc import Collection, Hashable
from pathlib import Path

import pandas as pd
import pyarrow as pa

from evo_bn.data.labels import as_label
from evo_bn.data.limits import check_width
from evo_bn.data.read.column import Column
from evo_bn.data.read.decimals import with_decimal_marks
from evo_bn.data.read.delimited import read_delimited
from evo_bn.data.read.layout import lay_out
from evo_bn.data.read.margins import check_summaries
from evo_bn.data.read.settings import Reading
from evo_bn.data.read.table import Source, Table, check_distinct
from evo_bn.data.read.workbook import read_sheet
from evo_bn.errors import InputError

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_FOREIGN = (".json", ".jsonl", ".xml", ".html", ".zip", ".sav", ".dta", ".sas7bdat", ".rds", ".rdata")
_FOR_CSV = {"separator", "encoding"}
_FOR_SHEETS = {"header", "skip_rows", "skip_after_header", "skip_footer"}


def read_columns(
    source: Source, settings: Reading, known_names: Collection[str] = (), usual_decimal: str | None = None
) -> Table:
    """`known_names` and `usual_decimal` come from the training table, and settle what new rows leave open."""
    if isinstance(source, pd.DataFrame):
        _refuse_unused(settings, {*_FOR_CSV, *_FOR_SHEETS, "sheet"}, "a DataFrame")
        table = _from_frame(source)
    elif isinstance(source, str | os.PathLike):
        table = _from_file(Path(source).expanduser(), settings, known_names)
    else:
        raise InputError(f"A table is a pandas DataFrame or a file's path, not {type(source).__name__}.")
    check_distinct(table.names)
    table = with_decimal_marks(table, settings.decimal, usual_decimal)
    return check_summaries(table, settings) if table.columns[0].untyped else table


def _from_frame(frame: pd.DataFrame) -> Table:
    check_width(frame.shape[1])
    if frame.empty:
        raise InputError(f"The table has no {'rows' if frame.shape[1] else 'columns'}.")
    return Table(tuple(_frame_column(name, cells) for name, cells in frame.items()))


def _frame_column(name: Hashable, cells: pd.Series) -> Column:
    try:
        column = Column.of(as_label(name), cells.dt.total_seconds() if cells.dtype.kind == "m" else cells)
        _ = column.blank  # Makes its text, so that a fault shows here.
    except UnicodeError as error:
        raise InputError(f"Column {name!r} holds text that is not valid Unicode: {error}.") from None
    return column


def _from_file(path: Path, settings: Reading, known_names: Collection[str]) -> Table:
    suffix = path.suffix.lower()
    try:
        if not path.is_file():
            raise InputError("It is not a regular file." if path.exists() else "There is no such file.")
        if suffix in _FOREIGN:
            raise InputError(
                f"A {suffix} file is not read as a table. Save it as CSV, Parquet or a workbook."
            )
        if suffix in (".parquet", ".pq"):
            _refuse_unused(settings, {*_FOR_CSV, *_FOR_SHEETS, "sheet"}, "Parquet")
            return _from_frame(pd.read_parquet(path))
        if suffix in _WORKBOOKS:
            _refuse_unused(settings, _FOR_CSV, "a workbook")
            return lay_out(read_sheet(path, settings), settings, known_names)
        _refuse_unused(settings, {"sheet"}, "a CSV file")
        return lay_out(read_delimited(path, settings), settings, known_names)
    except UnicodeError:
        expected = settings.encoding or "UTF-8, UTF-16 or Windows-1252"
        raise InputError(
            f"Cannot read {path}: It is not text in {expected}. Check its suffix, or set encoding."
        ) from None
    except (InputError, OSError, pa.ArrowException) as error:
        raise InputError(f"Cannot read {path}: {error}") from None


def _refuse_unused(settings: Reading, unused: set[str], source: str) -> None:
    for name in sorted(unused):
        if getattr(settings, name) is not None:
            raise InputError(f"The setting {name!r} does not apply to {source}.")
