"""From a DataFrame or a Parquet file to columns."""

from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path

import pandas as pd
lazy from pyarrow.parquet import ParquetFile

from evo_bn.data.labels import as_label
from evo_bn.data.limits import check_width
from evo_bn.data.read.column import Column
from evo_bn.data.read.measurements import frame_measurements
from evo_bn.data.read.table import Table
from evo_bn.errors import InputError

_CELLS_AT_ONCE = 1 << 21


def from_frames(frames: Iterable[pd.DataFrame]) -> Table:
    """The frames stand side by side."""
    columns: list[Column] = []
    for frame in frames:
        check_width(len(columns) + frame.shape[1])
        if frame.shape[1] and frame.empty:
            raise InputError("The table has no rows.")
        columns += [_column(name, cells) for name, cells in frame.items()]
    if not columns:
        raise InputError("The table has no columns.")
    return Table(tuple(columns))


def parquet_frames(path: Path) -> Iterator[pd.DataFrame]:
    """A few columns at a time, so that the table is never held twice."""
    with ParquetFile(path) as file:
        index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", ())
        names = [name for name in dict.fromkeys(file.schema_arrow.names) if name not in index]
        check_width(len(names))
        step = _CELLS_AT_ONCE // max(file.metadata.num_rows, 1) + 1
        for start in range(0, len(names), step):
            yield file.read(names[start : start + step]).to_pandas(split_blocks=True)


def _column(name: Hashable, cells: pd.Series) -> Column:
    label, cells = as_label(name), cells.dt.total_seconds() if cells.dtype.kind == "m" else cells
    try:
        column = frame_measurements(label, cells) or Column.of(label, cells)
        _ = column.blank  # Makes its text, so that a fault shows here.
    except UnicodeError as error:
        raise InputError(f"Column {name!r} holds text that is not valid Unicode: {error}.") from None
    return column
