"""A network as flat arrays, for kernels."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Lists(NamedTuple):
    """A list of (item, stride) pairs for each variable v, at starts[v]:starts[v + 1]."""

    starts: np.ndarray
    items: np.ndarray
    strides: np.ndarray


class Flat(NamedTuple):
    order: np.ndarray
    arities: np.ndarray
    log_tables: np.ndarray  # all tables, end to end
    table_starts: np.ndarray
    members: Lists  # of v's family, itself first, with their strides in its table
    families: Lists  # that v is a member of, its own first, with its stride in their tables


def flatten(order: Sequence[int], parents: Sequence[Sequence[int]], tables: Sequence[np.ndarray]) -> Flat:
    members = [[(variable, 1)] for variable in range(len(order))]
    families = [list(own) for own in members]
    for child, table in enumerate(tables):
        for axis, parent in enumerate(parents[child]):
            stride = math.prod(table.shape[axis + 1 :])
            members[child].append((parent, stride))
            families[parent].append((child, stride))
    with np.errstate(divide="ignore"):
        log_tables = np.log(np.concatenate([table.ravel() for table in tables]))
    return Flat(
        order=np.array(order, np.int64),
        arities=np.array([table.shape[-1] for table in tables], np.int64),
        log_tables=log_tables,
        table_starts=np.cumsum([0] + [table.size for table in tables]),
        members=_pack(members),
        families=_pack(families),
    )


def _pack(lists: list[list[tuple[int, int]]]) -> Lists:
    items, strides = np.array([pair for pairs in lists for pair in pairs], np.int64).T.copy()
    return Lists(np.cumsum([0, *map(len, lists)]), items, strides)
