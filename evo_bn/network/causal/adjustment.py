"""An effect by regression adjustment, with its standard error, from a network and moments but no rows.

The regression runs on a large sample of the network, and so follows its curves and interactions. The
network leaves out whatever was too weak for an arc, which would bias the estimate and shorten its interval.
So an additive regression is run on both the sample and the table's moments, and the difference is added.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evo_bn.network.causal.moments import Moments, bend, line
from evo_bn.network.model import Model
from evo_bn.network.regression.choosing import chosen_terms, offered_terms
from evo_bn.network.regression.solving import Solution, least_squares
from evo_bn.network.regression.terms import Term
from evo_bn.network.sampling import sample_rows
from evo_bn.special import stdtrit

_ROWS = 50_000
_RIDGE = 1e-10  # per row


class Change(NamedTuple):
    """The cause goes from `start` to `end`, and the outcome's `line` is weighed by `outcome`."""

    start: float
    end: float
    outcome: np.ndarray
    as_slope: bool  # whether the cause enters by a straight line only


class Adjustment:
    def __init__(self, network: Model, moments: Moments, cause: int, outcome: int) -> None:
        self._network, self._moments, self._cause, self._outcome = network, moments, cause, outcome
        codes, numbers = sample_rows(network, min(_ROWS, 2**26 // len(network.names)), 0)
        self._sample, self._rows = dict(enumerate(codes)) | numbers, codes.shape[1]

    def estimate(self, adjusted: Sequence[int], change: Change, tail: float) -> tuple[float, float]:
        """The effect, and the half width of the interval that leaves `tail` above it."""
        network, known = self._network, self._moments.terms
        cause, outcome = line(network, self._cause), line(network, self._outcome)
        response = self._design([outcome]) @ change.outcome
        terms = self._terms(adjusted, response, change)
        effect, influence = self._contrast(terms, response, change)
        noise = influence  # what the sample's own chance adds to the estimate
        if cause in known and outcome in known:
            controls = [term for v in adjusted for term in (line(network, v), bend(v)) if term in known]
            additive = [(), cause, *controls]
            in_sample, additive_influence = self._contrast(additive, response, change)
            products, width = self._moments.of_terms(network, [*additive, outcome]), len(change.outcome)
            slopes = _solved(products[:-width, :-width], products[:-width, -width:] @ change.outcome)
            effect += self._differences(additive, change)[0] @ slopes - in_sample
            noise = influence - additive_influence
        lines = [(), cause, *(line(network, v) for v in adjusted)]
        columns = sum(map(network.variables.width, lines))
        spare_rows = max(self._moments.effective_rows(self._cause, self._outcome) - columns, 1.0)
        error = np.sqrt(influence.var() / spare_rows + noise.var() / self._rows)
        return float(effect), float(-stdtrit(spare_rows, tail) * error)

    def _terms(self, adjusted: Sequence[int], response: np.ndarray, change: Change) -> list[Term]:
        members, variables = [self._cause, *adjusted], self._network.variables
        fixed, optional = offered_terms(members, variables, (), raw=True)
        if change.as_slope:
            optional = [term for term in optional if self._cause not in dict(term)]
        scores, weights = response / (response.std() or 1), np.ones(self._rows)

        def solve(terms: Sequence[Term], design: np.ndarray) -> Solution:
            return least_squares(design, weights, np.full(design.shape[1], 1e-2), scores, scores)

        values = {v: self._sample[v] for v in members}
        return chosen_terms(fixed, optional, variables, values, self._rows, solve)[0]

    def _contrast(
        self, terms: Sequence[Term], response: np.ndarray, change: Change
    ) -> tuple[float, np.ndarray]:
        """The mean change in the fitted response, and each row's influence on it."""
        design, differences = self._design(terms), self._differences(terms, change)
        products = design.T @ design / self._rows
        slopes = _solved(products, response @ design / self._rows)
        changes, leverages = differences @ slopes, design @ _solved(products, differences.mean(axis=0))
        return changes.mean(), leverages * (response - design @ slopes) + changes - changes.mean()

    def _differences(self, terms: Sequence[Term], change: Change) -> np.ndarray:
        return self._design(terms, change.end) - self._design(terms, change.start)

    def _design(self, terms: Sequence[Term], cause: float | None = None) -> np.ndarray:
        values = self._sample if cause is None else self._sample | {self._cause: np.array([cause])}
        return self._network.variables.design(terms, values, self._rows)


def _solved(products: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.linalg.solve(products + _RIDGE * np.eye(len(products)), right)
