"""The order in which exact inference sums out its variables."""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

MAX_STEP_CELLS = 2**27  # 1 GB
_WORTH_PLANNING = 2**22  # cells from which the search for a better order pays

Scope = Sequence[int]


class Plan(NamedTuple):
    order: list[int]
    cells: list[float]  # of each step's product; infinite where it would be too large

    @property
    def cost(self) -> float:
        return sum(self.cells)


def plan(scopes: Sequence[Scope], kept: Scope, arities: Sequence[int], careful: bool = True) -> Plan:
    """The smallest product first; if that is costly and the plan is `careful`, the best min-fill order.

    With MUNIN's leaves observed, only min-fill stays within memory.
    """
    plans = [_greedy(scopes, kept, arities, None)]
    if careful and plans[0].cost > _WORTH_PLANNING:
        plans += [_greedy(scopes, kept, arities, weights) for weights in (arities, [1] * len(arities))]
    return min(plans, key=lambda own: own.cost)


def _greedy(
    scopes: Sequence[Scope], kept: Scope, arities: Sequence[int], weights: Sequence[int] | None
) -> Plan:
    """With `weights`, always take the variable whose neighbours need the lightest edges to form a clique."""
    neighbours: dict[int, set[int]] = {}  # each with itself
    for scope in (*scopes, kept):
        for variable in scope:
            neighbours.setdefault(variable, set()).update(scope)

    arity = arities.__getitem__

    def cells(scope: Iterable[int]) -> float:
        return size if (size := math.prod(map(arity, scope))) <= MAX_STEP_CELLS else math.inf

    def fill(around: set[int]) -> float:
        if weights is None or (size := cells(around)) == math.inf:
            return math.inf
        added = sum(weights[a] * weights[b] for a, b in combinations(around, 2) if a not in neighbours[b])
        return added + size / (MAX_STEP_CELLS + 1)  # The size breaks ties.

    priority = fill if weights else cells
    waiting = {variable: priority(around) for variable, around in neighbours.items() if variable not in kept}
    found = Plan([], [cells(kept)])
    while waiting and found.cells[-1] < math.inf:
        found.order.append(variable := min(waiting, key=waiting.__getitem__))
        del waiting[variable]
        changed = around = neighbours[variable]
        found.cells.append(cells(around))
        around.remove(variable)
        for member in around:
            if weights and not around <= neighbours[member]:
                changed = changed | neighbours[member]
            neighbours[member] |= around
            neighbours[member].remove(variable)
        for member in changed:
            if member in waiting:
                waiting[member] = priority(neighbours[member])
    return found
