"""Mutual information tests: each parent must pass a chi-square test of independence."""

from collections.abc import Hashable, Sequence
from typing import Self

from evo_bn.scores.base import Probability, Score
from evo_bn.scores.counted.state import FAMILY_TESTS, INFORMATION, SET_TESTS


def _quantile(freedom: float, tail: float) -> float:
    from scipy.special import chdtri

    return float(chdtri(freedom, tail)) if freedom > 0 else 0.0


class MIT(Score):
    """2N times the mutual information, less chi-square quantiles (de Campos 2006)."""

    confidence: Probability = 0.9999

    fit = INFORMATION
    penalty = FAMILY_TESTS

    def cost(self, amount: float, rows: float, variables: int) -> float:
        return _quantile(amount, 1 - self.confidence)


class EMIT(Score):
    """MIT made score-equivalent, with thresholds that hold on sparse and on wide tables."""

    confidence: Probability | None = None

    equivalent = True
    fit = INFORMATION
    penalty = SET_TESTS

    def cost(self, amount: float, rows: float, variables: int) -> float:
        # With one or two rows per cell, the mean of G² reaches 4/3 of its degrees of freedom.
        return _quantile(amount, self._tail(variables)) + amount / 3

    def for_part(self, names: Sequence[Hashable], variables: int) -> Self:
        return super().for_part(names, variables).model_copy(update={"confidence": 1 - self._tail(variables)})

    def _tail(self, variables: int) -> float:
        pairs = max(variables * (variables - 1) / 2, 1)
        return 1 - self.confidence if self.confidence else min(1e-4, 0.1 / pairs)
