"""Rows of evidence, cut into cases that can each be solved alone.

Observed cells cut a network into islands: families that are joined through unobserved variables.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import NamedTuple

import numpy as np
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from evo_bn.network.model import Model


class Evidence(NamedTuple):
    """What is known of some rows."""

    values: np.ndarray  # [variable, row]: numbers, or codes of discrete variables; NaN where unobserved
    bounds: dict[int, np.ndarray]  # [2, row]: an unobserved number is above the first and at most the second
    likelihoods: dict[int, np.ndarray]  # [state], for all rows

    def take(self, rows: np.ndarray | slice) -> Evidence:
        bounds = {variable: own[:, rows] for variable, own in self.bounds.items()}
        return Evidence(self.values[:, rows], bounds, self.likelihoods)


class Cases(NamedTuple):
    rows: np.ndarray  # [case]
    families: np.ndarray  # [variable, case]: whether its family takes part


def _once_if_alike(find: Callable[..., Cases]) -> Callable[..., Cases]:
    """Mostly all rows have the same gaps, and so the same cases."""

    @wraps(find)
    def found(network: Model, evidence: Evidence, *more: Sequence[int]) -> Cases:
        if evidence.bounds or not same_gaps(np.isnan(evidence.values)):
            return find(network, evidence, *more)
        families, rows = find(network, evidence.take(slice(1)), *more).families, evidence.values.shape[1]
        return Cases(np.tile(np.arange(rows), families.shape[1]), families.repeat(rows, axis=1))

    return found


def same_gaps(hidden: np.ndarray) -> bool:
    """Whether one plan suits all rows. That is the usual case, and needs no compiling."""
    return bool((hidden == hidden[:, :1]).all())


@_once_if_alike
def around(network: Model, evidence: Evidence, targets: Sequence[int]) -> Cases:
    """For each row, the families that bear on the unobserved `targets`."""
    islands = _islands(network, evidence, targets)
    return Cases(
        np.arange(islands.shape[1]), np.any([islands == islands[target] for target in targets], axis=0)
    )


@_once_if_alike
def throughout(network: Model, evidence: Evidence) -> Cases:
    """Every island of every row. A row's wholly observed families are one case together."""
    islands = _islands(network, evidence, ())
    variables, rows = np.nonzero(islands >= 0)
    labels = islands[variables, rows]
    labels = np.where(
        (np.bincount(labels)[labels] == 1) & ~np.isnan(evidence.values[variables, rows]), ~rows, labels
    )
    _, first, cases = np.unique(labels, return_index=True, return_inverse=True)
    families = np.zeros((len(islands), len(first)), bool)
    families[variables, cases] = True
    return Cases(rows[first], families)


def _islands(network: Model, evidence: Evidence, targets: Sequence[int]) -> np.ndarray:
    """[variable, row]: the number of its family's island; -1 if nothing is known of it or its descendants."""
    hidden = np.isnan(evidence.values)
    informative, has_gaps = ~hidden, hidden.any(axis=1)
    informative[[*targets, *evidence.likelihoods]] = True
    for variable, bounds in evidence.bounds.items():
        informative[variable] |= np.isfinite(bounds).any(axis=0)
    cells, links = np.arange(hidden.size).reshape(hidden.shape), [np.zeros((2, 0), int)]
    for variable in reversed(network.order):
        for parent in network.parents[variable]:
            informative[parent] |= informative[variable]
            if has_gaps[parent]:
                links.append(cells[[variable, parent]][:, informative[variable] & hidden[parent]])
    ends = np.hstack(links)
    graph = coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(hidden.size,) * 2)
    return np.where(informative, connected_components(graph, directed=False)[1].reshape(hidden.shape), -1)
