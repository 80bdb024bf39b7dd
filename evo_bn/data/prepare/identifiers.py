"""Recognising columns that name rows rather than describe them."""

import re

import numpy as np

from evo_bn.data.labels import FEWEST_ROWS, Label, is_free_text

ID_NAME = re.compile(r"(?i:(?:^|[\W_])(?:id|key|code[\W_]number))$|[a-z](?:Id|ID)$")


def is_row_number(name: Label, values: np.ndarray, filled: float) -> bool:
    """Whether the distinct, rising `values` number the rows, in any order and with or without gaps."""
    if len(values) < FEWEST_ROWS or values[0] % 1 or (values != np.floor(values)).any():
        return False
    if ID_NAME.search(str(name)) and is_free_text(len(values), filled):
        return True
    # Measurements this close together would repeat: n of them among r integers give about n²/2r ties.
    low, high = values[[0, -1]].tolist()
    expected_ties = filled**2 / (2 * (high - low + 1))
    return len(values) == filled and (high - low + 1 == filled or expected_ties > 15)
