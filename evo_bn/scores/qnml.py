"""The quotient normalised maximum likelihood (Silander et al. 2018)."""

import math

import numpy as np

from evo_bn.scores.counted.state import TABLE_SIZE
from evo_bn.scores.likelihood import LogLikelihood

_MOST_EXACT_TERMS = 1 << 16


class QNML(LogLikelihood):
    """The log-likelihood less a minimax regret. It has no setting to choose."""

    penalty = TABLE_SIZE

    def cost(self, amount: float, rows: float, variables: int) -> float:
        return regret(max(round(rows), 1), amount)


def regret(rows: int, cells: float) -> float:
    """ln Σ_k rows!/((rows − k)!·rowsᵏ) · C(cells + k − 2, k), after Mononen & Myllymäki (2008)."""
    if cells <= 1:
        return 0.0
    # The terms peak near √(rows·cells), and are negligible a few √rows later.
    terms = min(rows, math.ceil(math.sqrt(rows * cells) + 10 * math.sqrt(rows)))
    if terms > _MOST_EXACT_TERMS:
        return _regret_for_large_tables(rows, cells)
    k = np.arange(terms)
    logs = np.cumsum(np.log((1 - k / rows) * (cells + k - 1) / (k + 1)))
    return float(np.logaddexp(0.0, logs.max() + np.log(np.exp(logs - logs.max()).sum())))


def _regret_for_large_tables(rows: int, cells: float) -> float:
    """Szpankowski & Weinberger's approximation."""
    ratio = cells / rows
    excess = 2 / ratio / (1 + math.sqrt(1 + 4 / ratio))
    per_row = math.log(ratio) + (ratio + 2) * math.log1p(excess) - 1 / (1 + excess)
    return rows * per_row - math.log(1 + excess + 2 / ratio) / 2
