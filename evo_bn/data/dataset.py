"""A table encoded for learning."""

from collections.abc import Hashable, Sequence
from typing import Self

import numpy as np
import pandas as pd

MISSING = -1


class Dataset:
    """A table encoded once, for any number of runs. It holds no scores."""

    names: tuple[Hashable, ...]
    states: tuple[tuple[Hashable, ...], ...]
    codes: np.ndarray  # int16 [variable, row]; MISSING where unobserved
    weights: np.ndarray | None  # float64 [row]
    notes: tuple[str, ...]

    def __init__(self, table: pd.DataFrame) -> None:
        columns = [table[name].astype("category").cat for name in table]
        self.names = tuple(table.columns)
        self.states = tuple(tuple(column.categories) for column in columns)
        self.codes = np.array([column.codes for column in columns], np.int16)
        self.weights, self.notes = None, ()

    @classmethod
    def from_codes(
        cls,
        names: Sequence[Hashable],
        states: Sequence[Sequence[Hashable]],
        codes: np.ndarray,
        weights: np.ndarray | None = None,
    ) -> Self:
        dataset = cls.__new__(cls)
        dataset.names, dataset.states = tuple(names), tuple(map(tuple, states))
        dataset.codes = np.ascontiguousarray(codes, np.int16)
        dataset.weights, dataset.notes = weights, ()
        return dataset

    @property
    def rows(self) -> int:
        return self.codes.shape[1]

    @property
    def arities(self) -> np.ndarray:
        return np.array([len(labels) for labels in self.states], np.int64)
