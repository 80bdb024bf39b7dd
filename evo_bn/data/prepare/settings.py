"""The settings that turn a table into a Dataset."""

from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import BeforeValidator, Field, FiniteFloat, field_validator, model_validator

from evo_bn.data.labels import Label, as_label
from evo_bn.data.limits import MAX_BINS
from evo_bn.errors import InputError
from evo_bn.settings import Settings


def _several(given: Any) -> tuple[Label, ...]:
    """One name stands for a list of one."""
    return tuple(map(as_label, given if pd.api.types.is_list_like(given) else [given]))


Names = Annotated[tuple[Label, ...], BeforeValidator(_several)]
BinCount = Annotated[int, Field(ge=2, le=MAX_BINS)]


class Reading(Settings):
    """How a file is laid out and spells its values. Whatever is None is found from the file."""

    header: bool | None = Field(None, description="Whether the first row holds the column names.")
    skip_rows: int | None = Field(None, ge=0, description="The number of lines above the table.")
    skip_after_header: int | None = Field(None, ge=0, description="The number of rows of units to leave out.")
    skip_footer: int | None = Field(None, ge=0, description="The number of last rows to leave out.")
    keep_empty_rows: bool = Field(False, description="Take a file's rows of empty cells for data.")
    separator: str | None = Field(None, description="The character between cells, or 'tab'.")
    encoding: str | None = Field(None, description="The text encoding, such as cp1250.")
    sheet: str | None = Field(
        None, description="The sheet of a workbook; the first with cells, if none is larger."
    )
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    day_first: bool | None = Field(None, description="Whether 01/02/2024 is the first of February.")

    @field_validator("separator")
    @classmethod
    def _one_character(cls, separator: str | None) -> str | None:
        if separator in ("tab", r"\t"):
            return "\t"
        if separator is not None and (
            len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'
        ):
            raise InputError(f"The separator must be one ASCII character or 'tab', not {separator!r}.")
        return separator

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            " ".encode(encoding or "utf-8")
        except LookupError:
            raise InputError(f"Unknown encoding {encoding!r}. Examples: utf-8, utf-16, cp1250.") from None
        return encoding


class Preparation(Reading):
    """Which columns become variables, and how."""

    columns: Names | None = Field(None, description="Use only these columns, in this order.")
    exclude: Names = Field((), description="Leave out these columns.")
    keep: Names = Field((), description="Use these columns although they look like IDs or free text.")
    categorical: Literal["all"] | Names = Field(
        (), description="Columns in which every value is a state, or 'all': never binned, pooled or left out."
    )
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

    @model_validator(mode="after")
    def _one_kind_of_weight(self) -> Self:
        if self.counts is not None and self.weights is not None:
            raise InputError("Give either counts or weights, not both.")
        return self
