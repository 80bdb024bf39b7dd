"""What makes a network valid, and how large it may be."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from evo_bn.data.labels import as_label
from evo_bn.data.limits import MAX_STATES
from evo_bn.errors import InputError

MAX_PARENTS = 60  # NumPy allows 64 axes
MAX_CELLS = 2**26  # over all of a network's tables: 512 MB
ROUNDING = 0.02  # how far from 1 the sum of probabilities such as 0.33, 0.33, 0.33 may be


def checked_labels(labels: Sequence[Hashable], owner: str) -> tuple[Hashable, ...]:
    """Distinct names or states as plain Python values. `owner` completes "The ... are missing"."""
    plain = tuple(map(as_label, labels))
    if not plain:
        raise InputError(f"The {owner} are missing.")
    if len(set(plain)) < len(plain):
        raise InputError(f"The {owner} hold {Counter(plain).most_common(1)[0][0]!r} twice.")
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
    names: Sequence[Hashable], states: Sequence[Sequence[Hashable]], parents: Sequence[Sequence[int]]
) -> list[tuple[int, ...]]:
    """Each table's shape. Refuses tables that are too large, so call it before allocating any."""
    for name, labels, own in zip(names, states, parents, strict=True):
        if len(labels) > MAX_STATES or len(own) > MAX_PARENTS:
            raise InputError(
                f"{name!r} has {len(labels):,} states and {len(own):,} parents; "
                f"the limits are {MAX_STATES:,} and {MAX_PARENTS}."
            )
    shapes = [tuple(len(states[member]) for member in (*own, child)) for child, own in enumerate(parents)]
    sizes = [math.prod(shape) for shape in shapes]
    if sum(sizes) > MAX_CELLS:
        largest = sizes.index(max(sizes))
        raise InputError(
            f"The table of {names[largest]!r}, with {len(parents[largest])} parents, would have "
            f"{sizes[largest]:,} cells; all tables together may have {MAX_CELLS:,}. Use fewer parents."
        )
    return shapes


def checked_table(values: Any, shape: tuple[int, ...], name: Hashable) -> np.ndarray:
    """A read-only copy of a table, given flat or in its shape, with rounding errors taken out."""
    try:
        table = np.array(values, np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"The table of {name!r} must be an array of numbers.") from None
    if table.size != math.prod(shape):
        raise InputError(f"The table of {name!r} has {table.size:,} values but needs {math.prod(shape):,}.")
    if table.ndim > 1 and table.shape != shape:
        raise InputError(f"The table of {name!r} has the shape {table.shape} but needs {shape}.")
    if not 0 <= table.min() <= table.max() <= 1 + ROUNDING:
        raise InputError(f"The table of {name!r} has a value that is not between 0 and 1.")
    rows = table.reshape(-1, shape[-1])
    sums = rows.sum(axis=1, keepdims=True)
    errors = np.abs(sums - 1)
    if errors.max() > ROUNDING:
        raise InputError(f"A row of the table of {name!r} sums to {sums.flat[errors.argmax()]:g}, not 1.")
    # Rows that are right to machine precision keep their bits, so saving and loading change nothing.
    np.divide(rows, sums, out=rows, where=errors > 1e-12)
    table.flags.writeable = False
    return table.reshape(shape)


def check_version(stored: object, newest: int) -> None:
    if stored not in range(1, newest + 1):
        raise InputError(f"It has format {stored!r}, and this release of evo-bn reads up to {newest}.")
