"""A network's distributions, estimated from data."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from evo_bn.data.dataset import MISSING, Dataset
from evo_bn.errors import InputError
from evo_bn.network.checks import table_rows, table_shapes
from evo_bn.network.regression.estimation import Family, fit_scales
from evo_bn.network.regression.nodes import Regression
from evo_bn.network.regression.scale import Scale
from evo_bn.network.regression.terms import Variables
from evo_bn.network.shrinking import shrunk
from evo_bn.settings import Settings

_ROWS_PER_CELL = 10  # below which a table with an ordinal member gives way to a regression
_MOST_CELLS_TO_COUNT = 2**17  # of a regression's table over the bins
_MOST_KEPT = 4096  # of those counts, as they are stored


class Fitting(Settings):
    """The default takes numbers as numbers, and shrinks thin rows. The other methods count in bins."""

    method: Literal["auto", "bdeu", "laplace", "ml"] = "auto"
    equivalent_sample_size: float = Field(1.0, gt=0, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _implied_method(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {"method": "bdeu", **given} if "equivalent_sample_size" in given else given

    @model_validator(mode="after")
    def _refuse_unused(self) -> Self:
        if self.method != "bdeu" and "equivalent_sample_size" in self.model_fields_set:
            raise InputError("'equivalent_sample_size' applies only to the method 'bdeu'.")
        return self

    def pseudocount(self, cells: int) -> float:
        return (
            self.equivalent_sample_size / cells if self.method == "bdeu" else float(self.method == "laplace")
        )


def cell_numbers(codes: np.ndarray, variables: Sequence[int], shape: Sequence[int]) -> np.ndarray:
    """Each row's position in a flattened table over `variables`."""
    # Most tables are small, and sums in the codes' own type are several times as fast.
    cells: np.ndarray = np.zeros(codes.shape[1], np.int16 if math.prod(shape) < 2**15 else np.int32)
    for variable, arity in zip(variables, shape, strict=True):
        cells *= arity
        cells += codes[variable]
    return cells.astype(np.intp)


class Fitted(NamedTuple):
    tables: list[Any]  # flat, or regressions
    scales: dict[int, Scale]
    row_counts: list[np.ndarray]


def fit(dataset: Dataset, parents: Sequence[Sequence[int]], fitting: Fitting) -> Fitted:
    automatic = fitting.method == "auto"
    variables = Variables(dataset.arities.tolist(), fit_scales(dataset) if automatic else {})
    regressed = _regressed(dataset, parents, variables.arities) if automatic else set()
    shapes = table_shapes(dataset.names, dataset.states, parents, regressed)
    tables: dict[int, Any] = {}
    row_counts: dict[int, np.ndarray] = {}
    for v in regressed:
        tables[v], row_counts[v] = _regression(dataset, variables, v, parents[v])
    if plain := [v for v in range(len(parents)) if v not in regressed]:
        own = [shapes[v] for v in plain]
        counts = np.concatenate([_counts(dataset, [*parents[v], v], shapes[v]) for v in plain], dtype=float)
        starts, widths = table_rows(own)
        row_counts |= zip(
            plain, _split(np.add.reduceat(counts, starts), [shape[:-1] for shape in own]), strict=True
        )
        cells = shrunk(counts, own) if automatic else _smoothed(counts, own, starts, widths, fitting)
        tables |= zip(plain, _split(cells, own), strict=True)
    every = range(len(parents))
    return Fitted([tables[v] for v in every], dict(variables.scales), [row_counts[v] for v in every])


def _regression(
    dataset: Dataset, variables: Variables, child: int, parents: Sequence[int]
) -> tuple[Regression, np.ndarray]:
    """With the rows in each configuration of the parents' bins, or if those are many, in all."""
    regression, family = Family(dataset, variables, child, parents).regression(), [*parents, child]
    shape = [variables.arities[member] for member in family]
    if math.prod(shape) > _MOST_CELLS_TO_COUNT:
        return regression, _counts(dataset, [child], shape[-1:]).sum()
    counts = _counts(dataset, family, shape)
    if len(cells := np.flatnonzero(counts)) <= _MOST_KEPT and not variables.scales.keys().isdisjoint(family):
        kept = zip(cells.tolist(), map(float, counts[cells]), strict=True)
        regression = regression.model_copy(update={"counts": tuple(kept)})
    rows = counts.reshape(-1, shape[-1]).sum(axis=1)
    return regression, rows if len(rows) <= _MOST_KEPT else rows.sum()


def _regressed(dataset: Dataset, parents: Sequence[Sequence[int]], arities: Sequence[int]) -> set[int]:
    """The variables that get a regression for a table."""
    ordinal = {variable for variable, rule in enumerate(dataset.recipe.rules) if rule.kind == "ordinal"}
    rows = dataset.rows if dataset.weights is None else dataset.weights.sum()

    def is_regressed(family: list[int]) -> bool:
        if not dataset.numbers.keys().isdisjoint(family):
            return True
        ordered = len(family) > 1 and not ordinal.isdisjoint(family)
        return ordered and math.prod(arities[member] for member in family) > rows / _ROWS_PER_CELL

    return {v for v, own in enumerate(parents) if is_regressed([*own, v])}


def _smoothed(
    counts: np.ndarray,
    shapes: Sequence[tuple[int, ...]],
    starts: np.ndarray,
    widths: np.ndarray,
    fitting: Fitting,
) -> np.ndarray:
    """The tables are normalised end to end, which spares calls to NumPy."""
    sizes = list(map(math.prod, shapes))
    cells = counts + np.repeat(list(map(fitting.pseudocount, sizes)), sizes)
    totals = np.add.reduceat(cells, starts)
    cells += (totals == 0).repeat(widths)  # A row without data is uniform.
    return cells / np.where(totals == 0, widths, totals).repeat(widths)


def _split(flat: np.ndarray, shapes: Sequence[tuple[int, ...]]) -> list[np.ndarray]:
    return [flat[start:stop] for start, stop in pairwise([0, *accumulate(map(math.prod, shapes))])]


def _counts(dataset: Dataset, family: list[int], shape: Sequence[int]) -> np.ndarray:
    """From the rows in which all the family's members are observed, and no experiment set the last."""
    cells, weights = cell_numbers(dataset.codes, family, shape), dataset.weights
    if not dataset.complete or dataset.intervened is not None:
        usable = (dataset.codes[family] != MISSING).all(axis=0) & (dataset.intervened != family[-1])
        cells, weights = cells[usable], None if weights is None else weights[usable]
    return np.bincount(cells, weights, math.prod(shape))
