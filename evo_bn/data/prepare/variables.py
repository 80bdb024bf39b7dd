"""From a table and its settings to rules and encoded rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evo_bn.data.labels import Label, counted, listed
from evo_bn.data.prepare.decision import Decision, LeftOut, bins_remark
from evo_bn.data.prepare.encoding import Encoded, encode
from evo_bn.data.prepare.kinds import ordered_by_data
from evo_bn.data.prepare.ordering import with_kind
from evo_bn.data.prepare.rule import Rule
from evo_bn.data.prepare.settings import Preparation
from evo_bn.data.prepare.weights import row_weights, scaled_to_effective_size
from evo_bn.data.prepare.wishes import Wishes, column_wishes
from evo_bn.data.read.column import MISSING
from evo_bn.data.read.table import Table
from evo_bn.errors import InputError

_MOST_NAMES = 30  # in a note


class _Decided(NamedTuple):
    rules: list[Rule]
    undecided: list[int]  # the variables that may be ordinal
    remarks: dict[Label, str]  # also on the columns that are left out


def prepare(table: Table, settings: Preparation) -> tuple[tuple[Rule, ...], Encoded]:
    weight_name = settings.weights if settings.counts is None else settings.counts
    weights = None
    if weight_name is not None:
        weights = row_weights(table.column(weight_name), whole=settings.counts is not None)
        table, weights = _only_rows(table, weights, weights > 0, "of weight 0")
    wishes = column_wishes(table, settings, [weight_name])
    empty = any(column.has_empty_cells for column in table.columns)
    rules, undecided, remarks = _decide(table, weights, wishes, settings, empty)
    if settings.missing == "drop":
        # The same variables, with states and cuts from the rows that are left.
        table, weights = _only_rows(table, weights, _complete_rows(table, rules), "with missing cells")
        wishes = {rule.name: replace(wishes[rule.name], keep=True) for rule in rules}
        rules, undecided, again = _decide(table, weights, wishes, settings, empty)
        remarks |= again
    notes = [*table.notes, *(f"{name}: {remark}." for name, remark in remarks.items() if remark)]
    if weights is not None and settings.counts is not None:
        notes.append(f"{weight_name}: used as counts, of {counted(weights.sum(), 'row')} in all.")
    elif weights is not None:
        weights = scaled_to_effective_size(weights)
        notes.append(
            f"{weight_name}: used as weights, scaled to an effective sample size of {weights.sum():,.1f}."
        )
    rows = encode(rules, table)._replace(weights=weights, surveyed=settings.weights is not None)
    rules = _settled(rules, undecided, rows)
    notes += _kind_notes(rules, undecided)
    return tuple(rules), rows._replace(notes=[" ".join(note.splitlines()) for note in notes])


def _decide(
    table: Table, weights: np.ndarray | None, wishes: dict[Label, Wishes], settings: Preparation, empty: bool
) -> _Decided:
    # Survey weights add no rows, and so neither bins nor states.
    counts = None if settings.counts is None else weights
    decided = _Decided([], [], {})
    for name, wished in wishes.items():
        decision = Decision(table.column(name), counts, wished, settings)
        try:
            rule, undecided, remark = with_kind(
                decision.rule(empty), decision.column, wished, settings, counts
            )
        except LeftOut as reason:
            decided.remarks[name] = f"left out, as {reason}"
            continue
        bins = bins_remark(rule) if rule.reads != "labels" and rule.kind != "numeric" else ""
        decided.remarks[name] = "; ".join(filter(None, [bins, *decision.remarks, remark]))
        decided.undecided.extend([len(decided.rules)] * undecided)
        decided.rules.append(rule)
    if not decided.rules:
        reasons = [f"{name}: {remark}." for name, remark in decided.remarks.items()]
        raise InputError(" ".join(["No column is left to learn from.", *reasons[:3]]))
    return decided


def _settled(rules: list[Rule], undecided: list[int], rows: Encoded) -> list[Rule]:
    if not undecided:
        return rules
    names, arities = [rule.name for rule in rules], np.array([len(rule.states) for rule in rules], np.int64)
    ordered = [variable for variable, rule in enumerate(rules) if rule.kind != "categorical"]
    ordinal = set(ordered_by_data(names, rows.codes, arities, ordered, undecided, rows.weights))
    return [replace(rule, kind="ordinal") if at in ordinal else rule for at, rule in enumerate(rules)]


def _kind_notes(rules: list[Rule], undecided: list[int]) -> list[str]:
    """Plain categories go without saying."""
    headed = {
        "Numeric, and in bins only for scores of counts (override: bins, categorical)": [
            r.name for r in rules if r.kind == "numeric"
        ],
        "Ordinal, in the order of their states (override: categorical)": [
            r.name for r in rules if r.kind == "ordinal"
        ],
        "Categorical, as the data bear out no order (override: ordinal)": [
            rules[at].name for at in undecided if rules[at].kind == "categorical"
        ],
    }
    return [f"{heading}: {listed(names, _MOST_NAMES)}." for heading, names in headed.items() if names]


def _complete_rows(table: Table, rules: list[Rule]) -> np.ndarray:
    complete = np.ones(table.rows, bool)
    for rule in rules:
        column = table.column(rule.name)
        complete &= column.spread(rule.codes(column) > MISSING, rule.empty_state > MISSING)
    if not complete.any():
        raise InputError(
            "Every row has a missing cell, so none would be left. Set missing to 'em' or 'state'."
        )
    return complete


def _only_rows(
    table: Table, weights: np.ndarray | None, kept: np.ndarray, why: str
) -> tuple[Table, np.ndarray | None]:
    if kept.all():
        return table, weights
    table = table.take(kept).noting(f"Dropped {counted((~kept).sum(), 'row')} {why}.")
    return table, None if weights is None else weights[kept]
