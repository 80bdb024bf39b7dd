"""The scores of linear Gaussian networks, on numbers in their own units."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from evo_bn.data.dataset import Dataset
from evo_bn.errors import InputError
from evo_bn.kernels.jit import Array
from evo_bn.scores.base import Score
from evo_bn.scores.counted.state import LIKELIHOOD
from evo_bn.scores.engine.source import ScoreSource
from evo_bn.scores.numeric.cell_sums import as_blocks
from evo_bn.scores.numeric.formula import NONE, Roles, Worth
from evo_bn.scores.numeric.source import Moments, NumericSource, cross_products, grid_for
from evo_bn.scores.numeric.values import centre_of, filled_values, is_number, total_weight
from evo_bn.special import gammaln

Positive = Annotated[float, Field(gt=0, le=1e12)]
_RIDGE = 1e-12


class _Gaussian(Score):
    equivalent = True
    fit = LIKELIHOOD

    def set_terms(self, covariance: Array, rows: float) -> tuple[Array, Array, Array]:
        """A matrix; and by the size of a set, what multiplies its log determinant and what is added."""
        raise NotImplementedError

    def source_for(self, dataset: Dataset) -> ScoreSource:
        if self.fit != LIKELIHOOD:
            return super().source_for(dataset)
        variables, weights = len(dataset.names), dataset.weights
        for name, states, kind in zip(dataset.names, dataset.states, dataset.kinds.values(), strict=True):
            if kind == "categorical" and len(states) > 2 and not all(map(is_number, states)):
                raise InputError(
                    f"The score {type(self).__name__} needs numbers, but {name!r} holds categories. "
                    "Exclude it, or choose the score 'emit' or 'bic_cg'."
                )
        values = [filled_values(dataset, x) for x in range(variables)]
        covariance = cross_products(values, weights, np.array([centre_of(own, weights) for own in values]))
        constant = np.array([own.min() == own.max() for own in values])
        np.fill_diagonal(covariance, np.where(constant, 1, covariance.diagonal() * (1 + _RIDGE)))
        matrix, scales, constants = self.set_terms(covariance, total_weight(dataset))
        # The additions to a family of all variables are worked out too, though there are none.
        scales, constants = np.append(scales, np.nan), np.append(constants, np.nan)
        none = np.full(variables, NONE)
        roles = Roles(np.arange(variables), none, none, np.zeros((0, 0), bool))
        no_rows = as_blocks([], 0), np.zeros(0), np.zeros((0, 0), np.int16)
        no_tests = np.zeros(2), np.zeros((0, 0), np.float32)
        rows, prior = total_weight(dataset), self.structure_prior(dataset.names)
        worth = Worth(rows, grid_for(rows), scales, constants, np.zeros(variables), *no_tests, prior)
        moments = Moments(dataset.names, dataset.arities, roles, matrix, constant, *no_rows)
        return NumericSource(moments, worth, self.is_equivalent())


class BICG(_Gaussian):
    """The Gaussian log-likelihood less `discount` times ½ ln N per parameter."""

    discount: Positive = 1.0

    def set_terms(self, covariance: Array, rows: float) -> tuple[Array, Array, Array]:
        parents = np.arange(len(covariance))
        left = np.maximum(rows - parents - 1, 1)  # The variance is the unbiased estimate, as in bnlearn.
        own = rows * np.log(math.tau * rows / left) + left + self.discount * (parents + 2) * math.log(rows)
        return covariance, np.full(len(own) + 1, rows / 2), np.concatenate([[0], -own.cumsum() / 2])


class BGe(_Gaussian):
    """Marginal likelihood under a normal-Wishart prior about the columns' means (Kuipers et al. 2014)."""

    mean_rows: Positive = 1.0  # imagined rows for the means
    extra_rows: Annotated[float, Field(gt=1, le=1e12)] = 2.0  # for the covariance, beyond one per variable

    def set_terms(self, covariance: Array, rows: float) -> tuple[Array, Array, Array]:
        size = np.arange(len(covariance) + 1)
        imagined, spread = (
            self.extra_rows + size,
            self.mean_rows * (self.extra_rows - 1) / (self.mean_rows + 1),
        )
        gammas = (gammaln((rows + imagined) / 2) - gammaln(imagined / 2)) * (size > 0)
        each = math.log(self.mean_rows / (rows + self.mean_rows)) - rows * math.log(math.pi)
        constants = gammas.cumsum() + size * (each + imagined * math.log(spread)) / 2
        return rows * covariance + spread * np.eye(len(covariance)), (rows + imagined) / 2, constants
