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
    arities = counting.packed.arities
    descending = stack_ints(len(family))
    for count in range(len(family) - 1):
        _insert_descending(descending[: count + 1], arities[family[count]])
    if counting.formula.penalty == FAMILY_TESTS:
        return _thresholds(counting, arities[family[-1]], descending[:-1])
    total = 0.0
    for sign in (-1, 1):
        if sign > 0:
            _insert_descending(descending, arities[family[-1]])
        for index in range(1, len(family) - (sign < 0)):
            total += sign * _thresholds(counting, descending[index], descending[:index])
    return total


@helper
def _insert_descending(values: Array, value: int) -> None:
    index = len(values) - 1
    while index > 0 and values[index - 1] < value:
        values[index] = values[index - 1]
        index -= 1
    values[index] = value


@helper
def _thresholds(counting: Counting, arity: int, parent_arities: Array) -> float:
    """One test per parent, each given the parents before it."""
    total, strata = 0.0, 1.0
    for index in range(len(parent_arities)):
        total += _cost(counting, (arity - 1) * (parent_arities[index] - 1) * strata)
        strata = min(strata * parent_arities[index], _MOST_CONFIGURATIONS)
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
