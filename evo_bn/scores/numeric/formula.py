"""The compiled formula of the scores for numbers.

A set with categorical members K and numeric members C is worth −scale · ln det W, less a penalty, where W
is the covariance of C pooled within the cells of K. A family's score is the worth of its set less that of
its parents, plus what the counts of a categorical child say. So equivalent graphs without curves tie.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from evo_bn.kernels.bits import size
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import call_kernel, stack_floats, stack_ints
from evo_bn.scores.engine.chi_square import chi_square_tail
from evo_bn.scores.engine.local import Addresses, score_row
from evo_bn.scores.engine.prior import Prior, on_grid, prior_of
from evo_bn.scores.numeric.cell_sums import MOST_CELLS
from evo_bn.scores.numeric.covariance import MOST_SUMS, Covariance, eliminate, factorise, residual

NONE = -1
CURVE_TERMS = 2
_ROUNDING = 1e-14
REFUSED = -1024.0  # per row and member: worse than any family that is scored


class Roles(NamedTuple):
    """int64 [variable], or NONE."""

    term: Array  # of a numeric or ordinal variable
    first_curve: Array  # of the terms that it brings as a curved parent
    category: Array  # its position among the categorical variables, which come by falling number of states
    curved: Array  # bool [child, parent], or empty


class Worth(NamedTuple):
    rows: float
    grid: float
    scales: Array  # float64 [number of numeric members]
    constants: Array  # float64 [number of numeric members]
    offsets: Array  # float64 [child]
    thresholds: Array  # float64 [degrees of freedom], of tests against a categorical member
    effects: Array  # float32 [term, category]: what multiplies such a threshold; or empty
    prior: Prior


class Regression(NamedTuple):
    """One thread's."""

    roles: Roles
    worth: Worth
    covariance: Covariance
    positions: Array  # int64: 0, 1, 2... for each term
    counts: Any  # the handle of the categorical variables' own source
    count_addresses: Addresses


@kernel
def family_score(state: Array, family: Array) -> float:
    regression = state[0]
    roles, worth, covariance = regression.roles, regression.worth, regression.covariance
    child, categories = family[-1], stack_ints(len(family))
    terms = stack_ints((CURVE_TERMS + 1) * len(family))
    given, count, members = _split(roles, family[:-1], child, categories, terms)
    cells, numeric = _cells(covariance, categories[:given]), roles.term[child] != NONE
    arity = 1 if numeric else covariance.sums.arities[roles.category[child]]
    if count + numeric and _is_refused(regression, cells * arity, count + numeric):
        return REFUSED * worth.rows * len(family)
    score = worth.offsets[child] - _worth_of(regression, categories[:given], terms[:count], members)
    score += prior_of(worth.prior, worth.grid, family, _parameters(numeric, arity, cells, count))
    if numeric:
        terms[count] = roles.term[child]
        _settle_last(terms[: count + 1])
        return score + _worth_of(regression, categories[:given], terms[: count + 1], members + 1)
    categories[given] = roles.category[child]
    score += call_kernel(regression.count_addresses.family_score, regression.counts, categories[: given + 1])
    _settle_last(categories[: given + 1])
    return score + _worth_of(regression, categories[: given + 1], terms[:count], members)


@helper
def _worth_of(regression: Regression, categories: Array, terms: Array, members: int) -> float:
    """Both lists must rise, so that a set has the very same worth in every family."""
    if not len(terms):
        return 0.0
    worth, cells = regression.worth, _cells(regression.covariance, categories)
    logarithm = factorise(
        regression.covariance, categories, int(cells), terms, regression.positions[: len(terms)]
    )
    fit = on_grid(worth.grid, worth.constants[members] - worth.scales[members] * logarithm)
    return fit - _tests(regression, categories, terms) - _crowding(worth, cells, members)


@helper
def _parameters(numeric: bool, arity: int, cells: float, terms: int) -> float:
    return cells + terms + 1 if numeric else (arity - 1) * cells * (terms + 1)


@kernel
def score_additions(state: Array, family: Array, out: Array) -> float:
    """One factor of the family serves every numeric candidate that brings no curve."""
    regression = state[0]
    roles, worth, covariance = regression.roles, regression.worth, regression.covariance
    child, room, every = family[-1], stack_ints(len(family)), regression.positions
    terms = stack_ints((CURVE_TERMS + 1) * len(family))
    given, count, members = _split(roles, family[:-2], child, room, terms)
    cells, numeric = _cells(covariance, room[:given]), roles.term[child] != NONE
    arity = 1 if numeric else covariance.sums.arities[roles.category[child]]
    common, fits = 0.0, stack_floats(len(every))
    if not numeric:
        room[given] = roles.category[child]
        if count == 0:
            _add_categories(regression, family, room[: given + 1], cells, out)
        common = call_kernel(regression.count_addresses.family_score, regression.counts, room[: given + 1])
    if _is_refused(regression, cells * arity, count + 1 + numeric):
        return 0.0
    log_determinant = 0.0
    for side in range(2):
        categories, own, sign = room[: given + (side and not numeric)], cells * arity**side, 2 * side - 1
        _settle_last(categories)
        if numeric and side:
            pooled = int(cells) if given else 0
            log_determinant += math.log(eliminate(covariance, pooled, every, roles.term[child], count))
            terms[count] = roles.term[child]
            members += 1
            common += worth.offsets[child] - _tests(regression, categories, terms[count : count + 1])
        else:
            log_determinant = factorise(covariance, categories, int(own), every, terms[:count])
        common -= sign * _crowding(worth, own, members + 1)
        _add_fits(worth, covariance, members + 1, log_determinant, sign, fits)
        if not numeric:
            common -= sign * _tests(regression, categories, terms[:count])
            for term in range(len(every)):
                fits[term] -= sign * _tests(regression, categories, every[term : term + 1])
    parameters = _parameters(numeric, arity, cells, count + 1)
    family[-2] = child
    common += prior_of(worth.prior, worth.grid, family[:-1], parameters) - on_grid(
        worth.grid, worth.prior.per_arc
    )
    arc_terms = worth.prior.arc_terms
    for x in range(len(out)):
        if np.isnan(out[x]) and roles.term[x] != NONE and not _is_curved(roles, child, x):
            own_term = on_grid(worth.grid, arc_terms[child, x]) if len(arc_terms) else 0.0
            out[x] = fits[roles.term[x]] + common + own_term
    return 0.0


@helper
def _add_fits(
    worth: Worth, covariance: Covariance, members: int, log_determinant: float, sign: int, fits: Array
) -> None:
    """Add the fit of the factorised set with each term.

    `family_score` takes the terms in another order. NaN leaves to it what it might round the other way.
    """
    constant, scale = worth.constants[members] / worth.grid, worth.scales[members] / worth.grid
    for term in range(len(fits)):
        left = residual(covariance, term)
        steps = constant - scale * (log_determinant + math.log(left))
        doubt = _ROUNDING * (
            abs(constant) + abs(steps) + scale * (covariance.strain[0] + covariance.variances[term] / left)
        )
        fits[term] += (
            sign * np.rint(steps) * worth.grid if abs(steps - np.rint(steps)) + doubt < 0.5 else np.nan
        )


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
    return len(regression.covariance.sums.arities) + len(regression.positions) / (2.0 + 2 * size(parents))


@kernel
def likelihood_ratio_test(
    state: Array, extra: Array, variables: Array, alpha: float, statistic: Array
) -> float:
    """`extra` holds the address of the counts' own test, and that test's space."""
    regression = state[0]
    roles, covariance, rows = regression.roles, regression.covariance, regression.worth.rows
    x, y, room = variables[0], variables[-1], stack_ints(len(variables))
    terms = stack_ints(len(variables))
    p_value, freedom, total = 1.0, 0.0, 0.0
    # The statistic is the worth with both ends and with neither, less that with each alone.
    for case in range(4):
        members = variables[1 - case % 2 : len(variables) - 1 + case // 2]
        given, count, _ = _split(roles, members, NONE, room, terms)
        cells, sign = _cells(covariance, room[:given]), 1 if case % 3 == 0 else -1
        if count and _is_refused(regression, cells, count):
            statistic[0] = 0.0
            return 1.0
        if count:
            total -= sign * factorise(
                covariance, room[:given], int(cells), terms[:count], regression.positions[:count]
            )
        freedom += sign * (cells * (count + 1) + count * (count + 1) / 2)
    statistic[0] = 0.0
    if roles.term[x] == NONE and roles.term[y] == NONE:
        given = 0
        for index in range(len(variables)):
            room[given] = roles.category[variables[index]]
            given += roles.term[variables[index]] == NONE
        p_value = call_kernel(extra[0], regression.counts, extra[1], room[:given], alpha, statistic)
    if count == 0:
        return p_value
    # With Bartlett's correction for what is estimated.
    statistic[0] = max(statistic[0] / rows + total, 0.0) * (rows - count - cells)
    return chi_square_tail(statistic[0], freedom)


@helper
def _split(roles: Roles, parents: Array, child: int, categories: Array, terms: Array) -> tuple[int, int, int]:
    """List the parents' categories and terms, each in order. Returns how many, and the numeric parents."""
    given = count = members = 0
    for index in range(len(parents)):
        x = parents[index]
        if roles.term[x] == NONE:
            categories[given] = roles.category[x]
            given += 1
            _settle_last(categories[:given])
            continue
        members += 1
        for index_of_term in range(1 + CURVE_TERMS * (child != NONE and _is_curved(roles, child, x))):
            terms[count] = roles.first_curve[x] + index_of_term - 1 if index_of_term else roles.term[x]
            count += 1
            _settle_last(terms[:count])
    return given, count, members


@helper
def _is_curved(roles: Roles, child: int, parent: int) -> bool:
    return len(roles.curved) > 0 and roles.curved[child, parent]


@helper
def _settle_last(values: Array) -> None:
    index = len(values) - 1
    while index > 0 and values[index - 1] > values[index]:
        values[index - 1], values[index] = values[index], values[index - 1]
        index -= 1


@helper
def _cells(covariance: Covariance, categories: Array) -> float:
    cells = 1.0
    for index in range(len(categories)):
        cells = min(cells * covariance.sums.arities[categories[index]], 1e100)
    return cells


@helper
def _is_refused(regression: Regression, cells: float, terms: int) -> bool:
    """With more to estimate than this, a perfect fit comes too easily. A lone variable is never refused."""
    too_many = cells + terms > max(regression.worth.rows / 2, 2.0)
    return too_many or cells > MOST_CELLS or cells * len(regression.positions) > MOST_SUMS


@helper
def _tests(regression: Regression, categories: Array, terms: Array) -> float:
    """Each term is tested against each category, given those before it."""
    worth, total, cells = regression.worth, 0.0, 1
    for index in range(len(categories)):
        before, cells = cells, cells * regression.covariance.sums.arities[categories[index]]
        # Bartlett's correction for the cells' means.
        threshold = (
            worth.thresholds[cells - before] * worth.rows / max(worth.rows - (before + cells) / 2 - 1, 1.0)
        )
        for position in range(len(terms)):
            effect = worth.effects[terms[position], categories[index]] if len(worth.effects) else 1.0
            total += on_grid(worth.grid, threshold * effect)
    return total


@helper
def _crowding(worth: Worth, cells: float, members: int) -> float:
    """The cells' means use up rows, which inflates every test between two numeric members."""
    if cells == 1:
        return 0.0
    return (
        members
        * (members - 1)
        // 2
        * on_grid(worth.grid, worth.thresholds[1] * (cells - 1) / (worth.rows - cells))
    )
