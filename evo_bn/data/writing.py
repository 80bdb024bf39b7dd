"""Writing a table so that its text stays text."""

import gzip
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.parquet

from evo_bn.data.escaping import escape
from evo_bn.data.labels import as_label
from evo_bn.data.read.column import TEXT_DTYPE, Column, as_text
from evo_bn.data.read.text import Text, replaced
from evo_bn.errors import InputError
from evo_bn.files import atomic

_CELLS_AT_ONCE = 1 << 21
_NO_ARROW_TYPE = ("mixed", "mixed-integer", "interval")


def write_table(frame: pd.DataFrame, path: str | Path) -> None:
    """Write Parquet or CSV by the suffix (.tsv has tabs, .gz is compressed), without the index."""
    suffixes = Path(str(path).lower()).suffixes[-2:]
    if {".xlsx", ".xls", ".ods", ".zip", ".bz2", ".xz", ".zst"} & set(suffixes[-1:]):
        raise InputError(f"Cannot write {path}: name a .csv, .tsv, .csv.gz or .parquet file.")
    with atomic(path) as temporary:
        if suffixes[-1:] == [".parquet"]:
            _write_parquet(frame, temporary)
            return
        compressed = suffixes[-1:] == [".gz"]
        # A fixed time stamp makes equal tables equal files.
        with gzip.GzipFile(temporary, "wb", 1, mtime=0) if compressed else temporary.open("wb") as file:
            file.writelines(csv_blocks(frame, "\t" if ".tsv" in suffixes else ","))


def csv_blocks(frame: pd.DataFrame, separator: str = ",") -> Iterator[bytes]:
    """The table as UTF-8, in blocks of whole lines. Each distinct value is formatted once."""
    names = _cells(pd.Index([str(as_label(name)) for name in frame.columns]))
    yield (separator.join(names.to_pylist()[:-1]) + "\n").encode()
    columns = [Column.of("", cells) for _, cells in frame.items()]
    # Alone on its line, an unquoted empty cell would be an empty line.
    empty = '""' if len(columns) == 1 else ""
    endings = [separator] * (len(columns) - 1) + ["\n"]
    cells = [_cells(column.values, ending, empty) for column, ending in zip(columns, endings, strict=False)]
    if not cells:
        return
    pieces, starts = pa.concat_arrays(cells), np.cumsum([0, *map(len, cells)])
    step = max(1, _CELLS_AT_ONCE // len(columns))
    for first in range(0, len(frame), step):
        positions = np.array([column.positions[first : first + step] for column in columns]).T
        chosen = positions + np.where(positions < 0, starts[1:], starts[:-1])
        block = pieces.take(chosen.ravel())
        yield block.buffers()[2].to_pybytes()[: pc.sum(pc.binary_length(block)).as_py()]


def _cells(values: pd.Index, ending: str = "", empty: str = "") -> Text:
    """Each value as a CSV cell, and after them the empty cell."""
    text = as_text(values)
    if values.dtype.kind not in "iufb":
        # Semicolons and tabs are quoted too: a spreadsheet may split at them and find a formula behind.
        text = replaced(replaced(escape(text), '"', '""'), '(?s)^(.*[",;|\t\r\n].*)$', r'"\1"')
    cells = pa.concat_arrays([text, pa.array([empty], text.type)])
    return pc.binary_join_element_wise(cells, pa.scalar(ending, text.type), pa.scalar("", text.type))


def _write_parquet(frame: pd.DataFrame, path: Path) -> None:
    arrays = [_arrow_column(cells) for _, cells in frame.items()]
    pyarrow.parquet.write_table(pa.table(arrays, names=[str(as_label(name)) for name in frame.columns]), path)


def _arrow_column(cells: pd.Series) -> pa.Array:
    """A Parquet column has one type, so labels of mixed types become text."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        if cells.cat.categories.inferred_type in _NO_ARROW_TYPE:
            cells = cells.cat.rename_categories(str)
    elif pd.api.types.infer_dtype(cells) in _NO_ARROW_TYPE:
        cells = cells.astype(TEXT_DTYPE)
    return pa.array(cells, from_pandas=True)
