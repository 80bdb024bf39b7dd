"""Columns that are copies of each other, such as a code and its label."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

import numpy as np
import pandas as pd

from evo_bn.kernels.jit import Array

_GLANCE = 2048  # rows, in which most columns already differ


def copies_among(codes: Array) -> list[list[int]]:
    """Sets of columns that differ only in the names of their states."""
    like_first_row = np.packbits(codes[:, :_GLANCE] == codes[:, :1], axis=1)
    alike = _groups(range(len(codes)), lambda x: like_first_row[x].tobytes())
    return [
        members
        for group in alike
        for members in _groups(group, lambda x: pd.factorize(codes[x])[0].astype(codes.dtype).tobytes())
    ]


def _groups(columns: Iterable[int], key: Callable[[int], Hashable]) -> list[list[int]]:
    by_key = defaultdict(list)
    for column in columns:
        by_key[key(column)].append(column)
    return [group for group in by_key.values() if len(group) > 1]
