"""Rows drawn from a network."""

import numpy as np

from evo_bn.errors import InputError
from evo_bn.network.fitting import cell_numbers
from evo_bn.network.model import Model

MAX_SAMPLE_CELLS = 2**30  # 2 GB of codes
_BLOCK = 2**14  # rows drawn at a time, so that the working arrays stay in the processor's cache


def sample_codes(network: Model, rows: int, seed: int | np.random.Generator | None) -> np.ndarray:
    """State codes, int16 [variable, row]."""
    most = MAX_SAMPLE_CELLS // len(network.names)
    if not isinstance(rows, int | np.integer) or not 0 <= rows <= most:
        raise InputError(f"The number of rows must be a whole number from 0 to {most:,}, not {rows!r}.")
    try:
        rng = np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InputError(f"The seed must be a whole number from 0 up, not {seed!r}.") from None
    codes = np.empty((len(network.names), rows), np.int16)
    for variable in network.order:
        table = network.tables[variable]
        thresholds = _thresholds(table)
        for start in range(0, rows, _BLOCK):
            block = codes[:, start : start + _BLOCK]
            configurations = cell_numbers(block, network.parents[variable], table.shape[:-1])
            block[variable] = _draw(thresholds, configurations, rng.random(len(configurations)))
    return codes


def _thresholds(table: np.ndarray) -> np.ndarray:
    """[configuration, state]: where each state's share of [0, 1) starts, padded to a power of two."""
    sums = table.reshape(-1, table.shape[-1]).cumsum(axis=1)
    thresholds = np.ones((len(sums), 1 << (sums.shape[1] - 1).bit_length()))
    # Dividing by the total ends each row on exactly 1, so no state of probability 0 is ever drawn.
    thresholds[:, 1 : sums.shape[1]] = sums[:, :-1] / sums[:, -1:]
    return thresholds


def _draw(thresholds: np.ndarray, configurations: np.ndarray, uniforms: np.ndarray) -> np.ndarray:
    """A binary search for the last threshold at or below each uniform, on all rows at once."""
    width, flat = thresholds.shape[1], thresholds.ravel()
    positions = configurations * width
    step = width // 2
    while step:
        positions += (flat[step:].take(positions) <= uniforms) * step
        step //= 2
    return positions & (width - 1)
