"""What a learned DAG must and must not contain."""

from typing import NamedTuple

import numpy as np

from evo_bn.kernels.bits import size, to_rows, within
from evo_bn.kernels.jit import Array, helper


class Constraints(NamedTuple):
    allowed: Array  # uint64 [variable, word]: possible parents; never the variable, nor a required child
    required: Array  # uint64 [variable, word]
    max_parents: int


def unconstrained(variables: int) -> Constraints:
    allowed = to_rows(~np.eye(variables, dtype=bool))
    return Constraints(allowed, np.zeros_like(allowed), variables)


def breaches(constraints: Constraints, dag: Array) -> Array:
    """The arcs that are forbidden or point into a crowded family, and the required ones that are absent."""
    crowded = np.bitwise_count(dag).sum(axis=1, keepdims=True) > constraints.max_parents
    return dag & ~constraints.allowed | constraints.required & ~dag | dag * crowded


@helper
def permits(constraints: Constraints, child: int, parents: Array) -> bool:
    return (
        within(parents, constraints.allowed[child])
        and within(constraints.required[child], parents)
        and size(parents) <= constraints.max_parents
    )
