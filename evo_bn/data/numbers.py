"""Numbers as people write them. Every function takes a column's distinct cells, as text."""

import numpy as np
import pandas as pd

PLAIN_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"

_SPACERS = " '’\u00a0\u202f"
_THOUSANDS = {".": f"[,{_SPACERS}]", ",": f"[.{_SPACERS}]"}
_UNIT = "[ \u00a0\u202f]?[$€£¥₹%][ \u00a0\u202f]?"


def parse_numbers(text: pd.Series, decimal: str) -> np.ndarray:
    """Floats, with NaN for whatever is no number under this decimal mark."""
    plain = PLAIN_NUMBER.replace(r"\.", f"[{decimal}]")
    grouped = f"[1-9][0-9]{{0,2}}(?:{_THOUSANDS[decimal]}[0-9]{{3}})+(?:[{decimal}][0-9]*)?"
    numbers = np.full(len(text), np.nan)
    valid = text.str.fullmatch(f"[-+−]?(?:{plain}|{grouped}|(?i:inf|infinity))").to_numpy(bool)
    digits = text[valid]
    if digits.str.contains(f"[,−]|{_THOUSANDS[decimal]}").any():
        digits = digits.str.replace(_THOUSANDS[decimal], "", regex=True)
        digits = digits.str.replace(",", ".").str.replace("−", "-")
    numbers[valid] = digits.astype("float64[pyarrow]").to_numpy(float)
    return numbers


def parse_amounts(text: pd.Series, decimal: str) -> np.ndarray:
    """Like `parse_numbers`, and also $12, 12%, and the accountants' negatives (12) and 12-."""
    amounts = parse_numbers(text, decimal)
    dressed = np.isnan(amounts)
    if dressed.any() and (dressed := dressed & text.str.contains("[$€£¥₹%()]|-$").to_numpy(bool)).any():
        bare = text[dressed].str.replace(r"^\((.*)\)$|^(.*)-$", r"-\1\2", regex=True)
        bare = bare.str.replace(f"^(-?){_UNIT}|{_UNIT}$", r"\1", regex=True)
        amounts[dressed] = parse_numbers(bare, decimal)
    return amounts


def possible_decimal_marks(text: pd.Series) -> str:
    """The marks under which the cells with a point or comma are numbers: both for `1,234` alone."""
    marked = text[text.str.fullmatch("[^a-zA-Z]*[0-9][.,][0-9][^a-zA-Z]*")]
    if marked.empty:
        return ""
    read = {mark: np.count_nonzero(~np.isnan(parse_amounts(marked, mark))) for mark in ".,"}
    best = max(read.values())
    return "".join(mark for mark in read if read[mark] == best) if best > 0.9 * len(marked) else ""
