"""Joint distributions without evidence, kept because scores and divergences ask for them again and again."""

from collections.abc import Sequence

import numpy as np

from evo_bn.errors import InputError
from evo_bn.network.inference.posteriors import posterior
from evo_bn.network.model import Model

_CACHE_CELLS = 2**23  # 64 MB
_ENTRY_CELLS = 32  # what an entry costs beside its values


class Marginals:
    def __init__(self, network: Model) -> None:
        self._network = network
        self._known: dict[tuple[int, ...], np.ndarray] = {}
        self._cells = 0

    def __call__(self, variables: Sequence[int]) -> np.ndarray:
        """A read-only array with an axis for each of `variables`, which are positions in the network."""
        key = tuple(sorted(map(int, variables)))
        joint = self._known.get(key)
        if joint is None:
            if len(set(key)) < len(key) or not all(0 <= v < len(self._network.names) for v in key):
                raise InputError(f"{list(variables)} are not the positions of different variables.")
            joint = posterior(self._network, key, {})
            joint.flags.writeable = False
            self._keep(key, joint)
        return joint.transpose([key.index(variable) for variable in variables])

    def _keep(self, key: tuple[int, ...], joint: np.ndarray) -> None:
        if self._cells > _CACHE_CELLS:
            self._known, self._cells = {}, 0
        self._known[key] = joint
        self._cells += joint.size + _ENTRY_CELLS
