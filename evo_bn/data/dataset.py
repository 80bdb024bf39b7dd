"""A table encoded for learning."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from evo_bn.counting.packing import Packed, pack
from evo_bn.data.prepare.settings import Preparation
from evo_bn.data.prepare.variables import Prepared, prepare
from evo_bn.data.read.column import MISSING
from evo_bn.data.read.source import read_columns
from evo_bn.data.read.table import Source
from evo_bn.data.recipe import Recipe
from evo_bn.errors import InputError

__all__ = ["MISSING", "Dataset"]


class Dataset:
    """A table encoded once, for any number of runs. It holds no scores.

    `table` is a DataFrame or a file's path, and the keywords are the fields of `Preparation`.
    """

    names: tuple[Hashable, ...]
    states: tuple[tuple[Hashable, ...], ...]
    codes: np.ndarray  # int16 [variable, row], read-only; MISSING where unobserved
    weights: np.ndarray | None  # float64 [row], read-only
    notes: tuple[str, ...]
    recipe: Recipe

    def __init__(self, table: Source, **settings: Any) -> None:
        self._fill(*_prepared(table, settings))
        if self.complete:
            _ = self.packed  # now, so that no run pays for it

    @classmethod
    def unpacked(cls, table: Source) -> Self:
        """Like `Dataset(table)`, for work without scores: the rows are packed only on demand."""
        return cls.assemble(*_prepared(table, {}))

    @classmethod
    def from_codes(
        cls,
        names: Sequence[Hashable],
        states: Sequence[Sequence[Hashable]],
        codes: ArrayLike,
        weights: ArrayLike | None = None,
    ) -> Self:
        """A dataset from a copy of `codes` [variable, row], which index each variable's states."""
        return cls.assemble(Recipe.for_states(names, states), _copied(codes), weights, ())

    @classmethod
    def assemble(
        cls, recipe: Recipe, codes: np.ndarray, weights: ArrayLike | None, notes: Sequence[str]
    ) -> Self:
        """A dataset that takes over `codes` without copying them."""
        dataset = cls.__new__(cls)
        dataset._fill(recipe, codes, weights, notes)
        return dataset

    def _fill(
        self, recipe: Recipe, codes: np.ndarray, weights: ArrayLike | None, notes: Sequence[str]
    ) -> None:
        """Every dataset is made here, so none reaches a kernel unchecked."""
        self.recipe, self.names, self.states, self.notes = recipe, recipe.names, recipe.states, tuple(notes)
        self.codes = _checked_codes(codes, recipe)
        self.weights = None if weights is None else _checked_weights(weights, self.rows)

    @property
    def rows(self) -> int:
        return self.codes.shape[1]

    @property
    def arities(self) -> np.ndarray:
        return np.array([len(labels) for labels in self.states], np.int64)

    @cached_property
    def complete(self) -> bool:
        return bool(self.codes.min() > MISSING)

    @cached_property
    def counted(self) -> bool:
        """Whether the weights say how often each row occurred. Scaled survey weights are fractions."""
        return self.weights is not None and not (self.weights % 1).any()

    @cached_property
    def packed(self) -> Packed:
        """The layouts for counting."""
        if not self.complete:
            raise InputError("Scores need a complete table: prepare it with missing='state' or 'drop'.")
        return pack(self.codes, self.arities, self.weights)

    def take(self, rows: Sequence[int] | np.ndarray | slice) -> Self:
        """The rows at these indices, or under this mask, with the same states and recipe."""
        try:
            chosen = np.arange(self.rows)[rows]
        except IndexError as error:
            raise InputError(f"Cannot take these rows: {error}.") from None
        weights = None if self.weights is None else self.weights[chosen]
        return self.assemble(self.recipe, self.codes.take(chosen, axis=1), weights, self.notes)

    def to_frame(self) -> pd.DataFrame:
        """The prepared rows as `category` columns."""
        variables = zip(self.names, self.states, self.codes, strict=True)
        return pd.DataFrame(
            {name: pd.Categorical.from_codes(codes, _as_index(labels)) for name, labels, codes in variables}
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy sent to a worker is rebuilt, so its arrays are read-only too.
        return self.assemble, (self.recipe, self.codes, self.weights, self.notes)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self.names):,} variables and {self.rows:,} rows>"


def _prepared(table: Source, settings: dict[str, Any]) -> Prepared:
    preparation = Preparation(**settings)
    return prepare(read_columns(table, preparation), preparation)


def _copied(codes: ArrayLike) -> np.ndarray:
    try:
        return np.array(codes, order="C")
    except ValueError:
        raise InputError("The codes must have the shape (variables, rows).") from None


def _as_index(labels: Sequence[Hashable]) -> pd.Index:
    """Left to itself, pandas would turn the 2 beside 1.5 into 2.0."""
    return pd.Index(labels, dtype=object if len(set(map(type, labels))) > 1 else None)


def _checked_codes(codes: np.ndarray, recipe: Recipe) -> np.ndarray:
    if codes.ndim != 2 or len(codes) != len(recipe.rules):
        raise InputError(f"The codes must have the shape ({len(recipe.rules)}, rows), not {codes.shape}.")
    if not codes.size:
        raise InputError("A dataset needs at least one variable and one row.")
    if codes.dtype.kind not in "iub":
        raise InputError(f"The codes must be integers, not {codes.dtype}.")
    for rule, low, high in zip(
        recipe.rules, codes.min(axis=1).tolist(), codes.max(axis=1).tolist(), strict=True
    ):
        if low < MISSING or high >= len(rule.states):
            bad = low if low < MISSING else high
            raise InputError(
                f"{rule.name!r} has the code {bad}, outside {MISSING} to {len(rule.states) - 1}."
            )
    return _read_only(np.ascontiguousarray(codes, np.int16))


def _checked_weights(given: ArrayLike, rows: int) -> np.ndarray:
    weights = np.asarray(given)
    if weights.shape != (rows,) or weights.dtype.kind not in "iufb":
        raise InputError(f"The weights must be {rows:,} numbers, one for each row.")
    weights = weights.astype(np.float64)
    if not (weights >= 0).all() or not 0 < weights.sum() < np.inf:
        raise InputError("The weights must be finite, not negative and not all zero.")
    return _read_only(weights)


def _read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array
