"""Variable elimination: the product of some of a network's tables, summed down to a few variables.

A factor has one axis per variable and a last axis for the rows of evidence, of length 1 if it ignores them.
"""

import math
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from evo_bn.data.dataset import MISSING
from evo_bn.errors import InputError
from evo_bn.network.inference.planning import Problem, Scope, careful_plan, cost, quick_plan

if TYPE_CHECKING:
    from evo_bn.network.network import Network

MAX_STEP_CELLS = 2**27  # 1 GB
_WORTH_PLANNING = 2**22  # cells from which the search for a better order pays
_BLOCK_CELLS = 2**19  # rows are taken in blocks of about this many cells in the largest step
_LOG_TINY = -700.0  # floats lose precision below e to this power


class Factor(NamedTuple):
    scope: Scope
    values: np.ndarray


class Elimination:
    """The plan for one product over rows of evidence, `codes` [variable, row].

    `families` are the variables whose tables take part. `targets` are kept, and must be MISSING in `codes`.
    """

    def __init__(
        self, network: "Network", families: Collection[int], targets: Sequence[int], codes: np.ndarray
    ) -> None:
        self._network, self._codes = network, codes
        self._shape = [network.arities[target] for target in targets]
        self._known = ((codes != MISSING).all(axis=1) | np.equal(network.arities, 1)).tolist()
        self._ever_known = (codes != MISSING).any(axis=1).tolist()
        # A variable of one state needs no axis, so the limit on cells also limits the axes.
        kept = tuple(target for target in targets if network.arities[target] > 1)
        self._scopes = {
            variable: tuple(member for member in network.family(variable) if not self._known[member])
            for variable in sorted(families)
        }
        self._problem = Problem([scope for scope in self._scopes.values() if scope], kept, network.arities)
        self._steps = quick_plan(self._problem)
        self.cells_per_row = cost(self._steps)
        # Logarithms are slower, so they serve only where a product might underflow.
        self._in_logs = sum(network.log_floors[variable] for variable in families) < _LOG_TINY

    def log_joint(self) -> np.ndarray:
        """The logarithm of the product, [*targets, row]."""
        if self.cells_per_row > _WORTH_PLANNING:
            careful = careful_plan(self._problem, MAX_STEP_CELLS)
            self._steps = min(careful or self._steps, self._steps, key=cost)
        largest = max((step.cells for step in self._steps), default=1)
        if largest > MAX_STEP_CELLS:
            raise InputError(
                f"Exact inference would need a table of more than {MAX_STEP_CELLS:,} cells here, "
                "too large for memory. Ask about fewer variables, or use a network with fewer arcs."
            )
        rows, block = self._codes.shape[1], max(1, _BLOCK_CELLS // largest)
        result = np.empty((math.prod(self._shape), rows))
        with np.errstate(divide="ignore", under="ignore"):
            for start in range(0, rows, block):
                result[:, start : start + block] = self._run(self._codes[:, start : start + block])
        return result.reshape(*self._shape, rows)

    def _run(self, codes: np.ndarray) -> np.ndarray:
        constant = np.zeros((1, 1))
        factors: dict[int, Factor] = {}
        for variable in self._scopes:
            scope, values = self._restrict(variable, codes)
            if scope:
                factors[len(factors)] = Factor(scope, np.log(values) if self._in_logs else values)
            else:
                constant = constant + np.log(values)
        if not factors:
            return constant
        multiply = _multiply_logs if self._in_logs else _multiply
        for number, step in enumerate(self._steps, len(factors)):
            values = multiply([factors.pop(operand) for operand in step.operands], step.kept)
            factors[number] = Factor(step.kept, values)
        return constant + (values if self._in_logs else np.log(values)).reshape(-1, values.shape[-1])

    def _restrict(self, variable: int, codes: np.ndarray) -> Factor:
        """A variable's table, cut down to the evidence."""
        family, scope = self._network.family(variable), self._scopes[variable]
        known = [member for member in family if self._known[member]]
        table = self._network.tables[variable]
        if known:
            table = table.transpose([family.index(member) for member in (*scope, *known)])
            # MISSING occurs here only for a variable of one state, where -1 indexes that state.
            values = np.ascontiguousarray(table[(..., *(codes[member] for member in known))])
        else:
            values = table[..., None]
        if self._ever_known[variable] and not self._known[variable]:
            states = np.arange(self._network.arities[variable])[:, None]
            values = values * ((codes[variable] == states) | (codes[variable] == MISSING))
        return Factor(scope, values)


def _multiply(factors: list[Factor], kept: Scope) -> np.ndarray:
    axes: dict[int, int] = {}
    arguments: list = []
    for scope, values in factors:
        arguments += values, [*(axes.setdefault(variable, len(axes)) for variable in scope), ...]
    return np.einsum(*arguments, [*(axes[variable] for variable in kept), ...])


def _multiply_logs(factors: list[Factor], kept: Scope) -> np.ndarray:
    summed = sorted({variable for factor in factors for variable in factor.scope}.difference(kept))
    first, *others = (_align(factor, (*summed, *kept)) for factor in factors)
    product = np.add(first, others[0] if others else 0.0, order="C")
    return log_sum(product.reshape(-1, *product.shape[len(summed) :])) if summed else product


def _align(factor: Factor, scope: Scope) -> np.ndarray:
    """A view with one axis for each variable of `scope`, ready for broadcasting."""
    axes = [factor.scope.index(variable) for variable in scope if variable in factor.scope]
    spread = tuple(slice(None) if variable in factor.scope else None for variable in scope)
    return factor.values.transpose(*axes, -1)[spread]


def log_sum(logs: np.ndarray) -> np.ndarray:
    """ln Σ exp over the first axis. It overwrites `logs`."""
    top = logs.max(axis=0, initial=np.finfo(float).min)
    logs -= top
    return np.log(np.exp(logs, out=logs).sum(axis=0)) + top
