"""Users' text as it fits into a picture."""

import textwrap
import unicodedata
from collections.abc import Hashable

FONT_SIZE, LINE_HEIGHT = 12, 14


def printable(name: Hashable) -> str:
    """The name without the control characters that XML cannot hold."""
    return "".join(" " if unicodedata.category(c) in ("Cc", "Cs", "Cn") else c for c in str(name))


def wrapped(name: Hashable) -> list[str]:
    return textwrap.wrap(printable(name), 24, max_lines=3, placeholder="…") or [""]


def width_of(text: str) -> float:
    """An estimate that errs on the wide side, since the font is the viewer's."""
    return FONT_SIZE * sum(map(_ems, text))


def _ems(character: str) -> float:
    if character in "MWmw@%" or unicodedata.east_asian_width(character) in "WF":
        return 1.0
    if character in "Iijlft.,' ()":
        return 0.36
    return 0.73 if character.isupper() else 0.6
