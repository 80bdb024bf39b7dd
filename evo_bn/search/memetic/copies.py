"""Columns that are copies of each other, such as a code and its label, tie in every score."""

import numpy as np

from evo_bn.graph.constraints import breaches
from evo_bn.graph.dag import sort_topologically
from evo_bn.kernels.bits import to_flags, to_rows
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.problem import Problem


def gathered(problem: Problem, dag: Array) -> Array:
    """A DAG of the same score in which the first of a set of copies has their edges, and the rest hang on it.

    A search would share the edges out by chance, and a bootstrap would then halve their strengths.
    """
    for members in problem.scorer.source.copies():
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
