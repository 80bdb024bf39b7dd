"""A table, split for cross-validation."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from evo_bn.data.dataset import MISSING, Dataset, Recipe
from evo_bn.data.prepare.rule import Rule
from evo_bn.data.read.source import read_columns
from evo_bn.errors import InputError
from evo_bn.estimators.fayyad_irani import fayyad_irani_cuts
from evo_bn.graph.encoding import Names
from evo_bn.studies.design import TableData
from evo_bn.studies.sources import Source, Split, find_file, short_name


class Folded(Source):
    data: TableData

    def __init__(self, data: TableData, name: str, folder: Path) -> None:
        path, settings = find_file(name, folder), data.preparation
        table = read_columns(path, settings)
        self.data, self.name = data, short_name(name)
        self.digest = hashlib.sha256(path.read_bytes()).hexdigest()
        if data.target is not None:
            self.target = table.column(data.target).name
            if settings.categorical != "all":
                settings = settings.model_copy(update={"categorical": (*settings.categorical, self.target)})
        whole = Dataset.unpacked(table, settings.model_copy(update={"missing": "em"}))
        recipe, codes = whole.recipe, whole.codes
        # Which columns are variables is settled once, so that all folds have the same.
        self.variables = recipe.names
        self._settings = settings.model_copy(update={"columns": recipe.names})
        self._numeric = [rule for rule in recipe.rules if self._is_cut(rule)]
        classes = codes[0] * 0 if self.target is None else codes[Names(recipe.names).index(self.target)]
        usable = codes.min(axis=0) > MISSING if settings.missing == "drop" else classes > MISSING
        self._table, self._classes = table.take(usable), classes[usable].astype(np.int64)
        self._sizes = data.rows or (len(self._classes),)
        if max(self._sizes) > len(self._classes):
            raise InputError(f"{name} has {len(self._classes):,} usable rows, not {max(self._sizes):,}.")
        if min(self._sizes) < data.folds:
            raise InputError(f"{min(self._sizes):,} rows of {name} are too few for {data.folds:,} folds.")
        self._whole: dict[int, Dataset] = {}  # by number of rows

    def splits(self) -> Iterator[Split]:
        for rows in self._sizes:
            for repeat in range(self.data.repeats):
                yield from (Split(rows, repeat + 1, fold + 1) for fold in range(self.data.folds))

    def datasets(self, split: Split) -> tuple[Dataset, Dataset | None]:
        chosen = self._rng(0).permutation(len(self._classes))[: split.rows]
        rows = self._rng(split.repeat).permutation(chosen)
        # Dealing out the rows class by class gives each fold its share of each.
        rows = rows[np.argsort(self._classes[rows], kind="stable")]
        held_out = np.arange(len(rows)) % self.data.folds + 1 == split.fold
        if self.data.prepare_on == "whole" and split.rows not in self._whole:
            self._whole[split.rows] = self._prepared_on(chosen)
        dataset = self._whole.get(split.rows) or self._prepared_on(rows[~held_out])
        return dataset.take(rows[~held_out]), dataset.take(rows[held_out])

    def _prepared_on(self, rows: np.ndarray) -> Dataset:
        """The whole table, with cuts and states from these rows."""
        return self._recipe(rows).encode(self._table).replace(notes=())

    def _recipe(self, rows: np.ndarray) -> Recipe:
        table, settings, cuts = self._table.take(rows), self._settings, {}
        for rule in self._numeric:
            column = table.column(rule.name)
            amounts = np.where(column.among(rule.markers), np.nan, column.amounts)
            cuts[rule.name] = fayyad_irani_cuts(column.spread(amounts, np.nan), self._classes[rows])
        if not isinstance(settings.bins, int):
            settings = settings.model_copy(update={"bins": cuts | (settings.bins or {})})
        return Dataset.unpacked(table, settings).recipe

    def _is_cut(self, rule: Rule) -> bool:
        """With a target, numbers of more than two values are cut by Fayyad and Irani's method."""
        settings = self._settings
        if self.target is None or isinstance(settings.bins, int) or settings.categorical == "all":
            return False
        few_numbers = len(rule.states) > 2 and not any(isinstance(label, str) for label in rule.states)
        return (rule.reads == "numbers" or few_numbers) and str(rule.name) not in map(
            str, settings.categorical
        )
