"""Rows at a table's ends that are no data. They are refused, since no row is dropped on a guess."""

import re

from evo_bn.data.column import Column
from evo_bn.data.escaping import MISSING_MARKERS
from evo_bn.data.labels import listed, number_in
from evo_bn.data.preparation import Reading
from evo_bn.data.spellings import MANY
from evo_bn.data.table import Table
from evo_bn.data.text import matches
from evo_bn.errors import InputError

_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


def check_margins(table: Table, settings: Reading, header: bool) -> None:
    if table.rows <= 3:
        return
    if settings.skip_after_header is None and header and (units := _second_header(table)):
        raise InputError(
            f"The row below the header looks like units or a second header: {listed(units)}. Set skip_rows "
            "if a title is above it, or skip_after_header to the number of such rows (0 if it is data)."
        )
    first = next((column for column in table.columns if column.cell(-1)), table.columns[0])
    if settings.skip_footer is None and _TOTAL.fullmatch(first.cell(-1)) and not first.recurs(-1):
        raise InputError(
            f"The last row, which starts with {first.cell(-1)!r}, looks like totals. "
            "Set skip_footer to 1 to leave it out, or to 0 if it is data."
        )


def is_word_among_numbers(column: Column, row: int) -> bool:
    numbers = matches(column.text, "[-+]?[0-9][0-9.,]*")
    is_word = not numbers[column.positions[row]] and column.cell(row) not in ("", *MISSING_MARKERS)
    return is_word and numbers.sum() >= max(2, len(numbers) - 3)


def _second_header(table: Table) -> list[str]:
    """The first row's cells that stand out from their columns, if several do and none is like data."""
    filled = [column for column in table.columns if column.cell(0) not in ("", *MISSING_MARKERS)]
    if any(column.recurs(0) or number_in(column.cell(0)) is not None for column in filled):
        return []
    odd = [column.cell(0) for column in filled if is_word_among_numbers(column, 0) or _has_one_loner(column)]
    return odd if len(odd) > 1 else []


def _has_one_loner(column: Column) -> bool:
    return len(column.positions) > MANY and (column.tally() == 1).sum() == 1
