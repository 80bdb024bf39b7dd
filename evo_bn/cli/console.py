"""Results go to standard output and notes to standard error, both as plain text."""

import re
import sys
from collections.abc import Iterable, Sequence

# A name from a file must not be able to send commands to the terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(*lines: str) -> None:
    for line in lines:
        print(_harmless(line), flush=True)


def note(*lines: str) -> None:
    for line in lines:
        print(_harmless(line), file=sys.stderr)


def aligned(rows: Iterable[Sequence[object]], indent: str = "") -> list[str]:
    """A line per row, with the cells in columns."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [indent + "  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in cells]


def _harmless(text: str) -> str:
    return _CONTROLS.sub(lambda control: repr(control[0])[1:-1], text)
