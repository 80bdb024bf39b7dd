"""The Bayesian Dirichlet scores with the user's own prior."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from evo_bn.errors import InputError
from evo_bn.scores.base import Family, Score


def marginal_likelihood(counts: np.ndarray, imagined: np.ndarray) -> float:
    from scipy.special import gammaln

    cells = gammaln(imagined + counts) - gammaln(imagined)
    rows = gammaln(imagined.sum(axis=1) + counts.sum(axis=1)) - gammaln(imagined.sum(axis=1))
    return float(cells.sum() - rows.sum())


class BD(Score):
    """Marginal likelihood with given hyperparameters.

    They are one number for every cell, or a function from a `Family` to an array like its counts.
    """

    hyperparameters: Annotated[float, Field(gt=0)] | Callable[[Family], Any] = 1.0

    def local(self, family: Family) -> float:
        given = self.hyperparameters(family) if callable(self.hyperparameters) else self.hyperparameters
        imagined = np.broadcast_to(given, family.counts.shape)
        if not (imagined > 0).all():
            raise InputError(f"The hyperparameters of {family.child!r} must be positive.")
        return marginal_likelihood(family.counts, imagined)
