"""Giving a table its roles and its lagged variables, and saying so."""

from dataclasses import replace

import numpy as np

from evo_bn.data.labels import Label, counted, listed
from evo_bn.data.limits import check_width
from evo_bn.data.prepare.encoding import Encoded, encode
from evo_bn.data.prepare.lags import Timeline
from evo_bn.data.prepare.roles import Roles, group_numbers, likely_group
from evo_bn.data.prepare.rule import Rule
from evo_bn.data.prepare.settings import Preparation
from evo_bn.data.read.column import MISSING
from evo_bn.data.read.table import Table
from evo_bn.errors import InputError


def find_roles(table: Table, settings: Preparation) -> Roles:
    """A column that a setting asks for, as a variable or otherwise, is not taken for the group."""

    def exact(name: Label | None) -> Label | None:
        return None if name is None or name is False else table.column(name).name

    roles = Roles(exact(settings.group), exact(settings.time), interventions=exact(settings.interventions))
    if settings.group is not None:
        return roles
    lists = (
        settings.columns,
        settings.keep,
        settings.categorical,
        settings.numeric,
        settings.ordinal,
        settings.bins,
    )
    asked = {str(name) for names in lists if isinstance(names, tuple | dict) for name in names}
    asked |= {str(name) for name in (roles.time, roles.interventions, settings.counts, settings.weights)}
    group = likely_group([column for column in table.columns if str(column.name) not in asked])
    return replace(roles, group=group.name) if group else roles


def with_lags(
    whole: Table, kept: np.ndarray, rules: list[Rule], roles: Roles, rows: Encoded, settings: Preparation
) -> tuple[list[Rule], Roles, Encoded, list[str]]:
    """`rows` are those `kept` of the `whole`. Any row may serve as the past; only one with a past stays."""
    lags = range(1, (settings.lags or 1) + 1)
    groups = None if roles.group is None else group_numbers(whole.column(roles.group))
    time = None if roles.time is None else whole.column(roles.time)
    timeline = Timeline(whole.rows, groups, time, settings.day_first)
    roles = replace(roles, step=timeline.usual_step(), time_unit=time.unit if time else "")
    fixed = [rule.name for variable, rule in enumerate(rules) if not _changes(rows, variable)]
    lagged = [rule.lagged(lag) for lag in lags for rule in rules if rule.name not in fixed]
    check_width(len(rules) + len(lagged))
    if clash := {str(rule.name) for rule in lagged} & set(map(str, whole.names)):
        raise InputError(f"The table has a column {min(clash)!r} already, which is a lag's name. Rename it.")
    encoded = encode([*rules, *lagged], roles, whole, settings.day_first)
    usable = np.all([timeline.earlier(lag, roles.step)[kept] != MISSING for lag in lags], axis=0)
    if settings.missing == "drop":
        usable &= encoded.codes.min(axis=0)[kept] > MISSING
    if not usable.any():
        raise InputError(f"No row has {counted(len(lags), 'earlier step')} in its group. Lower lags.")
    order = "the order of the rows" if time is None else f"steps of {time.name!r}"
    notes = [
        f"Added {counted(len(lagged), 'lagged variable')}, by {order}; no arc points into the past. "
        f"{counted(int((~usable).sum()), 'row')} without the earlier steps served only as the past."
    ]
    notes += [f"Without lags, as they never change within a series: {listed(fixed)}."] if fixed else []
    weights = None if rows.weights is None else rows.weights[usable]
    return [*rules, *lagged], roles, encoded.take(kept[usable])._replace(weights=weights), notes


def _changes(rows: Encoded, variable: int) -> bool:
    """Whether the variable takes two values within some group."""
    values = rows.numbers.get(variable, rows.codes[variable])
    known = ~np.isnan(values) & (rows.codes[variable] != MISSING)
    groups = np.zeros(len(values), np.int64) if rows.groups is None else rows.groups
    some = np.zeros(groups.max() + 1)
    some[groups[known]] = values[known]
    return bool((some[groups] != values)[known].any())


def role_notes(rules: list[Rule], roles: Roles, rows: Encoded) -> list[str]:
    notes = []
    if rows.groups is not None:
        groups = counted(len(np.unique(rows.groups)), "group")
        notes.append(
            f"{roles.group}: no variable, but tells apart {groups} of related rows (override: group, keep)."
        )
    if rows.intervened is not None:
        targets = (
            listed((rules[at].name for at in np.unique(rows.intervened) if at >= 0), most=30) or "nothing"
        )
        count = counted(int((rows.intervened >= 0).sum()), "row")
        notes.append(f"{roles.interventions}: no variable, but says what was set in {count}: {targets}.")
    return notes
