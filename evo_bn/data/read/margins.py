"""Rows of units, totals and footnotes. They are refused, since no row is dropped on a guess."""

import math
import re
from collections.abc import Sequence

import numpy as np

from evo_bn.data.escaping import MISSING_MARKERS
from evo_bn.data.labels import MANY, is_free_text, listed, number_in
from evo_bn.data.read.column import Column
from evo_bn.data.read.settings import Reading
from evo_bn.data.read.table import Table
from evo_bn.data.read.text import matches
from evo_bn.errors import InputError

_TOTAL = r"(?i)(?:(?:grand |sub-?)?totals?|sum)(?: ?\(.*\))?:?"
_AVERAGE = r"(?i)(?:average|mean|median):?"
_FEWEST_ROWS = 4
_HEADER_ROWS = 10
_FOOTER_ROWS = 6  # A footer starts within so many rows of the end.
_FEWEST_TERMS = 8  # With fewer, a cell may equal the sum of the others by chance.


def check_top(table: Table, lines: Sequence[int]) -> None:
    """`lines` are those of the table's first rows."""
    if rows := odd_rows(table):
        cells = listed(filter(None, table.row(rows - 1)))
        raise InputError(
            f"Line {lines[rows - 1]} looks like units or a second header: {cells}. Set skip_rows to "
            f"{lines[rows - 1] - 1} if it is the header, or skip_after_header to {rows} (0 if it is data)."
        )


def odd_rows(table: Table) -> int:
    """How many of the first rows end with one that has only new words, several of which stand out."""
    for row in reversed(range(min(_HEADER_ROWS, table.rows // _FEWEST_ROWS))):
        filled = []
        for column in table.columns:
            if (cell := column.cell(row)) not in ("", *MISSING_MARKERS):
                if number_in(cell) is not None or column.recurs(row):
                    break
                filled.append(column)
        else:
            is_wide = not row or 2 * len(filled) > len(table.columns)
            if is_wide and sum(_stands_out(column, row) for column in filled) > 1:
                return row + 1
    return 0


def _stands_out(column: Column, row: int) -> bool:
    """Whether all the column's words, or all its values that occur once, are in this row or above it."""
    below = np.ones(len(column.values), bool)
    below[column.positions[: row + 1]] = False
    if is_word_among_numbers(column, row, others=3 + row):
        return True
    return len(column.positions) > MANY + row and not (column.tally()[:-1][below] == 1).any()


def check_summaries(table: Table, settings: Reading) -> Table:
    """Refuse totals and footnotes. Those that are left once `skip_footer` has been set get a note."""
    if table.rows < _FEWEST_ROWS or settings.skip_footer == 0:
        return table
    if (start := _footer_start(table)) is not None:
        rows = sum(bool(_label(table, row)) for row in range(start, 0))  # skip_footer counts no empty ones
        which = "The last row" if rows == 1 else f"Row {rows} from the end"
        found = f"{which}, which starts with {_label(table, start)!r}, looks like totals or a footnote."
        advice = f"Set skip_footer to {rows} to end the table above it, or to 0 if it is data."
    elif labels := _subtotals(table):
        found = f"The rows that start with {listed(labels)} look like totals."
        advice = "Remove them, or set skip_footer to 0 if they are data."
    else:
        return table
    if settings.skip_footer is None:
        raise InputError(f"{found} {advice}")
    return table.noting(f"Still read as data: {found}")


def _footer_start(table: Table) -> int | None:
    """The first row of totals or footnotes, as a negative index."""
    tail = range(-min(_FOOTER_ROWS, table.rows // 2), 0)
    with_loners = [column for column in table.columns if column.unlisted or 1 in column.tally()[:-1]]
    sums = [row for column in with_loners for row in tail if _is_sum(column, row)]
    return next((row for row in tail if row in sums or _is_labelled_footer(table, row)), None)


def _is_sum(column: Column, row: int) -> bool:
    """Whether the cell is the sum of those above it, whatever its row is called and in whatever language."""
    amount = column.amount(row)
    if not 0 < amount < np.inf or amount < column.span[1] or column.recurs(row):
        return False
    above = column.row_amounts(column.amounts)[:row]
    terms = int(np.count_nonzero(above > 0))
    return terms >= _FEWEST_TERMS and math.isclose(np.nansum(above), amount, rel_tol=1e-4)


def _is_labelled_footer(table: Table, row: int) -> bool:
    first = _first_filled(table, row)
    label = first.cell(row)
    if re.fullmatch(_TOTAL, label):
        return not first.recurs(row) and (row == -1 or _has_odd_gap(table, _tail(table, row)))
    if re.fullmatch(_AVERAGE, label):  # also an answer on many a scale
        return not first.recurs(row) and _has_odd_gap(table, _tail(table, row))
    return (
        " " in label
        and first is table.columns[0]
        and len(table.columns) > 2
        and not any(column.cell(row) for column in table.columns[1:])
        and not first.recurs(row)
        and (is_word_among_numbers(first, row) or not is_free_text(len(first.values), table.rows))
        and _has_odd_gap(table, _tail(table, row))
    )


def _subtotals(table: Table) -> list[str]:
    first = table.columns[0]
    totals = matches(first.text, _TOTAL)
    if totals.any() and _has_odd_gap(table, first.spread(totals, False)):
        return first.text.filter(totals).tolist()
    return []


def _first_filled(table: Table, row: int) -> Column:
    return next((column for column in table.columns if column.cell(row)), table.columns[0])


def _label(table: Table, row: int) -> str:
    return _first_filled(table, row).cell(row)


def _tail(table: Table, row: int) -> np.ndarray:
    return np.arange(-table.rows, 0) >= row


def _has_odd_gap(table: Table, rows: np.ndarray) -> bool:
    """Whether some column is empty in these rows and in no others."""
    return any(np.array_equal(column.empty_rows(), rows) for column in table.columns)


def is_word_among_numbers(column: Column, row: int, others: int = 3) -> bool:
    numbers = matches(column.text, "[-+]?[0-9][0-9.,]*")
    is_word = not numbers[column.positions[row]] and column.cell(row) not in ("", *MISSING_MARKERS)
    return is_word and numbers.sum() >= max(2, len(numbers) - others)
