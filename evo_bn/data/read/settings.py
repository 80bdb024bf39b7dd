"""The settings that turn a file into a table."""

from typing import Literal

from pydantic import Field, field_validator

from evo_bn.errors import InputError
from evo_bn.settings import Settings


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

    @property
    def keeps_spelling(self) -> bool:
        """Whether 1.1 and 1.10 may have to stay apart."""
        return False

    def keeps_unit(self, name: object) -> bool:
        """Whether the column's cells are labels, even if they read like `172 cm`."""
        return False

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
