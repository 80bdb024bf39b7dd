"""Rows drawn from a network."""

from collections.abc import Mapping

import numpy as np

from evo_bn.errors import InputError
from evo_bn.network.fitting import cell_numbers
from evo_bn.network.model import Model
from evo_bn.network.regression.terms import Values
from evo_bn.special import ndtr

MAX_SAMPLE_CELLS = 2**30  # 2 GB of codes
_BLOCK = 2**14  # rows drawn at a time, so that the working arrays stay in the processor's cache


def sample_rows(
    network: Model,
    rows: int,
    seed: int | np.random.Generator | None,
    fixed: Mapping[int, float] | None = None,
) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    """State codes, int16 [variable, row], and the numeric variables' numbers. Some may be `fixed`."""
    most = MAX_SAMPLE_CELLS // (len(network.names) + 4 * len(network.scales))
    if not isinstance(rows, int | np.integer) or not 0 <= rows <= most:
        raise InputError(f"The number of rows must be a whole number from 0 to {most:,}, not {rows!r}.")
    try:
        rng = np.random.default_rng(seed)
    except TypeError, ValueError:
        raise InputError(f"The seed must be a whole number from 0 up, not {seed!r}.") from None
    codes = np.empty((len(network.names), rows), np.int16)
    numbers = {variable: np.empty(rows) for variable in network.scales}
    blocks = [slice(start, start + _BLOCK) for start in range(0, rows, _BLOCK)]
    for variable in network.order:
        own, parents = numbers.get(variable, codes[variable]), network.parents[variable]
        if fixed and variable in fixed:
            own[:] = fixed[variable]
        elif variable in network.regressions:
            for block in blocks:
                values = {parent: numbers.get(parent, codes[parent])[block] for parent in parents}
                own[block] = draw(network, variable, values, rng.standard_normal(len(own[block])))
        else:
            table = network.tables[variable]
            thresholds = _thresholds(table)
            for block in blocks:
                configurations = cell_numbers(codes[:, block], parents, table.shape[:-1])
                own[block] = _search(thresholds, configurations, rng.random(len(configurations)))
        if variable in numbers:
            codes[variable] = network.codes_of(variable, own)
    return codes, numbers


def sample_codes(network: Model, rows: int, seed: int | np.random.Generator | None) -> np.ndarray:
    return sample_rows(network, rows, seed)[0]


def draw(network: Model, variable: int, values: Values, deviates: np.ndarray) -> np.ndarray:
    """The variable's values at these standard normal deviates, given its parents' `values`."""
    if variable in network.scales:
        return network.scales[variable].snapped(network.normal(variable, values).numbers(deviates))
    sums = network.chances(variable, values).cumsum(axis=-1)
    return np.sum(sums[..., :-1] < ndtr(deviates)[..., None] * sums[..., -1:], axis=-1)


def _thresholds(table: np.ndarray) -> np.ndarray:
    """[configuration, state]: where each state's share of [0, 1) starts, padded to a power of two."""
    sums = table.reshape(-1, table.shape[-1]).cumsum(axis=1)
    thresholds = np.ones((len(sums), 1 << (sums.shape[1] - 1).bit_length()))
    # Dividing by the total ends each row on exactly 1, so no state of probability 0 is ever drawn.
    thresholds[:, 1 : sums.shape[1]] = sums[:, :-1] / sums[:, -1:]
    return thresholds


def _search(thresholds: np.ndarray, configurations: np.ndarray, uniforms: np.ndarray) -> np.ndarray:
    """A binary search for the last threshold at or below each uniform, on all rows at once."""
    width, flat = thresholds.shape[1], thresholds.ravel()
    positions = configurations * width
    step = width // 2
    while step:
        positions += (flat[step:].take(positions) <= uniforms) * step
        step //= 2
    return positions & (width - 1)
