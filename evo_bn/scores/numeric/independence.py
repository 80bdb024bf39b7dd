"""The likelihood-ratio test of conditional independence that matches the scores for numbers."""

from evo_bn.kernels.jit import Array, kernel
from evo_bn.kernels.primitives import call_kernel, stack_ints
from evo_bn.scores.engine.chi_square import chi_square_tail
from evo_bn.scores.numeric.covariance import factorise
from evo_bn.scores.numeric.formula import NONE, count_cells, is_refused, split_parents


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
        given, count, _ = split_parents(roles, members, NONE, room, terms)
        cells, sign = count_cells(covariance, room[:given]), 1 if case % 3 == 0 else -1
        if count and is_refused(regression, cells, count):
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
