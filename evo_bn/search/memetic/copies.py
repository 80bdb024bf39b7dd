"""Columns that are copies of each other, such as a code and its label, tie in every score."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

import numpy as np
import pandas as pd

from evo_bn.graph.constraints import breaches
from evo_bn.graph.dag import sort_topologically
from evo_bn.kernels.bits import to_flags, to_rows
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.problem import Problem

_GLANCE = 2048  # rows, in which most columns already differ


def gathered(problem: Problem, dag: Array) -> Array:
    """A DAG of the same score in which the first of a set of copies has their edges, and the rest hang on it.

    A search would share the edges out by chance, and a bootstrap would then halve their strengths.
    """
    for members in _copies(problem.scorer.dataset.codes):
        sort_topologically(dag, order := np.arange(len(dag)))
        earliest, (first, *others) = order[np.isin(order, members)][0], members
        parents = to_flags(dag, len(dag))
        parents[:, first] = parents[:, members].any(axis=1)
        parents[:, others] = False
        parents[first] = parents[earliest]
        parents[others] = np.arange(len(dag)) == first
        trial, total = to_rows(parents), problem.scorer.total
        if not breaches(problem.constraints, trial).any() and total(trial) == total(dag):
            dag = trial
    return dag


def _copies(codes: Array) -> list[list[int]]:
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
