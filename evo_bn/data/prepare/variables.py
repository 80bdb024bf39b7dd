"""From a table and its settings to rules and encoded rows."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evo_bn.data.labels import Label, counted
from evo_bn.data.prepare.decision import Decision, LeftOut, bins_remark
from evo_bn.data.prepare.encoding import Encoded, encode, encode_column
from evo_bn.data.prepare.notes import column_notes
from evo_bn.data.prepare.ordering import settle_kinds, with_kind
from evo_bn.data.prepare.roles import Roles
from evo_bn.data.prepare.rule import Rule
from evo_bn.data.prepare.series import find_roles, role_notes, with_lags
from evo_bn.data.prepare.settings import Preparation
from evo_bn.data.prepare.weights import row_weights, scaled_to_effective_size
from evo_bn.data.prepare.wishes import Wishes, column_wishes
from evo_bn.data.read.column import MISSING
from evo_bn.data.read.table import Table
from evo_bn.errors import InputError


class _Decided(NamedTuple):
    rules: list[Rule]
    undecided: list[int]  # the variables that may be ordinal
    remarks: dict[Label, list[str]]  # also on the columns that are left out
    unobserved: dict[Label, float]


def prepare(whole: Table, settings: Preparation) -> tuple[tuple[Rule, ...], Roles, Encoded]:
    weight_name = settings.weights if settings.counts is None else settings.counts
    roles = find_roles(whole, settings)
    table, kept, weights = whole, np.arange(whole.rows), None
    if weight_name is not None:
        weights = row_weights(table.column(weight_name), whole=settings.counts is not None)
        table, kept = _only_rows(table, kept, weights > 0, "of weight 0")
    # Survey weights add no rows, and so neither bins nor states.
    counts = None if settings.counts is None else weights
    wishes = column_wishes(table, settings, [weight_name, roles.group, roles.time, roles.interventions])
    rules, undecided, remarks, unobserved = _decide(table, _at(counts, kept), wishes, settings)
    if settings.missing == "drop":
        # The same variables, with states and cuts from the rows that are left.
        table, kept = _only_rows(table, kept, _complete_rows(table, rules), "with missing cells")
        wishes = {rule.name: replace(wishes[rule.name], keep=True) for rule in rules}
        rules, undecided, again, unobserved = _decide(table, _at(counts, kept), wishes, settings)
        remarks |= again
    rows = encode(rules, roles, table)._replace(weights=_at(weights, kept))
    rules, rows, on_kinds = settle_kinds(rules, undecided, _scaled(rows, settings))
    notes = [*table.notes, *column_notes(remarks, unobserved), *on_kinds]
    if settings.lags or settings.time is not None:
        rules, roles, rows, on_lags = with_lags(whole, kept, rules, roles, rows, settings)
        rows = _scaled(rows, settings)
        notes += on_lags
    notes += [*_answer_notes(rules), *role_notes(rules, roles, rows), *_weight_notes(rows, weight_name)]
    return tuple(rules), roles, rows._replace(notes=[" ".join(note.splitlines()) for note in notes])


def _at(weights: np.ndarray | None, rows: np.ndarray) -> np.ndarray | None:
    return None if weights is None else weights[rows]


def _scaled(rows: Encoded, settings: Preparation) -> Encoded:
    if settings.weights is None or rows.weights is None:
        return rows
    return rows._replace(weights=scaled_to_effective_size(rows.weights), surveyed=True)


def _weight_notes(rows: Encoded, name: Label | None) -> list[str]:
    if rows.weights is None:
        return []
    if rows.surveyed:
        return [f"{name}: used as weights, scaled to an effective sample size of {rows.weights.sum():,.1f}."]
    return [f"{name}: used as counts, of {counted(rows.weights.sum(), 'row')} in all."]


def _answer_notes(rules: list[Rule]) -> list[str]:
    boxes = Counter(rule.part.source for rule in rules if rule.part and not rule.lag)
    return [
        f"{name}: several answers in a cell, so {counted(count, 'tick-box column')} (override: categorical)."
        for name, count in boxes.items()
    ]


def _decide(
    table: Table, counts: np.ndarray | None, wishes: dict[Label, Wishes], settings: Preparation
) -> _Decided:
    decided = _Decided([], [], {}, {})
    for name, wished in wishes.items():
        decision = Decision(table.column(name), counts, wished, settings)
        try:
            rule, undecided, remark = with_kind(decision.rule(), decision.column, wished, settings, counts)
        except LeftOut as reason:
            decided.remarks[name] = [f"left out, as {reason}"]
            continue
        bins = bins_remark(rule) if rule.reads != "labels" and rule.kind != "numeric" else ""
        decided.remarks[name] = list(filter(None, [bins, *decision.remarks, remark]))
        decided.unobserved[name] = decision.unobserved
        decided.undecided.extend([len(decided.rules)] * undecided)
        if rule.reads == "labels" and (objects := decision.column.objects()).keys() & set(rule.states):
            rule = replace(rule, objects=tuple(objects.get(state, state) for state in rule.states))
        decided.rules.append(rule)
    if not decided.rules:
        reasons = column_notes(decided.remarks, {})
        raise InputError(" ".join(["No column is left to learn from.", *reasons[:3]]))
    return decided


def _complete_rows(table: Table, rules: list[Rule]) -> np.ndarray:
    complete = np.ones(table.rows, bool)
    for rule in rules:
        complete &= encode_column(rule, table.column(rule.name))[0] > MISSING
    if not complete.any():
        raise InputError(
            "Every row has a missing cell, so none would be left. Set missing to 'em' or 'state'."
        )
    return complete


def _only_rows(table: Table, rows: np.ndarray, kept: np.ndarray, why: str) -> tuple[Table, np.ndarray]:
    if kept.all():
        return table, rows
    return table.take(kept).noting(f"Dropped {counted((~kept).sum(), 'row')} {why}."), rows[kept]
