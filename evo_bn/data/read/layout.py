"""Finding the table in a sheet of cells: its title, its header, and rows that are no data."""

from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from evo_bn.data.escaping import unescape
from evo_bn.data.labels import MANY, counted, is_free_text, listed, number_in, unused_label
from evo_bn.data.read.column import Column
from evo_bn.data.read.margins import check_top, is_word_among_numbers
from evo_bn.data.read.numbers import parse_amounts
from evo_bn.data.read.settings import Reading
from evo_bn.data.read.surveys import has_question_row, import_rows, question_names
from evo_bn.data.read.table import Table, name_key
from evo_bn.errors import InputError

HEAD_ROWS = 50  # A title ends within so many rows.
_SURVEY = "Read a header of {1} rows, as {0} writes it (override: skip_after_header)."


class _Top(NamedTuple):
    """Counts of rows that have cells."""

    titles: int
    header: int
    names: list[str]
    notes: list[str]


def lay_out(sheet: Table, settings: Reading, known_names: Collection[str]) -> Table:
    """The named columns of a sheet. With `known_names`, a header is a first row that has one of them."""
    empty = _empty_rows(sheet)
    filled = np.flatnonzero(~empty)
    if not len(filled):
        raise InputError("The file is empty.")
    titles, header, names, notes = _find_top(sheet, filled, settings, known_names)
    start = filled[titles + header - 1] + 1 if header else filled[titles]
    body = filled[titles + header :]
    kept = (
        np.ones(sheet.rows, bool) if settings.keep_empty_rows or _only_tick_boxes(sheet, header) else ~empty
    )
    kept[:start] = False
    kept[body[: settings.skip_after_header or 0]] = False
    kept[body[::-1][: settings.skip_footer or 0]] = False
    if skipped := (empty & ~kept)[filled[titles] :].sum():
        notes.append(f"Skipped {counted(skipped, 'empty row')}.")
    if not kept.any():
        raise InputError(f"The table has a header ({listed(names)}) but no rows.")
    table = sheet.take(_as_slice(kept))
    notes = [*sheet.notes, *title_note([sheet.row(row) for row in filled[:titles]]), *notes]
    table = replace(table, columns=_named(table.columns, names), notes=tuple(notes))
    if header != 1 or settings.skip_after_header is not None:
        return table
    if has_question_row(table):
        return table.take(slice(1, None)).noting(_SURVEY.format("Qualtrics", 2))
    check_top(table, sheet.lines[titles + 1 :])
    return table


def _find_top(sheet: Table, filled: np.ndarray, settings: Reading, known_names: Collection[str]) -> _Top:
    titles = _count_titles(sheet, filled) if settings.skip_rows is None else 0
    cells = sheet.row(filled[titles])
    if settings.header is not False and settings.skip_after_header is None:
        # A row of questions may be as sparse as a title.
        for above, (top, below) in enumerate(pairwise(filled[: titles + 2])):
            if names := question_names(sheet, top, below):
                return _Top(above, 2, names, [_SURVEY.format("SurveyMonkey", 2)])
        if more := import_rows(sheet, filled[titles + 1 : HEAD_ROWS].tolist()):
            return _Top(titles, 1 + more, cells, [_SURVEY.format("Qualtrics", 1 + more)])
    header, notes = settings.header, list[str]()
    if header is None and known_names:
        header = any(name_key(cell) in known_names for cell in cells)
    if header is None:
        header, notes = _guess_header(sheet, filled[titles])
    return _Top(titles, int(header), cells if header else [""] * len(cells), notes)


def _as_slice(kept: np.ndarray) -> np.ndarray | slice:
    """A slice copies no numbers."""
    rows = np.flatnonzero(kept)
    return slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] < len(rows) else kept


def is_sparse(cells: list[str], width: int) -> bool:
    """Whether a row fills too little of the table's width to be its header."""
    filled = [bool(cell.strip()) for cell in cells]
    lacks_only_index_name = len(cells) == width and all(filled[1:])
    return sum(filled) <= width // 2 and not lacks_only_index_name


def title_note(rows: list[list[str]]) -> tuple[str, ...]:
    titles = [" ".join(cell for cell in cells if cell) for cells in rows]
    return (f"Skipped above the table: {listed(titles)}.",) if titles else ()


def _empty_rows(sheet: Table) -> np.ndarray:
    if not all(column.blank.any() for column in sheet.columns):
        return np.zeros(sheet.rows, bool)
    empty = np.ones(sheet.rows, bool)
    for column in sheet.columns:
        empty &= column.empty_rows()
    return empty


def _only_tick_boxes(sheet: Table, header: int) -> bool:
    """Then an empty row is an answer: nothing ticked."""
    return all(np.count_nonzero(~column.blank) <= 1 + bool(header) for column in sheet.columns)


def _count_titles(sheet: Table, filled: np.ndarray) -> int:
    width = sum(not column.blank.all() for column in sheet.columns)
    for count, (row, following) in enumerate(pairwise(filled[:HEAD_ROWS])):
        cells = sheet.row(row)
        if not is_sparse(cells, width) or _could_be_data(sheet, row):
            return count
        if sum(map(bool, cells)) > 1 and _could_be_data(sheet, following):
            return count  # A header with many unnamed columns.
    return 0


def _fits(column: Column, row: int) -> bool:
    """Whether the cell is empty, recurs in its column, or is one more of its column's many numbers."""
    position = column.positions[row]
    if column.blank[position] or column.recurs(row):
        return True
    if len(column.values) <= min(MANY, len(column.positions) / 2):
        return False
    return any(not np.isnan(parse_amounts(column.text.slice(position, 1), mark)[0]) for mark in ".,")


def _could_be_data(sheet: Table, row: int) -> bool:
    return all(_fits(column, row) for column in sheet.columns)


def _guess_header(sheet: Table, top: int) -> tuple[bool, list[str]]:
    cells = [cell for cell in sheet.row(top) if cell]
    misfits = [column for column in sheet.columns if not _fits(column, top)]
    unnamed = sum(not column.blank.all() for column in sheet.columns) - len(cells)
    repeats = len(set(cells)) < len(cells) or unnamed > 1
    if 2 * len(misfits) >= len(cells):
        return True, []
    # Nothing recurs in a column of IDs, so it can't speak against a row that is like data otherwise.
    only_ids = all(is_free_text(len(column.values), sheet.rows) for column in misfits)
    numbers = np.array([number_in(cell.replace(",", ".")) for cell in cells], float)
    if repeats:
        is_data = only_ids
    elif np.isnan(numbers).all():
        if not misfits and _comes_again(sheet, top):
            raise InputError(f"The header ({listed(cells)}) comes again further down. Remove its repeats.")
        # A tick box is often named by its label.
        is_data = only_ids and any(
            column.recurs(top) and (~column.blank).sum() > 1 for column in sheet.columns
        )
    else:
        is_data = not misfits and not _count_columns(numbers)
    if is_data:
        return False, ["The first row is data, so the columns are named V1, V2, ... (override: header)."]
    return True, ["The first row could be data, but is read as the header (override: header)."]


def _comes_again(sheet: Table, top: int) -> bool:
    """Whether the row's words stand among numbers, or come only all together, and seldom."""
    if any(is_word_among_numbers(column, top) for column in sheet.columns):
        return True
    rows = np.array(
        [column.positions == column.positions[top] for column in sheet.columns if column.cell(top)]
    )
    return len(rows) > 1 and bool((rows == rows[0]).all()) and rows[0].mean() < 0.1


def _count_columns(numbers: np.ndarray) -> bool:
    """Whether the numbers rise, like years, or are consecutive in any order."""
    return bool((np.diff(numbers) > 0).all() or (np.diff(np.sort(numbers)) == 1).all())


def _named(columns: tuple[Column, ...], names: list[str]) -> tuple[Column, ...]:
    """Columns without a name get one, unless they are empty too: a separator at each line's end."""
    given = unescape(pa.array(names)).tolist()
    taken = [name for name in given if name]
    return tuple(
        replace(column, name=name or unused_label(f"V{number}", taken))
        for number, (column, name) in enumerate(zip(columns, given, strict=True), 1)
        if name or not column.blank.all()
    )
