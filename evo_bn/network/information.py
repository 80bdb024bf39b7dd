"""How much each variable tells about another."""

from contextlib import suppress

import numpy as np

from evo_bn.network.inference.elimination import TooLarge
from evo_bn.network.inference.posteriors import ancestry, posterior
from evo_bn.network.model import Model
from evo_bn.network.sampling import sample_rows
from evo_bn.special import rel_entr

_ROWS = 100_000
_SLICES = 32  # of a number: finer than its bins, which lose too much


def bits_about(network: Model, target: int) -> np.ndarray:
    """Each variable's mutual information with the target: exact among tables, otherwise from a sample."""
    nats, own = np.zeros(len(network.names)), ancestry(network, [target])
    sample: dict[int, np.ndarray] = {}
    for variable in range(len(nats)):
        ancestors = ancestry(network, [variable])
        if variable == target or own.isdisjoint(ancestors):
            continue
        if network.is_tabular or network.regressions.keys().isdisjoint(own | ancestors):
            with suppress(TooLarge):
                nats[variable] = _information(posterior(network, [target, variable], {}))
                continue
        sample = sample or _sliced_sample(network)
        first, second = sample[target], sample[variable]
        counts = np.zeros((first.max() + 1, second.max() + 1))
        np.add.at(counts, (first, second), 1)
        by_chance = (counts.any(axis=0).sum() - 1) * (counts.any(axis=1).sum() - 1) / (2 * len(first))
        nats[variable] = _information(counts / len(first)) - by_chance
    return np.maximum(nats, 0) / np.log(2)


def _sliced_sample(network: Model) -> dict[int, np.ndarray]:
    codes, numbers = sample_rows(network, min(_ROWS, 2**26 // len(network.names)), 0)
    shares = np.arange(1, _SLICES) / _SLICES
    return dict(enumerate(codes)) | {
        v: np.searchsorted(np.quantile(own, shares), own) for v, own in numbers.items()
    }


def _information(joint: np.ndarray) -> float:
    return float(rel_entr(joint, np.outer(joint.sum(axis=1), joint.sum(axis=0))).sum())
