"""The cells of a CSV file, as columns of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from evo_bn.data.labels import counted
from evo_bn.data.limits import MAX_LINE_BYTES, check_width
from evo_bn.data.read.column import Column, any_contains
from evo_bn.data.read.layout import HEAD_ROWS, is_sparse, title_note
from evo_bn.data.read.settings import Reading
from evo_bn.data.read.table import Table
from evo_bn.errors import InputError

_SEPARATORS = "\t;|,"  # A tie goes to the earlier, since commas may be decimal marks.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # The first that fits.
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}


def read_delimited(path: Path, settings: Reading) -> Table:
    """Every row of the table's width, the header among them."""
    file = _TextFile(path, settings)
    titles, top, width = _find_top(file)
    check_width(width)
    try:
        parsed = file.parse(top, width)
    except pa.ArrowInvalid:
        if not (footer := file.check_rows(top, width)):
            raise
        parsed = file.parse(top, width, footer)
    cells = parsed.columns[::-1]
    del parsed  # So that each column's memory is freed once it is converted.
    columns = tuple(Column.of_text(cells.pop().combine_chunks()) for _ in range(width))
    if any_contains(columns, "[\r\n]"):
        file.check_rows(top, width)  # A quote that is never closed would swallow rows.
    return Table(columns, title_note(titles), separator=file.separator)


class _TextFile:
    def __init__(self, path: Path, settings: Reading) -> None:
        self.path, self.skipped, self.footer = path, settings.skip_rows, settings.skip_footer or 0
        self.encoding = settings.encoding or self._find_encoding()
        self.separator = settings.separator or self._find_separator()

    def _bytes(self) -> pa.NativeFile:
        return pa.input_stream(self.path, _COMPRESSIONS.get(self.path.suffix.lower()))

    def _find_encoding(self) -> str:
        with io.BufferedReader(self._bytes()) as stream:
            # Whole lines, so that no character is cut. Only those beyond ASCII tell encodings apart.
            blocks = iter(lambda: stream.read(1 << 18) + stream.readline(MAX_LINE_BYTES), b"")
            sample = next((block for block in blocks if not block.isascii()), b"")
        if not sample:
            return _ENCODINGS[0]
        from charset_normalizer import from_bytes

        if (line_end := sample.rfind(b"\n\0")) > 0:
            sample = sample[: (line_end + 2) // 2 * 2]  # In UTF-16, a line ends with two bytes.
        # Tables are not prose, so the library's score for messy text is kept out of it.
        matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=np.inf, preemptive_behaviour=False)
        if not matches:
            raise UnicodeError
        return min((match.encoding for match in matches), key=_ENCODINGS.index)

    def _lines(self) -> Iterator[str]:
        with io.TextIOWrapper(self._bytes(), self.encoding, newline="") as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_BYTES), ""), 1):
                if len(line) == MAX_LINE_BYTES:
                    raise InputError(f"Line {number} is longer than the limit of {MAX_LINE_BYTES >> 20} MB.")
                if number > (self.skipped or 0):
                    yield line.removeprefix("\ufeff")

    def _find_separator(self) -> str:
        unquoted = re.sub('"[^"]*"', "", "".join(islice(self._lines(), HEAD_ROWS))).replace("\r", "\n")
        only_spaces = " " in unquoted.partition("\n")[0] and not set(_SEPARATORS) & set(unquoted)
        candidates = " " if only_spaces else _SEPARATORS
        sniffer = csv.Sniffer()
        sniffer.preferred = list(candidates)
        try:
            return sniffer.sniff(re.sub(f"[^{candidates}\n]+", "", unquoted), candidates).delimiter
        except csv.Error:  # One column, or uneven rows, which are then refused by their line.
            return max(reversed(_SEPARATORS), key=unquoted.count)

    def rows(self, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """The rows that are not empty, each with the number of its first line."""
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
        reader = csv.reader(self._lines(), delimiter=self.separator, strict=strict)
        line = first = (self.skipped or 0) + 1
        try:
            for cells in reader:
                if "".join(cells).strip():
                    yield line, cells
                line = first + reader.line_num
        except csv.Error as error:
            raise InputError(f"Line {line} has a quote that is not closed properly ({error}).") from None

    def check_rows(self, top: int, width: int) -> int:
        """The slow pass that names the first bad line. Returns how many bad lines the footer excuses."""
        rows = self.rows(strict=True)
        for line, cells in rows:
            if line > top and len(cells) != width:
                tail = [cells, *(later for _, later in islice(rows, self.footer + HEAD_ROWS))]
                misfits = sum(len(row) != width for row in tail)
                if len(tail) <= self.footer:
                    return misfits
                advice = f"separator (now {self.separator!r}) or skip_rows"
                if misfits == len(tail) <= HEAD_ROWS and is_sparse(cells, width):
                    advice = f"skip_footer to {len(tail)} if the table ends above it"
                raise InputError(
                    f"Line {line} has {counted(len(cells), 'cell')}, but line {top} has {width:,}. "
                    f"Mend the line, or set {advice}."
                )
        return 0

    def parse(self, top: int, width: int, excused: int = 0) -> pa.Table:
        """Stand-ins take the place of the `excused` lines, so that `skip_footer` counts them too."""

        def skip_if_empty(row: pyarrow.csv.InvalidRow) -> str:
            return "error" if not excused and row.text.replace(self.separator, "").strip() else "skip"

        names = list(map(str, range(width)))
        encoding = self.encoding.replace("utf_8", "utf8")  # Under this name, Arrow decodes by itself.
        with self._bytes() as stream:
            parsed = pyarrow.csv.read_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    column_names=names, skip_rows=top - 1, encoding=encoding, block_size=MAX_LINE_BYTES
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator, newlines_in_values=True, invalid_row_handler=skip_if_empty
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.large_string()))
                ),
            )
        if not excused:
            return parsed
        return pa.concat_tables([parsed, pa.table([["(footer)"] * excused] * width, schema=parsed.schema)])


def _find_top(file: _TextFile) -> tuple[list[list[str]], int, int]:
    """The short rows of a title, and the line and width of the table's first row."""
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
    line, cells = head[len(titles)]
    return [cells for _, cells in titles], line, len(cells)
