"""A numeric variable's own distribution: the map to normal scores and back, and its bins."""

from functools import cached_property
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, model_validator

from evo_bn.special import ndtr, ndtri

_ATOM_SHARE = 0.1  # A value this common has a probability of its own, as zero often has.
_ATOM_ROWS = 5
_MOST_KNOTS = 25
_SHARED_ROWS = 3  # An extreme of fewer rows would give them away.


class Stored(BaseModel):
    """Checked as it is read from JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Scale(Stored):
    """Without knots the scores are standardised numbers. With them, they are linear between the knots."""

    mean: float
    spread: float = Field(gt=0)
    knots: tuple[float, ...] = ()
    # Each knot's scores. An atom spans a stretch of them; for other knots both are the same.
    below: tuple[float, ...] = ()
    above: tuple[float, ...] = ()
    whole: bool = False  # whether all numbers are whole
    levels: tuple[float, ...] = ()  # the number in each bin, if the states are numbers themselves
    cuts: tuple[float, ...] = ()  # each bin's upper end
    codes: tuple[NonNegativeInt, ...] = (0,)  # each bin's state

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not len(self.knots) == len(self.below) == len(self.above) or len(self.codes) != len(self.cuts) + 1:
            raise ValueError("its lists differ in length")
        if len(self.levels) not in (0, len(self.codes)):
            raise ValueError("it needs a level for each bin")
        if any((np.diff(rising) < 0).any() for rising in (self.cuts, *self._curve)):
            raise ValueError("its knots and cuts must rise")
        return self

    @cached_property
    def straight(self) -> Self:
        """The scale that only standardises."""
        return type(self)(**self.model_dump(exclude={"knots", "below", "above"}))

    @cached_property
    def has_atoms(self) -> bool:
        return self.below != self.above

    @cached_property
    def _curve(self) -> tuple[np.ndarray, np.ndarray]:
        return np.repeat(self.knots, 2), np.column_stack([self.below, self.above]).ravel()

    @cached_property
    def _slopes(self) -> np.ndarray:
        """Of the scores before, between and after the knots. A long tail goes on as gently as it ended."""
        between = np.subtract(self.below[1:], self.above[:-1]) / np.diff(self.knots) * self.spread
        first, last = np.clip(between[[0, -1]], 0.05, 1) if len(between) else (1.0, 1.0)
        return np.array([first, *np.maximum(between, 1e-3), last]) / self.spread

    def numbers(self, scores: np.ndarray) -> np.ndarray:
        """With knots, these stay within the range of the training rows."""
        return np.interp(scores, *self._curve[::-1]) if self.knots else self.mean + self.spread * scores

    def stretch(self, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The lowest and the highest score that give each number. They differ only at an atom."""
        if not self.knots:
            return ((numbers - self.mean) / self.spread,) * 2
        beyond = numbers - np.clip(numbers, self.knots[0], self.knots[-1])
        low = high = np.interp(numbers, *self._curve) + beyond * self._slopes[np.where(beyond > 0, -1, 0)]
        for knot, below, above in zip(self.knots, self.below, self.above, strict=True):
            if below < above:
                low = np.where(numbers == knot, -np.inf if knot == self.knots[0] else below, low)
                high = np.where(numbers == knot, np.inf if knot == self.knots[-1] else above, high)
        return low, high

    def scores(self, numbers: np.ndarray) -> np.ndarray:
        low, high = self.stretch(numbers)
        return np.where(low < high, ndtri((ndtr(low) + ndtr(high)) / 2), low) if self.has_atoms else low

    def log_slope(self, numbers: np.ndarray) -> np.ndarray:
        """Of the scores against the numbers, which turns a density of scores into one of numbers."""
        stretches = np.searchsorted(self.knots, numbers) + (numbers == self.knots[0]) if self.knots else 0
        return np.log(self._slopes)[stretches]

    def scores_between(self, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The scores that give a number above `low` and at most `high`."""
        ends = np.array(np.broadcast_arrays(low, high), float)
        if self.levels:
            ends = self.edges[np.searchsorted(self.levels, ends, "right")]
        elif self.whole:
            ends = np.floor(ends) + 0.5
        scores = self.stretch(ends)[1]
        if self.knots:
            scores = np.select([ends < self.knots[0], ends >= self.knots[-1]], [-np.inf, np.inf], scores)
        return scores[0], scores[1]

    @cached_property
    def edges(self) -> np.ndarray:
        """The ends of the bins, from −∞ to ∞."""
        return np.array([-np.inf, *self.cuts, np.inf])

    def ends(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those of each state's bin; infinite for a code that is no bin."""
        matches = np.equal.outer(codes, self.codes)
        bins, found = matches.argmax(axis=-1), matches.any(axis=-1)
        return np.where(found, self.edges[bins], -np.inf), np.where(found, self.edges[bins + 1], np.inf)

    def snapped(self, numbers: np.ndarray) -> np.ndarray:
        """The nearest numbers of the kind that the column holds."""
        if self.levels:
            return np.take(self.levels, np.searchsorted(self.cuts, numbers))
        return np.round(numbers) + 0.0 if self.whole else numbers

    def states(self, numbers: np.ndarray) -> np.ndarray:
        return np.take(self.codes, np.searchsorted(self.cuts, self.snapped(numbers)))


def fit_scale(
    numbers: np.ndarray, codes: np.ndarray, weights: np.ndarray, cuts: tuple[float, ...] | None
) -> Scale:
    """From finite numbers. Without `cuts`, each number is a state of its own."""
    values, positions = np.unique(numbers, return_inverse=True)
    mass, own_codes = np.bincount(positions, weights), np.empty(len(values), int)
    own_codes[positions] = codes
    levels: list[float] = []
    if cuts is None and (known := own_codes >= 0).any():
        levels, states = values[known].tolist(), own_codes[known].tolist()
        cuts = tuple(np.convolve(levels, [0.5, 0.5])[1:-1])
    else:
        states = list(range(len(cuts or ()) + 1))
    size = float(np.abs(values).max(initial=0)) or 1.0  # keeps squares from overflowing
    mean = np.average(values / size, weights=mass) if len(values) else 0.0
    variance = np.average((values / size - mean) ** 2, weights=mass) if len(values) > 1 else 0.0
    return Scale(
        mean=mean * size,
        spread=(np.sqrt(variance) or 1.0) * size,
        whole=bool((values == np.rint(values)).all()),
        levels=tuple(levels),
        cuts=cuts or (),
        codes=tuple(states),
        **(_knots(values, mass, cuts or ()) if len(values) else {}),
    )


def _knots(values: np.ndarray, mass: np.ndarray, cuts: tuple[float, ...]) -> dict:
    """The atoms, and quantiles at even steps of the score."""
    total = mass.sum()
    shares, upto = mass / total, mass.cumsum() / total
    least = min(0.5 / max(total, len(values)), 0.25)
    before = np.append(0, upto[:-1])
    middle = np.clip((before + upto) / 2, least, 1 - least)
    atoms = (shares >= _ATOM_SHARE) & (mass >= _ATOM_ROWS) | (len(values) == 1)
    steps = np.linspace(ndtri(middle[0]), ndtri(middle[-1]), int(np.clip(total ** (1 / 3), 4, _MOST_KNOTS)))
    inner = np.searchsorted(middle, ndtr(steps[1:-1])).clip(max=len(values) - 1)
    chosen = np.union1d(inner, [0, len(values) - 1, *np.flatnonzero(atoms)])
    ends = np.where(atoms[chosen], [before[chosen], upto[chosen]], middle[chosen])
    below, above = ndtri(ends.clip(least, 1 - least)).tolist()
    knots = values[chosen]
    for end, sign in ((0, -1), (-1, 1)):
        if mass[end] < _SHARED_ROWS:
            knots[end] = sign * _rounded_down(sign * knots[end], sign * np.append(knots, cuts)) + 0.0
    return {"knots": knots.tolist(), "below": below, "above": above}


def _rounded_down(extreme: float, marks: np.ndarray) -> float:
    """A round number, at most a tenth of the way to the next mark below."""
    if not (room := extreme / 10 - marks[marks < extreme].max(initial=-np.inf) / 10) < np.inf:
        return extreme
    step = max(size for size in np.multiply([0.5, 1, 2, 5], 10 ** np.floor(np.log10(room))) if size <= room)
    return min(np.floor(extreme / step) * step, extreme)
