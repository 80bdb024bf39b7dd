"""A family's score with each variable added or removed, from one Cholesky factor.

`family_score` takes the terms in another order. A NaN leaves to it whatever it might round the other way,
so that a family has one score by every route.
"""

import math

import numpy as np

from evo_bn.kernels.bits import size
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import call_kernel, stack_floats, stack_ints
from evo_bn.scores.engine.local import score_row
from evo_bn.scores.engine.prior import on_grid, prior_of
from evo_bn.scores.numeric.covariance import (
    Covariance,
    eliminate,
    factorise,
    inverse_diagonals,
    residual,
)
from evo_bn.scores.numeric.formula import (
    CURVE_TERMS,
    NONE,
    Regression,
    Worth,
    count_cells,
    count_parameters,
    crowding,
    is_curved,
    is_refused,
    settle_last,
    split_parents,
    test_penalty,
)

_ROUNDING = 1e-14


@kernel
def score_additions(state: Array, family: Array, out: Array) -> float:
    regression = state[0]
    roles, worth, covariance = regression.roles, regression.worth, regression.covariance
    child, categories = family[-1], stack_ints(len(family))
    terms, scores = stack_ints((CURVE_TERMS + 1) * len(family)), stack_floats(len(regression.positions))
    given, count, members = split_parents(roles, family[:-2], child, categories, terms)
    cells, numeric = count_cells(covariance, categories[:given]), roles.term[child] != NONE
    arity = 1 if numeric else covariance.sums.arities[roles.category[child]]
    categories[given], terms[count] = roles.category[child], roles.term[child]
    if count == 0 and not numeric:
        _add_categories(regression, family, categories[: given + 1], cells, out)
    if is_refused(regression, cells * arity, count + 1 + numeric):
        return 0.0
    family[-2] = child
    common = prior_of(
        worth.prior, worth.grid, family[:-1], count_parameters(numeric, arity, cells, count + 1)
    )
    if numeric:
        common += worth.offsets[child] - test_penalty(
            regression, categories[:given], terms[count : count + 1]
        )
        _for_a_number(
            regression, family[:-1], categories[:given], terms[: count + 1], members, common, scores, out
        )
    else:
        common += _for_a_category(regression, categories[: given + 1], terms[:count], members, scores)
    common -= on_grid(worth.grid, worth.prior.per_arc)
    for x in range(len(out)):
        if np.isnan(out[x]) and roles.term[x] != NONE and not is_curved(roles, child, x):
            out[x] = scores[roles.term[x]] + common + _arc_term(worth, child, x)
    return 0.0


@helper
def _for_a_number(
    regression: Regression,
    family: Array,
    categories: Array,
    terms: Array,
    members: int,
    common: float,
    scores: Array,
    out: Array,
) -> None:
    """`terms` ends with the child's. Writes the additions' `scores` by term, and the removals to `out`."""
    worth, covariance, every = regression.worth, regression.covariance, regression.positions
    cells, count = count_cells(covariance, categories), len(terms) - 1
    before = factorise(covariance, categories, int(cells), every, terms[:count])
    _add_fits(worth, covariance, members + 1, cells, before, -1, scores)
    after = before + math.log(
        eliminate(covariance, int(cells) if len(categories) else 0, every, terms[count], count)
    )
    _add_fits(worth, covariance, members + 2, cells, after, 1, scores)
    if count > members:
        return
    without_child, with_child = stack_floats(count), stack_floats(count)
    inverse_diagonals(covariance, len(every), terms, without_child, with_child)
    strain, per_parameter = covariance.strain[0], on_grid(worth.grid, worth.prior.per_parameter)
    out[family[-1]] = (
        common
        + per_parameter
        + _fit(worth, count + 1, cells, after, strain)
        - _fit(worth, count, cells, before, strain)
    )
    common += 2 * per_parameter + on_grid(worth.grid, worth.prior.per_arc)
    for index in range(len(family) - 1):
        x = family[index]
        for at in range(count):
            if terms[at] == regression.roles.term[x]:
                score = _fit(worth, count, cells, after + math.log(with_child[at]), strain)
                score -= (
                    _fit(worth, count - 1, cells, before + math.log(without_child[at]), strain)
                    if count > 1
                    else 0.0
                )
                # Not NaN, which would ask for x to be added.
                out[x] = np.inf if np.isnan(score) else score + common - _arc_term(worth, family[-1], x)
    out[family[-1]] = np.inf if np.isnan(out[family[-1]]) else out[family[-1]]


@helper
def _for_a_category(
    regression: Regression, categories: Array, terms: Array, members: int, scores: Array
) -> float:
    """`categories` ends with the child. Writes the additions' `scores` by term; returns what all share."""
    covariance, every = regression.covariance, regression.positions
    common = call_kernel(regression.count_addresses.family_score, regression.counts, categories)
    for side in range(2):
        own, sign = categories[: len(categories) - 1 + side], 2 * side - 1
        settle_last(own)
        cells = count_cells(covariance, own)
        logarithm = factorise(covariance, own, int(cells), every, terms)
        _add_fits(regression.worth, covariance, members + 1, cells, logarithm, sign, scores)
        common -= sign * test_penalty(regression, own, terms)
        for term in range(len(every)):
            scores[term] -= sign * test_penalty(regression, own, every[term : term + 1])
    return common


@helper
def _add_fits(
    worth: Worth,
    covariance: Covariance,
    members: int,
    cells: float,
    logarithm: float,
    sign: int,
    scores: Array,
) -> None:
    """Add the fit of the factorised set with each term."""
    constant, scale = worth.constants[members] / worth.grid, worth.scales[members] / worth.grid
    strain, crowded = covariance.strain[0], crowding(worth, cells, members)
    for term in range(len(scores)):
        left = residual(covariance, term)
        steps = _steps(
            constant, scale, logarithm + math.log(left), strain + covariance.variances[term] / left
        )
        scores[term] += sign * (steps * worth.grid - crowded)


@helper
def _fit(worth: Worth, members: int, cells: float, logarithm: float, strain: float) -> float:
    steps = _steps(
        worth.constants[members] / worth.grid, worth.scales[members] / worth.grid, logarithm, strain
    )
    return steps * worth.grid - crowding(worth, cells, members)


@helper
def _steps(constant: float, scale: float, logarithm: float, strain: float) -> float:
    exact = constant - scale * logarithm
    doubt = _ROUNDING * (abs(constant) + abs(exact) + scale * strain)
    return np.rint(exact) if abs(exact - np.rint(exact)) + doubt < 0.5 else np.nan


@helper
def _arc_term(worth: Worth, child: int, parent: int) -> float:
    return on_grid(worth.grid, worth.prior.arc_terms[child, parent]) if len(worth.prior.arc_terms) else 0.0


@helper
def _add_categories(
    regression: Regression, family: Array, categories: Array, cells: float, out: Array
) -> None:
    """For a family that is all categorical, the counts' own row serves."""
    arities, category, worth = regression.covariance.sums.arities, regression.roles.category, regression.worth
    row, spaced = stack_floats(len(arities)), stack_ints(len(categories) + 1)
    for index in range(len(categories)):
        spaced[index] = categories[index]
    spaced[-1] = categories[-1]
    score_row(regression.count_addresses, regression.counts, spaced, row)
    for x in range(len(out)):
        if np.isnan(out[x]) and category[x] != NONE:
            family[-2], parameters = x, (arities[categories[-1]] - 1) * cells * arities[category[x]]
            out[x] = row[category[x]] + prior_of(worth.prior, worth.grid, family, parameters)


@kernel
def row_cost(state: Array, child: int, parents: Array) -> float:
    regression = state[0]
    return len(regression.covariance.sums.arities) + 1 + len(regression.positions) / (8.0 + 2 * size(parents))
