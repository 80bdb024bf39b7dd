"""A column of many different numbers, which would take twice the room as values and positions."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evo_bn.data.labels import Label, tidy_number
from evo_bn.data.read.column import MISSING, Column, narrowed, numeric_markers
from evo_bn.data.read.text import Text

# What `values` holds for all the numbers: one that is no marker, and has a decimal point if they do.
WHOLE, FRACTION = "1234567891", "0.1234567891"
_SAMPLE, _FEWEST_DISTINCT = 512, 64
_COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3


@dataclass(frozen=True, eq=False)
class Measurements(Column):
    """The first of the `values` stands in for the row's entry in `numbers`. The others are as usual."""

    numbers: np.ndarray = field(kw_only=True)  # float64 [row]

    def take(self, rows: np.ndarray | slice) -> Column:
        taken = replace(self, positions=self.positions[rows], numbers=self.numbers[rows], known_tally=None)
        many = _are_many(taken.numbers[taken.positions == 0])
        return Column.take(taken if many else taken.spelled_out(), slice(None))

    def row_amounts(self, amounts: np.ndarray) -> np.ndarray:
        """`numbers` itself, if the other values agree with it."""
        rows = np.flatnonzero(self.positions != 0)
        others = np.append(amounts, np.nan)[self.positions[rows]]
        if np.array_equal(self.numbers[rows], others, equal_nan=True):
            return self.numbers
        numbers = self.numbers.copy()
        numbers[rows] = others
        return numbers

    def distinct(
        self, amounts: np.ndarray, counts: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        numbers = self.row_amounts(amounts)
        finite = np.isfinite(numbers)
        if counts is None:
            return np.unique(numbers[finite], return_counts=True)
        sizes, positions = np.unique(numbers[finite], return_inverse=True)
        return sizes, np.bincount(positions, counts[finite])

    @property
    def unlisted(self) -> int:
        return int(self.tally()[0])

    @cached_property
    def span(self) -> tuple[float, float]:
        numbers = self.row_amounts(self.amounts)
        return np.fmin.reduce(numbers), np.fmax.reduce(numbers)

    def spelled_out(self, markers: tuple[str, ...] | None = None) -> Column:
        if markers is not None and not numeric_markers(markers):
            return self
        rows = self.positions == 0
        if markers is not None:
            rows &= np.isin(self.numbers, numeric_markers(markers))
        found, sizes = pd.factorize(self.numbers[rows])
        text = pc.replace_substring(_as_text(sizes), ".", self.decimal)
        # A number that is among the values already keeps its spelling.
        text = pc.coalesce(self.values.take(pc.index_in(sizes, pa.array(self.amounts))), text)
        merged = pa.concat_arrays([self.values, text]).dictionary_encode()
        moved = narrowed(merged.indices.to_numpy(), len(merged.dictionary))
        positions = self.spread(moved[: len(self.values)], MISSING)
        positions[rows] = moved[len(self.values) :][found]
        column = replace(self, values=merged.dictionary, positions=positions, known_tally=None)
        if markers is not None:
            return column
        return Column(**{f.name: getattr(column, f.name) for f in fields(Column) if f.init}).take(slice(None))

    def cell(self, row: int) -> str:
        return super().cell(row) if self.positions[row] else str(tidy_number(float(self.numbers[row])))

    def amount(self, row: int) -> float:
        return super().amount(row) if self.positions[row] else self.numbers[row]

    def recurs(self, row: int) -> bool:
        if np.isnan(self.numbers[row]):
            return super().recurs(row)
        return bool(np.count_nonzero(self.numbers == self.numbers[row]) > 1)


def frame_measurements(name: Label, cells: pd.Series) -> Measurements | None:
    """None unless the cells are many different numbers, all of which a float holds."""
    if cells.dtype.kind not in "iuf" or len(cells) < _SAMPLE or not _are_many(cells.values):
        return None
    numbers = _floats(cells)
    if np.fmax(-np.fmin.reduce(numbers), np.fmax.reduce(numbers)) >= 2**53:
        return None
    gaps = np.isnan(numbers)
    positions = -gaps.view(np.int8) if gaps.any() else np.broadcast_to(np.int8(0), len(numbers))
    return Measurements(name, pa.array([WHOLE], pa.large_string()), positions, numbers=numbers)


class _Shared:
    """Lends a Series' memory to NumPy. While the Series lives, pandas copies it before any change."""

    def __init__(self, cells: pd.Series) -> None:
        self.cells, self.__array_interface__ = cells, cells.to_numpy().__array_interface__


def _floats(cells: pd.Series) -> np.ndarray:
    if _COPIES_ON_WRITE and cells.dtype == np.float64:
        return np.asarray(_Shared(cells))
    if str(cells.dtype).lower() in ("float32", "float[pyarrow]"):  # By their digits, so that 0.1 stays 0.1.
        return np.array(_as_text(cells.to_numpy(np.float32, na_value=np.nan)).cast(pa.float64()))
    return cells.to_numpy(np.float64, copy=True, na_value=np.nan)


def _as_text(numbers: np.ndarray) -> Text:
    whole = numbers.dtype == np.float64 and not (numbers % 1).any() and (np.abs(numbers) < 2**53).all()
    return pa.array(numbers.astype(np.int64) if whole else numbers).cast(pa.large_string())


def _are_many(numbers: Any) -> bool:
    return len(pd.unique(numbers[:: len(numbers) // _SAMPLE + 1])) >= _FEWEST_DISTINCT
