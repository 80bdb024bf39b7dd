"""A Dataset's arrays, checked and read-only."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from evo_bn.data.prepare.rule import Rule
from evo_bn.data.read.column import MISSING
from evo_bn.errors import InputError


def checked_codes(codes: np.ndarray, rules: Sequence[Rule]) -> np.ndarray:
    if codes.ndim != 2 or len(codes) != len(rules):
        raise InputError(f"The codes must have the shape ({len(rules)}, rows), not {codes.shape}.")
    if not codes.size:
        raise InputError("A dataset needs at least one variable and one row.")
    if codes.dtype.kind not in "iub":
        raise InputError(f"The codes must be integers, not {codes.dtype}.")
    for rule, low, high in zip(rules, codes.min(axis=1).tolist(), codes.max(axis=1).tolist(), strict=True):
        if low < MISSING or high >= len(rule.states):
            bad = low if low < MISSING else high
            raise InputError(
                f"{rule.name!r} has the code {bad}, outside {MISSING} to {len(rule.states) - 1}."
            )
    return _read_only(np.ascontiguousarray(codes, np.int16))


def checked_weights(given: ArrayLike, rows: int) -> np.ndarray:
    weights = np.asarray(given)
    if weights.shape != (rows,) or weights.dtype.kind not in "iufb":
        raise InputError(f"The weights must be {rows:,} numbers, one for each row.")
    weights = weights.astype(np.float64)
    if not (weights >= 0).all() or not 0 < weights.sum() < np.inf:
        raise InputError("The weights must be finite, not negative and not all zero.")
    return _read_only(weights)


def checked_numbers(
    given: Mapping[int, np.ndarray], rules: Sequence[Rule], rows: int
) -> dict[int, np.ndarray]:
    numeric = [variable for variable, rule in enumerate(rules) if rule.kind == "numeric"]
    if sorted(given) != numeric or any(np.shape(values) != (rows,) for values in given.values()):
        raise InputError(f"Each numeric variable, and no other, needs {rows:,} numbers.")
    return {variable: _read_only(np.asarray(given[variable], np.float64)) for variable in numeric}


def checked_integers(what: str, given: np.ndarray, rows: int) -> np.ndarray:
    if np.shape(given) != (rows,) or np.asarray(given).dtype.kind not in "iu":
        raise InputError(f"The {what} must be {rows:,} integers, one for each row.")
    return _read_only(np.array(given, np.int64))


def _read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array
