"""Telling ratings from category codes by how they go with the other columns."""

from collections.abc import Sequence

import numpy as np

from evo_bn.data.labels import Label


def ordered_by_data(
    names: Sequence[Label],
    codes: np.ndarray,
    arities: np.ndarray,
    ordered: Sequence[int],
    candidates: Sequence[int],
    weights: np.ndarray | None,
) -> list[int]:
    """The `candidates` that are ordinal, given that the variables in `ordered` are ordinal or numeric."""
    return []
