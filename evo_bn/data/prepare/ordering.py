"""Whether a column is categorical, ordinal or numeric, as far as its own cells and the settings tell."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evo_bn.data.labels import MANY, Label, listed
from evo_bn.data.prepare.encoding import Encoded
from evo_bn.data.prepare.kinds import ordered_by_data
from evo_bn.data.prepare.notes import MOST_NAMES
from evo_bn.data.prepare.rule import UNSEEN, Kind, Rule
from evo_bn.data.prepare.scales import scale_order
from evo_bn.data.prepare.settings import Preparation
from evo_bn.data.prepare.wishes import Wishes
from evo_bn.data.read.column import MISSING, Column
from evo_bn.errors import InputError

_MOST_WORDS = 0.05  # of a numeric column's cells
_HEADINGS: dict[Kind, str] = {
    "numeric": "Numeric, and in bins only for scores of counts (override: bins, categorical)",
    "ordinal": "Ordinal, in the order of their states (override: categorical)",
    "categorical": "Categorical, as the data bear out no order (override: ordinal)",
}


class Ordering(NamedTuple):
    rule: Rule
    undecided: bool = False  # The states have an order, which the other columns may or may not bear out.
    remark: str = ""


def with_kind(
    rule: Rule, column: Column, wishes: Wishes, settings: Preparation, counts: np.ndarray | None
) -> Ordering:
    """The rule with its kind, and with its states in their order."""
    found = _by_cells(rule, column, wishes, settings, counts)
    if rule.empty_state == MISSING or (found.rule.kind == "categorical" and not found.undecided):
        return found
    remark = "categorical, as missing cells are a state" if wishes.kind else ""
    return Ordering(replace(found.rule, kind="categorical"), remark=remark)


def _by_cells(
    rule: Rule, column: Column, wishes: Wishes, settings: Preparation, counts: np.ndarray | None
) -> Ordering:
    if wishes.kind == "numeric":
        if np.isnan(rule.numbers(column)).all():
            raise InputError(f"Column {rule.name!r} holds no numbers or dates, so it cannot be numeric.")
        return Ordering(replace(rule, kind="numeric"))
    if wishes.order is not None:
        return Ordering(_in_given_order(rule, column, wishes.order))
    binned = rule.reads != "labels"
    if wishes.kind == "ordinal":
        rule = (
            rule if binned or column.declared else _in_natural_order(rule, _state_sizes(rule, column)) or rule
        )
        return Ordering(replace(rule, kind="ordinal"))
    if (
        wishes.kind
        or settings.discrete
        or wishes.bins is not None
        or (binned and isinstance(settings.bins, int))
    ):
        return Ordering(rule)
    if binned:
        has_two_values = rule.reads == "dates" and len(rule.cuts) < 2
        return Ordering(rule) if has_two_values else _numeric_if_few_words(rule, column, counts)
    if len(_labels(rule)) < 3:
        return Ordering(rule)
    if column.declared:
        return Ordering(replace(rule, kind="ordinal") if column.ordered else rule, column.ordered is None)
    return _few_labels(rule, column, counts) if rule.pool_state == MISSING else Ordering(rule)


def _few_labels(rule: Rule, column: Column, counts: np.ndarray | None) -> Ordering:
    sizes = _state_sizes(rule, column)
    numbers = sizes[~np.isnan(sizes)]
    if not 3 <= len(numbers) <= MANY:
        rising = len(sizes) <= MANY and _in_natural_order(rule, sizes)
        return Ordering(rising, undecided=True) if rising else Ordering(rule)
    if len(numbers) < len(sizes) and (rising := _in_natural_order(rule, sizes)):
        return Ordering(rising, undecided=True)
    rule = _in_order(rule, np.argsort(sizes, kind="stable"))
    are_whole = not (numbers % 1).any()
    if are_whole and len(numbers) == len(sizes):
        return Ordering(rule, undecided=True)
    # A word has no place among an ordinal variable's states, but a numeric one passes over it.
    found = _numeric_if_few_words(rule, column, counts)
    return found._replace(undecided=are_whole and found.rule.kind == "numeric")


def _numeric_if_few_words(rule: Rule, column: Column, counts: np.ndarray | None) -> Ordering:
    words = np.isnan(rule.numbers(column)) & ~np.isinf(column.amounts) if column.holds_text else np.False_
    cells = column.tally(counts)[:-1] * ~(column.blank | column.among(rule.markers))
    if (cells * words).sum() > _MOST_WORDS * cells.sum():
        return Ordering(rule, remark="categorical, as many cells are words (override: numeric)")
    return Ordering(replace(rule, kind="numeric"))


def settle_kinds(
    rules: list[Rule], undecided: list[int], rows: Encoded
) -> tuple[list[Rule], Encoded, list[str]]:
    """The undecided variables keep their order where the data bear it out. Plain categories get no note."""
    rules, borne_out = list(rules), set(_borne_out(rules, undecided, rows) if undecided else ())
    for at in undecided:
        kind: Kind = "numeric" if rules[at].kind == "numeric" else "ordinal"
        rules[at] = replace(rules[at], kind=kind if at in borne_out else "categorical")
    noted = [rule for at, rule in enumerate(rules) if rule.kind != "categorical" or at in undecided]
    notes = [
        f"{heading}: {listed(names, MOST_NAMES)}."
        for kind, heading in _HEADINGS.items()
        if (names := [rule.name for rule in noted if rule.kind == kind])
    ]
    numbers = {at: values for at, values in rows.numbers.items() if rules[at].kind == "numeric"}
    return rules, rows._replace(numbers=numbers), notes


def _borne_out(rules: list[Rule], undecided: list[int], rows: Encoded) -> list[int]:
    codes, arities = rows.codes, np.array([len(rule.states) for rule in rules], np.int64)
    if with_words := [at for at in undecided if at in rows.numbers]:
        codes = codes.copy()
        for at in with_words:
            codes[at, np.isnan(rows.numbers[at])] = MISSING
            arities[at] = codes[at].max() + 1
    ordered = sorted({at for at, rule in enumerate(rules) if rule.kind != "categorical"} - set(undecided))
    return ordered_by_data([rule.name for rule in rules], codes, arities, ordered, undecided, rows.weights)


def _labels(rule: Rule) -> tuple[Label, ...]:
    return rule.states if rule.empty_state == MISSING else rule.states[:-1]


def _state_sizes(rule: Rule, column: Column) -> np.ndarray:
    """The number that each label spells, or NaN."""
    if set(map(type, _labels(rule))) <= {int, float}:
        return np.array(_labels(rule), float)
    sizes, numbers = np.full(len(_labels(rule)), np.nan), column.amounts
    if not np.isnan(numbers).all():
        codes = rule.codes(column)
        known = (codes > MISSING) & (codes != rule.empty_state) & np.isfinite(numbers)
        sizes[codes[known]] = numbers[known]
    return sizes


def _in_natural_order(rule: Rule, sizes: np.ndarray) -> Rule | None:
    order = scale_order(_labels(rule)) if np.isnan(sizes).any() else np.argsort(sizes, kind="stable")
    return None if order is None else _in_order(rule, order)


def _in_order(rule: Rule, order: Iterable[int]) -> Rule:
    states = (*(rule.states[at] for at in order), *rule.states[len(_labels(rule)) :])
    return rule if states == rule.states else replace(rule, states=states)


def _in_given_order(rule: Rule, column: Column, order: tuple[Label, ...]) -> Rule:
    """Labels that never occur are states too, as in a `category` column."""
    given = replace(
        rule,
        states=(*order, *rule.states[len(_labels(rule)) :]),
        empty_state=MISSING if rule.empty_state == MISSING else len(order),
        markers=tuple(marker for marker in rule.markers if marker not in order),
        kind="ordinal",
    )
    if len(unlisted := np.flatnonzero((given.codes(column) == UNSEEN) & (column.tally()[:-1] > 0))):
        raise InputError(
            f"Column {rule.name!r} has {listed(column.labels(unlisted))}, which its order leaves out. "
            "Add each to ordinal, or to missing_markers."
        )
    return given
