"""Preparing a table by some of its rows, so that the others shape no cut and no state."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from evo_bn.data.dataset import Dataset, Recipe
from evo_bn.data.labels import Label
from evo_bn.data.prepare.rule import Rule
from evo_bn.data.prepare.settings import Preparation
from evo_bn.data.prepare.weights import row_weights
from evo_bn.data.read.table import Table
from evo_bn.estimators.fayyad_irani import fayyad_irani_cuts
from evo_bn.studies.design import TableData
from evo_bn.studies.sources import Coding

_ALL = "all", ("all",)


class Preparer:
    def __init__(self, table: Table, data: TableData) -> None:
        self._settings = settings = data.preparation
        self._is_series = bool(settings.lags) or settings.time is not None
        if (name := settings.weights if settings.counts is None else settings.counts) is not None:
            table = table if self._is_series else table.take(row_weights(table.column(name), whole=False) > 0)
        self._table = table
        self.target = None if data.target is None else table.column(data.target).name
        self._supervised = data.supervised and self.target not in (None, *self._named(settings.numeric))
        # Which columns are variables is settled once, so that all folds have the same.
        self.whole = Dataset.unpacked(table, self._changed({} if self._is_series else {"missing": "em"}))

    def prepared_on(self, rows: np.ndarray, classes: np.ndarray, coding: Coding) -> Dataset:
        """The whole table, with cuts and states from these rows, unless lags tie them to the others."""
        if self._is_series:
            if not coding.settings:
                return self.whole
            return Dataset.unpacked(self._table, self._changed(coding.settings))
        recipe = self._recipe(rows, classes, coding)
        coded = recipe.encode(self._table)
        return self.whole.replace(recipe, codes=coded.codes, numbers=coded.numbers, notes=())

    def _recipe(self, rows: np.ndarray, classes: np.ndarray, coding: Coding) -> Recipe:
        group = self.whole.recipe.roles.group
        fixed = {"columns": self.whole.names, "group": False if group is None else group}
        settings = self._changed(coding.settings | fixed | {"counts": None, "weights": None})
        table, cuts = self._table.take(rows), {}
        if self._supervised and not isinstance(settings.bins, int):
            for rule in (rule for rule in self.whole.recipe.rules if self._is_cut(rule, settings)):
                column = table.column(rule.name)
                amounts = np.where(column.among(rule.markers), np.nan, column.amounts)
                cuts[rule.name] = fayyad_irani_cuts(column.spread(amounts, np.nan), classes)
            settings = settings.model_copy(update={"bins": cuts | (settings.bins or {})})
        return Dataset.unpacked(table, settings).recipe

    def _changed(self, changes: dict[str, Any]) -> Preparation:
        """With a supervised target among the categorical columns."""
        settings = Preparation(**dict(self._settings) | changes)
        named = self._named(settings.ordinal) + self._named(settings.numeric)
        if not self._supervised or self.target in named or self._is_among(self.target, settings.categorical):
            return settings
        return settings.model_copy(update={"categorical": (*settings.categorical, self.target)})

    def _is_cut(self, rule: Rule, settings: Preparation) -> bool:
        """Whether to use Fayyad and Irani's method: on numbers of more than two values, of no given kind."""
        few_numbers = len(rule.states) > 2 and not any(isinstance(label, str) for label in rule.states)
        kinds = settings.categorical, settings.ordinal, settings.numeric
        return (rule.reads == "numbers" or few_numbers) and not any(
            self._is_among(rule.name, own) for own in kinds
        )

    def _is_among(self, name: Label | None, names: Iterable[Label]) -> bool:
        return names in _ALL or name in self._named(names)

    def _named(self, names: Iterable[Label]) -> list[Label]:
        return [] if names in _ALL else [self._table.column(name).name for name in names]
