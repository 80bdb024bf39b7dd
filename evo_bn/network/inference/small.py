"""Variable elimination for one row of evidence and small tables, where a plan costs more than it saves."""

import math
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from evo_bn.network.network import Network

_MOST_CELLS = 2**16  # in one product; beyond it, a planned order pays
_MOST_OPERANDS = 30  # einsum takes only so many arrays and axes
# No factor exceeds 1, so beside a total above this, whatever has underflowed does not count.
_LEAST_TOTAL = 1e-200
_ALL = slice(None)

Factor = tuple[list[int], np.ndarray]


def small_posterior(
    network: "Network", families: Collection[int], targets: Sequence[int], evidence: dict[int, int]
) -> np.ndarray | None:
    """P(targets | evidence) from these families' tables; None if a product is too large, or too near 0."""
    factors: dict[int, Factor] = {}
    constant = 1.0  # the product of the tables whose variables are all observed
    holders: dict[int, set[int]] = {variable: set() for variable in families if variable not in evidence}
    neighbours: dict[int, set[int]] = {variable: set() for variable in holders}  # each with itself
    for variable in families:
        family, table = network.family(variable), network.tables[variable]
        scope = [member for member in family if member not in evidence]
        if len(scope) < len(family):
            table = table[tuple([evidence.get(member, _ALL) for member in family])]
        if scope:
            factors[variable] = scope, table
        else:
            constant *= table.item()
        for member in scope:
            holders[member].add(variable)
            neighbours[member].update(scope)
    arity = network.arities.__getitem__
    cells = {v: math.prod(map(arity, around)) for v, around in neighbours.items() if v not in targets}
    while cells:
        variable = min(cells, key=cells.__getitem__)
        used, around = holders[variable], neighbours[variable]
        if cells.pop(variable) > _MOST_CELLS or len(used) + len(around) > _MOST_OPERANDS:
            return None
        around.remove(variable)
        kept, product = list(around), ~variable
        factors[product] = kept, _multiply([factors.pop(factor) for factor in used], kept, variable)
        for member in kept:
            holders[member] -= used
            holders[member].add(product)
            neighbours[member] |= around
            neighbours[member].remove(variable)
            if member in cells:
                cells[member] = math.prod(map(arity, neighbours[member]))
    if math.prod(map(arity, targets)) > _MOST_CELLS or len(factors) + len(targets) > _MOST_OPERANDS:
        return None
    joint = _multiply([([], np.array(constant)), *factors.values()], targets)
    return np.asarray(joint / total) if (total := joint.sum()) > _LEAST_TOTAL else None


def _multiply(factors: list[Factor], kept: Sequence[int], *summed: int) -> np.ndarray:
    axis = [*kept, *summed].index
    arguments: list = []
    for scope, values in factors:
        arguments += [values, list(map(axis, scope))]
    return np.einsum(*arguments, list(range(len(kept))))
