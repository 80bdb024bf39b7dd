"""The Bayesian Dirichlet scores with a built-in prior."""

from typing import Annotated

from pydantic import Field

from evo_bn.scores.base import Score
from evo_bn.scores.counted.state import CELL_PRIOR, SPARSE_PRIOR, UNIFORM_PRIOR

SampleSize = Annotated[float, Field(ge=1e-12, le=1e12)]


class _SpreadPrior(Score):
    ess: SampleSize = 1.0

    def prior_rows(self) -> float:
        return self.ess


class BDeu(_SpreadPrior):
    """Marginal likelihood, with `ess` imagined rows spread evenly over all cells."""

    equivalent = True
    fit = UNIFORM_PRIOR


class BDs(_SpreadPrior):
    """Like BDeu, but spread over the parent configurations that occur (Scutari 2016)."""

    fit = SPARSE_PRIOR


class K2(Score):
    """Marginal likelihood, with one imagined row in every cell (Cooper & Herskovits 1992)."""

    fit = CELL_PRIOR

    def prior_rows(self) -> float:
        return 1.0
