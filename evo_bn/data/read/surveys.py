"""The headers of several rows that survey tools export."""

import re
from collections.abc import Sequence

from evo_bn.data.read.column import Column
from evo_bn.data.read.margins import odd_rows
from evo_bn.data.read.table import Table

_IMPORT_ID = re.compile(r"""\{["']ImportId""")
_QUALTRICS_NAME = re.compile(r"Q[0-9]+(?:[_.]\w+)*|StartDate|ResponseId")
_WHOLE_ANSWER = ("Response", "Open-Ended Response")


def import_rows(sheet: Table, below: Sequence[int]) -> int:
    """The rows under Qualtrics' names: the questions, and then the IDs for importing them."""
    for count, row in enumerate(below[:3], 1):
        if all(_IMPORT_ID.match(cell) or not cell for cell in sheet.row(row)):
            return count
    return 0


def has_question_row(table: Table) -> bool:
    """Qualtrics' older exports have no IDs."""
    names = sum(bool(_QUALTRICS_NAME.fullmatch(str(name))) for name in table.names)
    return names > 1 and odd_rows(table) == 1


def question_names(sheet: Table, top: int, below: int) -> list[str] | None:
    """In SurveyMonkey's header, a question stands over its first option. Options fill the second row."""
    questions, options = sheet.row(top), sheet.row(below)
    says_so = any(
        option in _WHOLE_ANSWER and question and not column.recurs(below)
        for column, question, option in zip(sheet.columns, questions, options, strict=True)
    )
    if not questions[0] or not (says_so or _are_options(sheet.columns, questions, options)):
        return None
    carried = list(questions)
    for at in range(1, len(carried)):
        carried[at] = carried[at] or carried[at - 1]
    return [
        question if option in ("", *_WHOLE_ANSWER) else f"{over} - {option}"
        for question, over, option in zip(questions, carried, options, strict=True)
    ]


def _are_options(columns: Sequence[Column], questions: list[str], options: list[str]) -> bool:
    """Whether the columns without a question are tick boxes, each with its own label."""
    boxes = [at for at, column in enumerate(columns) if not questions[at] and not column.blank.all()]
    first = {at - 1 for at in boxes} - set(boxes)
    return bool(boxes) and all(
        options[at]
        and columns[at].blank.any()
        and (~columns[at].blank).sum() <= 1 + (at in first)
        and options[at] not in options[:at][-1:]
        for at in (*boxes, *first)
    )
