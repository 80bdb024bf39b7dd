"""The G² test of conditional independence."""

import numpy as np

from evo_bn.counting.cells import label_rows
from evo_bn.kernels.bits import assign, fill
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.scores.counted.formula import set_term
from evo_bn.scores.counted.penalties import count_configurations
from evo_bn.scores.counted.state import Counting
from evo_bn.scores.counted.terms import N_LOG_N
from evo_bn.scores.engine.chi_square import chi_square_tail


@kernel
def g_squared_test(state: Array, space: Array, variables: Array, alpha: float, statistic: Array) -> float:
    """`space` is for `_adjusted_freedom`. Without any, the test is plain."""
    counting = state[0]
    with_x = set_term(counting, variables, N_LOG_N) - set_term(counting, variables[:-1], N_LOG_N)
    without_x = set_term(counting, variables[1:], N_LOG_N) - set_term(counting, variables[1:-1], N_LOG_N)
    statistic[0], arities = max(2 * (with_x - without_x), 0.0), counting.packed.arities
    freedom = (arities[variables[0]] - 1) * (arities[variables[-1]] - 1)
    p_value = chi_square_tail(statistic[0], freedom * count_configurations(arities, variables[1:-1]))
    # Adjusting only lowers the freedom, and with it the p-value.
    if space.size and p_value > alpha:
        return chi_square_tail(statistic[0], _adjusted_freedom(counting, variables, space))
    return p_value


@helper
def _adjusted_freedom(counting: Counting, variables: Array, space: Array) -> float:
    """Counts only the states of x and of y that occur in each stratum."""
    labels, stratum_of, seen = counting.tally.labels, space[0], space[1]
    strata = label_rows(counting.packed, counting.tally, variables[1:-1])
    assign(stratum_of[: len(labels)], labels)
    for side in range(2):
        states = space[2 + side]
        fill(states[:strata], 0)
        fill(
            seen[: label_rows(counting.packed, counting.tally, variables[side : len(variables) - 1 + side])],
            0,
        )
        for row in range(len(labels)):
            if not seen[np.uint32(labels[row])]:
                seen[labels[row]] = 1
                states[stratum_of[row]] += 1
    total = 0.0
    for stratum in range(strata):
        total += max(space[2, stratum] - 1, 0) * max(space[3, stratum] - 1, 0)
    return total
