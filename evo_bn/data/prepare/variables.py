"""From a table and its settings to a recipe and encoded rows."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evo_bn.data.labels import Label, counted
from evo_bn.data.prepare.decision import Decision, LeftOut, Wishes
from evo_bn.data.prepare.rule import Rule
from evo_bn.data.prepare.settings import Preparation
from evo_bn.data.prepare.weights import row_weights, scaled_to_effective_size
from evo_bn.data.read.column import MISSING
from evo_bn.data.read.table import Table
from evo_bn.data.recipe import Recipe
from evo_bn.errors import InputError


class Prepared(NamedTuple):
    recipe: Recipe
    codes: np.ndarray
    weights: np.ndarray | None
    notes: list[str]


def prepare(table: Table, settings: Preparation) -> Prepared:
    weight_name = settings.weights if settings.counts is None else settings.counts
    weights = None
    if weight_name is not None:
        weights = row_weights(table.column(weight_name), whole=settings.counts is not None)
        table, weights = _only_rows(table, weights, weights > 0, "of weight 0")
    variables = _Variables(table, settings, weight_name)
    rules, remarks = variables.decide(table, weights)
    if settings.missing == "drop":
        table, weights = _only_rows(table, weights, _complete_rows(table, rules), "with missing cells")
        rules, remarks = variables.decide_again(table, weights, rules, remarks)
    recipe = Recipe(tuple(rules), table.decimal)
    notes = [*table.notes, *(f"{name}: {remark}." for name, remark in remarks.items() if remark)]
    if weights is not None and settings.counts is not None:
        notes.append(f"{weight_name}: used as counts, of {counted(weights.sum(), 'row')} in all.")
    elif weights is not None:
        weights = scaled_to_effective_size(weights)
        notes.append(
            f"{weight_name}: used as weights, scaled to an effective sample size of {weights.sum():,.1f}."
        )
    return Prepared(recipe, recipe.encode(table)[0], weights, [" ".join(note.splitlines()) for note in notes])


class _Variables:
    """The chosen columns, with the settings that name each."""

    def __init__(self, table: Table, settings: Preparation, weight_name: Label | None) -> None:
        def named(names: Iterable[Label] | str) -> list[Label]:
            if names == "all" or (names == ("all",) and "all" not in table.names):
                return table.names
            return [table.column(name).name for name in names]

        excluded = set(named(settings.exclude)) | set(named([] if weight_name is None else [weight_name]))
        chosen = named("all" if settings.columns is None else settings.columns)
        categorical, keep_case = set(named(settings.categorical)), set(named(settings.keep_case))
        keep = set(named((*settings.keep, *(settings.columns or ()))))
        given_bins = settings.bins if isinstance(settings.bins, dict) else {}
        bins = dict(zip(named(given_bins), given_bins.values(), strict=True))
        if settings.categorical != "all" and (both := [name for name in bins if name in categorical]):
            raise InputError(f"Column {both[0]!r} cannot be both categorical and binned.")
        self.settings = settings
        self.wishes = {
            name: Wishes(name in categorical, name in keep, name in keep_case, bins.get(name))
            for name in chosen
            if name not in excluded
        }
        self.has_empty_cells = any(column.has_empty_cells for column in table.columns)

    def decide(self, table: Table, weights: np.ndarray | None) -> tuple[list[Rule], dict[Label, str]]:
        # Survey weights add no rows, and so neither bins nor states.
        counts = None if self.settings.counts is None else weights
        rules, remarks = [], {}
        for name, wishes in self.wishes.items():
            decision = Decision(table.column(name), counts, wishes, self.settings)
            try:
                rules.append(decision.rule(self.has_empty_cells))
                remarks[name] = "; ".join(decision.remarks)
            except LeftOut as reason:
                remarks[name] = f"left out, as {reason}"
        if not rules:
            reasons = [f"{name}: {remark}." for name, remark in remarks.items()]
            raise InputError(" ".join(["No column is left to learn from.", *reasons[:3]]))
        return rules, remarks

    def decide_again(
        self, table: Table, weights: np.ndarray | None, rules: list[Rule], remarks: dict[Label, str]
    ) -> tuple[list[Rule], dict[Label, str]]:
        """The same variables, with states and cuts from the rows that are left."""
        self.wishes = {rule.name: replace(self.wishes[rule.name], keep=True) for rule in rules}
        rules, new_remarks = self.decide(table, weights)
        return rules, remarks | new_remarks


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
