"""The Bayesian Dirichlet scores with the user's own prior."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from os import PathLike
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, PlainSerializer

from evo_bn.errors import InputError
from evo_bn.network.labels import Labels
from evo_bn.network.network import Network
from evo_bn.scores.base import Score
from evo_bn.scores.counted.families import Family
from evo_bn.scores.counted.state import CELL_PRIOR, IN_PYTHON
from evo_bn.scores.dirichlet import SampleSize
from evo_bn.special import gammaln

# A row that the prior rules out costs much, but not everything.
_LEAST_IMAGINED = 1e-100


def marginal_likelihood(counts: np.ndarray, imagined: np.ndarray) -> float:
    cells = gammaln(imagined + counts) - gammaln(imagined)
    rows = gammaln(imagined.sum(axis=1) + counts.sum(axis=1)) - gammaln(imagined.sum(axis=1))
    return float(cells.sum() - rows.sum())


class BD(Score):
    """Marginal likelihood with given hyperparameters.

    They are one number for every cell, or a function from a `Family` to an array like its counts.
    """

    hyperparameters: SampleSize | Callable[[Family], Any] = 1.0

    @property
    def fit(self) -> int:  # type: ignore[override]
        return IN_PYTHON if callable(self.hyperparameters) else CELL_PRIOR

    def prior_rows(self) -> float:
        return 0.0 if callable(self.hyperparameters) else self.hyperparameters

    def local(self, family: Family) -> float:
        given = self.hyperparameters(family) if callable(self.hyperparameters) else self.hyperparameters
        imagined = np.broadcast_to(given, family.counts.shape)
        if not (imagined > 0).all():
            raise InputError(f"The hyperparameters of {family.child!r} must be positive.")
        return marginal_likelihood(family.counts, imagined)


def _network(given: Any) -> Network:
    if isinstance(given, Mapping):
        return Network.from_json(given)
    if isinstance(given, str | PathLike):
        return Network.load(given)
    if not isinstance(given, Network):
        raise InputError(f"The prior must be a Network, a file or a bundled network's name, not {given!r}.")
    return given


class BDe(Score):
    """Marginal likelihood, with `ess` imagined rows from a prior network (Heckerman et al. 1995)."""

    # Stored whole, so that a result can be repeated without the file.
    prior: Annotated[Network, BeforeValidator(_network), PlainSerializer(Network.to_json)]
    ess: SampleSize = 1.0

    equivalent = True

    def local(self, family: Family) -> float:
        dataset, names = family.dataset, (*family.parents, family.child)
        variables = [self.prior.index(name) for name in names]
        *parents, child = (
            self._positions(variable, dataset.states[dataset.names.index(name)])
            for variable, name in zip(variables, names, strict=True)
        )
        seen = tuple(own[states] for own, states in zip(parents, family.parent_states.T, strict=True))
        imagined = self.ess * np.atleast_2d(self.prior.marginal(variables)[seen])
        # The prior may know states that the table lacks.
        counts = np.zeros(imagined.shape)
        counts[:, child] = family.counts
        return marginal_likelihood(counts, np.maximum(imagined, _LEAST_IMAGINED))

    def _positions(self, variable: int, states: Sequence[Hashable]) -> np.ndarray:
        known = Labels(self.prior.states[variable], f"state of the prior's {self.prior.names[variable]!r}")
        return np.array([known.index(state) for state in states])
