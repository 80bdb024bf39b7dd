"""How a variable depends on one parent, with the others as they occur in a sample of the network."""

from typing import NamedTuple

import numpy as np

from evo_bn.data.labels import number_in
from evo_bn.errors import InputError
from evo_bn.network.model import Model
from evo_bn.network.regression.terms import Values
from evo_bn.special import ndtri

SAMPLED_ROWS = 500
_GRID = ndtri(np.linspace(0.02, 0.98, 25))
_ONE_WAY = 0.8  # the net change, as a share of all changes up and down, from which an arc has a sign
_RISING_PAIRS = (
    ("no", "yes"),
    ("n", "y"),
    ("false", "true"),
    ("absent", "present"),
    ("negative", "positive"),
)


class Response(NamedTuple):
    grid: np.ndarray  # the parent's numbers or codes
    values: np.ndarray  # [grid, row] of the child's numbers, or [grid, row, state] of its probabilities


def rising_codes(network: Model, variable: int) -> np.ndarray | None:
    """A discrete variable's codes from low to high; None if its states have no order."""
    rule = network.recipe.rules[variable]
    if rule.reads != "labels":
        return np.arange(len(rule.cuts) + 1)
    if rule.kind != "categorical":
        return np.arange(len(rule.states))
    texts = [str(state).lower() for state in rule.states]
    if len(texts) == 2 and None not in (numbers := list(map(number_in, texts))):
        return np.argsort(np.array(numbers))
    return np.argsort(texts) if tuple(sorted(texts)) in _RISING_PAIRS else None


def response(network: Model, parent: int, child: int, sample: Values) -> Response:
    if parent not in network.parents[child]:
        raise InputError(f"{network.names[parent]!r} is not a parent of {network.names[child]!r}.")
    scale = network.scales.get(parent)
    grid = np.unique(scale.snapped(scale.numbers(_GRID))) if scale else np.arange(network.arities[parent])
    values = {other: sample[other][None] for other in network.parents[child]} | {parent: grid[:, None]}
    if child not in network.scales:
        return Response(
            grid,
            np.broadcast_to(
                network.chances(child, values), (len(grid), SAMPLED_ROWS, network.arities[child])
            ),
        )
    deviates = np.random.default_rng(0).permutation(ndtri((np.arange(SAMPLED_ROWS) + 0.5) / SAMPLED_ROWS))
    return Response(
        grid, np.broadcast_to(network.normal(child, values).numbers(deviates), (len(grid), SAMPLED_ROWS))
    )


def sign(network: Model, parent: int, child: int, sample: Values) -> int | None:
    values = response(network, parent, child, sample).values
    if parent not in network.scales:
        if (codes := rising_codes(network, parent)) is None:
            return None
        values = values[codes]
    if child not in network.scales:
        if (codes := rising_codes(network, child)) is None:
            return None
        values = values[..., codes] @ np.arange(len(codes))
    changes = np.diff(values, axis=0)
    return int(np.sign(changes.sum())) if abs(changes.sum()) >= _ONE_WAY * np.abs(changes).sum() else 0
