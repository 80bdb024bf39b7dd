"""What makes a network valid, and how large it may be."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from evo_bn.data.labels import as_label
from evo_bn.data.limits import MAX_STATES
from evo_bn.errors import InputError

MAX_PARENTS = 60  # NumPy allows 64 axes
MAX_CELLS = 2**26  # over all of a network's tables: 512 MB
ROUNDING = 0.02  # how far from 1 the sum of probabilities such as 0.33, 0.33, 0.33 may be
EXACT = 1e-12  # how far from 1 a sum may be through the precision of floats alone


def checked_labels(labels: Sequence[Hashable], owner: str) -> tuple[Hashable, ...]:
    """Distinct names or states as plain Python values. `owner` completes "The ... are missing"."""
    plain = tuple([label if type(label) is str else as_label(label) for label in labels])
    if not plain:
        raise InputError(f"The {owner} are missing.")
    for spelt in (plain, list(map(str, plain))):  # Most files keep only the text.
        if len(set(spelt)) < len(spelt):
            raise InputError(f"The {owner} hold {Counter(spelt).most_common(1)[0][0]!r} twice.")
    return plain


def checked_parents(parents: Sequence[int], name: Hashable, variables: int) -> tuple[int, ...]:
    if not all(isinstance(parent, int | np.integer) and 0 <= parent < variables for parent in parents):
        raise InputError(f"The parents of {name!r} must be positions from 0 to {variables - 1}.")
    if len(set(parents)) < len(parents):
        raise InputError(f"{name!r} has the same parent twice.")
    return tuple(map(int, parents))


def topological_order(names: Sequence[Hashable], parents: Sequence[Sequence[int]]) -> tuple[int, ...]:
    try:
        return tuple(TopologicalSorter(dict(enumerate(parents))).static_order())
    except CycleError as error:
        cycle = " -> ".join(repr(names[variable]) for variable in error.args[1])
        raise InputError(f"The arcs form a cycle: {cycle}.") from None


def table_shapes(
    names: Sequence[Hashable],
    states: Sequence[Sequence[Hashable]],
    parents: Sequence[Sequence[int]],
    without: Collection[int] = (),
) -> list[tuple[int, ...]]:
    """Each table's shape. Refuses tables that are too large, so call it before allocating any.

    A variable `without` a table counts as having no parents.
    """
    parents = [() if child in without else own for child, own in enumerate(parents)]
    for name, labels, own in zip(names, states, parents, strict=True):
        if len(labels) > MAX_STATES or len(own) > MAX_PARENTS:
            raise InputError(
                f"{name!r} has {len(labels):,} states and {len(own):,} parents; "
                f"the limits are {MAX_STATES:,} and {MAX_PARENTS}."
            )
    arity = list(map(len, states)).__getitem__
    shapes = [(*map(arity, own), arity(child)) for child, own in enumerate(parents)]
    sizes = list(map(math.prod, shapes))
    if sum(sizes) > MAX_CELLS:
        largest = sizes.index(max(sizes))
        raise InputError(
            f"The table of {names[largest]!r}, with {len(parents[largest])} parents, would have "
            f"{sizes[largest]:,} cells; all tables together may have {MAX_CELLS:,}. Use fewer parents."
        )
    return shapes


def table_rows(shapes: Sequence[tuple[int, ...]]) -> tuple[np.ndarray, np.ndarray]:
    """The start and the width of every row, with the tables laid end to end."""
    widths = np.repeat([shape[-1] for shape in shapes], [math.prod(shape[:-1]) for shape in shapes])
    return widths.cumsum() - widths, widths


def checked_tables(
    tables: Sequence[Any],
    names: Sequence[Hashable],
    states: Sequence[Sequence[Hashable]],
    parents: Sequence[Sequence[int]],
    skipped: Collection[int],
) -> tuple[Any, ...]:
    """Read-only copies of the tables that are not `skipped`."""
    shapes, checked = table_shapes(names, states, parents, skipped), list(tables)
    if plain := [variable for variable in range(len(names)) if variable not in skipped]:
        copies = _exact_copies(*([each[variable] for variable in plain] for each in (tables, shapes, names)))
        for variable, table in zip(plain, copies, strict=True):
            checked[variable] = table
    return tuple(checked)


def _exact_copies(
    tables: Sequence[Any], shapes: Sequence[Any], names: Sequence[Hashable]
) -> tuple[np.ndarray, ...]:
    """Of tables given flat or in their shapes, with rounding errors taken out.

    They are checked end to end, since most are so small that a call to NumPy costs more than its work.
    """
    cells = np.concatenate(list(map(_flat_table, tables, shapes, names, strict=True)))
    bounds = [0, *accumulate(map(math.prod, shapes))]

    def name_at(cell: Any) -> Hashable:
        return names[bisect_right(bounds, cell) - 1]

    if not (valid := (cells >= 0) & (cells <= 1 + ROUNDING)).all():
        raise InputError(f"The table of {name_at(valid.argmin())!r} has a value that is not between 0 and 1.")
    starts, widths = table_rows(shapes)
    sums = np.add.reduceat(cells, starts)
    errors = np.abs(sums - 1)
    if errors[worst := errors.argmax()] > ROUNDING:
        raise InputError(f"A row of the table of {name_at(starts[worst])!r} sums to {sums[worst]:g}, not 1.")
    # Rows that are right to machine precision keep their bits, so saving and loading change nothing.
    if errors[worst] > EXACT:
        cells /= np.where(errors > EXACT, sums, 1).repeat(widths)
    cells.flags.writeable = False
    return tuple(cells[a:b].reshape(shape) for (a, b), shape in zip(pairwise(bounds), shapes, strict=True))


def _flat_table(values: Any, shape: tuple[int, ...], name: Hashable) -> np.ndarray:
    try:
        table = np.asarray(values, np.float64)
    except TypeError, ValueError, OverflowError:
        raise InputError(f"The table of {name!r} must be an array of numbers.") from None
    if table.size != math.prod(shape):
        raise InputError(f"The table of {name!r} has {table.size:,} values but needs {math.prod(shape):,}.")
    if table.ndim > 1 and table.shape != shape:
        raise InputError(f"The table of {name!r} has the shape {table.shape} but needs {shape}.")
    return table.ravel()


def tails(level: float) -> tuple[float, float]:
    """The shares below the two ends of an interval."""
    if not isinstance(level, float) or not 0 < level < 1:
        raise InputError(f"The level must be between 0 and 1, like 0.95, not {level!r}.")
    return (1 - level) / 2, (1 + level) / 2
