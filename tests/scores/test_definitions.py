"""Scores of counts against their definitions, written out with pandas and, for the regret, by enumeration."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy.special import gammaln, xlogy

import evo_bn

ROWS = 9
# Of the parents' four configurations, one never occurs.
FRAME = pd.DataFrame({"a": list("xxxxxyyyy"), "b": list("ppqqqpppp"), "y": list("rsttsrrrt")})
COUNTS = pd.crosstab([FRAME.a, FRAME.b], FRAME.y).to_numpy()
FIT = xlogy(COUNTS, COUNTS / COUNTS.sum(axis=1, keepdims=True)).sum()


def regret(cells):
    """The log of the sum, over all tables of these rows, of each one's greatest likelihood."""
    total = 0.0
    for cuts in itertools.combinations(range(ROWS + cells - 1), cells - 1):
        counts = [high - low - 1 for low, high in itertools.pairwise((-1, *cuts, ROWS + cells - 1))]
        total += math.factorial(ROWS) * math.prod((n / ROWS) ** n / math.factorial(n) for n in counts if n)
    return math.log(total)


def dirichlet(per_row):
    cells = gammaln(COUNTS + per_row / 3) - gammaln(per_row / 3)
    return cells.sum() - (gammaln(COUNTS.sum(axis=1) + per_row) - gammaln(per_row)).sum()


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        ("aic", lambda: FIT - 8),
        ("bic", lambda: FIT - 4 * np.log(ROWS)),
        ("bdeu", lambda: dirichlet(1 / 4)),
        ("bds", lambda: dirichlet(1 / 3)),
        ("qnml", lambda: FIT - regret(12) + regret(4)),
    ],
)
def test_a_family_scores_as_defined(score, expected):
    whole = evo_bn.score(FRAME, [("a", "y"), ("b", "y")], score=score)
    assert whole - evo_bn.score(FRAME[["a", "b"]], [], score=score) == pytest.approx(expected())
