"""Variable elimination: a product of factors, summed down to a few variables."""

from collections.abc import Callable, Sequence

import numpy as np

from evo_bn.errors import InputError
from evo_bn.network.inference.planning import MAX_STEP_CELLS, Plan, Scope

# An axis for each variable of the scope, and a last one for rows of evidence, of length 1 if it ignores them.
Factor = tuple[Scope, np.ndarray]

_MOST_OPERANDS = 8  # of one einsum, which takes only so many
# No factor exceeds 1, so beside a total above this, whatever has underflowed does not count.
_LEAST_TOTAL = 1e-200


class TooLarge(InputError):
    def __init__(self) -> None:
        super().__init__(
            f"Exact inference would need a table of more than {MAX_STEP_CELLS:,} cells here, "
            "too large for memory. Ask about fewer variables, or use a network with fewer arcs."
        )


def log_product(factors: Sequence[Factor], kept: Scope, plan: Plan) -> np.ndarray:
    """[configuration of `kept`, row]: the logarithm of the product, with all other variables summed out."""
    if plan.cost == np.inf:
        raise TooLarge
    varying = [factor for factor in factors if factor[0]]
    with np.errstate(divide="ignore", under="ignore"):
        constant = sum((np.log(values) for scope, values in factors if not scope), np.zeros((1, 1)))
        if not varying:
            return constant
        product = _eliminate(varying, kept, plan.order, _multiply)
        # Logarithms are slower, so they serve only where the product may have underflowed.
        if product.max(axis=0).min() > _LEAST_TOTAL:
            return constant + np.log(product)
        logs = [(scope, np.log(values)) for scope, values in varying]
        return constant + _eliminate(logs, kept, plan.order, _multiply_logs)


def _eliminate(
    factors: list[Factor],
    kept: Scope,
    order: list[int],
    multiply: Callable[[list[Factor], Scope, Scope], np.ndarray],
) -> np.ndarray:
    """Each factor waits in the bucket of the first of its variables to be summed out."""
    last = len(order)
    rank = dict.fromkeys(kept, last) | dict(zip(order, range(last), strict=True))
    buckets: list[list[Factor]] = [[] for _ in range(last + 1)]
    for factor in factors:
        buckets[min(map(rank.__getitem__, factor[0]))].append(factor)
    for position, bucket in enumerate(buckets):
        while len(bucket) > _MOST_OPERANDS:
            first, scope = bucket[:_MOST_OPERANDS], _union(bucket[:_MOST_OPERANDS])
            bucket[:_MOST_OPERANDS] = [(scope, multiply(first, scope, ()))]
        if position < last:
            (scope := _union(bucket)).remove(order[position])
            product = multiply(bucket, scope, [order[position]])
            buckets[min(map(rank.__getitem__, scope), default=last)].append((scope, product))
            bucket.clear()
    product = multiply(buckets[last], kept, ())
    return product.reshape(-1, product.shape[-1])


def _union(factors: list[Factor]) -> list[int]:
    return sorted(set().union(*[scope for scope, _ in factors]))


def _multiply(factors: list[Factor], kept: Scope, summed: Scope) -> np.ndarray:
    axis = [*kept, *summed].index
    arguments: list = []
    for scope, values in factors:
        arguments += values, [*map(axis, scope), ...]
    return np.einsum(*arguments, [*range(len(kept)), ...])


def _multiply_logs(factors: list[Factor], kept: Scope, summed: Scope) -> np.ndarray:
    product = np.ascontiguousarray(sum(_align(factor, (*summed, *kept)) for factor in factors))
    return log_sum(product.reshape(-1, *product.shape[len(summed) :])) if summed else product


def _align(factor: Factor, scope: Scope) -> np.ndarray:
    """A view with one axis for each variable of `scope`, ready for broadcasting."""
    own, values = factor
    spread = tuple(slice(None) if variable in own else None for variable in scope)
    return values.transpose(*[own.index(variable) for variable in scope if variable in own], -1)[spread]


def log_sum(logs: np.ndarray) -> np.ndarray:
    """ln Σ exp over the first axis. It overwrites `logs`."""
    top = logs.max(axis=0, initial=np.finfo(float).min)
    logs -= top
    return np.log(np.exp(logs, out=logs).sum(axis=0)) + top
