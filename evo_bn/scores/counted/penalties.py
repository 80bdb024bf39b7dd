"""The part of a score that needs no counts."""

import numpy as np

from evo_bn.kernels.jit import Array, helper
from evo_bn.kernels.primitives import call_back, stack_ints
from evo_bn.scores.counted.state import COST_TAG, FAMILY_TESTS, NOTHING, TABLE_SIZE, Counting
from evo_bn.scores.engine.cache import key_of, look_up, store
from evo_bn.scores.engine.prior import on_grid, prior_of

# Keeps the sizes of absurd tables finite.
_MOST_CONFIGURATIONS = 1e200


@helper
def count_configurations(arities: Array, variables: Array) -> float:
    product = 1.0
    for index in range(len(variables)):
        product = min(product * arities[variables[index]], _MOST_CONFIGURATIONS)
    return product


@helper
def constant_part(counting: Counting, family: Array) -> float:
    """The penalty and the structure prior. `family` lists the parents and then the child."""
    formula, terms, arities = counting.formula, counting.terms, counting.packed.arities
    child, parents = family[-1], family[:-1]
    arity, configurations = arities[child], count_configurations(arities, parents)
    total = prior_of(formula.prior, terms.grid, family, configurations * (arity - 1))
    if formula.penalty == TABLE_SIZE:
        total -= _cost(counting, configurations * arity) - _cost(counting, configurations)
    elif formula.penalty != NOTHING:
        total -= _test_penalty(counting, family)
    return total


@helper
def _test_penalty(counting: Counting, family: Array) -> float:
    """MIT's penalty for the child, or the change in its sum over a whole set when the child joins."""
    ranks, ranked = counting.formula.inflation.ranks, stack_ints(len(family))
    for count in range(len(family) - 1):
        _insert(ranked[: count + 1], family[count], ranks)
    if counting.formula.penalty == FAMILY_TESTS:
        return _thresholds(counting, family[-1], ranked[:-1])
    total = 0.0
    for sign in (-1, 1):
        if sign > 0:
            _insert(ranked, family[-1], ranks)
        for index in range(1, len(family) - (sign < 0)):
            total += sign * _thresholds(counting, ranked[index], ranked[:index])
    return total


@helper
def _insert(ranked: Array, x: int, ranks: Array) -> None:
    index = len(ranked) - 1
    while index > 0 and ranks[ranked[index - 1]] > ranks[x]:
        ranked[index] = ranked[index - 1]
        index -= 1
    ranked[index] = x


@helper
def _thresholds(counting: Counting, y: int, parents: Array) -> float:
    """One test per parent, each given the parents before it."""
    arities, effects = counting.packed.arities, counting.formula.inflation.effects
    total, strata = 0.0, 1.0
    for index in range(len(parents)):
        x = parents[index]
        cost = _cost(counting, (arities[y] - 1) * (arities[x] - 1) * np.rint(4 * strata) / 4)
        total += on_grid(counting.terms.grid, cost * effects[y, x]) if len(effects) else cost
        strata = min(strata * counting.formula.inflation.strata[x], _MOST_CONFIGURATIONS)
    return total


@helper
def _cost(counting: Counting, amount: float) -> float:
    return from_python(counting, key_of(counting.asked[:0], COST_TAG - amount), amount)


@helper
def from_python(counting: Counting, key: tuple[Array, Array], argument: float) -> float:
    value = look_up(counting.numbers, key)
    if np.isnan(value):
        # A Ctrl-C on the way into Python makes the call return garbage, so ask until it is answered.
        counting.asked[-1] = 1
        while counting.asked[-1]:
            value = on_grid(counting.terms.grid, call_back(counting.callback, float(argument)))
        store(counting.numbers, key, value)
    return value
