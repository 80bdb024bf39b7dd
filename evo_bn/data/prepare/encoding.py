"""Applying the rules to a table's rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evo_bn.data.labels import counted, listed
from evo_bn.data.prepare.rule import UNSEEN, Rule
from evo_bn.data.read.column import MISSING, Column
from evo_bn.data.read.table import Table
from evo_bn.errors import InputError


class Encoded(NamedTuple):
    """What a Dataset holds besides its recipe."""

    codes: np.ndarray
    numbers: dict[int, np.ndarray]
    notes: Sequence[str] = ()
    weights: np.ndarray | None = None
    surveyed: bool = False
    groups: np.ndarray | None = None
    intervened: np.ndarray | None = None


def encode(rules: Sequence[Rule], table: Table, day_first: bool | None = None) -> Encoded:
    """With notes on whatever did not fit."""
    codes = np.full((len(rules), table.rows), MISSING, np.int16)
    columns = table.match([rule.name for rule in rules])
    absent = [rule.name for rule, column in zip(rules, columns, strict=True) if column is None]
    if len(absent) == len(columns):
        raise InputError(f"The table has none of the columns {listed(absent)}. It has {listed(table.names)}.")
    notes = [f"Not in the table, so unobserved: {listed(absent)}."] if absent else []
    numbers = {}
    for variable, (rule, column) in enumerate(zip(rules, columns, strict=True)):
        if column is None:
            if rule.kind == "numeric":
                numbers[variable] = np.full(table.rows, np.nan)
            continue
        per_value = rule.codes(column, day_first)
        unseen = per_value == UNSEEN
        codes[variable] = column.spread(np.maximum(per_value, MISSING), rule.empty_state)
        if rule.kind == "numeric":
            sizes = rule.numbers(column, day_first)
            numbers[variable] = column.spread(sizes, np.nan)
            unseen &= np.isnan(sizes)
        notes += _unseen_note(column, unseen)
    return Encoded(codes, numbers, notes)


def _unseen_note(column: Column, unseen: np.ndarray) -> list[str]:
    if not unseen.any() or not (tally := column.tally()[:-1] * unseen).any():
        return []
    labels = listed(column.labels(np.flatnonzero(tally)))
    return [f"{column.name}: {counted(tally.sum(), 'cell')} with an unseen label, so unobserved: {labels}."]
