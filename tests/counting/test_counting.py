"""Bits, histogram and sweep against pandas. K2's and BDs's formulas depend on every cell's count."""

import re

import numba
import numpy as np
import pandas as pd
import pytest
from scipy.special import gammaln

import evo_bn
from evo_bn.counting.cells import count_common
from evo_bn.kernels.bits import to_set
from evo_bn.scores.engine.local import toggle_scores
from evo_bn.scores.engine.scorer import Scorer

# Each has the columns' declared states, the states that occur, and the rows.
TABLES = {
    "few states": ([2, 3, 2, 4, 3, 2], None, 3001),
    "one row": ([2, 3, 2, 2], None, 1),
    "heavy rows": ([2, 2, 2, 2], None, 70_000),
    "many lanes": ([5] * 40, None, 1500),
    "many states": ([300, 2, 64, 65, 3], None, 2000),
    "constant and unused": ([3, 1, 5, 2, 4], [2, 1, 1, 2, 3], 500),
    "45 parents": ([2] * 47, None, 300),
}
WEIGHTS = {
    "none": lambda rng, rows: None,
    "counts": lambda rng, rows: rng.integers(0, 300, rows) + np.eye(1, rows)[0],
    "huge": lambda rng, rows: rng.integers(1, 10**7, rows),
    "fractions": lambda rng, rows: rng.uniform(0.01, 2, rows),
}


def k2_by_pandas(frame, child, parents, arity):
    cells = frame.groupby(["all", *parents, child]).weight.sum()
    rows = cells.groupby(level=list(range(len(parents) + 1))).sum()
    return gammaln(cells + 1).sum() - (gammaln(rows + arity) - gammaln(arity)).sum()


@pytest.mark.parametrize("weighting", WEIGHTS)
@pytest.mark.parametrize("kind", TABLES)
def test_single_and_batched_counts_equal_pandas(kind, weighting):
    (arities, occurring, rows), rng = TABLES[kind], np.random.default_rng(0)
    size, weights = len(arities), WEIGHTS[weighting](rng, rows)
    codes = np.array([rng.integers(0, states, rows) for states in occurring or arities])
    dataset = evo_bn.Dataset.from_codes(range(size), [range(arity) for arity in arities], codes, weights)
    frame = pd.DataFrame(codes.T).rename(columns=str).assign(all=0, weight=1 if weights is None else weights)
    single, batched, row = Scorer(evo_bn.K2().on(dataset)), Scorer(evo_bn.K2().on(dataset)), np.empty(size)
    # The last three of these are summed from the count before them.
    wide = set(range(1, size - 1))
    for child, parents in ((0, set()), (1, {0}), (0, {1, 2}), (0, wide), (1, {0, 2}), (2, {1}), (2, set())):
        batched.run(toggle_scores, child, to_set(parents, size), row)
        for x in {0, 2, size - 1}:
            toggled = parents ^ {x} - {child}
            expected = k2_by_pandas(frame, str(child), list(map(str, toggled)), arities[child])
            assert row[x] == single.local(child, toggled)
            assert row[x] == pytest.approx(expected, abs=1e-11 * frame.weight.sum() + 1e-8)


@pytest.mark.skipif(numba.config.DISABLE_JIT or numba.config.BOUNDSCHECK, reason="needs optimised code")
def test_the_counting_loop_is_vectorised():
    if not re.search(r"\+(avx2|neon)", numba.core.codegen.get_host_cpu_features()):
        pytest.skip("needs AVX2 or NEON")
    fresh, words = numba.njit(count_common), np.arange(64, dtype=np.uint64)
    assert fresh(words, words) == np.bitwise_count(words).sum()
    assert re.search(r"vpopcnt|vpsadbw|cnt(\s+v\d+)?\.16b", fresh.inspect_asm(fresh.signatures[0]))
