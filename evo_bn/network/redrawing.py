"""Draws of a table's missing cells given the rest of each row, numbers among them."""

import numpy as np

from evo_bn.data.dataset import MISSING, Dataset
from evo_bn.errors import InputError
from evo_bn.network.gibbs import draw_missing
from evo_bn.network.model import Model
from evo_bn.network.regression.nodes import confined
from evo_bn.network.sampling import draw

_CANDIDATES = 8
_BLOCK = 2**13


def redrawn(
    network: Model, table: Dataset, observed: np.ndarray, rng: np.random.Generator, sweeps: int = 1
) -> Dataset:
    """`table` with each cell that is not `observed` [variable, row] redrawn `sweeps` times.

    A cell that is still missing first gets a value drawn from its parents alone.
    """
    if not network.regressions:
        return table.replace(codes=draw_missing(network, table.codes, observed, rng, sweeps))
    codes = network.checked_codes(table.codes).copy()
    if np.shape(observed) != codes.shape or (observed & (codes == MISSING)).any():
        raise InputError("The mask must have the shape of the codes, and be False wherever they are missing.")
    values = {v: table.numbers[v].copy() if v in network.scales else codes[v] for v in network.order}
    # A word among numbers stays in the table, but its children need a number.
    hidden = {v: ~observed[v] | np.isnan(values[v]) for v in network.order}
    for variable in network.order:
        rows = np.flatnonzero((codes[variable] == MISSING) | np.isnan(values[variable]))
        parents = {parent: values[parent][rows] for parent in network.parents[variable]}
        values[variable][rows] = draw(network, variable, parents, rng.standard_normal(len(rows)))
    for variable in network.order * sweeps:
        rows = np.flatnonzero(hidden[variable])
        for start in range(0, len(rows), _BLOCK):
            block = rows[start : start + _BLOCK]
            values[variable][block] = _given_blanket(network, variable, values, block, rng)
    numbers = {v: np.where(observed[v], table.numbers[v], values[v]) for v in network.scales}
    for variable in network.scales:
        codes[variable] = np.where(
            observed[variable], codes[variable], network.codes_of(variable, values[variable])
        )
    return table.replace(codes=codes, numbers=numbers)


def _given_blanket(
    network: Model, variable: int, values: dict[int, np.ndarray], rows: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    families = network.children[variable]
    around = {m: values[m][rows, None] for child in (variable, *families) for m in network.family(child)}
    if variable in network.scales:
        around[variable] = _candidates(network, variable, around, rng)
    else:
        around[variable], families = np.arange(network.arities[variable])[None], (variable, *families)
    shape = len(rows), around[variable].shape[1]
    logs = sum((network.log_likelihoods(child, around) for child in families), rng.gumbel(size=shape))
    return np.broadcast_to(around[variable], shape)[np.arange(len(rows)), logs.argmax(axis=1)]


def _candidates(
    network: Model, variable: int, around: dict[int, np.ndarray], rng: np.random.Generator
) -> np.ndarray:
    """The present number and others that the parents cannot tell from it, so that the children decide.

    They are all correlated with one centre, in some rows closely, since children may leave
    little room.
    """
    normal, present = network.normal(variable, around), around[variable]
    low, high = normal.deviates(present)
    deviates = np.where(low < high, confined(rng.standard_normal(low.shape), low, high)[0], low)
    spread = rng.choice([1, 1, 0.3, 0.05], deviates.shape)
    closeness = np.sqrt(1 - spread**2)
    centre = closeness * deviates + spread * rng.standard_normal(deviates.shape)
    others = closeness * centre + spread * rng.standard_normal((len(deviates), _CANDIDATES))
    return np.hstack([present, normal.scale.snapped(normal.numbers(others))])
