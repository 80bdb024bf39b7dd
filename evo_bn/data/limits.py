"""The largest tables that are accepted."""

from evo_bn.errors import InputError

MAX_COLUMNS = 5_000
MAX_STATES = 32_767  # Codes are int16.
MAX_BINS = 1_000
MAX_LAGS = 100
MAX_LINE_BYTES = 4 << 20


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")


def check_states(name: object, states: int) -> None:
    if states > MAX_STATES:
        raise InputError(f"Column {name!r} has {states:,} states; the limit is {MAX_STATES:,}.")
