"""Numbers as people write them. Every function takes a column's distinct cells, as text."""

import numpy as np
import pandas as pd

PLAIN_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"

_SPACERS = " '’\u00a0\u202f"
_UNIT = "[ \u00a0\u202f]?[$€£¥₹%][ \u00a0\u202f]?"
_THOUSANDS = {".": f"[,{_SPACERS}]", ",": f"[.{_SPACERS}]"}


def parse_numbers(text: pd.Series, decimal: str) -> np.ndarray:
    """Floats, with NaN for whatever is no number under this decimal mark."""
    text = text.str.replace("−", "-", regex=False)
    plain = PLAIN_NUMBER.replace(r"\.", f"[{decimal}]")
    grouped = f"[1-9][0-9]{{0,2}}(?:{_THOUSANDS[decimal]}[0-9]{{3}})+(?:[{decimal}][0-9]*)?"
    valid = text.str.fullmatch(f"[+-]?(?:{plain}|{grouped}|[iI]nf)").to_numpy(bool)
    digits = text[valid].str.replace(_THOUSANDS[decimal], "", regex=True).str.replace(",", ".", regex=False)
    numbers = np.full(len(text), np.nan)
    numbers[valid] = digits.astype("float64[pyarrow]").to_numpy(float)
    return numbers


def parse_amounts(text: pd.Series, decimal: str) -> np.ndarray:
    """Like `parse_numbers`, also for cells with a currency or per cent sign."""
    return parse_numbers(text.str.replace(f"^(-?){_UNIT}|{_UNIT}$", r"\1", regex=True), decimal)


def possible_decimal_marks(text: pd.Series) -> str:
    """The marks that read most of the cells: both for `1,234` alone, none if the mark makes no difference."""
    marked = text[text.str.contains("[.,]")]
    if marked.empty:
        return ""
    if not marked.str.contains(",", regex=False).any():
        marked = marked[~marked.str.fullmatch(r"[^0-9]*[0-9]{1,3}\.[0-9]{3}[^0-9]*")].pipe(
            lambda telling: marked if telling.empty else telling
        )
    read = {mark: np.count_nonzero(~np.isnan(parse_amounts(marked, mark))) for mark in ".,"}
    best = max(read.values())
    return "".join(mark for mark in read if read[mark] == best) if best > 0.9 * len(marked) else ""
