"""A column as its distinct values and each row's position among them.

All decisions look at the distinct values only, so their cost does not grow with the rows.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_complex_dtype, is_datetime64_any_dtype, is_numeric_dtype

from evo_bn.data.escaping import unescape
from evo_bn.data.labels import Label, as_label, number_in, tidy_number
from evo_bn.data.numbers import parse_amounts, parse_numbers

MISSING = -1
TEXT = pd.StringDtype("pyarrow")


@dataclass(frozen=True, eq=False)
class Column:
    name: Label
    values: pd.Series  # the distinct values
    positions: np.ndarray  # [row] index into `values`; MISSING for a null
    declared: bool = False  # `values` are the categories of a `category` column
    untyped: bool = False  # from a file that holds only text, so the text 1 is the number 1
    decimal: str = "."

    @classmethod
    def of(cls, name: Label, cells: pd.Series, untyped: bool = False) -> Self:
        if isinstance(cells.dtype, pd.CategoricalDtype):
            return cls(name, pd.Series(cells.cat.categories), cells.cat.codes.to_numpy(), declared=True)
        if cells.dtype == object and pd.api.types.infer_dtype(cells) not in ("string", "boolean"):
            cells = cells.map(as_label, na_action="ignore")  # Lists and the like cannot be hashed.
        positions, values = pd.factorize(cells)
        distinct = pd.Series(values).infer_objects()
        return cls(name, distinct, narrowed(positions, len(values)), untyped=untyped)

    def take(self, rows: np.ndarray | slice) -> Self:
        """These rows, without the undeclared values that no longer occur."""
        taken = replace(self, positions=self.positions[rows])
        if self.declared or (occurs := taken.tally()[:-1] > 0).all():
            return taken
        positions = taken.spread(np.cumsum(occurs, dtype=self.positions.dtype) - 1, MISSING)
        return replace(self, values=self.values[occurs].reset_index(drop=True), positions=positions)

    def tally(self, counts: np.ndarray | None = None) -> np.ndarray:
        """The number of rows with each value, followed by the number of nulls."""
        shifted = np.add(self.positions, 1, dtype=np.intp)
        return np.roll(np.bincount(shifted, counts, len(self.values) + 1), -1)

    def spread(self, per_value: np.ndarray, for_null: float) -> np.ndarray:
        """Turn an entry per distinct value into an entry per row."""
        return np.append(per_value, np.array(for_null, per_value.dtype)).take(self.positions)

    @property
    def holds_numbers(self) -> bool:
        dtype = self.values.dtype
        return is_numeric_dtype(dtype) and not is_bool_dtype(dtype) and not is_complex_dtype(dtype)

    @property
    def holds_dates(self) -> bool:
        return is_datetime64_any_dtype(self.values.dtype)

    @property
    def holds_text(self) -> bool:
        return not (self.holds_numbers or self.holds_dates)

    @cached_property
    def text(self) -> pd.Series:
        """Each value as text, without the spaces around it."""
        return self.values.astype(TEXT).str.strip()

    @cached_property
    def blank(self) -> np.ndarray:
        """Which values are empty or only spaces."""
        if self.declared or not self.holds_text:
            return np.zeros(len(self.values), bool)
        return (self.text == "").to_numpy(bool)

    @cached_property
    def amounts(self) -> np.ndarray:
        """Each value as a float, or NaN."""
        if self.holds_numbers and self.values.dtype != np.float32:
            return self.values.to_numpy(float)
        return parse_amounts(self.text, self.decimal)

    def empty_rows(self) -> np.ndarray:
        return self.spread(self.blank, True)

    def has_empty_cells(self) -> bool:
        return bool(self.blank.any() or self.positions.min() == MISSING)

    def among(self, markers: tuple[str, ...]) -> np.ndarray:
        """Which values are one of the markers; the marker -99 also finds -99.0."""
        numbers = [number for marker in markers if (number := number_in(marker)) is not None]
        found = np.isin(self.amounts, numbers) if numbers else np.zeros(len(self.values), bool)
        return found if self.holds_numbers or not markers else found | self.text.isin(markers).to_numpy(bool)

    def labels(self, chosen: np.ndarray) -> list[Label]:
        """The chosen values as labels, each keeping its type. A file's text is numbers if all of it is."""
        if not self.untyped:
            labels = list(map(as_label, self.values.array[chosen]))
            return labels if self.declared else list(map(_tidy, labels))
        text = unescape(self.text.iloc[chosen]).tolist()
        if np.isnan(self.amounts[chosen]).any() or any(
            cell[0] == "0" and cell[1:2].isdigit() for cell in text
        ):
            return text  # Codes such as 007 keep their zeros.
        numbers = self.numbers_or_text(chosen)
        return text if any(isinstance(number, str) for number in numbers) else numbers

    def numbers_or_text(self, chosen: np.ndarray) -> list[Label]:
        text = self.text.iloc[chosen]
        return list(map(_number_or_text, text.tolist(), parse_numbers(text, self.decimal).tolist()))


def narrowed(positions: np.ndarray, values: int) -> np.ndarray:
    """Positions in the smallest signed type that holds them: most columns need a byte a row."""
    return positions.astype(np.min_scalar_type(-values - 1))


def _tidy(label: Label) -> Label:
    if isinstance(label, float):
        return tidy_number(label)
    return label.strip() if isinstance(label, str) else label


def _number_or_text(text: str, number: float) -> Label:
    if not np.isfinite(number):
        return text
    return int(text) if text.lstrip("-").isdecimal() else tidy_number(number)
