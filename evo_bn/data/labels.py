"""Labels and names: which spellings mean the same, and in what order states come."""

import math
import re
import sys
import unicodedata
from collections.abc import Hashable, Iterable
from datetime import datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np

from evo_bn.data.read.numbers import PLAIN_NUMBER

Label = str | int | float | bool
MANY = 20  # More distinct values than this are binned or pooled.
FEWEST_ROWS = 10  # In fewer rows, any column may be all distinct.

_NUMBER = re.compile(rf"[+-]?{PLAIN_NUMBER}")
_FROM_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
# Autocorrect curls quotes and lengthens dashes, and pasted text brings characters of no width.
_AS_TYPED = _FROM_FULL_WIDTH | str.maketrans("‘’“”–", "''\"\"-", "\u200b\u2060\ufeff")
_INTEGER = re.compile(r"[+-]?[0-9]{1,100}")


def as_label(value: Any) -> Label:
    """The value as a JSON scalar: itself if it is one, otherwise its text."""
    if type(value) is str:
        return value
    if isinstance(value, np.float32 | np.float16 | Decimal):
        value = float(str(value))
    elif isinstance(value, np.number | np.bool_ | np.str_):
        value = value.item()
    # pandas 2 cannot hold an integer beyond the floats, so that is text like infinity.
    if type(value) in (str, bool) or (type(value) in (int, float) and abs(value) <= sys.float_info.max):
        return value
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def tidy_number(number: float) -> Label:
    """2.0 as 2, since a column of integers turns into floats as soon as a cell is empty."""
    return int(number) if number.is_integer() and abs(number) < 2**53 else as_label(number)


def number_in(text: str) -> Label | None:
    """The number that the text plainly spells. Long integers stay exact."""
    if _INTEGER.fullmatch(text):
        return int(text)
    if _NUMBER.fullmatch(text) and math.isfinite(float(text)):
        return tidy_number(float(text))
    return None


@lru_cache(maxsize=1024, typed=True)  # Each label is asked about several times.
def identity(label: Label, keep_case: bool = False) -> Label:
    """What all spellings of one state have in common."""
    text = " ".join(unicodedata.normalize("NFC", str(label)).translate(_AS_TYPED).split())
    if keep_case:
        return text
    if (number := number_in(text)) is not None:
        return number
    folded = text.casefold().removesuffix(".")
    short = sum(map(str.isalpha, text)) <= 2 and folded != "no"
    return text if short else folded


def state_order(label: Label) -> tuple[Any, ...]:
    """A sort key: numbers by size, then text by alphabet."""
    key = identity(label)
    return (1, key.casefold(), str(label)) if isinstance(key, str) else (0, key, str(label))


def is_free_text(distinct: int, filled: float) -> bool:
    return (distinct > MANY and 2 * distinct > filled) or distinct == filled >= FEWEST_ROWS


def unused_label(wanted: str, taken: Iterable[Hashable]) -> str:
    """`wanted`, in as many brackets as set it apart from the labels taken."""
    folded = {str(label).casefold() for label in taken}
    while wanted.casefold() in folded:
        wanted = f"({wanted})"
    return wanted


def listed(labels: Iterable[object], most: int = 5) -> str:
    """The first few labels, for a message of one line."""
    shown = [text if len(text) <= 40 else f"{text[:36]}..." for text in map(repr, labels)]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"
