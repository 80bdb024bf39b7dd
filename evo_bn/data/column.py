"""A column as its distinct values and each row's position among them.

All decisions look at the distinct values only, so their cost does not grow with the rows.
"""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evo_bn.data.escaping import unescape
from evo_bn.data.labels import Label, as_label, number_in, tidy_number
from evo_bn.data.numbers import parse_amounts, parse_numbers
from evo_bn.data.text import Text, as_mask

MISSING = -1
_ROWS_IN_CACHE = 1 << 15
TEXT_DTYPE = pd.StringDtype("pyarrow")


@dataclass(frozen=True, eq=False)
class Column:
    name: Label
    values: pd.Index  # the distinct values
    positions: np.ndarray  # [row] index into `values`; MISSING for a null
    declared: bool = False  # `values` are the categories of a `category` column
    untyped: bool = False  # from a file that holds only text, so the text 1 is the number 1
    decimal: str = "."

    @classmethod
    def of(cls, name: Label, cells: pd.Series, untyped: bool = False) -> Self:
        if isinstance(cells.dtype, pd.CategoricalDtype):
            return cls(name, cells.array.categories, cells.array.codes, declared=True)
        if cells.dtype == object and pd.api.types.infer_dtype(cells) not in ("string", "boolean"):
            cells = cells.map(as_label, na_action="ignore")  # Lists and the like cannot be hashed.
        positions, values = pd.factorize(cells)
        return cls(name, values.infer_objects(), narrowed(positions, len(values)), untyped=untyped)

    def take(self, rows: np.ndarray | slice) -> Self:
        """These rows, without the undeclared values that no longer occur."""
        taken = replace(self, positions=self.positions[rows])
        if self.declared or (occurs := taken.tally()[:-1] > 0).all():
            return taken
        positions = taken.spread(np.cumsum(occurs, dtype=self.positions.dtype) - 1, MISSING)
        return replace(self, values=self.values[occurs], positions=positions)

    def tally(self, counts: np.ndarray | None = None) -> np.ndarray:
        """The number of rows with each value, followed by the number of nulls."""
        tally = np.zeros(len(self.values) + 1)
        step = max(_ROWS_IN_CACHE, len(tally))
        for start in range(0, len(self.positions), step):
            rows = slice(start, start + step)
            shifted = np.add(self.positions[rows], 1, dtype=np.intp)
            tally += np.bincount(shifted, None if counts is None else counts[rows], len(tally))
        return np.append(tally[1:], tally[0])

    def spread(self, per_value: np.ndarray, for_null: float) -> np.ndarray:
        """Turn an entry per distinct value into an entry per row."""
        return np.append(per_value, np.array(for_null, per_value.dtype)).take(self.positions)

    @property
    def holds_numbers(self) -> bool:
        return self.values.dtype.kind in "iuf"

    @property
    def holds_dates(self) -> bool:
        return self.values.dtype.kind == "M"

    @property
    def holds_text(self) -> bool:
        return not (self.holds_numbers or self.holds_dates)

    @cached_property
    def text(self) -> Text:
        """Each value as text, without the spaces around it."""
        return pc.utf8_trim_whitespace(as_text(self.values))

    @cached_property
    def blank(self) -> np.ndarray:
        """Which values are empty or only spaces."""
        if self.declared or not self.holds_text:
            return np.zeros(len(self.values), bool)
        return pc.binary_length(self.text).to_numpy() == 0

    @cached_property
    def amounts(self) -> np.ndarray:
        """Each value as a float, or NaN."""
        if self.holds_numbers and self.values.dtype != np.float32:
            return self.values.to_numpy(float)
        return parse_amounts(self.text, self.decimal)

    def cell(self, row: int) -> str:
        position = self.positions[row]
        return "" if position == MISSING else self.text[position].as_py()

    def recurs(self, row: int) -> bool:
        return bool(np.count_nonzero(self.positions == self.positions[row]) > 1)

    def empty_rows(self) -> np.ndarray:
        return self.spread(self.blank, True)

    def has_empty_cells(self) -> bool:
        return bool(self.blank.any() or self.positions.min() == MISSING)

    def among(self, markers: tuple[str, ...]) -> np.ndarray:
        """Which values are one of the markers; the marker -99 also finds -99.0."""
        text, numbers = _parsed_markers(markers)
        found = np.isin(self.amounts, numbers) if numbers else np.zeros(len(self.values), bool)
        return found | as_mask(pc.is_in(self.text, text)) if markers and self.holds_text else found

    def labels(self, chosen: np.ndarray) -> list[Label]:
        """The chosen values as labels, each keeping its type. A file's text is numbers if all of it is."""
        if not self.untyped:
            labels = list(map(as_label, self.values.array[chosen]))
            return labels if self.declared else list(map(_tidy, labels))
        text = self.spellings(chosen)
        if np.isnan(self.amounts[chosen]).any() or any(
            cell[0] == "0" and cell[1:2].isdigit() for cell in text
        ):
            return text  # Codes such as 007 keep their zeros.
        numbers = self.numbers_or_text(chosen)
        return text if any(isinstance(number, str) for number in numbers) else numbers

    def spellings(self, chosen: np.ndarray) -> list[Any]:
        """The chosen values as their file spells them."""
        return unescape(self.text.take(chosen)).tolist() if self.untyped else self.labels(chosen)

    def numbers_or_text(self, chosen: np.ndarray) -> list[Label]:
        text = self.text.take(chosen)
        return list(map(_number_or_text, text.tolist(), parse_numbers(text, self.decimal).tolist()))


def as_text(values: pd.Index) -> Text:
    if values.dtype.kind in "iuf":
        return pa.array(values.to_numpy()).cast(pa.large_string())
    text = pa.array(values.array.astype(TEXT_DTYPE, copy=False), pa.large_string())
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def narrowed(positions: np.ndarray, values: int) -> np.ndarray:
    """Positions in the smallest signed type that holds them: most columns need a byte a row."""
    return positions.astype(np.min_scalar_type(-values - 1))


@lru_cache(maxsize=16)
def _parsed_markers(markers: tuple[str, ...]) -> tuple[Text, list[Label]]:
    numbers = [number for marker in markers if (number := number_in(marker)) is not None]
    return pa.array(markers, pa.large_string()), numbers


def _tidy(label: Label) -> Label:
    if isinstance(label, float):
        return tidy_number(label)
    return label.strip() if isinstance(label, str) else label


def _number_or_text(text: str, number: float) -> Label:
    if not np.isfinite(number):
        return text
    return int(text) if text.lstrip("-").isdecimal() else tidy_number(number)
