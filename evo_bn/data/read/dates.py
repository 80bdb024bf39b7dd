"""Dates as people write them, as seconds since 1970."""

import re

import numpy as np
import pandas as pd

from evo_bn.data.read.column import TEXT_DTYPE, Column
from evo_bn.data.read.text import Text, contains, matches, replaced
from evo_bn.errors import InputError

_ISO = r"[0-9]{4}-[0-9]{2}(?:-[0-9]{2}(?:[T ][0-9]{2}:[0-9:.]+ ?(?:Z|[+-][0-9:]+)?)?)?"
_TIME = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?(?: ?[AaPp][Mm])?"
_DAYS = (
    r"[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}",
    r"[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}",
    r"[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}",
    r"[0-9]{2}[-.][0-9]{2}[-.][0-9]{2}",  # Padded, unlike the version number 1.2.10.
    r"[0-9]{1,2}[- ][A-Za-z]{3,9}[- ](?:[0-9]{2}){1,2}",
    r"[A-Za-z]{3,9} [0-9]{1,2},? [0-9]{4}",
)
_WRITTEN = f"(?:{'|'.join(_DAYS)})(?:,?[T ]{_TIME})?"
_HINT = r"[0-9][-/. ]| [0-9]{4}|^[0-9]{2}[A-Za-z]{3}[0-9]"
_CLEAR_FORMATS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_FORMAT_BY_DAY_FIRST = {True: "%d %m %Y", False: "%m %d %Y"}
_CENTURIES = {"[4-9][0-9]": 19, "[0-3][0-9]": 20}  # Left to pandas, a birth in 65 would be in 2065.
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# What people add to a date, and what is left without it.
_FRILLS = (
    (r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", ""),
    (r"(?i)\b([0-9]{1,2})(?:st|nd|rd|th)\b(?: of)?", r"\1"),
    (r"(?i)\bsept\b", "Sep"),
    (rf"(?i)\b({_MONTHS})\.", r"\1"),
    (rf"(?i)^([0-9]{{1,2}})(?:\. )?({_MONTHS})([a-z]*) ?", r"\1 \2\3 "),
    (r" (?:UTC|GMT)$", ""),
)


class AmbiguousDate(InputError):
    """A date reads both ways, and nothing tells whether its day comes first."""


def looks_like_dates(column: Column, chosen: np.ndarray) -> bool:
    """Whether most of the chosen values are spelled like dates."""
    if not column.holds_text:
        return column.holds_dates
    if not np.isnan(column.amounts[chosen]).any() or contains(column.text, _HINT)[chosen].mean() <= 0.8:
        return False  # The full pattern takes long to compile.
    return matches(_plain(column.text), f"{_ISO}|{_WRITTEN}")[chosen].mean() > 0.8


def parse_dates(column: Column, day_first: bool | None) -> tuple[np.ndarray, bool | None]:
    """Each value's seconds or NaN, and whether the day came first. `day_first` settles what is open."""
    if column.holds_dates:
        return _seconds(pd.Series(column.values)), day_first
    text = pd.Series(_plain(column.text), dtype=TEXT_DTYPE)
    seconds = _seconds(text.where(text.str.fullmatch(_ISO)), "ISO8601")
    written = np.isnan(seconds) & text.str.fullmatch(_WRITTEN).to_numpy(bool)
    if written.any():
        text = text[written]
        days = text.str.replace(f",?[T ]{_TIME}$", "", regex=True)
        midnights, day_first = _midnights(column, days, day_first)
        seconds[written] = midnights + _time_of_day(text)
    return seconds, day_first


def seconds_at(date: str) -> float | None:
    (seconds,) = _seconds(pd.Series([date]), "ISO8601")
    return seconds if re.fullmatch(_ISO, date) and not np.isnan(seconds) else None


def format_date(seconds: float) -> str:
    moment = np.datetime64(round(seconds * 1e6), "us")
    return str(np.datetime_as_string(moment, unit="auto")).replace("T", " ")


def _plain(text: Text) -> Text:
    if contains(text, "[A-Za-z]{3}").any():
        for frill, rest in _FRILLS:
            text = replaced(text, frill, rest)
    return text


def _midnights(column: Column, days: pd.Series, day_first: bool | None) -> tuple[np.ndarray, bool | None]:
    positions, distinct = pd.factorize(days)
    spaced = pd.Series(distinct).str.replace("[-/., ]+", " ", regex=True)
    year_first = spaced.str.match("[0-9]{4}")
    for short_year, century in _CENTURIES.items():
        spaced = spaced.where(
            year_first, spaced.str.replace(f" ({short_year})$", rf" {century}\1", regex=True)
        )
    clear = [_seconds(spaced, form) for form in _CLEAR_FORMATS[1:]]
    clear.append(_seconds(spaced.where(year_first), _CLEAR_FORMATS[0]))
    readings = {
        first: np.fmax.reduce([*clear, _seconds(spaced, form)])
        for first, form in _FORMAT_BY_DAY_FIRST.items()
    }
    if np.array_equal(readings[True], readings[False], equal_nan=True):
        return readings[True][positions], day_first
    only = {first: ~np.isnan(readings[first]) & np.isnan(readings[not first]) for first in readings}
    if only[True].any() != only[False].any():
        day_first = bool(only[True].any())
    if day_first is None and only[True].any():
        day, month = (distinct[only[first].argmax()] for first in (True, False))
        raise InputError(
            f"In column {column.name!r}, {day!r} starts with the day but {month!r} with the month. "
            "Write them one way, or set day_first to true or false for the dates that read both ways."
        )
    if day_first is None:
        example = distinct[np.argmax(np.abs(readings[True] - readings[False]) > 0)]
        raise AmbiguousDate(
            f"In column {column.name!r}, the date {example!r} may start with the day or the month. "
            "Set day_first to true or false."
        )
    return np.where(only[not day_first], readings[not day_first], readings[day_first])[positions], day_first


def _time_of_day(text: pd.Series) -> np.ndarray:
    times = text.str.replace(f"^.*?[T ]({_TIME})$", r"\1", regex=True).where(text.str.contains(":"), "0:00")
    positions, distinct = pd.factorize(times)
    return _seconds("1970-01-01 " + pd.Series(distinct), "mixed")[positions]


def _seconds(values: pd.Series, form: str | None = None) -> np.ndarray:
    moments = pd.to_datetime(values, format=form, utc=True, errors="coerce").dt.tz_localize(None)
    return (moments.to_numpy("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")
