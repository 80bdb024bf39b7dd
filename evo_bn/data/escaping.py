"""The apostrophe that keeps a CSV cell text, in a spreadsheet and in our own reader."""

import re

import pyarrow.compute as pc

from evo_bn.data.read.numbers import PLAIN_NUMBER
from evo_bn.data.read.text import Text, as_mask, matches, replaced

MISSING_MARKERS: tuple[str, ...] = ("NA", "N/A", "n/a", "NaN", "nan", "NAN", "?", "#N/A", "<NA>", "NULL")
MISSING_MARKERS += (
    "#DIV/0!",
    "#VALUE!",
    "#REF!",
    "#NUM!",
    "#NAME?",
    "#NULL!",
    "#SPILL!",
    "#CALC!",
)  # of spreadsheets

_FORMULA = r"\s*[=+\-@]|[\t\r]"
# Leading apostrophes count as risky too, so that removing one always undoes `escape`.
_RISKY = rf"'*(?:{_FORMULA}|(?:{'|'.join(map(re.escape, MISSING_MARKERS))})$)"


def escape(text: Text) -> Text:
    """Put an apostrophe before text that would be read as a formula or as missing."""
    return pc.if_else(matches(text, f"-{PLAIN_NUMBER}"), text, replaced(text, f"^({_RISKY})", r"'\1"))


def unescape(text: Text) -> Text:
    return replaced(text, f"^'({_RISKY})", r"\1") if as_mask(pc.starts_with(text, "'")).any() else text
