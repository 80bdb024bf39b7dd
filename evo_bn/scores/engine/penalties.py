"""The part of a score that needs no counts."""

import numpy as np

from evo_bn.kernels.jit import Array, helper
from evo_bn.kernels.primitives import call_back, stack_ints
from evo_bn.scores.engine.cache import key_of, recall, store
from evo_bn.scores.engine.local import COST_TAG, FAMILY_TESTS, NOTHING, TABLE_SIZE, Scoring
from evo_bn.scores.engine.terms import on_grid

# Keeps the sizes of absurd tables finite.
_MOST_CONFIGURATIONS = 1e200


@helper
def count_configurations(arities: Array, variables: Array) -> float:
    product = 1.0
    for index in range(len(variables)):
        product = min(product * arities[variables[index]], _MOST_CONFIGURATIONS)
    return product


@helper
def constant_part(scoring: Scoring, family: Array) -> float:
    """The penalty and the structure prior. `family` lists the parents and then the child."""
    formula, terms, arities = scoring.formula, scoring.terms, scoring.packed.arities
    child, parents = family[-1], family[:-1]
    arity, configurations = arities[child], count_configurations(arities, parents)
    total = -len(parents) * on_grid(terms, formula.per_arc)
    total -= configurations * (arity - 1) * on_grid(terms, formula.per_parameter)
    if len(formula.arc_terms):
        for index in range(len(parents)):
            total += on_grid(terms, formula.arc_terms[child, parents[index]])
    if formula.penalty == TABLE_SIZE:
        total -= _cost(scoring, configurations * arity) - _cost(scoring, configurations)
    elif formula.penalty != NOTHING:
        total -= _test_penalty(scoring, family)
    return total


@helper
def _test_penalty(scoring: Scoring, family: Array) -> float:
    """MIT's penalty for the child, or the change in its sum over a whole set when the child joins."""
    arities = scoring.packed.arities
    descending = stack_ints(len(family))
    for count in range(len(family) - 1):
        _insert_descending(descending[: count + 1], arities[family[count]])
    if scoring.formula.penalty == FAMILY_TESTS:
        return _thresholds(scoring, arities[family[-1]], descending[:-1])
    total = 0.0
    for sign in (-1, 1):
        if sign > 0:
            _insert_descending(descending, arities[family[-1]])
        for index in range(1, len(family) - (sign < 0)):
            total += sign * _thresholds(scoring, descending[index], descending[:index])
    return total


@helper
def _insert_descending(values: Array, value: int) -> None:
    index = len(values) - 1
    while index > 0 and values[index - 1] < value:
        values[index] = values[index - 1]
        index -= 1
    values[index] = value


@helper
def _thresholds(scoring: Scoring, arity: int, parent_arities: Array) -> float:
    """One test per parent, each given the parents before it."""
    total, strata = 0.0, 1.0
    for index in range(len(parent_arities)):
        total += _cost(scoring, (arity - 1) * (parent_arities[index] - 1) * strata)
        strata = min(strata * parent_arities[index], _MOST_CONFIGURATIONS)
    return total


@helper
def _cost(scoring: Scoring, amount: float) -> float:
    return from_python(scoring, key_of(scoring.asked[:0], COST_TAG - amount), amount)


@helper
def from_python(scoring: Scoring, key: tuple[Array, Array], argument: float) -> float:
    value = recall(scoring.cache.numbers, key)
    if np.isnan(value):
        # A Ctrl-C on the way into Python makes the call return garbage, so ask until it is answered.
        scoring.asked[-1] = 1
        while scoring.asked[-1]:
            value = on_grid(scoring.terms, call_back(scoring.formula.callback, float(argument)))
        store(scoring.cache.numbers, key, value)
    return value
