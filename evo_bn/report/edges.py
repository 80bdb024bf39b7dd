"""What a fitted network says about each of its arcs. A stored result has no rows, so these use a sample."""

import math
from collections.abc import Iterator

import numpy as np

from evo_bn.drawing.picture import Ends
from evo_bn.network.fitting import cell_numbers
from evo_bn.network.influence import rising_codes
from evo_bn.network.network import Network
from evo_bn.network.regression.nodes import softmax
from evo_bn.network.sampling import sample_rows

_SAMPLED_ROWS, _REGRESSED_ROWS, _SHUFFLES = 5_000, 1_000, 50
_SIGNS = {1: "+", -1: "−", 0: "±"}


def signs(network: Network) -> dict[Ends, str]:
    """Of the arcs whose ends both have an order."""
    names = network.names
    ordered = {
        name for v, name in enumerate(names) if v in network.scales or rising_codes(network, v) is not None
    }
    found = {frozenset(arc): network.sign(*arc) for arc in network.arcs if ordered.issuperset(arc)}
    return {ends: _SIGNS[sign] for ends, sign in found.items() if sign is not None}


def information(network: Network) -> dict[Ends, float]:
    """For each arc, the bits that the parent tells about the child beyond what its other parents tell."""
    codes, numbers = sample_rows(network, _SAMPLED_ROWS, 0)
    bits = {}
    for child, parents in enumerate(network.parents):
        if child in network.regressions:
            values = {parent: numbers.get(parent, codes[parent])[:_REGRESSED_ROWS] for parent in parents}
            amounts = _in_regression(network, child, values)
        else:
            amounts = _in_table(network, child, codes)
        for parent, amount in zip(parents, amounts, strict=False):
            bits[frozenset((network.names[parent], network.names[child]))] = max(amount, 0.0)
    return bits


def _in_table(network: Network, child: int, codes: np.ndarray) -> Iterator[float]:
    table = network.tables[child]
    shape = table.shape[:-1]
    seen = np.bincount(cell_numbers(codes, network.parents[child], shape), minlength=math.prod(shape))
    joint = table * (seen / _SAMPLED_ROWS).reshape(*shape, 1)
    remaining = _conditional_entropy(joint)
    for axis in range(len(shape)):
        yield _conditional_entropy(joint.sum(axis)) - remaining


def _in_regression(network: Network, child: int, values: dict[int, np.ndarray]) -> Iterator[float]:
    """A parent's own part of the predictor is what the terms without it cannot fit. It counts as noise."""
    regression, variables = network.regressions[child], network.variables
    design = variables.design(regression.terms, values, _REGRESSED_ROWS)
    predictor = design @ np.array(regression.coefficients)
    widths = list(map(variables.width, regression.terms))
    for parent in values:
        others = design[:, np.repeat([parent not in dict(term) for term in regression.terms], widths)]
        known = others @ np.linalg.lstsq(others, predictor)[0]
        own = predictor - known
        if child in network.scales:
            yield math.log2(1 + own.var() / regression.noise**2) / 2
        else:
            yield (_entropy(_vague(known, own)) - _entropy(softmax(predictor))) / _REGRESSED_ROWS


def _vague(known: np.ndarray, own: np.ndarray) -> np.ndarray:
    """The mean chances [state, row] when each row has the `own` logits of other rows."""
    first, second = (softmax(logits).T + 1e-150 for logits in (known, own))
    total = np.zeros(first.shape)
    for shift in range(_SHUFFLES):
        odds = first * np.roll(second, shift, axis=1)
        total += odds / odds.sum(axis=0)
    return total / _SHUFFLES


def _conditional_entropy(joint: np.ndarray) -> float:
    """Of the last axis given the others."""
    return _entropy(joint) - _entropy(joint.sum(-1, keepdims=True))


def _entropy(probabilities: np.ndarray) -> float:
    positive = probabilities[probabilities > 0]
    return float(-positive @ np.log2(positive))
