"""The cells of a CSV file, as columns of text."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice, takewhile
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from evo_bn.data.limits import MAX_LINE_BYTES, check_width
from evo_bn.data.read.collecting import Collector
from evo_bn.data.read.column import Column, any_contains
from evo_bn.data.read.layout import HEAD_ROWS, is_sparse, title_note
from evo_bn.data.read.settings import Reading
from evo_bn.data.read.table import Table
from evo_bn.data.read.text_file import TextFile
from evo_bn.errors import InputError

Head = list[tuple[int, list[str]]]  # rows, each with the number of its first line

_LONG_FILE = 1 << 18  # bytes
_BLOCK, _BLOCK_PER_COLUMN = 1 << 20, 1 << 13  # Arrow is fastest on blocks that fit the cache.
_BLOCKS_AT_ONCE = 16  # Each step costs some calls for every column.


def read_delimited(path: Path, settings: Reading, keep_spelling: bool) -> Table:
    """Every row of the table's width, the header among them."""
    file = TextFile(path, settings)
    titles, head = _find_top(file)
    top, width = head[0][0], len(head[0][1])
    check_width(width)
    as_numbers = not keep_spelling and settings.decimal != "," and path.stat().st_size > _LONG_FILE
    try:
        columns = _parse(file, head, as_numbers, min(max(_BLOCK, width * _BLOCK_PER_COLUMN), MAX_LINE_BYTES))
    except pa.ArrowInvalid:  # A row is bad, or in the footer, or longer than a block.
        columns = _parse(file, head, as_numbers, MAX_LINE_BYTES, file.check_rows(top, width))
    if any_contains(columns, "[\r\n]"):
        file.check_rows(top, width)  # A quote that is never closed would swallow rows.
    lines = tuple(line for line, _ in head)
    return Table(columns, (*file.notes, *title_note(titles)), separator=file.separator, lines=lines)


def _parse(
    file: TextFile, head: Head, as_numbers: bool, block_bytes: int, excused: int = 0
) -> tuple[Column, ...]:
    """Stand-ins take the place of the `excused` lines, so that `skip_footer` counts them too."""
    top, width = head[0][0], len(head[0][1])
    first_cells = zip(*(cells for _, cells in head if len(cells) == width), strict=True) if as_numbers else ()
    collectors = {at: found for at, cells in enumerate(first_cells) if (found := Collector.of(cells))}
    texts: dict[int, list[pa.Array]] = {at: [] for at in range(width) if at not in collectors}
    for block in _blocks(file, top, width, collectors, block_bytes, excused):
        for at, collector in collectors.items():
            collector.add(block.column(at).combine_chunks())
        for at, chunks in texts.items():
            chunks += block.column(at).chunks
    del block  # So that each column's memory is freed once it is converted.
    return tuple(
        collectors.pop(at).column()
        if at in collectors
        else Column.of_text(pa.chunked_array(texts.pop(at)).combine_chunks())
        for at in range(width)
    )


def _blocks(
    file: TextFile, top: int, width: int, streamed: Mapping[int, object], block_bytes: int, excused: int
) -> Iterator[pa.Table]:
    """The `streamed` columns come as plain text, and the others as dictionaries."""

    def skip_if_empty(row: pyarrow.csv.InvalidRow) -> str:
        return "error" if not excused and row.text.replace(file.separator, "").strip() else "skip"

    names, text = list(map(str, range(width))), pa.large_string()
    types = {
        name: text if at in streamed else pa.dictionary(pa.int32(), text) for at, name in enumerate(names)
    }
    # Under the name utf8, Arrow decodes by itself.
    encoding = "utf8" if codecs.lookup(file.encoding).name.startswith("utf-8") else file.encoding
    options = (
        pyarrow.csv.ReadOptions(
            column_names=names, skip_rows=top - 1, encoding=encoding, block_size=block_bytes
        ),
        pyarrow.csv.ParseOptions(
            delimiter=file.separator, newlines_in_values=True, invalid_row_handler=skip_if_empty
        ),
        pyarrow.csv.ConvertOptions(column_types=types),
    )
    with file.open() as stream:
        if streamed:
            with pyarrow.csv.open_csv(stream, *options) as reader:
                while batches := list(islice(reader, _BLOCKS_AT_ONCE)):
                    yield pa.Table.from_batches(batches)
        else:
            yield pyarrow.csv.read_csv(stream, *options)
    if excused:
        cells = pa.array(["(footer)"] * excused, text)
        yield pa.table([cells if at in streamed else cells.dictionary_encode() for at in range(width)], names)


def _find_top(file: TextFile) -> tuple[list[list[str]], Head]:
    """The short rows of a title, and the table's first rows."""
    head = list(islice(file.rows(), HEAD_ROWS))
    if not head:
        raise InputError("The file is empty." if not file.skipped else "Nothing is left below skip_rows.")
    text = "".join(cell for _, cells in head for cell in cells)
    if len(re.findall("[\0-\x08]", text)) > max(2, len(text) / 100):
        raise UnicodeError
    widths = Counter(len(cells) for _, cells in head)
    usual = max(widths, key=lambda width: (widths[width] * min(width, 2), width))
    titles = list(takewhile(lambda row: len(row[1]) < usual and is_sparse(row[1], usual), head))
    if file.skipped is not None:
        titles = []
    return [cells for _, cells in titles], head[len(titles) :]
