"""The G² test of conditional independence."""

import math

import numpy as np

from evo_bn.counting.cells import label_rows
from evo_bn.kernels.bits import assign, fill
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.scores.engine.formula import set_term
from evo_bn.scores.engine.local import Scoring
from evo_bn.scores.engine.penalties import count_configurations
from evo_bn.scores.engine.scorer import Scorer
from evo_bn.scores.engine.terms import N_LOG_N

_PRECISION = 1e-14


def new_strata(scorer: Scorer) -> Array:
    """Space for `adjusted_freedom`: each row's stratum, marks on cells, and two counts per stratum."""
    return np.empty((4, scorer.run(lambda scoring: len(scoring.tally.counts))), np.int32)


# In the next three, `variables` lists x, then the variables given, then y.
@kernel
def g_squared(scoring: Scoring, variables: Array) -> float:
    with_x = set_term(scoring, variables, N_LOG_N) - set_term(scoring, variables[:-1], N_LOG_N)
    without_x = set_term(scoring, variables[1:], N_LOG_N) - set_term(scoring, variables[1:-1], N_LOG_N)
    return max(2 * (with_x - without_x), 0.0)


@helper
def plain_freedom(arities: Array, variables: Array) -> float:
    strata = count_configurations(arities, variables[1:-1])
    return (arities[variables[0]] - 1) * (arities[variables[-1]] - 1) * strata


@kernel
def adjusted_freedom(scoring: Scoring, variables: Array, space: Array) -> float:
    """Counts only the states of x and of y that occur in each stratum."""
    labels, stratum_of, seen = scoring.tally.labels, space[0], space[1]
    strata = label_rows(scoring.packed, scoring.tally, variables[1:-1])
    assign(stratum_of[: len(labels)], labels)
    for side in range(2):
        states = space[2 + side]
        fill(states[:strata], 0)
        fill(
            seen[: label_rows(scoring.packed, scoring.tally, variables[side : len(variables) - 1 + side])], 0
        )
        for row in range(len(labels)):
            if not seen[np.uint32(labels[row])]:
                seen[labels[row]] = 1
                states[stratum_of[row]] += 1
    total = 0.0
    for stratum in range(strata):
        total += max(space[2, stratum] - 1, 0) * max(space[3, stratum] - 1, 0)
    return total


@helper
def chi_square_tail(statistic: float, freedom: float) -> float:
    """The upper tail, as the incomplete gamma function Q(a, x). Kernels cannot call SciPy's."""
    a, x = freedom / 2, statistic / 2
    if a == 0 or x == 0 or a - x > 40 * math.sqrt(a):
        return 1.0
    front = math.exp(a * math.log(x) - x - math.lgamma(a))
    if x < a + 1:
        term = total = 1 / a
        while term > total * _PRECISION:
            a += 1
            term *= x / a
            total += term
        return 1 - front * total
    return front * _continued_fraction(a, x) if front > 0 else 0.0


@helper
def _continued_fraction(a: float, x: float) -> float:
    """Legendre's, by Lentz's method."""
    b = x + 1 - a
    c, d = math.inf, 1 / b
    value, step, index = d, 0.0, 0
    while abs(step - 1) > _PRECISION:
        index += 1
        numerator = index * (a - index)
        b += 2
        c, d = b + numerator / c, 1 / (b + numerator * d)
        step = c * d
        value *= step
    return value
