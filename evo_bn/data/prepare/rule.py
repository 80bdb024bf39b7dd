"""How one column's cells become state codes, for the training rows and for new ones alike."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, get_args

import numpy as np

from evo_bn.data.labels import Label, identity
from evo_bn.data.limits import MAX_LAGS, check_states
from evo_bn.data.read.column import MISSING, Column, Part
from evo_bn.data.read.dates import parse_dates
from evo_bn.data.read.numbers import parse_bounds
from evo_bn.errors import InputError

UNSEEN = -2
Reads = Literal["labels", "numbers", "dates"]
Kind = Literal["categorical", "ordinal", "numeric"]
_READS, _KINDS = get_args(Reads), get_args(Kind)


@dataclass(frozen=True)
class Rule:
    """The states are the bins (if any), then the labels, then the pool and the state of empty cells."""

    name: Label
    states: tuple[Label, ...]
    reads: Reads = "labels"  # numbers and dates are cut into bins
    cuts: tuple[float, ...] = ()  # each bin's upper end, included; dates in seconds since 1970
    pool_state: int = MISSING  # takes every other label, so that the rare ones need not be stored
    empty_state: int = MISSING
    markers: tuple[str, ...] = ()  # cells that count as empty
    keep_case: bool = False
    day_first: bool | None = None
    kind: Kind = "categorical"  # an ordinal variable's order is that of its states
    unit: str = ""  # dropped from the cells
    part: Part | None = None  # where a tick box comes from
    lag: int = 0  # the steps by which the variable looks back
    objects: tuple[Hashable, ...] = ()  # the states as they were given, if some were intervals or the like

    def __post_init__(self) -> None:
        check_states(self.name, len(self.states))
        if not self.states or min(len(set(self.states)), len(set(map(str, self.states)))) < len(self.states):
            raise InputError(f"The states of {self.name!r} must be distinct, and at least one.")
        if not all(
            issubclass(kind, Label) for kind in set(map(type, (self.name, *self.states, *self.markers)))
        ):
            raise InputError(f"The name and labels of {self.name!r} must be text, numbers or booleans.")
        named = (self.pool_state, self.empty_state, len(self.cuts))
        if not all(type(state) is int and MISSING <= state < len(self.states) for state in named):
            raise InputError(f"The rule for {self.name!r} refers to a state that it does not have.")
        known = self.reads in _READS and self.kind in _KINDS
        if not known or not all(low < high for low, high in pairwise((-np.inf, *self.cuts))):
            raise InputError(f"The rule for {self.name!r} needs a known kind and rising cuts.")
        if (
            type(self.lag) is not int
            or not 0 <= self.lag <= MAX_LAGS
            or type(self.unit) is not str
            or len(self.labels) != len(self.states)
        ):
            raise InputError(f"The rule for {self.name!r} has a bad lag, unit or list of objects.")

    @property
    def labels(self) -> tuple[Hashable, ...]:
        """The states as they were given, for the tables that go back to the user."""
        return self.objects or self.states

    @property
    def present_name(self) -> Label:
        """The name without its lag."""
        return str(self.name).removesuffix(f"_lag{self.lag}") if self.lag else self.name

    def lagged(self, lag: int) -> Rule:
        return replace(self, name=f"{self.name}_lag{lag}", lag=lag)

    def codes(self, column: Column, day_first: bool | None = None) -> np.ndarray:
        """The code of each of the column's distinct values; UNSEEN for one that is no state."""
        codes = np.full(len(column.values), UNSEEN, np.int16)
        if self.reads != "labels":
            sizes = self._sizes(column, day_first)
            known = ~np.isnan(sizes)
            codes[known] = np.searchsorted(self.cuts, sizes[known])
        codes[column.among(self.markers) | column.blank] = self.empty_state
        # Text is tried as it stands, then as a number: 1,5 finds the state 1.5.
        for read in (column.spellings if self.keep_case else column.labels, column.numbers_or_text):
            if len(rest := (codes == UNSEEN).nonzero()[0]):
                codes[rest] = self._look_up(read(rest))
        return codes

    def numbers(self, column: Column, day_first: bool | None = None) -> np.ndarray:
        """Each distinct value as a finite number, or NaN. The cell `<5` is just below 5."""
        numbers = self._sizes(column, day_first)
        if self.reads != "dates" and column.holds_text and np.isnan(numbers).any():
            bins = self.states[: len(self.cuts) + 1] if self.reads == "numbers" else ()
            bounds = np.isnan(numbers) & ~column.among(tuple(map(str, bins)))
            numbers = np.where(bounds, parse_bounds(column.text, column.decimal), numbers)
        return np.where(np.isfinite(numbers) & ~column.among(self.markers), numbers, np.nan)

    def _sizes(self, column: Column, day_first: bool | None) -> np.ndarray:
        if self.reads != "dates":
            return column.amounts
        return parse_dates(column, self.day_first if day_first is None else day_first)[0]

    def _look_up(self, labels: list[Label]) -> list[int]:
        known = [(label, code) for code, label in enumerate(self.states)]
        # The exact spelling comes first, because declared states may differ in nothing but case.
        exact = {str(label): code for label, code in known}
        if all(str(label) in exact for label in labels):
            return [exact[str(label)] for label in labels]
        alike = {identity(label, self.keep_case): code for label, code in reversed(known)}
        return [exact.get(str(label), alike.get(identity(label, self.keep_case), UNSEEN)) for label in labels]
