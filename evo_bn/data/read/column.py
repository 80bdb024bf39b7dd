"""A column as its distinct values and each row's position among them.

All decisions look at the distinct values only, so their cost does not grow with the rows.
"""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evo_bn.data.escaping import unescape
from evo_bn.data.labels import MANY, Label, as_label, number_in, tidy_number
from evo_bn.data.read.numbers import parse_amounts, parse_numbers
from evo_bn.data.read.text import Text, are_among, contains

MISSING = -1
_ROWS_IN_CACHE = 1 << 15
_FEW_VALUES = 8  # A quick pass for each beats `np.bincount`.
_ENDS_LIKE_NUMBER = re.compile(r"(?!0[0-9]).*[0-9.,]")  # Codes such as 007 keep their zeros.
TEXT_DTYPE = pd.StringDtype("pyarrow")


class Part(NamedTuple):
    """One of several answers in the cells of another column."""

    source: Label
    separator: str
    answer: str


@dataclass(frozen=True, eq=False)
class Column:
    name: Label
    values: pd.Index | Text  # the distinct values; Text from a CSV file or a workbook
    positions: np.ndarray  # [row] index into `values`; MISSING for a null
    declared: bool = False  # `values` are the categories of a `category` column
    ordered: bool | None = False  # whether their order means something; None if it may
    decimal: str = "."
    unit: str = ""  # which the cells had, and `values` have lost
    part: Part | None = None
    originals: pd.Series | None = None  # a DataFrame's objects, where `values` hold only their text
    known_tally: np.ndarray | None = None  # from `take`, which has to count the rows anyway
    # Deciding on a rule and applying it ask the same questions.
    _marked: dict[tuple[str, ...], np.ndarray] = field(default_factory=dict, init=False)
    _labels: dict[bytes, list[Label]] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, name: Label, cells: pd.Series) -> Self:
        if isinstance(cells.dtype, pd.CategoricalDtype):
            return cls(name, cells.dtype.categories, cells.array.codes, True, bool(cells.dtype.ordered))
        originals = None
        if cells.dtype == object and pd.api.types.infer_dtype(cells) not in ("string", "boolean"):
            # Lists and the like cannot be hashed.
            originals, cells = cells, cells.map(as_label, na_action="ignore")
            originals = originals[~cells.duplicated().to_numpy() & cells.notna().to_numpy()]
        positions, values = pd.factorize(cells)
        return cls(name, values.infer_objects(), narrowed(positions, len(values)), originals=originals)

    @classmethod
    def of_text(cls, cells: pa.DictionaryArray) -> Self:
        """A file's column, which has no name yet."""
        values = cells.dictionary
        return cls("", values, narrowed(cells.indices.to_numpy(), len(values)))

    def take(self, rows: np.ndarray | slice) -> Column:
        """These rows, without the undeclared values that no longer occur."""
        taken = replace(self, positions=self.positions[rows], known_tally=None)
        if self.declared:
            return taken
        tally = taken.tally()
        occurs = tally[:-1] > 0
        return replace(
            self,
            values=self.values.take(occurs.nonzero()[0]),
            positions=taken.spread(occurs.cumsum(dtype=self.positions.dtype) - 1, MISSING),
            known_tally=np.concatenate([tally[:-1][occurs], tally[-1:]]),
        )

    def tally(self, counts: np.ndarray | None = None) -> np.ndarray:
        """The number of rows with each value, followed by the number of nulls."""
        return self._plain_tally if counts is None else self._count(counts)

    @cached_property
    def _plain_tally(self) -> np.ndarray:
        return self._count(None) if self.known_tally is None else self.known_tally

    def _count(self, counts: np.ndarray | None) -> np.ndarray:
        if counts is None and len(self.values) <= _FEW_VALUES:
            every = *range(len(self.values)), MISSING
            return np.array([np.count_nonzero(self.positions == at) for at in every], float)
        tally = np.zeros(len(self.values) + 1)
        step = max(_ROWS_IN_CACHE, len(tally))
        for start in range(0, len(self.positions), step):
            rows = slice(start, start + step)
            shifted = np.add(self.positions[rows], 1, dtype=np.intp)
            tally += np.bincount(shifted, None if counts is None else counts[rows], len(tally))
        return np.concatenate([tally[1:], tally[:1]])

    def spread(self, per_value: np.ndarray, for_null: float) -> np.ndarray:
        """Turn an entry per distinct value into an entry per row."""
        return np.concatenate([per_value, np.array([for_null], per_value.dtype)]).take(self.positions)

    def row_amounts(self, amounts: np.ndarray) -> np.ndarray:
        """`spread`, for the values' numbers."""
        return self.spread(amounts, np.nan)

    def distinct(
        self, amounts: np.ndarray, counts: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The finite ones among the values' numbers, in rising order, and their rows."""
        tally = self.tally(counts)[:-1]
        finite = np.isfinite(amounts) & (tally > 0)
        sizes, positions = np.unique(amounts[finite], return_inverse=True)
        return sizes, np.bincount(positions, tally[finite])

    @property
    def unlisted(self) -> int:
        """The cells whose number has no entry of its own in `values`."""
        return 0

    @cached_property
    def span(self) -> tuple[float, float]:
        """The least and the greatest number."""
        return np.fmin.reduce(self.amounts, initial=np.inf), np.fmax.reduce(self.amounts, initial=-np.inf)

    def spelled_out(self, markers: tuple[str, ...] | None = None) -> Column:
        """The column with an entry in `values` for each cell, or at least for these markers."""
        return self

    @property
    def untyped(self) -> bool:
        """Whether the column is from a file that holds only text, so that the text 1 is the number 1."""
        return isinstance(self.values, pa.Array)

    @property
    def holds_numbers(self) -> bool:
        return not self.untyped and self.values.dtype.kind in "iuf"

    @property
    def holds_dates(self) -> bool:
        return not self.untyped and self.values.dtype.kind == "M"

    @cached_property
    def holds_text(self) -> bool:
        return not (self.holds_numbers or self.holds_dates)

    @cached_property
    def text(self) -> Text:
        """Each value as text, without the spaces around it."""
        return pc.utf8_trim_whitespace(self.values if self.untyped else as_text(self.values))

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

    def amount(self, row: int) -> float:
        return np.nan if self.positions[row] == MISSING else self.amounts[self.positions[row]]

    def recurs(self, row: int) -> bool:
        return bool(np.count_nonzero(self.positions == self.positions[row]) > 1)

    def empty_rows(self) -> np.ndarray:
        return self.spread(self.blank, True)

    @cached_property
    def has_empty_cells(self) -> bool:
        return bool(self.blank.any() or self.positions.min() == MISSING)

    def among(self, markers: tuple[str, ...]) -> np.ndarray:
        """Which values are one of the markers; the marker -99 also finds -99.0."""
        if markers not in self._marked:
            numbers = numeric_markers(markers)
            found = np.isin(self.amounts, numbers) if numbers else np.zeros(len(self.values), bool)
            if markers and self.holds_text:
                found |= are_among(self.text, markers)
            self._marked[markers] = found
        return self._marked[markers]

    def labels(self, chosen: np.ndarray) -> list[Label]:
        """The chosen values as labels, each keeping its type. A file's text is numbers if all of it is."""
        if (key := chosen.tobytes()) not in self._labels:
            self._labels[key] = self._read_labels(chosen)
        return self._labels[key]

    def _read_labels(self, chosen: np.ndarray) -> list[Label]:
        if not self.untyped:
            values = self.values.to_numpy(object) if self.holds_text else self.values.array
            labels = list(map(as_label, values[chosen]))
            return labels if self.declared else list(map(_tidy, labels))
        cells = tuple(self.text.take(chosen).tolist())
        return list((_usual_labels if len(cells) <= MANY else _text_labels)(cells, self.decimal))

    def objects(self) -> dict[Label, Hashable]:
        """The values that are no labels themselves, such as intervals, by the text that stands for them."""
        given = self.values if self.originals is None else self.originals
        if self.untyped or self.holds_numbers or isinstance(given.dtype, pd.StringDtype):
            return {}
        pairs = ((as_label(value), value) for value in given if pd.api.types.is_hashable(value))
        return {
            text: value
            for text, value in pairs
            if type(text) is str and not isinstance(value, str | float | int)
        }

    def spellings(self, chosen: np.ndarray) -> list[Any]:
        """The chosen values as their file spells them."""
        return unescape(self.text.take(chosen)).tolist() if self.untyped else self.labels(chosen)

    def numbers_or_text(self, chosen: np.ndarray) -> list[Label]:
        return _numbers_or_text(self.text.take(chosen), self.decimal)


def as_text(values: pd.Index) -> Text:
    if values.dtype.kind in "iuf":
        return pa.array(values.to_numpy()).cast(pa.large_string())
    strings = values.array if isinstance(values.dtype, pd.StringDtype) else values.array.astype(TEXT_DTYPE)
    text = pa.array(strings, pa.large_string())
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def any_contains(columns: Sequence[Column], pattern: str) -> bool:
    """Whether any value has the pattern in it. One call serves all columns, since each call compiles it."""
    return bool(columns and contains(pa.concat_arrays([column.text for column in columns]), pattern).any())


def containing(columns: Sequence[Column], pattern: str, first: int) -> list[Column]:
    """The columns that have the pattern in one of their `first` values, found in one call."""
    texts = [column.text[:first] for column in columns]
    owners = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    return (
        [columns[at] for at in np.unique(owners[contains(pa.concat_arrays(texts), pattern)])] if texts else []
    )


def narrowed(positions: np.ndarray, values: int) -> np.ndarray:
    """Positions in the smallest signed type that holds them: most columns need a byte a row."""
    return positions.astype(np.min_scalar_type(-values - 1))


@lru_cache(maxsize=16)
def numeric_markers(markers: tuple[str, ...]) -> list[Label]:
    return [number for marker in markers if (number := number_in(marker)) is not None]


def _text_labels(cells: tuple[str, ...], decimal: str) -> list[Label]:
    text = pa.array(cells, pa.large_string())
    if all(_ENDS_LIKE_NUMBER.fullmatch(cell) for cell in cells):
        numbers = _numbers_or_text(text, decimal)
        if not any(isinstance(number, str) for number in numbers):
            return numbers
    return unescape(text).tolist()


_usual_labels = lru_cache(maxsize=256)(_text_labels)  # A wide table's columns have the same few.


def _numbers_or_text(text: Text, decimal: str) -> list[Label]:
    return list(map(_number_or_text, text.tolist(), parse_numbers(text, decimal).tolist(), strict=True))


def _tidy(label: Label) -> Label:
    if isinstance(label, float):
        return tidy_number(label)
    return label.strip() if isinstance(label, str) else label


def _number_or_text(text: str, number: float) -> Label:
    if not np.isfinite(number):
        return text
    return int(text) if text.lstrip("-").isdecimal() else tidy_number(number)
