"""Which decimal mark each column of a table uses."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from evo_bn.data.read.column import Column, any_contains
from evo_bn.data.read.numbers import possible_decimal_marks
from evo_bn.data.read.table import Table
from evo_bn.data.read.text import contains, matches, replaced
from evo_bn.errors import InputError


def with_decimal_marks(table: Table, given: str | None, usual: str | None) -> Table:
    """A column's own cells decide; failing that the other columns, the `usual` mark, or the separator."""
    if given:
        return replace(table, columns=tuple(replace(c, decimal=given) for c in table.columns), decimal=given)
    texts = [column for column in table.columns if column.holds_text]
    if table.separator != ";" and usual != "," and not any_contains(texts, ","):
        return replace(table, decimal=".")
    table = replace(table, columns=tuple(map(_with_one_mark, table.columns)))
    texts = [column for column in table.columns if column.holds_text]
    possible = {column: possible_decimal_marks(column.text) for column in texts}
    certain = {marks for marks in possible.values() if len(marks) == 1}
    common = certain.pop() if len(certain) == 1 else usual
    columns = []
    for column in table.columns:
        marks = possible.get(column, "")
        mark = (common or _by_separator(column, table.separator)) if len(marks) == 2 else marks
        columns.append(replace(column, decimal=",") if mark == "," else column)
    with_commas = any(column.decimal == "," for column in columns)
    return replace(table, columns=tuple(columns), decimal="," if with_commas else common)


def _with_one_mark(column: Column) -> Column:
    """Where several people typed, 1.5 may stand beside 2,5. Then both marks are decimal."""
    if not column.untyped or not any_contains([column], ","):
        return column
    text = column.text
    plain = matches(text, "[-+]?[0-9]+[.,][0-9]+")
    grouped = matches(text, "[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
    commas = contains(text, ",")
    if not (plain & ~grouped & commas).any() or not (plain & ~grouped & ~commas).any():
        return column
    if grouped.any():
        raise _open_mark(column, grouped)
    return replace(column, values=pc.if_else(plain, replaced(text, ",", "."), text))


def _open_mark(column: Column, cells: np.ndarray) -> InputError:
    example = column.text.filter(cells)[0].as_py()
    return InputError(
        f"In column {column.name!r}, {example!r} may have decimals or thousands. Set decimal to '.' or ','."
    )


def _by_separator(column: Column, separator: str) -> str:
    """The mark of a column such as 1,234 or 1.234, where nothing else in the table tells."""
    marked = contains(column.text, "[.,]")
    if any_contains([column], ","):
        mark = {",": ".", ";": ","}.get(separator)
    else:
        # 1.234 among 999 and 80 may well be thousands; among 0 and other such cells, no order changes.
        mark = None if separator == ";" and (np.abs(column.amounts[~marked]) >= 100).any() else "."
    if mark is None:
        raise _open_mark(column, marked)
    return mark
