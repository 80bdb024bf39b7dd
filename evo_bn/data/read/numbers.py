"""Numbers as people write them. Every function takes a column's distinct cells, as text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evo_bn.data.read.text import Text, contains, matches, remembered, replaced

PLAIN_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"

_NO_WORD = "^[^A-HJ-Za-hj-z]"  # Only infinity starts with a letter.
_SPACERS = " '’\u00a0\u202f"
_THOUSANDS = {".": f"[,{_SPACERS}]", ",": f"[.{_SPACERS}]"}
_UNIT = "[ \u00a0\u202f]?[$€£¥₹%][ \u00a0\u202f]?"


def parse_numbers(text: Text, decimal: str) -> np.ndarray:
    """Floats, with NaN for whatever is no number under this decimal mark."""
    try:
        return _floats(text if decimal == "." else replaced(text, r"\.", "?"))
    except pa.ArrowInvalid:
        numbers = np.full(len(text), np.nan)
    plain = PLAIN_NUMBER.replace(r"\.", f"[{decimal}]")
    grouped = f"[1-9][0-9]{{0,2}}(?:{_THOUSANDS[decimal]}[0-9]{{3}})+(?:[{decimal}][0-9]*)?"
    if (valid := matches(text, f"[-+−]?(?:{plain}|{grouped}|(?i:inf|infinity))")).any():
        digits = replaced(text.filter(valid), _THOUSANDS[decimal], "")
        numbers[valid] = _floats(replaced(replaced(digits, ",", "."), "−", "-"))
    return numbers


@remembered
def parse_amounts(text: Text, decimal: str) -> np.ndarray:
    """Like `parse_numbers`, and also $12, 12%, full-width digits, and the negatives (12) and 12-."""
    if not contains(text, _NO_WORD).any():
        return np.full(len(text), np.nan)  # The full patterns take long to compile.
    amounts = parse_numbers(text, decimal)
    dressed = np.isnan(amounts)
    if dressed.any() and (dressed := dressed & contains(text, "[$€£¥₹%()０-９]|-$")).any():
        bare = pc.utf8_normalize(text.filter(dressed), "NFKC")
        bare = replaced(bare, r"^\((.*)\)$|^(.*)-$", r"-\1\2")
        amounts[dressed] = parse_numbers(replaced(bare, f"^(-?){_UNIT}|{_UNIT}$", r"\1"), decimal)
    return amounts


def parse_bounds(text: Text, decimal: str) -> np.ndarray:
    """For cells such as `<5` and `>=100`, the nearest float that they allow; otherwise NaN."""
    bounds = np.full(len(text), np.nan)
    if (found := contains(text, "^[<>≤≥]")).any():
        text = text.filter(found)
        sizes = parse_amounts(replaced(text, "^[<>≤≥]=? ?", ""), decimal)
        towards = np.select([contains(text, "^<[^=]"), contains(text, "^>[^=]")], [-np.inf, np.inf], sizes)
        bounds[found] = np.nextafter(sizes, towards)
    return bounds


def possible_decimal_marks(text: Text) -> str:
    """The marks under which the cells with a point or comma are numbers: both for `1,234` alone."""
    marked = text.filter(matches(text, "[^a-zA-Z]*[0-9][.,][0-9][^a-zA-Z]*(?:[eE][-+]?[0-9]+)?"))
    if not len(marked):
        return ""
    read = {mark: np.count_nonzero(~np.isnan(parse_amounts(marked, mark))) for mark in ".,"}
    best = max(read.values())
    return "".join(mark for mark in read if read[mark] == best) if best > 0.9 * len(marked) else ""


def _floats(text: Text) -> np.ndarray:
    return np.array(text.cast(pa.float64()))
