"""Random networks, and slow but obvious answers to compare with."""

import numpy as np
import pandas as pd

from evo_bn import Network


def random_network(seed, size=7, zeros=0.0, names=None, states=None):
    rng = np.random.default_rng(seed)
    size = len(names) if names else size
    states = states or [[f"s{k}" for k in range(rng.integers(1, 4))] for _ in range(size)]
    order, parents, tables = rng.permutation(size), [None] * size, [None] * size
    for position, variable in enumerate(order):
        parents[variable] = rng.permutation(order[:position])[: rng.integers(4)].tolist()
        shape = [len(states[member]) for member in (*parents[variable], variable)]
        table = rng.random(shape) + 0.01
        table[(rng.random(shape) < zeros) & (table < table.max(axis=-1, keepdims=True))] = 0
        tables[variable] = table / table.sum(axis=-1, keepdims=True)
    return Network(names or [f"v{k}" for k in range(size)], states, parents, tables)


def full_joint(network):
    joint = np.empty(network.arities)
    for cell in np.ndindex(joint.shape):
        joint[cell] = np.prod(
            [table[tuple(cell[m] for m in network.family(v))] for v, table in enumerate(network.tables)]
        )
    return joint


def brute_force(joint, targets, codes):
    """P(targets, the observed codes)."""
    operands = [joint, list(range(joint.ndim))]
    for variable, code in enumerate(codes):
        if code >= 0 and variable not in targets:
            operands += np.eye(joint.shape[variable])[code], [variable]
    return np.einsum(*operands, list(targets))


def codes_of(frame):
    return np.array([frame[name].cat.codes for name in frame], np.int16)


def blanked(frame, share, seed=0):
    return frame.mask(np.random.default_rng(seed).random(frame.shape) < share)


def any_rows(network, rows, seed):
    """Rows of uniform states, which the network may find impossible."""
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            name: pd.Categorical.from_codes(rng.integers(len(states), size=rows), states)
            for name, states in zip(network.names, network.states, strict=True)
        }
    )


def assert_same(first, second):
    assert repr((first.names, first.states)) == repr((second.names, second.states))  # repr tells 1 from True
    assert first.parents == second.parents
    for one, other in zip(first.tables, second.tables, strict=True):
        np.testing.assert_array_equal(one, other)
