"""The apostrophe that keeps a CSV cell text, in a spreadsheet and in our own reader."""

import re

import pandas as pd

from evo_bn.data.numbers import PLAIN_NUMBER

MISSING_MARKERS: tuple[str, ...] = ("NA", "N/A", "n/a", "NaN", "nan", "NAN", "?", "#N/A", "<NA>", "NULL")
MISSING_MARKERS += ("#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?")  # A spreadsheet's errors.

_FORMULA = r"\s*[=+\-@]|[\t\r]"
# Leading apostrophes count as risky too, so that removing one always undoes `escape`.
_RISKY = rf"'*(?:{_FORMULA}|(?:{'|'.join(map(re.escape, MISSING_MARKERS))})$)"


def escape(text: pd.Series) -> pd.Series:
    """Put an apostrophe before text that would be read as a formula or as missing."""
    risky = text.str.contains(f"^{_RISKY}") & ~text.str.fullmatch(rf"-{PLAIN_NUMBER}")
    return text.mask(risky.fillna(False), "'" + text)


def unescape(text: pd.Series) -> pd.Series:
    return text.str.replace(f"^'({_RISKY})", r"\1", regex=True)
