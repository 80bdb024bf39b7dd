"""Mutual information tests: each parent must pass a chi-square test of independence."""

from evo_bn.scores.base import Probability, Score
from evo_bn.scores.counted.state import FAMILY_TESTS, INFORMATION
from evo_bn.special import chdtri


def _quantile(freedom: float, tail: float) -> float:
    return float(chdtri(freedom, tail)) if freedom > 0 else 0.0


class MIT(Score):
    """2N times the mutual information, less chi-square quantiles (de Campos 2006)."""

    confidence: Probability = 0.9999

    fit = INFORMATION
    penalty = FAMILY_TESTS

    def cost(self, amount: float, rows: float, variables: int) -> float:
        return _quantile(amount, 1 - self.confidence)
