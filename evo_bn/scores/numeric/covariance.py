"""Determinants of the covariance of some terms, pooled within the cells of some categories."""

import math
from typing import NamedTuple

import numpy as np

from evo_bn.kernels.jit import Array, helper
from evo_bn.kernels.memory import reserve
from evo_bn.kernels.primitives import stack_floats
from evo_bn.scores.numeric.cell_sums import CellSums, gather

MOST_SUMS = 1 << 24  # cells times terms
_TINY = 1e-100


class Covariance(NamedTuple):
    total: Array  # float64 [term, term], with a ridge that keeps copies and exact sums finite
    variances: Array  # float64 [term]: its diagonal
    sums: CellSums
    # Working space. After `factorise` it holds a value for each of the terms given there.
    between: Array  # float64 [cell * term]
    factor: Array  # float64 [pick * term]
    residuals: Array  # float64 [term]: the variance that the picks leave
    strain: Array  # float64 [1]: by how much the picks magnify rounding errors


def new_covariance(total: Array, sums: CellSums) -> Covariance:
    space = reserve((MOST_SUMS,), float), reserve((total.size,), float), np.empty(len(total)), np.empty(1)
    return Covariance(total, total.diagonal().copy(), sums, *space)


@helper
def factorise(covariance: Covariance, categories: Array, cells: int, terms: Array, picks: Array) -> float:
    """The log determinant of terms[picks], by Cholesky's method, carried along all of `terms`."""
    width, residuals = len(terms), covariance.residuals
    for position in range(width):
        residuals[position] = covariance.variances[np.uint64(terms[position])]
    if len(categories):
        gather(covariance.sums, categories, cells, terms, covariance.between)
        for cell in range(cells):
            between = covariance.between[cell * width :]
            for position in range(width):
                residuals[position] -= between[position] * between[position]
    logarithm, product, covariance.strain[0] = 0.0, 1.0, 0.0
    for step in range(len(picks)):
        product *= eliminate(covariance, cells if len(categories) else 0, terms, picks[step], step)
        if not 1e-100 < product < 1e100:
            logarithm, product = logarithm + math.log(product), 1.0
    return logarithm + math.log(product)


@helper
def eliminate(covariance: Covariance, cells: int, terms: Array, pick: int, step: int) -> float:
    """Take one more pick out of the residuals, after `step` others. Returns the variance that it had left."""
    width, residuals = len(terms), covariance.residuals
    row, total = covariance.factor[step * width : (step + 1) * width], covariance.total[terms[pick]]
    for position in range(width):
        row[position] = total[np.uint64(terms[position])]
    for earlier in range(cells + step):
        others = covariance.between if earlier < cells else covariance.factor
        other = others[(earlier if earlier < cells else earlier - cells) * width :]
        share = other[pick]
        for position in range(width):
            row[position] -= share * other[position]
    pivot = residual(covariance, pick)
    scale = 1 / math.sqrt(pivot)
    covariance.strain[0] += covariance.variances[terms[pick]] * scale * scale
    for position in range(width):
        row[position] *= scale
        residuals[position] -= row[position] * row[position]
    return pivot


@helper
def residual(covariance: Covariance, position: int) -> float:
    """Rounding could make it negative."""
    return max(covariance.residuals[position], _TINY)


@helper
def inverse_diagonals(
    covariance: Covariance, width: int, picks: Array, without_last: Array, with_last: Array
) -> None:
    """For each pick but the last, the diagonal of the picks' inverse covariance, without and with the last.

    The determinant without that pick is the whole one times this.
    """
    factor, row = covariance.factor, stack_floats(len(picks))
    for first in range(len(picks) - 1):
        total = 0.0
        for step in range(first, len(picks)):
            entry = 1.0 if step == first else 0.0
            for earlier in range(first, step):
                entry -= row[earlier] * factor[np.uint64(earlier * width + picks[step])]
            row[step] = entry / factor[np.uint64(step * width + picks[step])]
            without_last[first], total = total, total + row[step] * row[step]
        with_last[first] = total
