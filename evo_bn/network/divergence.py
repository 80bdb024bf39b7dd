"""The exact Kullback–Leibler divergence between two networks."""

import numpy as np

from evo_bn.errors import InputError
from evo_bn.network.inference.marginals import Marginals
from evo_bn.network.labels import Labels
from evo_bn.network.model import Model


def kl_divergence(truth: Model, marginal: Marginals, other: Model) -> float:
    """E[ln truth − ln other] under `truth`, family by family. Variables and states are matched by name."""
    positions = [truth.index(name) for name in other.names]
    if len(positions) != len(truth.names) or len(set(positions)) < len(positions):
        absent = [name for variable, name in enumerate(truth.names) if variable not in positions]
        raise InputError(f"The networks must have the same variables, but the second lacks {absent[:5]}.")
    codes = []
    for name, labels, position in zip(other.names, other.states, positions, strict=True):
        states = Labels(labels, f"state of {name!r} in the second network:")
        codes.append([states.index(label) for label in truth.states[position]])
    divergence = 0.0
    for variable, position in enumerate(positions):
        family = other.family(variable)
        table = other.tables[variable][np.ix_(*(codes[member] for member in family))]
        divergence += _mean_log(truth.tables[position], marginal(truth.family(position)))
        divergence -= _mean_log(table, marginal([positions[member] for member in family]))
    return max(divergence, 0.0)


def _mean_log(table: np.ndarray, weights: np.ndarray) -> float:
    possible = weights > 0
    with np.errstate(divide="ignore"):
        return float(weights[possible] @ np.log(table[possible]))
