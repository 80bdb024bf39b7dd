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
        settings = data.preparation
        for name in (name for name in (settings.counts, settings.weights) if name is not None):
            table = table.take(row_weights(table.column(name), whole=False) > 0)
        self.table, self._settings = table, settings
        self.target = None if data.target is None else table.column(data.target).name
        self._supervised = data.supervised and self.target not in (None, *self._named(settings.numeric))
        # Which columns are variables is settled once, so that all folds have the same.
        self.whole = Dataset.unpacked(table, self._with_class(settings).model_copy(update={"missing": "em"}))

    def recipe(self, rows: np.ndarray, classes: np.ndarray, coding: Coding) -> Recipe:
        fixed: dict[str, Any] = {"columns": self.whole.names, "counts": None, "weights": None}
        settings = self._with_class(Preparation(**dict(self._settings) | coding.settings | fixed))
        table, cuts = self.table.take(rows), {}
        if self._supervised and not isinstance(settings.bins, int):
            for rule in (rule for rule in self.whole.recipe.rules if self._is_cut(rule, settings)):
                column = table.column(rule.name)
                amounts = np.where(column.among(rule.markers), np.nan, column.amounts)
                cuts[rule.name] = fayyad_irani_cuts(column.spread(amounts, np.nan), classes)
            settings = settings.model_copy(update={"bins": cuts | (settings.bins or {})})
        return Dataset.unpacked(table, settings).recipe

    def _with_class(self, settings: Preparation) -> Preparation:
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
        return [] if names in _ALL else [self.table.column(name).name for name in names]
