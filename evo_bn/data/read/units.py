"""Dropping a unit that all of a column's numbers share, as in `172 cm`."""

import re
from collections.abc import Mapping
from dataclasses import replace

from evo_bn.data.labels import MANY
from evo_bn.data.read.column import Column, containing
from evo_bn.data.read.settings import Reading
from evo_bn.data.read.table import Table, name_key
from evo_bn.data.read.text import contains, matches, replaced

_NUMBER = "(?:[<>≤≥]=? ?)?[-+−]?[0-9](?:[0-9.,' \u00a0\u202f]*[0-9])?"
_GAP = "[ \u00a0\u202f]?"
_CURRENCIES = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL"
_WITH_UNIT = re.compile(
    rf"{_NUMBER}{_GAP}((?:[^\W\d_]|[°/])(?:[^\W\d_]|[/²³.]){{0,11}}[23]?)|({_CURRENCIES}){_GAP}{_NUMBER}"
)
_HINT = rf"^[-+−<>≤≥]?[0-9][0-9.,]*{_GAP}[^ -.0-@]|^(?:{_CURRENCIES})"


def without_units(table: Table, settings: Reading, known: Mapping[str, str] | None) -> Table:
    """New rows lose only the `known` units, since a number in another unit would be misread."""
    if known is None:
        texts = [c for c in table.columns if c.holds_text and not c.declared and len(c.values) > 2]
        likely = containing(texts, _HINT, first=MANY)
        units = {column: _shared_unit(column) for column in likely if not settings.keeps_unit(column.name)}
    else:
        units = {
            column: known.get(name_key(column.name), "") for column in table.columns if column.holds_text
        }
    columns = (_without(column, units[column]) if units.get(column) else column for column in table.columns)
    return replace(table, columns=tuple(columns))


def _shared_unit(column: Column) -> str:
    text = column.text.filter(contains(column.text, "[0-9]"))
    if len(text) < max(3, len(column.values) / 2) or not (found := _WITH_UNIT.fullmatch(text[0].as_py())):
        return ""
    unit = found[1] or found[2]
    # A few labels such as 3G, 4G and 5G, or 4th and 5th, are names.
    is_name = len(text) <= MANY and " " not in found[0] and (len(unit) == 1 or unit == "th")
    return unit if not is_name and matches(text, _spelled_with(unit)).all() else ""


def _spelled_with(unit: str) -> str:
    word = re.escape(unit.removesuffix("s")) + "s?" if len(unit) > 2 else re.escape(unit)  # 1 day, 2 days
    return f"({_NUMBER}){_GAP}{word}|{word}{_GAP}({_NUMBER})"


def _without(column: Column, unit: str) -> Column:
    values = replaced(column.text, f"^(?:{_spelled_with(unit)})$", r"\1\2")
    return replace(column, values=values, unit=unit, declared=False)
