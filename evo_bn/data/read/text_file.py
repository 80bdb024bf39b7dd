"""A text file's encoding, separator and rows. Python reads the first rows, and finds a bad one."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa

from evo_bn.data.labels import counted
from evo_bn.data.limits import MAX_LINE_BYTES
from evo_bn.data.read.charset import WESTERN, encoding_of
from evo_bn.data.read.layout import HEAD_ROWS, is_sparse
from evo_bn.data.read.settings import Reading
from evo_bn.errors import InputError

_SEPARATORS = "\t;|,"  # A tie goes to the earlier, since commas may be decimal marks.
_ENCODINGS = (*WESTERN, "cp1251", "gb18030", "big5", "cp932", "cp949")
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
_GAPS = (re.compile(r'("[^"]*")| +'), re.compile(r'("[^"]*")|  +'))  # The second leaves "New York" whole.


class TextFile:
    def __init__(self, path: Path, settings: Reading) -> None:
        self.path, self.skipped, self.footer = path, settings.skip_rows, settings.skip_footer or 0
        self._tabbed: bytes | None = None  # a file of aligned columns, with tabs for the gaps
        self.encoding = settings.encoding or self._find_encoding()
        is_plain = settings.encoding or codecs.lookup(self.encoding).name.startswith("utf-8")
        self.notes = () if is_plain else (f"Read the file as {self.encoding} (override: encoding).",)
        if not settings.separator and (gap := _aligning_gap(list(islice(self._lines(), HEAD_ROWS)))):
            lines = (_with_tabs(line, gap) for line in self._lines())
            self._tabbed = ("\n" * (self.skipped or 0) + "\n".join(lines)).encode()
            self.encoding = "utf-8"
        self.separator = "\t" if self._tabbed else settings.separator or self._find_separator()

    def open(self) -> pa.NativeFile:
        if self._tabbed:
            return pa.BufferReader(self._tabbed)
        return pa.input_stream(self.path, _COMPRESSIONS.get(self.path.suffix.lower()))

    def _find_encoding(self) -> str:
        with io.BufferedReader(self.open()) as stream:
            # Whole lines, so that no character is cut. Only those beyond ASCII tell encodings apart.
            blocks = iter(lambda: stream.read(1 << 18) + stream.readline(MAX_LINE_BYTES), b"")
            sample = next((block for block in blocks if not block.isascii()), b"")
        return encoding_of(sample, _ENCODINGS) if sample else "utf-8"

    def _lines(self) -> Iterator[str]:
        with io.TextIOWrapper(self.open(), self.encoding, newline="") as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_BYTES), ""), 1):
                if len(line) == MAX_LINE_BYTES:
                    raise InputError(f"Line {number} is longer than the limit of {MAX_LINE_BYTES >> 20} MB.")
                if number > (self.skipped or 0):
                    yield line.removeprefix("\ufeff")

    def _find_separator(self) -> str:
        unquoted = re.sub('"[^"]*"', "", "".join(islice(self._lines(), HEAD_ROWS))).replace("\r", "\n")
        only_spaces = " " in unquoted.partition("\n")[0] and not set(_SEPARATORS) & set(unquoted)
        candidates = " " if only_spaces else _SEPARATORS
        if len(present := set(candidates) & set(unquoted)) == 1:
            return present.pop()  # The sniffer is slow.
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


def _aligning_gap(head: list[str]) -> re.Pattern[str] | None:
    """What parts the cells, if runs of spaces align them. Single spaces may stand around an empty cell."""
    lines = [line.rstrip() for line in head if line.strip()]
    if 2 * sum("  " in line or line[0] == " " for line in lines) <= len(lines):
        return None
    if re.search("[\t;|]|,(?![0-9])|(?<![0-9]),", re.sub('"[^"]*"', "", "".join(lines[len(lines) // 5 :]))):
        return None
    even = {}  # the lines of the usual width
    for gap in _GAPS:
        ((tabs, rows),) = Counter(_with_tabs(line, gap).count("\t") for line in lines).most_common(1)
        even[gap] = rows if tabs else 0
    best = max(even, key=even.__getitem__)
    return best if even[best] >= 0.8 * len(lines) else None


def _with_tabs(line: str, gap: re.Pattern[str]) -> str:
    return gap.sub(lambda found: found[1] or "\t", line.strip())
