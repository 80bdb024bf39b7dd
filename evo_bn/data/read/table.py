"""A table as it was read: named columns, with nothing decided about them yet."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from evo_bn.data.labels import Label, identity, listed
from evo_bn.data.read.column import Column
from evo_bn.errors import InputError, unknown

Source = pd.DataFrame | str | os.PathLike[str]


class Known(NamedTuple):
    """What the training table settles for new rows."""

    units: Mapping[str, str]  # by each column's `name_key`; empty for none
    decimal: str | None
    keeps_spelling: bool


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    separator: str = ","
    decimal: str | None = None
    lines: tuple[int, ...] = ()  # in a text file or sheet, where its first rows with cells are

    @property
    def rows(self) -> int:
        return len(self.columns[0].positions)

    @property
    def names(self) -> list[Label]:
        return [column.name for column in self.columns]

    def match(self, names: Sequence[Label]) -> list[Column | None]:
        """For each name its column, or else the only spare one that differs from it in case or spaces."""
        wanted = set(map(str, names))
        spare = defaultdict(list)
        for column in self.columns:
            if str(column.name) not in wanted:
                spare[name_key(column.name)].append(column)
        unmatched = Counter(name_key(name) for name in names if str(name) not in self._by_text)
        alike = {key: found[0] for key, found in spare.items() if len(found) == unmatched[key] == 1}
        return [self._by_text.get(str(name)) or alike.get(name_key(name)) for name in names]

    def column(self, name: Label) -> Column:
        if (column := self._by_text.get(str(name))) is None:
            raise unknown("column", name, self.names)
        return column

    def row(self, row: int) -> list[str]:
        return [column.cell(row) for column in self.columns]

    def take(self, rows: np.ndarray | slice) -> Self:
        return replace(self, columns=tuple(column.take(rows) for column in self.columns))

    def noting(self, note: str) -> Self:
        return replace(self, notes=(*self.notes, note))

    @cached_property
    def _by_text(self) -> dict[str, Column]:
        # The command line and TOML can name the column 0 only as "0".
        return {str(column.name): column for column in self.columns}


def name_key(name: Label) -> str:
    return str(identity(name)).casefold()


def with_distinct_names(table: Table) -> Table:
    """A second column named `a` becomes `a (2)`."""
    taken, seen = set(map(str, table.names)), set[Label]()
    columns, renamed = [], []
    for column in table.columns:
        if not seen.isdisjoint({column.name, str(column.name)}):
            name = next(name for number in count(2) if (name := f"{column.name} ({number})") not in taken)
            column = replace(column, name=name)
            renamed.append(name)
            taken.add(name)
        seen |= {column.name, str(column.name)}
        columns.append(column)
    if not renamed:
        return table
    return replace(table, columns=tuple(columns)).noting(
        f"Columns of one name are told apart as {listed(renamed)}."
    )


def check_distinct(names: Sequence[Label]) -> None:
    """Names must differ as text too, since that is all that most files keep of them."""
    seen: dict[Label, int] = {}
    for position, name in enumerate(names, 1):
        if earlier := seen.get(name) or seen.get(str(name)):
            raise InputError(f"Columns {earlier} and {position} are both named {name!r}. Rename one.")
        seen[name] = seen[str(name)] = position
