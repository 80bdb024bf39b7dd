"""The settings that turn a table into a Dataset."""

from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import BeforeValidator, Field, FiniteFloat, model_validator

from evo_bn.data.labels import Label, as_label
from evo_bn.data.limits import MAX_BINS, MAX_LAGS
from evo_bn.data.read.settings import Reading
from evo_bn.errors import InputError


def _several(given: Any) -> tuple[Label, ...]:
    """One name stands for a list of one."""
    return tuple(map(as_label, given if pd.api.types.is_list_like(given) else [given]))


Names = Annotated[tuple[Label, ...], BeforeValidator(_several)]
BinCount = Annotated[int, Field(ge=2, le=MAX_BINS)]


class Preparation(Reading):
    """Which columns become variables, and how."""

    columns: Names | None = Field(None, description="Use only these columns, in this order.")
    exclude: Names = Field((), description="Leave out these columns.")
    keep: Names = Field((), description="Use these columns although they look like IDs or free text.")
    categorical: Literal["all"] | Names = Field(
        (), description="Columns in which every value is a state, or 'all': never binned, pooled or left out."
    )
    numeric: Literal["all"] | Names = Field((), description="Columns that are numbers, or 'all'.")
    ordinal: dict[Label, Names] | Literal["all"] | Names = Field(
        (), description="Columns whose states have a natural order, or for each its labels in rising order."
    )
    discrete: bool = Field(False, description="Bin numbers and ignore order, except in the columns named.")
    keep_case: Literal["all"] | Names = Field(
        (), description="Columns in which case and spelling matter, or 'all'."
    )
    bins: BinCount | dict[Label, BinCount | tuple[FiniteFloat | str, ...]] | None = Field(
        None, description="The number of bins, or for each named column a number of bins or its cuts."
    )
    binning: Literal["quantile", "width"] = Field("quantile", description="Equal shares or equal widths.")
    missing: Literal["em", "state", "drop"] = Field(
        "em", description="Missing cells stay unobserved, become a state, or have their rows dropped."
    )
    missing_markers: Names | None = Field(
        None, description="The cells that mean missing, besides empty ones."
    )
    tick_boxes: bool = Field(True, description="Give two states to a column with one label and empty cells.")
    counts: Label | None = Field(None, description="A column that says how often each row occurred.")
    weights: Label | None = Field(None, description="A column of survey weights.")
    group: Label | None = Field(
        None, description="The column that tells which rows belong together, or false for none."
    )
    time: Label | None = Field(None, description="The column that orders the rows of a group in time.")
    lags: int | None = Field(None, ge=1, le=MAX_LAGS, description="How many earlier steps become variables.")
    interventions: Label | None = Field(None, description="A column that names the variable set in each row.")

    @property
    def keeps_spelling(self) -> bool:
        return bool(self.keep_case)

    def keeps_unit(self, name: object) -> bool:
        named = (*self.categorical, *(self.ordinal if isinstance(self.ordinal, dict) else ()))
        return self.categorical in ("all", ("all",)) or str(name) in map(str, named)

    @model_validator(mode="after")
    def _one_kind_of_weight(self) -> Self:
        if self.counts is not None and self.weights is not None:
            raise InputError("Give either counts or weights, not both.")
        return self
