"""A table, split for cross-validation."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from evo_bn.data.dataset import MISSING, Dataset
from evo_bn.data.labels import listed
from evo_bn.data.prepare.weights import scaled_to_effective_size
from evo_bn.data.read.source import read_columns
from evo_bn.data.read.table import Table
from evo_bn.errors import InputError
from evo_bn.graph.dag import encode_dag
from evo_bn.graph.encoding import Arc, Names
from evo_bn.results.graph_files import Graph, read_graph
from evo_bn.studies.design import TableData
from evo_bn.studies.fingerprints import digest
from evo_bn.studies.preparer import Preparer
from evo_bn.studies.sources import Coding, RowSource, Split, find_file, find_network, short_name

_MOST_COUNTED = 10**7  # Each observation is dealt to a fold by itself.


class Folded(RowSource):
    """Of a `Dataset`, which is prepared already, or of a table, which is prepared anew for each fold."""

    data: TableData

    def __init__(self, data: TableData, name: str, given: Table | Dataset) -> None:
        self.data, self.name = data, name
        self._truth: Sequence[Arc] | None = None
        self._preparer: Preparer | None = None
        if isinstance(given, Table):
            self._preparer = Preparer(given, data)
            given = self._preparer.whole
        self.whole = whole = given
        self.variables, self._classes = whole.names, np.zeros(whole.rows, np.int64)
        usable = np.ones(whole.rows, bool)
        if data.preparation.missing == "drop":
            usable &= whole.codes.min(axis=0) > MISSING
        if data.target is not None:
            target = Names(whole.names).index(self._preparer.target if self._preparer else data.target)
            self.target, self._classes = whole.recipe.names[target], whole.codes[target].astype(np.int64)
            usable &= self._classes > MISSING
        self._observations = _observations(whole, usable)
        self._sizes = data.rows or (len(self._observations),)
        if max(self._sizes) > len(self._observations):
            raise InputError(f"{name} has {len(self._observations):,} usable rows, not {max(self._sizes):,}.")
        if min(self._sizes) < data.folds:
            raise InputError(f"{min(self._sizes):,} rows of {name} are too few for {data.folds:,} folds.")
        if whole.groups is not None and (groups := len(np.unique(whole.groups[usable]))) < data.folds:
            raise InputError(f"{groups:,} groups of rows in {name} are too few for {data.folds:,} folds.")
        self._prepared_whole: dict[tuple[int, Coding], Dataset] = {}  # by number of rows

    @classmethod
    def read(cls, data: TableData, name: str, folder: Path) -> Self:
        path = find_file(name, folder)
        source = cls(data, short_name(name), read_columns(path, data.preparation))
        if data.truth is not None:
            source._truth = source.arcs_of(read_graph(str(find_network(data.truth, folder))), data.truth)
        source.digest = digest(hashlib.sha256(path.read_bytes()).hexdigest(), source._truth)
        return source

    def arcs_of(self, graph: Graph, name: str) -> Sequence[Arc]:
        """Checked to be a DAG over the table's variables, and spelt as they are."""
        arcs = graph.spelt_as(self.variables).arcs
        ends = dict.fromkeys(end for arc in arcs for end in arc)
        if strangers := [end for end in ends if end not in self.variables]:
            raise InputError(
                f"The graph {name!r} has arcs at {listed(strangers)}, "
                f"but the variables of {self.name} are {listed(self.variables, 20)}."
            )
        names = Names(self.variables)
        return names.arcs(encode_dag(names, arcs, f"The arcs of {name!r}"))

    @property
    def is_prepared(self) -> bool:
        return self._preparer is None

    def true_arcs(self, split: Split) -> Sequence[Arc] | None:
        return self._truth

    def splits(self) -> Iterator[Split]:
        for rows in self._sizes:
            for repeat in range(self.data.repeats):
                yield from (Split(rows, repeat + 1, fold + 1) for fold in range(self.data.folds))

    def datasets(self, split: Split, coding: Coding) -> tuple[Dataset, Dataset | None]:
        if self.data.folds == 1:  # Nothing else would tell the repeats apart.
            rows = self._rng(0, split.repeat).permutation(self._observations)[: split.rows]
            return _part(self._prepared_on(rows, coding), np.sort(rows)), None
        chosen = self._rng(0).permutation(self._observations)[: split.rows]
        rows = self._rng(split.repeat).permutation(chosen)
        # Dealing out the rows class by class gives each fold its share of each.
        rows = rows[np.argsort(self._classes[rows], kind="stable")]
        held_out = self._turns(rows) % self.data.folds + 1 == split.fold
        if self.data.prepare_on == "whole" and (split.rows, coding) not in self._prepared_whole:
            self._prepared_whole[split.rows, coding] = self._prepared_on(chosen, coding)
        dataset = self._prepared_whole.get((split.rows, coding)) or self._prepared_on(rows[~held_out], coding)
        return _part(dataset, rows[~held_out]), _part(dataset, rows[held_out])

    def _turns(self, rows: np.ndarray) -> np.ndarray:
        """When each row is dealt. A group is dealt at once, and the large ones first."""
        if self.whole.groups is None:
            return np.arange(len(rows))
        _, first, group, sizes = np.unique_all(self.whole.groups[rows])
        return np.lexsort((first, -np.log2(sizes).astype(int))).argsort()[group]

    def _prepared_on(self, rows: np.ndarray, coding: Coding) -> Dataset:
        return self._preparer.prepared_on(rows, self._classes[rows], coding) if self._preparer else self.whole


def _observations(dataset: Dataset, usable: np.ndarray) -> np.ndarray:
    """The usable rows, each as often as it occurred."""
    rows = np.flatnonzero(usable)
    if dataset.weights is None or not dataset.counted:
        return rows
    if dataset.weights.sum() > _MOST_COUNTED:
        raise InputError(f"Counts can be split into folds only up to a sum of {_MOST_COUNTED:,}.")
    return rows.repeat(dataset.weights[rows].astype(np.int64))


def _part(dataset: Dataset, rows: np.ndarray) -> Dataset:
    if dataset.counted:
        distinct, counts = np.unique(rows, return_counts=True)
        return dataset.take(distinct).replace(weights=counts)
    part = dataset.take(rows)
    if part.weights is None or not part.surveyed:
        return part
    return part.replace(weights=scaled_to_effective_size(part.weights))
