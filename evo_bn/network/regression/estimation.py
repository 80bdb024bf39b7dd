"""Regressions estimated from data."""

from collections.abc import Sequence

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.network.regression.choosing import LEVEL, Solve, chosen_terms, offered_terms
from evo_bn.network.regression.nodes import Normal, Regression
from evo_bn.network.regression.scale import Scale, fit_scale
from evo_bn.network.regression.solving import Solution, least_squares, logit
from evo_bn.network.regression.terms import Term, Variables
from evo_bn.special import chdtri, ndtr

_MOST_CELLS = 2**25  # in a regression's rows and columns; beyond it, a sample of the rows is used
_MOST_STRAYS = 5  # rows that a straight scale may expect below 0 where there are none


def fit_scales(dataset: Dataset) -> dict[int, Scale]:
    """A scale for each numeric variable: straight, unless its numbers are plainly not normal."""
    scales = {}
    for variable, column in dataset.numbers.items():
        rule, weights = dataset.recipe.rules[variable], row_weights(dataset)
        known = np.flatnonzero(~np.isnan(column) & (weights > 0))
        known = known[column[known].argsort()]  # Rising numbers find their knots several times as fast.
        numbers, weights = column[known], weights[known]
        cuts = None if rule.reads == "labels" else rule.cuts
        scale = fit_scale(numbers, dataset.codes[variable, known], weights, cuts)
        straight, curved = (Normal(np.zeros(1), 1.0, own) for own in (scale.straight, scale))
        scales[variable] = scale if _is_better(curved, straight, numbers, weights) else scale.straight
    return scales


def row_weights(dataset: Dataset) -> np.ndarray:
    return np.ones(dataset.rows) if dataset.weights is None else dataset.weights


def _is_better(curved: Normal, straight: Normal, numbers: np.ndarray, weights: np.ndarray) -> bool:
    """Whether a distribution with knots beats one on the straight scale, by more than chance."""
    if curved.scale.has_atoms or (curved.scale.knots and _strays(straight, numbers, weights)):
        return True
    gain = weights @ (curved.log_likelihood(numbers) - straight.log_likelihood(numbers))
    knots = 0 if straight.shape else len((curved.shape or curved.scale).knots)
    return bool(2 * gain > (chdtri(knots, LEVEL / 10) if knots else 0))


def _strays(straight: Normal, numbers: np.ndarray, weights: np.ndarray) -> bool:
    below_zero = ndtr(straight.deviates(np.zeros(1))[0])
    return bool((numbers >= 0).all() and np.sum(weights * below_zero) > _MOST_STRAYS)


class Family:
    """The rows in which a variable and its parents are all observed, and it was not set by an experiment."""

    def __init__(self, dataset: Dataset, variables: Variables, child: int, parents: Sequence[int]) -> None:
        self._variables, self._child, self._parents = variables, child, parents
        members, rules = (*parents, child), dataset.recipe.rules
        self._ordinal = {member for member in members if rules[member].kind == "ordinal"}
        weights = row_weights(dataset)
        usable = (weights > 0) & (dataset.intervened != child)
        for member in members:
            usable &= (
                ~np.isnan(dataset.numbers[member])
                if member in dataset.numbers
                else dataset.codes[member] >= 0
            )
        rows = np.flatnonzero(usable)
        columns = sum(4 if member in dataset.numbers else variables.arities[member] for member in members)
        if len(rows) > (most := _MOST_CELLS // columns):
            rows = np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
        self._values = {
            member: dataset.numbers.get(member, dataset.codes[member])[rows] for member in members
        }
        self._own, self._weights = self._values[child], weights[rows]

    def regression(self) -> Regression:
        scale = self._variables.scales.get(self._child)
        if scale is None and self._variables.arities[self._child] == 1:
            return Regression()
        if scale is None:
            return self._fitted(self._logit, raw=False)
        if scale.has_atoms or not self._parents or not len(self._own):
            return self._normal(scale)
        # A skewed variable may owe that to its parents, to its noise, or to its scale.
        best = self._normal(scale.straight)
        residuals = self._on_rows(best).residuals(scale.straight.scores(self._own))
        shape = fit_scale(residuals, np.zeros(len(residuals), int), self._weights, ())
        rivals = [] if shape.has_atoms else [best.model_copy(update={"shape": shape})]
        for rival in rivals + ([self._normal(scale)] if scale.knots else []):
            if _is_better(self._on_rows(rival), self._on_rows(best), self._own, self._weights):
                best = rival
        return best

    def _on_rows(self, regression: Regression) -> Normal:
        return regression.normal(self._child, self._variables, self._values)

    def _normal(self, scale: Scale) -> Regression:
        low, high = scale.stretch(self._own)

        def solve(terms: Sequence[Term], design: np.ndarray) -> Solution:
            # Lines are left as least squares has them. The rest is shrunk a little, for rare states.
            plain = [
                len(term) < 2 and all(form not in ("states", "steps") for _, form in term) for term in terms
            ]
            ridge = np.repeat(np.where(plain, 1e-8, 1e-2), list(map(self._variables.width, terms)))
            few_rows = self._weights.sum() < 3 * design.shape[1]
            return least_squares(design, self._weights, ridge + few_rows, low, high)

        return self._fitted(solve, raw=not scale.knots)

    def _logit(self, terms: Sequence[Term], design: np.ndarray) -> Solution:
        states = self._variables.arities[self._child]
        return logit(design, self._weights, self._own, states, self._child in self._ordinal)

    def _fitted(self, solve: Solve, raw: bool) -> Regression:
        offered = offered_terms(self._parents, self._variables, self._ordinal, raw)
        terms, solution = chosen_terms(*offered, self._variables, self._values, len(self._own), solve)
        return Regression(
            terms=tuple(terms), coefficients=solution.coefficients.tolist(), noise=solution.noise, raw=raw
        )
