"""From a DataFrame or a file to named columns."""

import os
from pathlib import Path

import pandas as pd
import pyarrow as pa

from evo_bn.data.read.answers import with_answers
from evo_bn.data.read.decimals import with_decimal_marks
from evo_bn.data.read.delimited import read_delimited
from evo_bn.data.read.foreign import FOREIGN, WORKSPACES, read_foreign
from evo_bn.data.read.frames import from_frames, parquet_frames
from evo_bn.data.read.layout import lay_out
from evo_bn.data.read.margins import check_summaries
from evo_bn.data.read.settings import Reading
from evo_bn.data.read.table import Known, Source, Table, with_distinct_names
from evo_bn.data.read.units import without_units
from evo_bn.data.read.workbook import read_sheet
from evo_bn.errors import InputError

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_NO_TABLES = (".json", ".jsonl", ".xml", ".html", ".zip")
_FOR_CSV = {"separator", "encoding"}
_FOR_SHEETS = {"header", "skip_rows", "skip_after_header", "skip_footer"}


def read_columns(source: Source, settings: Reading, known: Known | None = None) -> Table:
    """`known` is given for new rows."""
    if isinstance(source, pd.DataFrame):
        _refuse_unused(settings, {*_FOR_CSV, *_FOR_SHEETS, "sheet"}, "a DataFrame")
        table = from_frames([source])
    elif isinstance(source, str | os.PathLike):
        table = _from_file(Path(source).expanduser(), settings, known)
    else:
        raise InputError(f"A table is a pandas DataFrame or a file's path, not {type(source).__name__}.")
    table = with_distinct_names(table)
    table = without_units(table, settings, known.units if known else None)
    table = with_decimal_marks(table, settings.decimal, known.decimal if known else None)
    if table.lines:
        table = check_summaries(table, settings)
    return table if known else with_answers(table)


def _from_file(path: Path, settings: Reading, known: Known | None) -> Table:
    suffix, names = path.suffix.lower(), known.units.keys() if known else ()
    try:
        if not path.is_file():
            raise InputError("It is not a regular file." if path.exists() else "There is no such file.")
        if suffix in _NO_TABLES:
            raise InputError(
                f"A {suffix} file is not read as a table. Save it as CSV, Parquet or a workbook."
            )
        if suffix in (".parquet", ".pq"):
            _refuse_unused(settings, {*_FOR_CSV, *_FOR_SHEETS, "sheet"}, "Parquet")
            return from_frames(parquet_frames(path))
        if suffix in FOREIGN:
            unused = {"separator", *_FOR_SHEETS} | (set() if suffix in WORKSPACES else {"sheet"})
            _refuse_unused(settings, unused, f"a {suffix} file")
            return read_foreign(path, settings.sheet, settings.encoding)
        if suffix in _WORKBOOKS:
            _refuse_unused(settings, _FOR_CSV, "a workbook")
            return lay_out(read_sheet(path, settings), settings, names)
        _refuse_unused(settings, {"sheet"}, "a CSV file")
        return lay_out(read_delimited(path, settings, (known or settings).keeps_spelling), settings, names)
    except UnicodeError:
        expected = settings.encoding or "a common encoding"
        raise InputError(
            f"Cannot read {path}: It is not text in {expected}. Check its suffix, or set encoding."
        ) from None
    except (InputError, OSError, pa.ArrowException) as error:
        raise InputError(f"Cannot read {path}: {error}") from None


def _refuse_unused(settings: Reading, unused: set[str], source: str) -> None:
    for name in sorted(unused):
        if getattr(settings, name) is not None:
            raise InputError(f"The setting {name!r} does not apply to {source}.")
