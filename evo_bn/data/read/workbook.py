"""The cells of a workbook's sheet, as columns of text."""

from itertools import islice
from pathlib import Path

import pyarrow as pa
lazy from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from evo_bn.data.labels import as_label, listed
from evo_bn.data.limits import check_width
from evo_bn.data.read.column import Column
from evo_bn.data.read.layout import HEAD_ROWS
from evo_bn.data.read.settings import Reading
from evo_bn.data.read.table import Table
from evo_bn.errors import InputError, unknown

_WITH_MERGES = (".xlsx", ".xlsm", ".xls")  # Calamine cannot tell the merged cells of other formats.


def read_sheet(path: Path, settings: Reading) -> Table:
    """The cells are text, so that they are judged like those of a CSV file."""
    merges = path.suffix.lower() in _WITH_MERGES
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            sheet = _choose(workbook, shown, settings.sheet, merges)
    except CalamineError as error:
        raise InputError(f"It is not a workbook that can be opened ({error}).") from None
    if sheet is None or not (rows := _rows(sheet, merges)[settings.skip_rows :]):
        raise InputError("The file is empty.")
    check_width(len(rows[0]))
    columns = (pa.array(map(_cell_text, cells), pa.large_string()) for cells in zip(*rows, strict=True))
    notes = (f"Read the sheet {sheet.name!r}, one of {len(shown)}.",) if len(shown) > 1 else ()
    numbered = enumerate(rows, 1 + (settings.skip_rows or 0))
    lines = islice((line for line, row in numbered if any(str(cell).strip() for cell in row)), HEAD_ROWS)
    return Table(
        tuple(Column.of_text(cells.dictionary_encode()) for cells in columns), notes, lines=tuple(lines)
    )


def _choose(
    workbook: CalamineWorkbook, shown: list[str], wanted: str | None, merges: bool
) -> CalamineSheet | None:
    """The first sheet that is shown and has cells, unless it may be a cover or a codebook."""
    if wanted is not None and wanted not in workbook.sheet_names:
        raise unknown("sheet", wanted, workbook.sheet_names)
    names = shown if wanted is None else [wanted]
    sheets = (workbook.get_sheet_by_name(name, load_merged_cells=merges) for name in names)
    if (first := next((sheet for sheet in sheets if sheet.height), None)) is None:
        return None
    if larger := [sheet.name for sheet in sheets if sheet.height * sheet.width > first.height * first.width]:
        raise InputError(
            f"The first sheet, {first.name!r}, is smaller than {listed(larger)}. "
            "Set sheet to the one that holds the table."
        )
    return first


def _rows(sheet: CalamineSheet, merges: bool) -> list[list]:
    """A cell that is merged down a column stands for each of its rows, but is stored only in the first."""
    rows: list[list] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, right) in (merges and sheet.merged_cell_ranges) or ():
        if left == right:
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _cell_text(cell: object) -> str:
    if error := getattr(cell, "value", None):
        return error
    return str(as_label(cell)).removesuffix(".0") if isinstance(cell, float) else str(as_label(cell))
