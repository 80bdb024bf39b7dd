"""The local score of a family, alone or with each other variable added or removed."""

from typing import NamedTuple

import numpy as np

from evo_bn.bits import has, list_members, size
from evo_bn.data.counting import Tally, count_cells
from evo_bn.data.packing import Packed
from evo_bn.data.sweep import Sweep, read_candidate, sweep_family
from evo_bn.jit import Array, helper, kernel
from evo_bn.primitives import call_back, stack_ints
from evo_bn.scores.cache import Cache, key_of, recall, recall_row, store, store_row
from evo_bn.scores.terms import N_LOG_N, OCCURS, Terms, on_grid, sum_terms

# How a formula measures fit.
LIKELIHOOD, INFORMATION, UNIFORM_PRIOR, SPARSE_PRIOR, UNIT_PRIOR, IN_PYTHON = range(6)
# What it charges for, through the score's `cost` function.
NOTHING, TABLE_SIZE, FAMILY_TESTS, SET_TESTS = range(4)

# Tags of cache keys. Those from -1 up are kinds of term.
_ROW, _FAMILY, _COST = -2.0, -1e6, -2e6
# Keeps the sizes of absurd tables finite.
_MOST_CONFIGURATIONS = 1e200


class Formula(NamedTuple):
    fit: int
    penalty: int
    prior_rows: float  # the equivalent sample size
    callback: int  # the address of `cost`, or of the whole score when it is in Python
    per_arc: float
    per_parameter: float
    arc_terms: Array  # float64 [child, parent], or empty


class Scoring(NamedTuple):
    """All that one thread needs to score families."""

    packed: Packed
    formula: Formula
    cache: Cache
    terms: Terms
    tally: Tally
    sweep: Sweep
    asked: Array  # int64: the family that a score in Python is being asked for, child last
    requested: Array  # int64 [1]: local scores requested so far, whether cached or not


@kernel
def local_score(scoring: Scoring, child: int, parents: Array) -> float:
    """The score of `child` with the set `parents`."""
    scoring.requested[0] += 1
    family = stack_ints(size(parents) + 1)
    family[list_members(parents, family)] = child
    return _family_score(scoring, family)


@kernel
def toggle_scores(scoring: Scoring, child: int, parents: Array, out: Array) -> None:
    """out[x] is the score with x added to `parents`, or removed if it is there; out[child] is for no change."""
    scoring.requested[0] += len(out)
    family = stack_ints(size(parents) + 2)
    count = list_members(parents, family)
    key = key_of(family[:count], _ROW - child)
    if recall_row(scoring.cache, key, out):
        return
    _score_additions(scoring, child, parents, family, out)
    family[count] = child
    out[child] = _family_score(scoring, family[: count + 1])
    for index in range(count):
        family[0], family[index] = family[index], family[0]
        out[family[0]] = _family_score(scoring, family[1 : count + 1])
    store_row(scoring.cache, key, out)


@helper
def _score_additions(scoring: Scoring, child: int, parents: Array, family: Array, out: Array) -> None:
    """`family` lists the parents, with room for a candidate and the child."""
    packed, formula, sweep, terms = scoring.packed, scoring.formula, scoring.sweep, scoring.terms
    count, cells = len(family) - 2, 0
    if formula.fit != IN_PYTHON:
        cells = sweep_family(packed, scoring.tally, sweep, child, family[:count])
    family[count + 1] = child
    last_arity, configurations, constant = 0, 0.0, 0.0
    for x in range(len(out)):
        if x == child or has(parents, x):
            continue
        family[count] = x
        if cells == 0 or packed.first_lane[x] < 0:
            out[x] = _family_score(scoring, family)
            continue
        if packed.arities[x] != last_arity or len(formula.arc_terms):
            last_arity, constant = packed.arities[x], _count_free_part(scoring, family)
            configurations = _configurations(packed.arities, family[:-1])
        joint, margin = read_candidate(packed, sweep, cells, x)
        if formula.fit == SPARSE_PRIOR:
            configurations = sum_terms(terms, OCCURS, sweep.margin[:margin])
        joint_kind, margin_kind = _kinds(formula, configurations, packed.arities[child])
        fit = sum_terms(terms, joint_kind, sweep.joint[:joint]) - sum_terms(
            terms, margin_kind, sweep.margin[:margin]
        )
        out[x] = _scale(formula) * fit + constant


@helper
def _family_score(scoring: Scoring, family: Array) -> float:
    """`family` lists the parents and then the child."""
    formula, arities = scoring.formula, scoring.packed.arities
    parents = family[:-1]
    if formula.fit == IN_PYTHON:
        for index in range(len(family)):
            scoring.asked[index] = family[index]
        return _from_python(scoring, key_of(parents, _FAMILY - family[-1]), len(family)) + _count_free_part(
            scoring, family
        )
    configurations = _configurations(arities, parents)
    if formula.fit == SPARSE_PRIOR:
        configurations = set_term(scoring, parents, OCCURS)
    joint_kind, margin_kind = _kinds(formula, configurations, arities[family[-1]])
    fit = set_term(scoring, family, joint_kind) - set_term(scoring, parents, margin_kind)
    return _scale(formula) * fit + _count_free_part(scoring, family)


@helper
def set_term(scoring: Scoring, variables: Array, kind: float) -> float:
    """The sum of a kind of term over the cells of `variables`. One cached value serves many families."""
    key = key_of(variables, kind)
    value = recall(scoring.cache.numbers, key)
    if np.isnan(value):
        cells = count_cells(scoring.packed, scoring.tally, variables)
        value = sum_terms(scoring.terms, kind, scoring.tally.counts[:cells])
        store(scoring.cache.numbers, key, value)
    return value


@helper
def _kinds(formula: Formula, configurations: float, arity: int) -> tuple[float, float]:
    """The kinds of term for a family's cells and for its parents' cells."""
    if formula.fit == UNIT_PRIOR:
        return 1.0, float(arity)
    if formula.fit == LIKELIHOOD or formula.fit == INFORMATION:
        return N_LOG_N, N_LOG_N
    return formula.prior_rows / (configurations * arity), formula.prior_rows / configurations


@helper
def _scale(formula: Formula) -> float:
    return 2.0 if formula.fit == INFORMATION else 1.0


@helper
def _configurations(arities: Array, variables: Array) -> float:
    product = 1.0
    for index in range(len(variables)):
        product = min(product * arities[variables[index]], _MOST_CONFIGURATIONS)
    return product


@helper
def _count_free_part(scoring: Scoring, family: Array) -> float:
    """The part of a score that does not depend on the parents' values: penalty, prior and baseline."""
    formula, terms, arities = scoring.formula, scoring.terms, scoring.packed.arities
    child, parents = family[-1], family[:-1]
    arity, configurations = arities[child], _configurations(arities, parents)
    total = -len(parents) * on_grid(terms, formula.per_arc)
    total -= configurations * (arity - 1) * on_grid(terms, formula.per_parameter)
    if len(formula.arc_terms):
        for index in range(len(parents)):
            total += on_grid(terms, formula.arc_terms[child, parents[index]])
    if formula.fit == INFORMATION:
        total -= 2 * (set_term(scoring, family[-1:], N_LOG_N) - set_term(scoring, family[:0], N_LOG_N))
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
    return _from_python(scoring, key_of(scoring.asked[:0], _COST - amount), amount)


@helper
def _from_python(scoring: Scoring, key: tuple[Array, Array], argument: float) -> float:
    value = recall(scoring.cache.numbers, key)
    if np.isnan(value):
        value = on_grid(scoring.terms, call_back(scoring.formula.callback, float(argument)))
        store(scoring.cache.numbers, key, value)
    return value
