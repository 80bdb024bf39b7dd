"""Tables estimated from data."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from evo_bn.data.dataset import MISSING, Dataset
from evo_bn.errors import InputError
from evo_bn.network.checks import table_rows
from evo_bn.settings import Settings


class Fitting(Settings):
    """How tables are estimated: with a BDeu prior, by Laplace's rule or by maximum likelihood."""

    method: Literal["bdeu", "laplace", "ml"] = "bdeu"
    equivalent_sample_size: float = Field(1.0, gt=0, allow_inf_nan=False)

    @model_validator(mode="after")
    def _refuse_unused(self) -> Self:
        if self.method != "bdeu" and "equivalent_sample_size" in self.model_fields_set:
            raise InputError("'equivalent_sample_size' applies only to the method 'bdeu'.")
        return self

    def pseudocount(self, cells: int) -> float:
        return {"bdeu": self.equivalent_sample_size / cells, "laplace": 1.0, "ml": 0.0}[self.method]


def cell_numbers(codes: np.ndarray, variables: Sequence[int], shape: Sequence[int]) -> np.ndarray:
    """Each row's position in a flattened table over `variables`."""
    # Most tables are small, and sums in the codes' own type are several times as fast.
    cells: np.ndarray = np.zeros(codes.shape[1], np.int16 if math.prod(shape) < 2**15 else np.int32)
    for variable, arity in zip(variables, shape, strict=True):
        cells *= arity
        cells += codes[variable]
    return cells.astype(np.intp)


def fit_tables(
    dataset: Dataset, parents: Sequence[Sequence[int]], shapes: Sequence[tuple[int, ...]], fitting: Fitting
) -> list[np.ndarray]:
    """Each variable's table, flat. They are normalised end to end, which spares calls to NumPy."""
    counts = [_counts(dataset, [*own, v], shapes[v]) for v, own in enumerate(parents)]
    sizes = list(map(len, counts))
    cells = np.concatenate(counts) + np.repeat(list(map(fitting.pseudocount, sizes)), sizes)
    starts, widths = table_rows(shapes)
    totals = np.add.reduceat(cells, starts)
    cells += (totals == 0).repeat(widths)  # A row without data is uniform.
    cells /= np.where(totals == 0, widths, totals).repeat(widths)
    return [cells[start:stop] for start, stop in pairwise([0, *accumulate(sizes)])]


def _counts(dataset: Dataset, family: list[int], shape: Sequence[int]) -> np.ndarray:
    """From the rows in which all the family's members are observed."""
    cells, weights = cell_numbers(dataset.codes, family, shape), dataset.weights
    if not dataset.complete:
        complete = (dataset.codes[family] != MISSING).all(axis=0)
        cells, weights = cells[complete], None if weights is None else weights[complete]
    return np.bincount(cells, weights, math.prod(shape))
