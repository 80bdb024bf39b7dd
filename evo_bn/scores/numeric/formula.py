"""The compiled formula of the scores for numbers.

A set with categorical members K and numeric members C is worth −scale · ln det W, less a penalty, where W
is the covariance of C pooled within the cells of K. A family's score is the worth of its set less that of
its parents, plus what the counts of a categorical child say. So equivalent graphs without curves tie.
"""

from typing import Any, NamedTuple

from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import call_kernel, stack_ints
from evo_bn.scores.engine.local import Addresses
from evo_bn.scores.engine.prior import Prior, on_grid, prior_of
from evo_bn.scores.numeric.cell_sums import MOST_CELLS
from evo_bn.scores.numeric.covariance import MOST_SUMS, Covariance, factorise

NONE = -1
CURVE_TERMS = 2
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
    given, count, members = split_parents(roles, family[:-1], child, categories, terms)
    cells, numeric = count_cells(covariance, categories[:given]), roles.term[child] != NONE
    arity = 1 if numeric else covariance.sums.arities[roles.category[child]]
    if count + numeric and is_refused(regression, cells * arity, count + numeric):
        return REFUSED * worth.rows * len(family)
    score = worth.offsets[child] - _worth_of(regression, categories[:given], terms[:count], members)
    score += prior_of(worth.prior, worth.grid, family, count_parameters(numeric, arity, cells, count))
    if numeric:
        terms[count] = roles.term[child]
        settle_last(terms[: count + 1])
        return score + _worth_of(regression, categories[:given], terms[: count + 1], members + 1)
    categories[given] = roles.category[child]
    score += call_kernel(regression.count_addresses.family_score, regression.counts, categories[: given + 1])
    settle_last(categories[: given + 1])
    return score + _worth_of(regression, categories[: given + 1], terms[:count], members)


@helper
def _worth_of(regression: Regression, categories: Array, terms: Array, members: int) -> float:
    """Both lists must rise, so that a set has the very same worth in every family."""
    if not len(terms):
        return 0.0
    worth, cells = regression.worth, count_cells(regression.covariance, categories)
    logarithm = factorise(
        regression.covariance, categories, int(cells), terms, regression.positions[: len(terms)]
    )
    fit = on_grid(worth.grid, worth.constants[members] - worth.scales[members] * logarithm)
    return fit - test_penalty(regression, categories, terms) - crowding(worth, cells, members)


@helper
def count_parameters(numeric: bool, arity: int, cells: float, terms: int) -> float:
    return cells + terms + 1 if numeric else (arity - 1) * cells * (terms + 1)


@helper
def split_parents(
    roles: Roles, parents: Array, child: int, categories: Array, terms: Array
) -> tuple[int, int, int]:
    """List the parents' categories and terms, each in order. Returns how many, and the numeric parents."""
    given = count = members = 0
    for index in range(len(parents)):
        x = parents[index]
        if roles.term[x] == NONE:
            categories[given] = roles.category[x]
            given += 1
            settle_last(categories[:given])
            continue
        members += 1
        for index_of_term in range(1 + CURVE_TERMS * (child != NONE and is_curved(roles, child, x))):
            terms[count] = roles.first_curve[x] + index_of_term - 1 if index_of_term else roles.term[x]
            count += 1
            settle_last(terms[:count])
    return given, count, members


@helper
def is_curved(roles: Roles, child: int, parent: int) -> bool:
    return len(roles.curved) > 0 and roles.curved[child, parent]


@helper
def settle_last(values: Array) -> None:
    index = len(values) - 1
    while index > 0 and values[index - 1] > values[index]:
        values[index - 1], values[index] = values[index], values[index - 1]
        index -= 1


@helper
def count_cells(covariance: Covariance, categories: Array) -> float:
    cells = 1.0
    for index in range(len(categories)):
        cells = min(cells * covariance.sums.arities[categories[index]], 1e100)
    return cells


@helper
def is_refused(regression: Regression, cells: float, terms: int) -> bool:
    """With more to estimate than this, a perfect fit comes too easily. A lone variable is never refused."""
    too_many = cells + terms > max(regression.worth.rows / 2, 2.0)
    return too_many or cells > MOST_CELLS or cells * len(regression.positions) > MOST_SUMS


@helper
def test_penalty(regression: Regression, categories: Array, terms: Array) -> float:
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
def crowding(worth: Worth, cells: float, members: int) -> float:
    """The cells' means use up rows, which inflates every test between two numeric members."""
    if cells == 1:
        return 0.0
    return (
        members
        * (members - 1)
        // 2
        * on_grid(worth.grid, worth.thresholds[1] * (cells - 1) / (worth.rows - cells))
    )
