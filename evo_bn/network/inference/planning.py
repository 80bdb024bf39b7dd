"""The order in which exact inference multiplies its factors."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from opt_einsum.paths import ssa_greedy_optimize

Scope = tuple[int, ...]
# Groups of one or two factors to multiply. Each product takes the next free factor number.
Path = Sequence[tuple[int, ...]]


class Step(NamedTuple):
    """Multiply one or two factors, and sum out all but `kept`."""

    operands: tuple[int, ...]
    kept: Scope
    cells: int  # of the product before summing


class Problem(NamedTuple):
    """Factors over `scopes`, to be reduced to one over `targets`."""

    scopes: Sequence[Scope]
    targets: Scope
    arities: Sequence[int]


def cost(steps: Sequence[Step]) -> int:
    return sum(step.cells for step in steps)


def quick_plan(problem: Problem) -> list[Step]:
    """opt_einsum's greedy order, which is good unless the network has many loops."""
    if not problem.scopes:
        return []
    inputs, sizes = [frozenset(scope) for scope in problem.scopes], dict(enumerate(problem.arities))
    return _steps(problem, ssa_greedy_optimize(inputs, frozenset(problem.targets), sizes))


def careful_plan(problem: Problem, most_cells: int) -> list[Step] | None:
    """The better of two min-fill orders; None if both need a table of more than `most_cells`.

    Slower to find, but with MUNIN's leaves observed the greedy order needs 2^40 cells and this about 2^20.
    """
    orders = (
        _min_fill(problem, weights, most_cells) for weights in (problem.arities, [1] * len(problem.arities))
    )
    plans = [_steps(problem, _path(problem.scopes, order)) for order in orders if order is not None]
    return min(plans, key=cost, default=None)


def _min_fill(problem: Problem, weights: Sequence[int], most_cells: int) -> list[int] | None:
    """Always eliminate the variable whose neighbours need the lightest new edges to form a clique."""
    neighbours: dict[int, set[int]] = defaultdict(set)
    for scope in (*problem.scopes, problem.targets):
        for variable in scope:
            neighbours[variable] |= set(scope) - {variable}

    def priority(variable: int) -> tuple[float, int]:
        around = neighbours[variable]
        if len(around) > math.log2(most_cells):
            return math.inf, 0
        cells = math.prod(problem.arities[member] for member in (variable, *around))
        fill = sum(weights[a] * weights[b] for a, b in combinations(around, 2) if a not in neighbours[b])
        return (fill if cells <= most_cells else math.inf), cells

    waiting, order = {v: priority(v) for v in neighbours if v not in problem.targets}, []
    while waiting:
        variable = min(waiting, key=waiting.__getitem__)
        if waiting.pop(variable)[0] == math.inf:
            return None
        order.append(variable)
        changed = set(around := neighbours.pop(variable))
        for member in around:
            neighbours[member].remove(variable)
        for a, b in combinations(around, 2):
            if a not in neighbours[b]:
                changed |= neighbours[a] & neighbours[b]
                neighbours[a].add(b)
                neighbours[b].add(a)
        waiting |= {member: priority(member) for member in changed if member in waiting}
    return order


def _path(scopes: Sequence[Scope], order: Sequence[int]) -> Path:
    """Bucket elimination: a factor waits with the first of its variables to be eliminated."""
    rank = {variable: position for position, variable in enumerate(order)}
    ranks = [{rank[variable] for variable in scope if variable in rank} for scope in scopes]
    buckets: list[list[int]] = [[] for _ in range(len(order) + 1)]
    for factor, own in enumerate(ranks):
        buckets[min(own, default=len(order))].append(factor)
    path = []
    for position, bucket in enumerate(buckets):
        product, *others = sorted(bucket, key=lambda factor: len(ranks[factor]))
        for other in others:
            path.append((product, other))
            ranks.append(ranks[product] | ranks[other])
            product = len(ranks) - 1
        ranks[product].discard(position)
        if position < len(order):
            buckets[min(ranks[product], default=len(order))].append(product)
    return path or [(0,)]


def _steps(problem: Problem, path: Path) -> list[Step]:
    scopes, steps = list(problem.scopes), []
    uses = Counter(variable for scope in (*scopes, problem.targets) for variable in scope)
    for operands in path:
        involved = [variable for operand in operands for variable in scopes[operand]]
        for variable in involved:
            uses[variable] -= 1
        distinct = sorted(set(involved))
        kept = tuple(variable for variable in distinct if uses[variable])
        for variable in kept:
            uses[variable] += 1
        scopes.append(kept)
        steps.append(Step(tuple(operands), kept, math.prod(problem.arities[member] for member in distinct)))
    return [*steps[:-1], steps[-1]._replace(kept=problem.targets)]
