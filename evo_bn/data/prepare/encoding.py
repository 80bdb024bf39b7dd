"""Applying the rules to a table's rows."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from evo_bn.data.labels import counted, listed
from evo_bn.data.prepare.lags import Timeline
from evo_bn.data.prepare.roles import Roles, group_numbers, intervened
from evo_bn.data.prepare.rule import UNSEEN, Rule
from evo_bn.data.read.answers import tick_box
from evo_bn.data.read.column import MISSING, Column
from evo_bn.data.read.measurements import Measurements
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

    def take(self, rows: np.ndarray) -> Self:
        """The rows at these indices."""
        per_row = {name: getattr(self, name) for name in ("weights", "groups", "intervened")}
        return self._replace(
            codes=self.codes.take(rows, axis=1),
            numbers={variable: values[rows] for variable, values in self.numbers.items()},
            **{name: values[rows] for name, values in per_row.items() if values is not None},
        )


def encode(rules: Sequence[Rule], roles: Roles, table: Table, day_first: bool | None = None) -> Encoded:
    """With notes on whatever did not fit."""
    names = [rule.name for rule in rules]
    sources = [name for rule in rules for name in (rule.present_name, rule.part and rule.part.source)]
    wanted = {
        str(name): name
        for name in (*sources, *names, roles.group, roles.time, roles.interventions)
        if name is not None
    }
    found = dict(zip(wanted, table.match(list(wanted.values())), strict=True))
    group, time, targets = (
        None if name is None else found[str(name)] for name in (roles.group, roles.time, roles.interventions)
    )
    groups = group_numbers(group) if group else None
    earlier = {}
    if (lags := {rule.lag for rule in rules} - {0}) and (time or roles.time is None):
        timeline = Timeline(table.rows, groups, time, day_first)
        earlier = {lag: timeline.earlier(lag, roles.step) for lag in lags}
    codes = np.full((len(rules), table.rows), MISSING, np.int16)
    numbers, notes, absent = {}, [], []
    for variable, rule in enumerate(rules):
        column, rows = found[str(rule.name)], None
        if column is None and (not rule.lag or earlier):
            column, rows = _source(rule, found), earlier.get(rule.lag)
        if column is None:
            absent.append(rule.name)
            sizes = np.full(table.rows * (rule.kind == "numeric"), np.nan)
        else:
            codes[variable], sizes, note = encode_column(rule, column, day_first)
            notes += note if rows is None else []
        if rows is not None:
            codes[variable] = np.where(rows == MISSING, MISSING, codes[variable, rows])
        if rule.kind == "numeric":
            numbers[variable] = sizes if rows is None else np.where(rows == MISSING, np.nan, sizes[rows])
    if len(absent) == len(rules):
        raise InputError(f"The table has none of the columns {listed(absent)}. It has {listed(table.names)}.")
    notes[:0] = [f"Not in the table, so unobserved: {listed(absent)}."] if absent else []
    return Encoded(
        codes,
        numbers,
        notes,
        groups=groups,
        intervened=intervened(targets, table, names) if targets else None,
    )


def _source(rule: Rule, found: Mapping[str, Column | None]) -> Column | None:
    column = found[str(rule.present_name)]
    if column is None and rule.part and (answers := found[str(rule.part.source)]):
        return tick_box(answers, rule.name, rule.part)
    return column


def encode_column(
    rule: Rule, column: Column, day_first: bool | None = None
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Each row's code and number, and a note on unseen labels. Only a numeric variable has numbers."""
    column = column.spelled_out(rule.markers if rule.reads == "numbers" else None)
    per_value = rule.codes(column, day_first)
    unseen = per_value == UNSEEN
    codes = column.spread(np.where(unseen, np.int16(rule.pool_state), per_value), rule.empty_state)
    if isinstance(column, Measurements):
        adjacent = np.ascontiguousarray(column.numbers)
        bins = np.zeros(len(codes), np.min_scalar_type(len(rule.cuts)))
        for cut in rule.cuts:
            bins += (adjacent > cut).view(np.uint8)
        codes = np.where(column.positions, codes, bins.astype(np.int16))
    numbers = np.empty(0)
    if rule.kind == "numeric":
        sizes = rule.numbers(column, day_first)
        numbers, unseen = column.row_amounts(sizes), unseen & np.isnan(sizes)
    return codes, numbers, _unseen_note(rule, column, unseen)


def _unseen_note(rule: Rule, column: Column, unseen: np.ndarray) -> list[str]:
    if not unseen.any() or not (tally := column.tally()[:-1] * unseen).any():
        return []
    cells = f"{column.name}: {counted(tally.sum(), 'cell')}"
    if rule.pool_state != MISSING:
        return [f"{cells} with a rare or unseen label, taken as {rule.states[rule.pool_state]!r}."]
    return [f"{cells} with an unseen label, so unobserved: {listed(column.labels(np.flatnonzero(tally)))}."]
