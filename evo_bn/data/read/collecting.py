"""Gathering a long text file's columns of numbers block by block, so that their text is never held whole."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evo_bn.data.labels import MANY
from evo_bn.data.read.column import Column, narrowed
from evo_bn.data.read.measurements import FRACTION, WHOLE, Measurements
from evo_bn.data.read.numbers import PLAIN_NUMBER, possible_decimal_marks
from evo_bn.data.read.text import Text, as_mask, matches

_PATTERNS = {FRACTION: f"-?{PLAIN_NUMBER}", WHOLE: "-?[0-9]{1,15}"}
_LONG_INTEGER = "-?[1-9][0-9]{4,14}"  # Shorter ones repeat so much that they take less room as text.


class Collector:
    """The cells of the `head` keep their text, as do all that are no plain numbers."""

    def __init__(self, stand_in: str, head: Sequence[str]) -> None:
        self._stand_in, self._verbatim = stand_in, len(head)
        self._numbers = bytearray()  # Unlike an array, it grows in place.
        self._rows_with_text: list[np.ndarray] = []
        self._texts = [pa.array([stand_in], pa.large_string())]
        first = pa.array(["", *head], pa.large_string())
        self._words = first.filter(~matches(first, _PATTERNS[stand_in]))  # the latest cells of no number

    @classmethod
    def of(cls, head: Sequence[str]) -> Collector | None:
        """None unless the column's first cells are many different numbers, with a sure decimal point."""
        if len(distinct := set(head)) <= MANY:
            return None
        text = pa.array(distinct, pa.large_string())
        if matches(text, _LONG_INTEGER).sum() > MANY and not matches(text, "0[0-9]+|.*[0-9][.,].*").any():
            return cls(WHOLE, head)
        if matches(text, _PATTERNS[FRACTION]).sum() > MANY and possible_decimal_marks(text) == ".":
            return cls(FRACTION, head)
        return None

    def add(self, cells: Text) -> None:
        try:
            numbers = self._parsed(cells, as_mask(pc.is_in(cells, self._words)))
        except pa.ArrowInvalid:
            words = ~matches(cells, _PATTERNS[self._stand_in])
            numbers, self._words = self._parsed(cells, words), cells.filter(words).unique()
        has_text = ~np.isfinite(numbers)
        start = len(self._numbers) // numbers.itemsize
        has_text[: max(self._verbatim - start, 0)] = True
        self._numbers += numbers.data
        if has_text.any():
            self._rows_with_text.append((start + np.flatnonzero(has_text)).astype(np.uint32))
            self._texts.append(cells.filter(has_text))

    def _parsed(self, cells: Text, words: np.ndarray) -> np.ndarray:
        cells = pc.if_else(words, None, cells) if words.any() else cells
        numbers = cells.cast(pa.int64()) if self._stand_in == WHOLE else cells
        return numbers.cast(pa.float64()).to_numpy(zero_copy_only=False)

    def column(self) -> Column:
        texts = pa.concat_arrays(self._texts).dictionary_encode()
        numbers = np.frombuffer(self._numbers)
        positions = narrowed(np.zeros(len(numbers), np.int8), len(texts.dictionary))
        positions[np.concatenate(self._rows_with_text)] = texts.indices.to_numpy()[1:]
        return Measurements("", texts.dictionary, positions, numbers=numbers)
