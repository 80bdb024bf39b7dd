"""The order in which exact inference multiplies its factors."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from opt_einsum.paths import ssa_greedy_optimize

Scope = tuple[int, ...]


class Step(NamedTuple):
    """Multiply one or two factors, and sum out all but `kept`. The result takes the next free number."""

    operands: tuple[int, ...]
    kept: Scope
    cells: int  # of the product before summing


def plan(scopes: Sequence[Scope], targets: Scope, arities: Sequence[int]) -> list[Step]:
    """Steps that leave one factor, over `targets` in their order."""
    if not scopes:
        return []
    return _steps(_greedy_path(scopes, targets, arities), scopes, targets, arities)


def _greedy_path(
    scopes: Sequence[Scope], targets: Scope, arities: Sequence[int]
) -> Sequence[tuple[int, ...]]:
    sizes = {variable: arities[variable] for scope in scopes for variable in scope}
    return ssa_greedy_optimize([frozenset(scope) for scope in scopes], frozenset(targets), sizes)


def _steps(
    path: Sequence[tuple[int, ...]], scopes: Sequence[Scope], targets: Scope, arities: Sequence[int]
) -> list[Step]:
    scopes, steps = list(scopes), []
    uses = Counter(variable for scope in (*scopes, targets) for variable in scope)
    for operands in path:
        involved = [variable for operand in operands for variable in scopes[operand]]
        for variable in involved:
            uses[variable] -= 1
        distinct = sorted(set(involved))
        kept = tuple(variable for variable in distinct if uses[variable])
        for variable in kept:
            uses[variable] += 1
        scopes.append(kept)
        steps.append(Step(tuple(operands), kept, math.prod(arities[variable] for variable in distinct)))
    return [*steps[:-1], steps[-1]._replace(kept=targets)]
