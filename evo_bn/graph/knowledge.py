"""What a user knows about the graph, by name, turned into `Constraints`. No kernel imports this."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from evo_bn.errors import InputError
from evo_bn.graph.constraints import Constraints
from evo_bn.graph.dag import encode_dag
from evo_bn.graph.encoding import Arc, Names, show_arcs
from evo_bn.kernels.bits import to_flags, to_rows
from evo_bn.kernels.jit import Array


def build_constraints(
    names: Names,
    required: Iterable[Arc] = (),
    forbidden: Iterable[Arc] = (),
    tiers: Sequence[Sequence[Hashable]] = (),
    max_parents: int | None = None,
) -> Constraints:
    """Refuses contradictions. Arcs may not point to an earlier tier; variables in no tier are free."""
    variables = len(names.names)
    needed = encode_dag(names, required, "The required arcs")
    needed_flags = to_flags(needed, variables)
    allowed = ~(np.eye(variables, dtype=bool) | needed_flags.T)
    for excluded, why in (
        (names.flags(forbidden), "are also forbidden"),
        (_backward(names, tiers), "cross tiers"),
    ):
        if (clash := needed_flags & excluded).any():
            raise InputError(f"These required arcs {why}: {show_arcs(names.arcs(to_rows(clash)))}.")
        allowed &= ~excluded
    limit = variables if max_parents is None else min(max_parents, variables)
    if (crowded := needed_flags & (needed_flags.sum(axis=1, keepdims=True) > limit)).any():
        arcs = show_arcs(names.arcs(to_rows(crowded)))
        raise InputError(f"These required arcs exceed max_parents={max_parents}: {arcs}.")
    return Constraints(to_rows(allowed), needed, limit)


def _backward(names: Names, tiers: Sequence[Sequence[Hashable]]) -> Array:
    level = np.full(len(names.names), np.nan)
    for number, tier in enumerate(tiers):
        for name in tier:
            if level[names.index(name)] < number:
                raise InputError(f"{name!r} is in two tiers.")
            level[names.index(name)] = number
    return level[:, None] < level


def isolating(constraints: Constraints, variables: Array) -> Constraints:
    """Forbid all arcs at the variables that are flagged, except required ones."""
    elsewhere = to_rows(~(variables[:, None] | variables))
    return constraints._replace(allowed=constraints.allowed & (elsewhere | constraints.required))
