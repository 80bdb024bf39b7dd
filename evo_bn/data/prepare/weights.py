"""Row weights from a column."""

import numpy as np

from evo_bn.data.read.column import Column
from evo_bn.errors import InputError

_MOST_ROWS = 2**53  # Beyond this, floats no longer count.


def row_weights(column: Column, whole: bool) -> np.ndarray:
    weights = column.row_amounts(column.amounts)
    valid = (weights >= 0) & (weights < _MOST_ROWS)
    if whole:
        valid &= weights == np.floor(weights)
    if not valid.all():
        row = int(np.argmin(valid))
        found = repr(column.cell(row)) if column.cell(row) else "nothing"
        wanted = "Counts are whole numbers" if whole else "Weights are numbers"
        raise InputError(
            f"Column {column.name!r} has {found} in data row {row + 1}. {wanted} from 0 to 2^53."
        )
    if not weights.any():
        raise InputError(f"Column {column.name!r} gives every row the weight 0.")
    return weights


def scaled_to_effective_size(weights: np.ndarray) -> np.ndarray:
    """Weights that sum to Kish's effective sample size, (Σw)² / Σw², whatever their unit."""
    relative = weights / weights.max()
    return relative * (relative.sum() / np.square(relative).sum())
