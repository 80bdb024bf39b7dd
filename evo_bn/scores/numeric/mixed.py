"""`emit` on a table with numbers or ratings."""

import math
from collections.abc import Callable

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.kernels.jit import Array
from evo_bn.scores.engine.prior import Prior
from evo_bn.scores.engine.source import ScoreSource
from evo_bn.scores.numeric.cell_sums import MOST_CELLS, as_blocks
from evo_bn.scores.numeric.formula import CURVE_TERMS, NONE, Roles, Worth
from evo_bn.scores.numeric.source import Moments, NumericSource, cross_products, grid_for
from evo_bn.scores.numeric.terms import Terms, ordered_terms
from evo_bn.scores.numeric.values import total_weight

Threshold = Callable[[Array], Array]  # from degrees of freedom to what a test must pass
_RIDGE = 1e-6
_LEAK_MARGIN = 1.5


class MixedTable:
    """What `emit` needs of a table at any level. `effects` are its design effects."""

    def __init__(self, dataset: Dataset, effects: Array | None) -> None:
        is_ordered = np.array([kind != "categorical" for kind in dataset.kinds.values()])
        by_states = np.argsort(-dataset.arities, kind="stable")
        self._ordered, self.categorical = np.flatnonzero(is_ordered), by_states[~is_ordered[by_states]]
        self._rows, self._effects = total_weight(dataset), effects
        independent_rows = self._rows / (1 if effects is None else float(effects.mean()))
        terms = ordered_terms(dataset, self._ordered.tolist(), independent_rows)
        shares = (np.ones(dataset.rows) if dataset.weights is None else dataset.weights) / self._rows
        curving = self._ordered[list(terms.curves)]
        self._owners = np.concatenate([self._ordered, curving.repeat(CURVE_TERMS)])
        self._moments = self._moments_of(dataset, terms, self._roles(terms, curving), shares)
        self._leaks = terms.leaks * (_LEAK_MARGIN * math.sqrt(self._rows))
        self._skew = np.zeros(len(is_ordered), np.float32)
        self._skew[self._ordered] = [_skew_of_term(term, shares) for term in terms.straight]
        self._skew[self.categorical] = [_skew_of_states(dataset.codes[x], shares) for x in self.categorical]

    def source(
        self, threshold: Threshold, prior: Prior, equivalent: bool, counts: ScoreSource | None
    ) -> NumericSource:
        rows, ordered, moments, grid = self._rows, self._ordered, self._moments, grid_for(self._rows)
        most_cells = math.prod(moments.arities[self.categorical].tolist())
        thresholds = _tabulated(threshold, int(min(most_cells, rows / 2, MOST_CELLS)) + CURVE_TERMS + 1)
        effects = self._inflation(thresholds[1])
        # Numeric members are tested in pairs, given the earlier ones, with Bartlett's correction.
        tests = thresholds[1] * rows / np.maximum(rows - np.arange(len(ordered) + 1) - 2.5, 1)
        constants = -np.concatenate([[0, 0], tests.cumsum().cumsum()])
        offsets = np.zeros(len(effects))
        offsets[ordered] = np.rint(rows * np.log(moments.covariance.diagonal()[: len(ordered)]) / grid) * grid
        against = np.ascontiguousarray(effects[np.ix_(self._owners, self.categorical)])
        prior = prior._replace(arc_terms=self._arc_terms(thresholds, effects, prior))
        worth = Worth(
            rows, grid, np.full(len(constants), rows), constants, offsets, thresholds, against, prior
        )
        return NumericSource(moments, worth, equivalent, counts)

    def _roles(self, terms: Terms, curving: Array) -> Roles:
        variables, ordered = len(terms.curved), self._ordered
        term, first_curve, category = np.full((3, variables), NONE)
        term[ordered], category[self.categorical] = range(len(ordered)), range(len(self.categorical))
        first_curve[curving] = range(len(ordered), len(self._owners), CURVE_TERMS)
        curved = np.zeros((variables if len(curving) else 0,) * 2, bool)
        if len(curving):
            curved[:, ordered] = terms.curved
        return Roles(term, first_curve, category, curved)

    def _moments_of(self, dataset: Dataset, terms: Terms, roles: Roles, shares: Array) -> Moments:
        listed = [*terms.straight, *(term for pair in terms.curves.values() for term in pair)]
        covariance = cross_products(listed, dataset.weights)
        idle = covariance.diagonal() == 0
        np.fill_diagonal(covariance, covariance.diagonal() + idle + _RIDGE)
        constant = dataset.codes.min(axis=1) == dataset.codes.max(axis=1)
        constant[self._ordered] = idle[: len(self._ordered)]
        rows = dataset.rows if len(self.categorical) else 0
        by_row = as_blocks(listed if rows else [], rows), shares[:rows], dataset.codes[self.categorical]
        return Moments(dataset.names, dataset.arities, roles, covariance, constant, *by_row)

    def _inflation(self, threshold: float) -> Array:
        """Between skewed variables, chance gives a longer tail than chi-square's (Cornish & Fisher 1938)."""
        shift = max(threshold - 1, 0) / 6 / math.sqrt(max(threshold, 1) * self._rows)
        tails = np.square(1 + np.multiply.outer(self._skew, self._skew * np.float32(shift)))
        return tails if self._effects is None else tails * self._effects

    def _arc_terms(self, thresholds: Array, effects: Array, prior: Prior) -> Array:
        """What an arc between ordered variables costs beyond a plain test."""
        ordered, curved = self._ordered, self._moments.roles.curved
        terms, between = np.zeros(effects.shape), np.ix_(ordered, ordered)
        terms[between] = thresholds[1] - np.square(np.sqrt(effects[between] * thresholds[1]) + self._leaks)
        if len(curved):
            terms[ordered] -= (
                curved[ordered] * effects[ordered] * (thresholds[1 + CURVE_TERMS] - thresholds[1])
            )
        return terms + prior.arc_terms if len(prior.arc_terms) else terms


def _tabulated(threshold: Threshold, most: int) -> Array:
    """For 0 to `most` degrees of freedom. Beyond the first few, a quantile is nearly straight."""
    known: Array = np.unique(np.concatenate([np.arange(17), np.geomspace(16, max(most, 16), 48).round()]))
    return np.interp(np.arange(most + 1), known, threshold(known))


def _skew_of_term(term: Array, shares: Array) -> float:
    """Heavy tails on both sides count too."""
    squares = term * term
    return max(abs(squares * term @ shares), math.sqrt(max(squares * squares @ shares - 3, 0)))


def _skew_of_states(codes: Array, shares: Array) -> float:
    """That of a state's indicator in the mean, thinned by the other states' degrees of freedom."""
    share = np.bincount(codes, shares)
    share = share[(share > 0) & (share < 1 - 1e-9)]
    skews = np.abs(1 - 2 * share) / np.sqrt(share * (1 - share))
    return float(skews.sum() / max(len(share), 1) / math.sqrt(max(len(share) - 1, 1)))
