"""Which terms a regression has: a line for each parent, and the curves and interactions that pay."""

from collections.abc import Callable, Collection, Sequence
from itertools import accumulate, combinations, pairwise

import numpy as np

from evo_bn.errors import InputError
from evo_bn.network.regression.solving import Solution
from evo_bn.network.regression.terms import Form, Piece, Term, Values, Variables
from evo_bn.special import chdtri

MAX_COLUMNS = 2048
LEVEL = 1e-3  # the chance that a regression gets a term that it does not need
_MOST_CANDIDATES = 256  # columns
_TESTED_ROWS = 30_000
_ROUNDS = 3

Solve = Callable[[Sequence[Term], np.ndarray], Solution]


def offered_terms(
    parents: Sequence[int], variables: Variables, ordinal: Collection[int], raw: bool
) -> tuple[list[Term], list[Term]]:
    """Those that a regression always has, and those it may have. A `raw` one is linear in raw numbers."""
    lines: list[Piece] = []
    optional: list[Term] = []
    for parent in parents:
        forms: list[Form] = ["rank", "steps"] if parent in ordinal else ["states"]
        if parent in variables.scales:
            forms = ["raw", "score"] if variables.scales[parent].knots else ["raw"]
            forms = [*(forms if raw else forms[::-1]), "bend", "wiggle"]
        elif variables.arities[parent] == 1:
            continue
        lines.append((parent, forms[0]))
        optional += [((parent, form),) for form in forms[1:]]
    fixed: list[Term] = [(), *zip(lines)]
    if (columns := sum(map(variables.width, fixed))) > MAX_COLUMNS:
        raise InputError(f"A regression would have {columns:,} columns; the limit is {MAX_COLUMNS:,}.")
    discrete: list[Piece] = [(parent, "states") for parent, form in lines if form in ("states", "rank")]
    kept: list[Term] = []
    for group in (optional, combinations(lines, 2), *(combinations(discrete[:8], size) for size in (3, 4))):
        more = [*kept, *filter(variables.width, group)]
        kept = more if sum(map(variables.width, more)) <= _MOST_CANDIDATES else kept
    return fixed, kept


def chosen_terms(
    fixed: list[Term], optional: list[Term], variables: Variables, values: Values, rows: int, solve: Solve
) -> tuple[list[Term], Solution]:
    """Add terms by score tests and solve again, until none is added."""
    terms, level = fixed, LEVEL / max(len(optional), 1)
    solution = solve(terms, variables.design(terms, values, rows))
    for _ in range(_ROUNDS):
        waiting = [term for term in optional if term not in terms]
        if not waiting or not (added := _passing(terms, waiting, variables, values, solution, level)):
            break
        terms = [*terms, *added]
        solution = solve(terms, variables.design(terms, values, rows))
    return terms, solution


def _passing(
    terms: list[Term],
    waiting: list[Term],
    variables: Variables,
    values: Values,
    solved: Solution,
    level: float,
) -> list[Term]:
    """Forward selection on the quadratic approximation of the log-likelihood, output by output."""
    rows = np.arange(len(solved.slopes))
    if len(rows) > _TESTED_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, _TESTED_ROWS, replace=False))
    design = variables.design([*terms, *waiting], {v: own[rows] for v, own in values.items()}, len(rows))
    # The states' logits have one redundant direction, and with two states the second repeats the first.
    outputs = solved.slopes.shape[1]
    free, used = max(outputs - 1, 1), outputs if outputs > 2 else 1
    gradient = (solved.slopes[rows, :used].T @ design)[..., None]
    hessian = np.array(
        [(root := design * own[:, None]).T @ root for own in np.sqrt(solved.curvatures[rows, :used].T)]
    )
    hessian += np.eye(design.shape[1]) * (1e-2 + 1e-9 * hessian.max())
    ends = list(accumulate(map(variables.width, waiting), initial=sum(map(variables.width, terms))))
    blocks = {term: slice(*span) for term, span in zip(waiting, pairwise(ends), strict=True)}
    added: list[Term] = []

    def surplus(term: Term) -> float:
        own = blocks[term]
        statistic = np.sum(gradient[:, own] * np.linalg.solve(hessian[:, own, own], gradient[:, own]))
        return float(statistic * free / used - chdtri(free * (own.stop - own.start), level))

    block = slice(ends[0])
    while True:
        sweep = np.linalg.solve(hessian[:, block, block], hessian[:, block]).transpose(0, 2, 1)
        gradient, hessian = gradient - sweep @ gradient[:, block], hessian - sweep @ hessian[:, block]
        if not blocks or surplus(best := max(blocks, key=surplus)) <= 0:
            return added
        added.append(best)
        block = blocks.pop(best)
