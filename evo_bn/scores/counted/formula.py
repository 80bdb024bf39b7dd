"""The compiled formula of every built-in score: a sum over the family's cells, less one over the parents'."""

import numpy as np

from evo_bn.counting.cells import Tally, count_cells, count_cost
from evo_bn.counting.packing import Packed
from evo_bn.counting.sweep import read_candidate, sweep_cost, sweep_family
from evo_bn.kernels.bits import after, fill
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import call_kernel, stack_floats
from evo_bn.scores.counted.penalties import constant_part, count_configurations, from_python
from evo_bn.scores.counted.state import (
    CELL_PRIOR,
    FAMILY_TAG,
    IN_PYTHON,
    INFORMATION,
    LIKELIHOOD,
    SPARSE_PRIOR,
    Counting,
    Formula,
)
from evo_bn.scores.counted.terms import N_LOG_N, OCCURS, Terms, sum_terms
from evo_bn.scores.engine.cache import key_of, look_up, store


@kernel
def count_term(packed: Packed, tally: Tally, terms: Terms, variables: Array, kind: float) -> float:
    return sum_terms(terms, kind, tally.counts[: count_cells(packed, tally, variables)])


@helper
def set_term(counting: Counting, variables: Array, kind: float) -> float:
    """The sum of a kind of term over the cells of `variables`. One cached value serves many families."""
    key = key_of(variables, kind)
    value = look_up(counting.numbers, key)
    if np.isnan(value):
        value = call_kernel(
            counting.count_term, counting.packed, counting.tally, counting.terms, variables, kind
        )
        store(counting.numbers, key, value)
    return value


@kernel
def family_score(state: Array, family: Array) -> float:
    counting = state[0]
    formula, arities = counting.formula, counting.packed.arities
    child, parents = family[-1], family[:-1]
    if formula.fit == IN_PYTHON:
        for index in range(len(family)):
            counting.asked[index] = family[index]
        fit = from_python(counting, key_of(parents, FAMILY_TAG - child), float(len(family)))
    else:
        configurations = count_configurations(arities, parents)
        if formula.fit == SPARSE_PRIOR:
            configurations = set_term(counting, parents, OCCURS)
        joint_kind, margin_kind = term_kinds(formula, configurations, arities[child])
        fit = set_term(counting, family, joint_kind) - set_term(counting, parents, margin_kind)
    return _scale(formula) * fit + (constant_part(counting, family) - _baseline(counting, family))


@kernel
def score_additions(state: Array, family: Array, out: Array) -> float:
    counting = state[0]
    packed, formula, sweep, terms = counting.packed, counting.formula, counting.sweep, counting.terms
    count, child, cells = len(family) - 2, family[-1], 0
    if formula.fit != IN_PYTHON:
        cells = sweep_family(packed, counting.tally, sweep, child, family[:count])
    offset = stack_floats(len(out))
    fill(offset, np.nan)
    for x in range(len(out) if cells else 0):
        if not np.isnan(out[x]) or packed.first_lane[x] < 0:
            continue
        family[count], rank = x, formula.inflation.ranks[x]
        # Without a prior on single arcs, candidates of one rank share their penalty.
        if np.isnan(offset[rank]) or len(formula.prior.arc_terms):
            offset[rank] = constant_part(counting, family) - _baseline(counting, family)
        joint, margin = read_candidate(packed, sweep, cells, x)
        configurations = count_configurations(packed.arities, family[:-1])
        if formula.fit == SPARSE_PRIOR:
            configurations = sum_terms(terms, OCCURS, sweep.margin[:margin])
        joint_kind, margin_kind = term_kinds(formula, configurations, packed.arities[child])
        fit = sum_terms(terms, joint_kind, sweep.joint[:joint])
        fit -= sum_terms(terms, margin_kind, sweep.margin[:margin])
        out[x] = _scale(formula) * fit + offset[rank]
    return 0.0


@kernel
def row_cost(state: Array, child: int, parents: Array) -> float:
    packed = state[0].packed
    cells = float(packed.arities[child])
    x = after(parents, -1)
    while x >= 0:
        cells *= packed.arities[x]
        x = after(parents, x)
    mean_arity = max(len(packed.columns) / len(packed.arities), 2.0)
    one = count_cost(packed, cells * mean_arity)
    return sweep_cost(packed, cells) / one if len(state[0].sweep.counts) else np.inf


@helper
def term_kinds(formula: Formula, configurations: float, arity: int) -> tuple[float, float]:
    """The kinds of term for a family's cells and for its parents' cells."""
    if formula.fit == CELL_PRIOR:
        return formula.prior_rows, formula.prior_rows * arity
    if formula.fit == LIKELIHOOD or formula.fit == INFORMATION:
        return N_LOG_N, N_LOG_N
    return formula.prior_rows / (configurations * arity), formula.prior_rows / configurations


@helper
def _scale(formula: Formula) -> float:
    return 2.0 if formula.fit == INFORMATION else 1.0


@helper
def _baseline(counting: Counting, family: Array) -> float:
    """Mutual information is measured from the child's own log-likelihood."""
    if counting.formula.fit != INFORMATION:
        return 0.0
    return 2 * (set_term(counting, family[-1:], N_LOG_N) - set_term(counting, family[:0], N_LOG_N))
