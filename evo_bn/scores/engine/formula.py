"""The compiled formula of every built-in score: a sum over the family's cells, less one over the parents'."""

import numpy as np

from evo_bn.counting.cells import count_cells
from evo_bn.counting.packing import MOST_BIT_STATES
from evo_bn.counting.sweep import read_candidate, sweep_family
from evo_bn.kernels.bits import fill
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import address_of, call_kernel, stack_floats
from evo_bn.scores.engine.cache import key_of, recall, store
from evo_bn.scores.engine.local import (
    CELL_PRIOR,
    FAMILY_TAG,
    IN_PYTHON,
    INFORMATION,
    LIKELIHOOD,
    SPARSE_PRIOR,
    Addresses,
    Formula,
    Scoring,
)
from evo_bn.scores.engine.penalties import constant_part, count_configurations, from_python
from evo_bn.scores.engine.terms import N_LOG_N, OCCURS, sum_terms

_linked: list[Addresses] = []


def link(scoring: Scoring) -> Scoring:
    """Fill in the addresses, compiling the kernels the first time."""
    if not _linked:
        family, out = np.zeros(0, np.int64), np.zeros(0)
        _linked.append(
            Addresses(
                address_of(count_term, scoring, family, 0.0),
                address_of(family_score, scoring, family),
                address_of(score_toggles, scoring, family, out),
            )
        )
    return scoring._replace(addresses=_linked[0])


@kernel
def count_term(scoring: Scoring, variables: Array, kind: float) -> float:
    cells = count_cells(scoring.packed, scoring.tally, variables)
    return sum_terms(scoring.terms, kind, scoring.tally.counts[:cells])


@helper
def set_term(scoring: Scoring, variables: Array, kind: float) -> float:
    """The sum of a kind of term over the cells of `variables`. One cached value serves many families."""
    key = key_of(variables, kind)
    value = recall(scoring.cache.numbers, key)
    if np.isnan(value):
        value = call_kernel(scoring.addresses.count_term, scoring, variables, kind)
        store(scoring.cache.numbers, key, value)
    return value


@kernel
def family_score(scoring: Scoring, family: Array) -> float:
    """`family` lists the parents and then the child."""
    formula, arities = scoring.formula, scoring.packed.arities
    child, parents = family[-1], family[:-1]
    if formula.fit == IN_PYTHON:
        for index in range(len(family)):
            scoring.asked[index] = family[index]
        fit = from_python(scoring, key_of(parents, FAMILY_TAG - child), float(len(family)))
    else:
        configurations = count_configurations(arities, parents)
        if formula.fit == SPARSE_PRIOR:
            configurations = set_term(scoring, parents, OCCURS)
        joint_kind, margin_kind = term_kinds(formula, configurations, arities[child])
        fit = set_term(scoring, family, joint_kind) - set_term(scoring, parents, margin_kind)
    return _scale(formula) * fit + (constant_part(scoring, family) - _baseline(scoring, family))


@kernel
def score_toggles(scoring: Scoring, family: Array, out: Array) -> float:
    """The work of `toggle_scores`. `family` lists the parents in order, a free place, and the child."""
    count, child = len(family) - 2, family[-1]
    _score_additions(scoring, family, out)
    family[count] = child
    out[child] = call_kernel(scoring.addresses.family_score, scoring, family[:-1])
    for index in range(count):
        family[0], family[index] = family[index], family[0]
        out[family[0]] = call_kernel(scoring.addresses.family_score, scoring, family[1:-1])
    return out[child]


@helper
def _score_additions(scoring: Scoring, family: Array, out: Array) -> None:
    packed, formula, sweep, terms = scoring.packed, scoring.formula, scoring.sweep, scoring.terms
    count, child, cells = len(family) - 2, family[-1], 0
    if formula.fit != IN_PYTHON:
        cells = sweep_family(packed, scoring.tally, sweep, child, family[:count])
    passed, offset = 0, stack_floats(MOST_BIT_STATES + 1)
    fill(offset, np.nan)
    for x in range(len(out)):
        if x == child or (passed < count and x == family[passed]):
            passed += x != child
            continue
        family[count] = x
        if cells == 0 or packed.first_lane[x] < 0:
            out[x] = call_kernel(scoring.addresses.family_score, scoring, family)
            continue
        arity = packed.arities[x]
        # Without a prior on single arcs, candidates with as many states share their penalty.
        if np.isnan(offset[arity]) or len(formula.arc_terms):
            offset[arity] = constant_part(scoring, family) - _baseline(scoring, family)
        joint, margin = read_candidate(packed, sweep, cells, x)
        configurations = count_configurations(packed.arities, family[:-1])
        if formula.fit == SPARSE_PRIOR:
            configurations = sum_terms(terms, OCCURS, sweep.margin[:margin])
        joint_kind, margin_kind = term_kinds(formula, configurations, packed.arities[child])
        fit = sum_terms(terms, joint_kind, sweep.joint[:joint])
        fit -= sum_terms(terms, margin_kind, sweep.margin[:margin])
        out[x] = _scale(formula) * fit + offset[arity]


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
def _baseline(scoring: Scoring, family: Array) -> float:
    """Mutual information is measured from the child's own log-likelihood."""
    if scoring.formula.fit != INFORMATION:
        return 0.0
    return 2 * (set_term(scoring, family[-1:], N_LOG_N) - set_term(scoring, family[:0], N_LOG_N))
