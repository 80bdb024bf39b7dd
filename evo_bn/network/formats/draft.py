"""A network as a file spells it: all names are text, and nothing is checked yet."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pandas as pd

from evo_bn.errors import InputError, unknown
from evo_bn.network.checks import checked_labels, table_shapes

_MOST_WORDS = 12  # in a bare name that stands among others


@dataclass
class Draft:
    """What readers fill and writers print. A table's axes are the parents in order, then the variable."""

    states: dict[str, Sequence[str]] = field(default_factory=dict)
    parents: dict[str, Sequence[str]] = field(default_factory=dict)
    tables: dict[str, np.ndarray] = field(default_factory=dict)
    cuts: dict[str, tuple[float, ...]] = field(default_factory=dict)  # where states are intervals
    legend: str = ""  # what the format cannot hold, for a comment
    notes: list[str] = field(default_factory=list)  # what the user should know about a written file
    _codes: dict[str, dict[str, int]] = field(default_factory=dict)

    def add_variable(self, name: str, states: Sequence[str]) -> None:
        if name in self.states:
            raise InputError(f"The variable {name!r} is declared twice.")
        if not 0 < len(states) == len(set(states)):
            checked_labels(states, f"states of {name!r}")  # says what is wrong
        self.states[name] = states

    def add_parents(self, name: str, parents: Sequence[str]) -> None:
        for member in (name, *parents):
            if member not in self.states:
                raise unknown("variable", member, self.states)
        if name in self.parents:
            raise InputError(f"The variable {name!r} has two tables.")
        self.parents[name] = parents

    def declared(self, words: Sequence[str]) -> list[str]:
        """The names that these words spell, longest first. bnlearn puts no quotes around `M. Work`."""
        if " ".join(words) in self.states:
            return [" ".join(words)]
        names, start = [], 0
        while start < len(words):
            ends = range(min(len(words), start + _MOST_WORDS), start, -1)
            end = next((end for end in ends if " ".join(words[start:end]) in self.states), start + 1)
            names.append(" ".join(words[start:end]))
            start = end
        return names

    def codes(self, name: str) -> dict[str, int]:
        """The position of each of a variable's states."""
        if name not in self._codes:
            self._codes[name] = {state: code for code, state in enumerate(self.states[name])}
        return self._codes[name]

    def parent_positions(self) -> list[list[int]]:
        positions = {name: position for position, name in enumerate(self.states)}
        for name in self.states:
            if name not in self.parents:
                raise InputError(f"The variable {name!r} has no table.")
        return [[positions[parent] for parent in self.parents[name]] for name in self.states]

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Each table's shape, or a refusal if they are too large."""
        shapes = table_shapes(list(self.states), list(self.states.values()), self.parent_positions())
        return dict(zip(self.states, shapes, strict=True))

    def printed_tables(self) -> dict[str, tuple[str, ...]]:
        """Each table's cells as text, in digits that read back exactly."""
        # Printing a float is slow, and tables repeat their values.
        positions, values = pd.factorize(np.concatenate([table.ravel() for table in self.tables.values()]))
        cells = iter(np.array(list(map(_digits, values.tolist())), object)[positions].tolist())
        return {name: tuple(islice(cells, table.size)) for name, table in self.tables.items()}


def _digits(value: float) -> str:
    """Without an exponent, which some readers refuse."""
    return np.format_float_positional(value, trim="0") if "e" in (text := repr(value)) else text


def slots(count: int, separator: str = " ") -> str:
    """A template for so many printed cells."""
    return separator.join(["%s"] * count)


def numbers(text: str, shape: Sequence[int], name: str) -> np.ndarray:
    """Numbers separated by spaces or commas, as part of `name`'s table."""
    return number_rows([text], math.prod(shape), name).reshape(shape)


def number_rows(texts: Sequence[str], width: int, name: str) -> np.ndarray:
    rows = [text.replace(",", " ").split() for text in texts]
    for row in rows:
        if len(row) != width:
            raise InputError(f"The table of {name!r} has {len(row):,} values where it needs {width:,}.")
    try:
        return np.array(rows, np.float64)
    except ValueError as error:
        raise InputError(f"The table of {name!r} holds more than numbers: {str(error)[:80]}.") from None


def not_a_bayesian_network(name: str, kind: str) -> InputError:
    return InputError(f"{name!r} is a {kind} node, so this is not a discrete Bayesian network.")
