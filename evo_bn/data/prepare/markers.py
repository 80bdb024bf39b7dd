"""Which cells of a column mean that it has no value there."""

import re
from collections import Counter
from collections.abc import Sequence
from string import ascii_lowercase

import numpy as np

from evo_bn.data.escaping import MISSING_MARKERS
from evo_bn.data.labels import MANY, tidy_number
from evo_bn.data.read.column import Column
from evo_bn.data.read.dates import looks_like_dates

# What other tools write for missing. In one column of words it may be an answer.
_SIGNS: tuple[str, ...] = (".", "..", "...", "*", "**", "***", "-", "--", "---", "–", "—", ":", "_", r"\N")
_SIGNS += ("na", "N/a", "n.a.", "N.A.", "null", "Null", *(f".{letter}" for letter in ascii_lowercase))
_NINES = (99, 999, 9999, 99999, 999999, 9999999, 99.9, 99.99, 999.9, 97, 98, 997, 998, 9997, 9998)
_CODES = {*_NINES, *(-code for code in (*_NINES, 9, 8, 7, 66, 77, 88, 777, 888))}
_CODE = re.compile("[A-Z]{2,3}")
_WORDS = re.compile("NO|YES|OK|LOW|MID|MED|BAD|ON|OFF|OLD|NEW|MAN|BOY|RED|POS|NEG|JA|OUI|NON|SI")


def find_markers(columns: Sequence[Column], codes_too: Sequence[bool]) -> list[tuple[str, ...]]:
    """Each column's markers. With `codes_too`, numbers such as -99 may be among them."""
    suspects = [
        _signs(column) | (_codes(column) if codes else {})
        for column, codes in zip(columns, codes_too, strict=True)
    ]
    columns_with = Counter(marker for found in suspects for marker in found)
    return [
        (*_usual(column), *(marker for marker, sure in found.items() if sure or columns_with[marker] > 1))
        for column, found in zip(columns, suspects, strict=True)
    ]


def are_numbers(column: Column, chosen: np.ndarray) -> bool:
    """All the chosen values, or so many that the others (`<5`, `unknown`) don't make the column text."""
    words = int(np.count_nonzero(np.isnan(column.amounts[chosen])))
    numbers = int(chosen.sum()) - words + column.unlisted
    return not words or (numbers > 2 * words and words <= max(MANY, numbers / 10))


def _is_all_numbers(column: Column) -> bool:
    return not np.isnan(column.amounts).any()


def _labels(column: Column) -> np.ndarray:
    return ~column.blank & ~column.among(MISSING_MARKERS) & ~column.among(_SIGNS)


def _usual(column: Column) -> tuple[str, ...]:
    """Beside a code such as EU, NA is North America. Genotypes such as AG are no codes."""
    if _is_all_numbers(column) or not column.among(MISSING_MARKERS).any():
        return MISSING_MARKERS
    labels = [
        label for label in column.text.filter(_labels(column))[:1000].tolist() if _CODE.fullmatch(label)
    ]
    has_code = any(not _WORDS.fullmatch(label) and label.strip("ACGT") for label in labels)
    return tuple(marker for marker in MISSING_MARKERS if marker != "NA" or not has_code)


def _signs(column: Column) -> dict[str, bool]:
    """The signs that may mean missing, and whether the column alone shows that they do."""
    if _is_all_numbers(column) or not (found := column.among(_SIGNS)).any():
        return {}
    rest, signs = _labels(column), sorted(set(column.text.filter(found).tolist()))
    if np.count_nonzero(rest) + column.unlisted < 2 or column.among(("+", "++")).any():
        # Beside one label a dash says no, and beside a plus it says negative.
        signs = [sign for sign in signs if sign.strip("-–—*_")]
    return dict.fromkeys(
        signs, bool(rest.any()) and (are_numbers(column, rest) or looks_like_dates(column, rest))
    )


def _codes(column: Column) -> dict[str, bool]:
    """The same for numbers such as -99 and 999, where they lie far from the others."""
    if _CODES.isdisjoint(column.span):
        return {}
    sizes, rows = column.distinct(column.amounts)
    is_code = np.isin(sizes, list(_CODES))
    if len(rest := sizes[~is_code]) < 2:
        return {}
    low, high, found = rest[0], rest[-1], {}
    for code, count in zip(sizes[is_code].tolist(), rows[is_code].tolist(), strict=True):
        spans = max(low - code, code - high) / (high - low)
        is_only_negative = code < 0 <= low and (count > 1 or code < -9)
        if spans > 1 or is_only_negative:
            found[str(tidy_number(code))] = bool(is_only_negative or (spans > 3 and len(rest) > 3))
    return found
