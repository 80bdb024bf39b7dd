"""What the kernels that score from counts work on."""

from typing import NamedTuple

import numpy as np

from evo_bn.counting.cells import Tally
from evo_bn.counting.packing import Packed
from evo_bn.counting.sweep import Sweep
from evo_bn.kernels.jit import Array
from evo_bn.scores.counted.terms import Terms
from evo_bn.scores.engine.prior import Prior

# How a formula measures fit.
LIKELIHOOD, INFORMATION, UNIFORM_PRIOR, SPARSE_PRIOR, CELL_PRIOR, IN_PYTHON = range(6)
# What it charges for, through the score's `cost` function.
NOTHING, TABLE_SIZE, FAMILY_TESTS, SET_TESTS = range(4)

# Tags of cache keys, less a child or an amount. Those from -1 up are kinds of term.
FAMILY_TAG, COST_TAG = -1e6, -2e6


class Inflation(NamedTuple):
    """For a penalty of tests."""

    ranks: Array  # int64 [variable]: each is tested against those of lower rank; equal ranks are alike
    strata: Array  # float64 [variable]: by what it multiplies the degrees of freedom of a test given it
    effects: Array  # float32 [variable, variable]: what multiplies a pair's threshold; or empty

    @staticmethod
    def none(arities: Array) -> Inflation:
        return Inflation(
            np.unique(-arities, return_inverse=True)[1], 1.0 * arities, np.zeros((0, 0), np.float32)
        )


class Formula(NamedTuple):
    fit: int
    penalty: int
    prior_rows: float  # the equivalent sample size; for CELL_PRIOR, the imagined rows in each cell
    prior: Prior
    inflation: Inflation


class Counting(NamedTuple):
    """One thread's."""

    packed: Packed
    formula: Formula
    numbers: Array  # the cache
    terms: Terms
    tally: Tally
    sweep: Sweep
    asked: Array  # int64: the family put to a score in Python, child last; at the end, 1 until answered
    callback: int  # the address of `cost`, or of the whole score when it is in Python
    count_term: int  # the address of the kernel that counts a set
