"""The log-likelihood, and its forms that charge for each parameter."""

import math

from evo_bn.scores.base import Score
from evo_bn.scores.counted.state import LIKELIHOOD, TABLE_SIZE


class LogLikelihood(Score):
    """The log-likelihood. It never falls with an arc, so give it `max_parents` or a prior."""

    equivalent = True
    fit = LIKELIHOOD


class AIC(LogLikelihood):
    """The log-likelihood less one per parameter."""

    penalty = TABLE_SIZE

    def cost(self, amount: float, rows: float, variables: int) -> float:
        return amount


class BIC(LogLikelihood):
    """The log-likelihood less ½ ln N per parameter; the same as MDL."""

    penalty = TABLE_SIZE

    def cost(self, amount: float, rows: float, variables: int) -> float:
        return amount * math.log(rows) / 2
