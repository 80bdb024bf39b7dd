"""Between names and arcs at the boundary, and bit rows inside: row y is the set of y's parents."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from evo_bn.errors import InputError, unknown
from evo_bn.kernels.bits import to_flags, to_rows
from evo_bn.kernels.jit import Array

Arc = tuple[Hashable, Hashable]


class Names(Sequence[Hashable]):
    """The variables' names, by position."""

    def __init__(self, names: Sequence[Hashable]) -> None:
        self.names = tuple(names)
        # Settings from a command line or TOML spell a column named 0 as "0".
        self._indices: dict[Hashable, int] = {str(name): index for index, name in enumerate(self.names)}
        self._indices |= {name: index for index, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, position: Any) -> Any:
        return self.names[position]

    def index(self, name: Hashable) -> int:  # type: ignore[override]
        index = self._indices.get(name, self._indices.get(str(name)))
        if index is None:
            raise unknown("variable", name, self.names)
        return index

    def flags(self, arcs: Iterable[Arc]) -> Array:
        """Booleans [child, parent]."""
        flags = np.zeros((len(self.names),) * 2, bool)
        for parent, child in arcs:
            if self.index(child) == self.index(parent):
                raise InputError(f"An arc cannot join {child!r} to itself.")
            flags[self.index(child), self.index(parent)] = True
        return flags

    def rows(self, arcs: Iterable[Arc]) -> Array:
        return to_rows(self.flags(arcs))

    def arcs(self, rows: Array) -> tuple[Arc, ...]:
        parents, children = np.nonzero(to_flags(rows, len(self.names)).T)
        return tuple(
            (self.names[x], self.names[y]) for x, y in zip(parents.tolist(), children.tolist(), strict=True)
        )


def show_arcs(arcs: Iterable[Arc]) -> str:
    return ", ".join(f"{parent} -> {child}" for parent, child in arcs)
