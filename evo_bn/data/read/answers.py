"""Cells with several answers, such as `tea;milk`, as a tick-box column for each answer."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from evo_bn.data.escaping import MISSING_MARKERS
from evo_bn.data.labels import FEWEST_ROWS, MANY, Label, identity, state_order, unused_label
from evo_bn.data.read.column import MISSING, Column, Part, containing
from evo_bn.data.read.table import Table

_SEPARATORS = ";|,"
_MOST_ANSWERS = 100
_SAMPLE = 300  # of the distinct cells, to tell answers from other text
_RARE = 5  # Among many answers, one in fewer rows was written in, and may be a name.


def with_answers(table: Table) -> Table:
    """Each column of several answers stays, and is followed by its tick boxes."""
    texts = [column for column in table.columns if column.holds_text and not column.declared]
    lists = set(containing(texts, f"[{_SEPARATORS}]", _SAMPLE) if table.rows >= FEWEST_ROWS else ())
    columns = []
    for column in table.columns:
        columns.append(column)
        for part in _parts(column) if column in lists else ():
            columns.append(
                tick_box(column, unused_label(f"{column.name} - {part.answer}", table.names), part)
            )
    return replace(table, columns=tuple(columns))


def tick_box(column: Column, name: Label, part: Part) -> Column:
    """An empty cell has nothing ticked."""
    column, wanted = column.spelled_out(), identity(part.answer)
    ticked = [wanted in map(identity, _answers(cell, part.separator)) for cell in column.text.tolist()]
    codes = np.where(column.among(MISSING_MARKERS), MISSING, ticked).astype(np.int8)
    return Column(name, pd.Index(["no", "yes"]), column.spread(codes, 0), declared=True, part=part)


def _answers(cell: str, separator: str) -> list[str]:
    return [answer for piece in cell.split(separator) if (answer := piece.strip())]


def _parts(column: Column) -> list[Part]:
    filled = ~column.blank & ~column.among(MISSING_MARKERS)
    if not np.isnan(column.amounts[filled]).any():
        return []
    cells = column.text.filter(filled)
    sample = cells[:_SAMPLE].tolist()
    separator = next((mark for mark in _SEPARATORS if _are_lists(sample, mark)), None)
    if separator is None:
        return []
    rows: Counter[Label] = Counter()
    spellings: dict[Label, str] = {}
    for cell, count in sorted(zip(cells.tolist(), column.tally()[:-1][filled].tolist(), strict=True)):
        for answer in _answers(cell, separator):
            rows[identity(answer)] += count
            spellings.setdefault(identity(answer), answer)
    usual = [key for key, count in rows.items() if len(rows) <= MANY or count >= _RARE]
    if len(usual) > _MOST_ANSWERS or sum(rows[key] for key in usual) < 0.8 * rows.total():
        return []
    return [Part(column.name, separator, spellings[key]) for key in sorted(usual, key=state_order)]


def _are_lists(sample: list[str], separator: str) -> bool:
    """In `Salem, OR` or `Yes, often` each piece has its place, whereas any answer may come first."""
    if not any(separator in cell for cell in sample):
        return False
    cells = [_answers(cell, separator) for cell in sample]
    first = {cell[0] for cell in cells if cell}
    later = Counter(answer for cell in cells for answer in cell[1:])
    if (
        separator == ","
        and all(cell[1][0].isdigit() for cell in cells if len(cell) > 1)
        and max(map(len, cells)) < 3
    ):
        return False  # These are decimal commas.
    if separator == "," and len(set(map(len, cells))) == 1:
        return False  # Each has the same parts, like a surname and a given name.
    repeats = sum(len(set(cell)) < len(cell) for cell in cells)
    return (
        bool(later)
        and 2 * sum(later[answer] for answer in first) >= later.total()
        and repeats <= len(cells) / 50
    )
