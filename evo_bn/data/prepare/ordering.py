"""Whether a column is categorical, ordinal or numeric, as far as its own cells and the settings tell."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evo_bn.data.labels import MANY, Label, listed
from evo_bn.data.prepare.rule import UNSEEN, Rule
from evo_bn.data.prepare.scales import scale_order
from evo_bn.data.prepare.settings import Preparation
from evo_bn.data.prepare.wishes import Wishes
from evo_bn.data.read.column import MISSING, Column
from evo_bn.errors import InputError

_MOST_WORDS = 0.05  # of a numeric column's cells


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
        rule = rule if binned or column.declared else _in_natural_order(rule, column) or rule
        return Ordering(replace(rule, kind="ordinal"))
    if (
        wishes.kind
        or settings.discrete
        or wishes.bins is not None
        or (binned and isinstance(settings.bins, int))
    ):
        return Ordering(rule)
    if binned:
        return _binned(rule, column, counts)
    if len(_labels(rule)) < 3:
        return Ordering(rule)
    if column.declared:
        return Ordering(replace(rule, kind="ordinal") if column.ordered else rule)
    if (
        len(_labels(rule)) > MANY
        or rule.pool_state != MISSING
        or not (rising := _in_natural_order(rule, column))
    ):
        return Ordering(rule)
    sizes = _state_sizes(rule, column)
    if not np.isnan(sizes).any() and (sizes % 1).any():
        return Ordering(replace(rising, kind="numeric"))
    return Ordering(rising, undecided=True)


def _binned(rule: Rule, column: Column, counts: np.ndarray | None) -> Ordering:
    if column.holds_numbers:
        return Ordering(replace(rule, kind="numeric"))
    numbers = rule.numbers(column)
    cells = column.tally(counts)[:-1] * ~(column.blank | column.among(rule.markers))
    if cells[np.isnan(numbers)].sum() > _MOST_WORDS * cells.sum():
        return Ordering(rule, remark="categorical, as many cells are words (override: numeric)")
    return Ordering(replace(rule, kind="numeric") if len(rule.cuts) > 1 or rule.reads == "numbers" else rule)


def _labels(rule: Rule) -> tuple[Label, ...]:
    return rule.states if rule.empty_state == MISSING else rule.states[:-1]


def _state_sizes(rule: Rule, column: Column) -> np.ndarray:
    """The number that each label spells, or NaN."""
    sizes, numbers = np.full(len(_labels(rule)), np.nan), column.amounts
    if not np.isnan(numbers).all():
        codes = rule.codes(column)
        known = (codes > MISSING) & (codes != rule.empty_state) & np.isfinite(numbers)
        sizes[codes[known]] = numbers[known]
    return sizes


def _in_natural_order(rule: Rule, column: Column) -> Rule | None:
    labels, sizes = _labels(rule), _state_sizes(rule, column)
    if np.isnan(sizes).any():
        rising = scale_order(labels)
    else:
        rising = [labels[at] for at in np.argsort(sizes, kind="stable")]
    return replace(rule, states=(*rising, *rule.states[len(labels) :])) if rising else None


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
