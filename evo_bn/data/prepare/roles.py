"""The columns that say how rows relate, and are no variables: groups, times and interventions."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evo_bn.data.escaping import MISSING_MARKERS
from evo_bn.data.labels import MANY, Label, number_in
from evo_bn.data.prepare.identifiers import ID_NAME
from evo_bn.data.read.column import MISSING, Column
from evo_bn.data.read.table import Table, name_key
from evo_bn.data.read.text import contains
from evo_bn.errors import InputError, unknown

_PERSON = "subject|subj|patient|participant|respondent|person|individual|child|student|animal|mouse|rat"
_PERSON_NAME = re.compile(
    rf"(?i)(?:id\W?|(?:{_PERSON}))(?:[\W_]?(?:id|no|nr|num|number|code)\.?)?|id[\W_]?(?:{_PERSON})|(?:p|pt|pat|usubj)[\W_]?id"
)
_FEWEST_PERSONS = 6


@dataclass(frozen=True)
class Roles:
    group: Label | None = None
    time: Label | None = None
    step: float = 1.0  # of time, from one row to the next
    time_unit: str = ""  # dropped from its cells
    interventions: Label | None = None


def likely_group(columns: Sequence[Column]) -> Column | None:
    """A repeating column that is named like an ID: a person's first, then the one of fewest groups."""
    found = {}
    for column in columns:
        is_person = bool(_PERSON_NAME.fullmatch(str(column.name)))
        if not is_person and not ID_NAME.search(str(column.name)):
            continue
        spelled = column.spelled_out()
        rows = spelled.tally()[:-1][_named(spelled)]
        # Category codes are few, also against their rows. School subjects have no digits.
        is_many = len(rows) > max(MANY, math.sqrt(rows.sum()) * (not is_person))
        are_persons = (
            is_person and len(rows) >= _FEWEST_PERSONS and contains(spelled.text, "[0-9]").mean() > 0.5
        )
        if (is_many or are_persons) and rows.max() > 1:
            found[column] = (not is_person, len(rows))
    return min(found, key=found.__getitem__, default=None)


def group_numbers(column: Column) -> np.ndarray:
    """Each row's group, from 0. A row without one is a group by itself."""
    column = column.spelled_out()
    numbers = pd.factorize(column.text.to_pandas(), sort=True)[0]
    groups = column.spread(np.where(_named(column), numbers, MISSING), MISSING)
    alone = groups == MISSING
    groups[alone] = len(numbers) + np.arange(np.count_nonzero(alone))
    return np.unique(groups, return_inverse=True)[1]


def _named(column: Column) -> np.ndarray:
    return (column.tally()[:-1] > 0) & ~column.blank & ~column.among(MISSING_MARKERS)


def _set_columns(column: Column, table: Table, variables: Collection[Label]) -> list[Label | None]:
    """For each value, the column that it names, or whose position from 1 it gives. 0 stands for none."""
    names = [other.name for other in table.columns if not other.part]
    by_text = {key(name): name for key in (name_key, str) for name in (*names, *variables)}
    cells = [
        cell if named else None for cell, named in zip(column.text.tolist(), _named(column), strict=True)
    ]
    found = [cell and by_text.get(cell, by_text.get(name_key(cell))) for cell in cells]
    strays = [
        cell
        for cell, name in zip(cells, found, strict=True)
        if cell and name is None and cell.casefold() != "none"
    ]
    if not strays:
        return found
    positions = [number_in(cell) if cell else 0 for cell in cells]
    if not all(type(position) is int and 0 <= position <= len(names) for position in positions):
        raise unknown(f"variable in column {column.name!r}:", strays[0], names)
    if any(cell and number_in(cell) == 0 for cell in cells) and column.has_empty_cells:
        raise InputError(
            f"Column {column.name!r} has both 0 and empty cells, so its positions may count from 0. "
            "Give the variables' names in their place."
        )
    return [[None, *names][int(position or 0)] for position in positions]


def intervened(column: Column, table: Table, variables: Sequence[Label]) -> np.ndarray:
    """The variable that was set in each row, or -1."""
    column, positions = column.spelled_out(), {name: at for at, name in enumerate(variables)}
    targets = [
        -1 if name is None else positions.get(name, -1) for name in _set_columns(column, table, variables)
    ]
    return column.spread(np.array(targets, np.int64), -1)
