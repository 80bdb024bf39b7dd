"""Finding the table in a sheet of cells: its title, its header, and rows that are no data."""

from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa

from evo_bn.data.escaping import unescape
from evo_bn.data.labels import MANY, counted, is_free_text, listed, number_in, unused_label
from evo_bn.data.read.column import Column
from evo_bn.data.read.margins import check_top, is_word_among_numbers
from evo_bn.data.read.numbers import parse_amounts
from evo_bn.data.read.settings import Reading
from evo_bn.data.read.table import Table, name_key
from evo_bn.errors import InputError

HEAD_ROWS = 50  # A title ends within so many rows.


def lay_out(sheet: Table, settings: Reading, known_names: Collection[str]) -> Table:
    """The named columns of a sheet. With `known_names`, a header is a first row that has one of them."""
    empty = _empty_rows(sheet)
    filled = np.flatnonzero(~empty)
    if not len(filled):
        raise InputError("The file is empty.")
    titles = _count_titles(sheet, filled) if settings.skip_rows is None else 0
    notes = [*sheet.notes, *title_note([_row(sheet, row) for row in filled[:titles]])]
    top = filled[titles]
    header = settings.header
    if header is None and known_names:
        header = any(name_key(cell) in known_names for cell in _row(sheet, top))
    if header is None:
        header, note = _guess_header(sheet, top)
        notes += note
    names = _row(sheet, top) if header else [""] * len(sheet.columns)
    body = filled[titles + header :]
    kept = (
        np.ones(sheet.rows, bool) if settings.keep_empty_rows or _only_tick_boxes(sheet, header) else ~empty
    )
    kept[: top + header] = False
    kept[body[: settings.skip_after_header or 0]] = False
    kept[body[::-1][: settings.skip_footer or 0]] = False
    if skipped := (empty & ~kept)[top:].sum():
        notes.append(f"Skipped {counted(skipped, 'empty row')}.")
    if not kept.any():
        raise InputError(f"The table has a header ({listed(names)}) but no rows.")
    table = replace(sheet.take(kept), notes=tuple(notes))
    table = replace(table, columns=_named(table.columns, names))
    if header:
        check_top(table, settings)
    return table


def is_sparse(cells: list[str], width: int) -> bool:
    """Whether a row fills too little of the table's width to be its header."""
    filled = [bool(cell.strip()) for cell in cells]
    lacks_only_index_name = len(cells) == width and all(filled[1:])
    return sum(filled) <= width // 2 and not lacks_only_index_name


def title_note(rows: list[list[str]]) -> tuple[str, ...]:
    titles = [" ".join(cell for cell in cells if cell) for cells in rows]
    return (f"Skipped above the table: {listed(titles)}.",) if titles else ()


def _row(sheet: Table, row: int) -> list[str]:
    return [column.cell(row) for column in sheet.columns]


def _empty_rows(sheet: Table) -> np.ndarray:
    if not all(column.blank.any() for column in sheet.columns):
        return np.zeros(sheet.rows, bool)
    empty = np.ones(sheet.rows, bool)
    for column in sheet.columns:
        empty &= column.empty_rows()
    return empty


def _only_tick_boxes(sheet: Table, header: bool) -> bool:
    """Then an empty row is an answer: nothing ticked."""
    return all(np.count_nonzero(~column.blank) <= 1 + header for column in sheet.columns)


def _count_titles(sheet: Table, filled: np.ndarray) -> int:
    width = sum(not column.blank.all() for column in sheet.columns)
    for count, (row, following) in enumerate(pairwise(filled[:HEAD_ROWS])):
        cells = _row(sheet, row)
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
    cells = [cell for cell in _row(sheet, top) if cell]
    misfits = [column for column in sheet.columns if not _fits(column, top)]
    unnamed = sum(not column.blank.all() for column in sheet.columns) - len(cells)
    repeats = len(set(cells)) < len(cells) or unnamed > 1
    # Nothing recurs in a column of IDs, so it can't speak against a row that repeats values.
    only_ids = all(is_free_text(len(column.values), sheet.rows) for column in misfits)
    doubtful = 2 * len(misfits) < len(cells)
    if doubtful and (only_ids if repeats else not misfits and not _are_like_names(cells)):
        return False, ["The first row is data, so the columns are named V1, V2, ... (override: header)."]
    if not misfits and any(is_word_among_numbers(column, top) for column in sheet.columns):
        raise InputError(f"The header ({listed(cells)}) comes again further down. Remove its repeats.")
    return True, ["The first row could be data, but is read as the header (override: header)."] * doubtful


def _are_like_names(cells: list[str]) -> bool:
    """Words, or numbers that count the columns: rising (years), or consecutive in any order."""
    numbers = np.array([number_in(cell.replace(",", ".")) for cell in cells], float)
    if np.isnan(numbers).any():
        return bool(np.isnan(numbers).all())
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
