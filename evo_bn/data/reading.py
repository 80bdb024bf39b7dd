"""From a DataFrame or a file to named columns."""

import os
from collections.abc import Collection, Hashable
from pathlib import Path

import pandas as pd
import pyarrow as pa

from evo_bn.data.column import Column
from evo_bn.data.decimals import with_decimal_marks
from evo_bn.data.delimited import read_delimited
from evo_bn.data.labels import as_label
from evo_bn.data.layout import lay_out
from evo_bn.data.limits import check_width
from evo_bn.data.preparation import Reading
from evo_bn.data.table import Source, Table, check_distinct
from evo_bn.errors import InputError, unknown

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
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
    return with_decimal_marks(table, settings.decimal, usual_decimal)


def _from_frame(frame: pd.DataFrame) -> Table:
    check_width(frame.shape[1])
    if frame.empty:
        raise InputError(f"The table has no {'rows' if frame.shape[1] else 'columns'}.")
    return Table(tuple(_frame_column(name, cells) for name, cells in frame.items()))


def _frame_column(name: Hashable, cells: pd.Series) -> Column:
    try:
        column = Column.of(as_label(name), cells.dt.total_seconds() if cells.dtype.kind == "m" else cells)
        column.has_empty_cells()  # Makes its text, so that a fault shows here.
    except UnicodeError as error:
        raise InputError(f"Column {name!r} holds text that is not valid Unicode: {error}.") from None
    return column


def _from_file(path: Path, settings: Reading, known_names: Collection[str]) -> Table:
    suffix = path.suffix.lower()
    try:
        if not path.is_file():
            raise InputError("It is not a regular file." if path.exists() else "There is no such file.")
        if suffix in (".parquet", ".pq"):
            _refuse_unused(settings, {*_FOR_CSV, *_FOR_SHEETS, "sheet"}, "Parquet")
            return _from_frame(pd.read_parquet(path))
        if suffix in _WORKBOOKS:
            _refuse_unused(settings, _FOR_CSV, "a workbook")
            return lay_out(_read_sheet(path, settings), settings, known_names)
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


def _read_sheet(path: Path, settings: Reading) -> Table:
    """The sheet's cells as text, so that they are judged like those of a CSV file."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as workbook:
            names = workbook.sheet_names
            if settings.sheet is not None and settings.sheet not in names:
                raise unknown("sheet", settings.sheet, names)
            wanted = [settings.sheet] if settings.sheet else names
            sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in wanted)
            sheet = next((sheet for sheet in sheets if sheet.height), None)
    except CalamineError as error:
        raise InputError(f"It is not a workbook that can be opened ({error}).") from None
    if sheet is None or not (rows := sheet.to_python(skip_empty_area=False)[settings.skip_rows :]):
        raise InputError("The file is empty.")
    check_width(len(rows[0]))
    columns = (pd.Series(list(map(_cell_text, cells))) for cells in zip(*rows, strict=True))
    notes = (f"Read the sheet {sheet.name!r}, one of {len(names)}.",) if len(names) > 1 else ()
    return Table(tuple(Column.of("", cells, untyped=True) for cells in columns), notes)


def _cell_text(cell: object) -> str:
    return str(as_label(cell)).removesuffix(".0") if isinstance(cell, float) else str(as_label(cell))
