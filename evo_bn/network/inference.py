"""Exact posteriors and likelihoods, for one row of evidence or many. All work on state codes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from evo_bn.data.dataset import MISSING
from evo_bn.errors import InputError
from evo_bn.network.elimination import Elimination, log_sum

if TYPE_CHECKING:
    from evo_bn.network.network import Network

# One plan for all rows must allow for every gap in any of them. Beyond this cost, a plan per row is quicker.
_SHARED_PLAN_CELLS = 100_000


def posterior(network: "Network", targets: Sequence[int], evidence: dict[int, int]) -> np.ndarray:
    """P(targets | evidence), with an axis per target."""
    codes = np.full((len(network.names), 1), MISSING, np.int16)
    codes[list(evidence), 0] = list(evidence.values())
    families = _ancestry(network, [*targets, *evidence])
    logs = Elimination(network, families, targets, codes).log_joint()
    if logs.max() == -np.inf:
        raise InputError("The evidence is impossible: the network gives it a probability of 0.")
    return _normalise(logs.reshape(-1, 1)).reshape(logs.shape[:-1])


def posteriors(network: "Network", target: int, codes: np.ndarray) -> np.ndarray:
    """P(target | the rest of each row) [state, row]; NaN where the relevant evidence is impossible."""
    codes = codes.copy()
    codes[target] = MISSING
    gaps, informative = codes == MISSING, _informative(network, codes, [target])
    logs = np.full((network.arities[target], codes.shape[1]), -np.inf)
    families = _bearing_on(network, target, gaps.any(axis=1), informative.any(axis=1))
    shared = Elimination(network, families, [target], codes) if codes.size else None
    if shared and shared.cells_per_row <= _SHARED_PLAN_CELLS:
        logs = shared.log_joint()
    # This also redoes rows that the shared plan found impossible, maybe for a reason far from the target.
    alike = defaultdict(list)
    for row in np.flatnonzero(logs.max(axis=0) == -np.inf):
        alike[_bearing_on(network, target, gaps[:, row], informative[:, row])].append(row)
    for families, rows in alike.items():
        logs[:, rows] = Elimination(network, families, [target], codes[:, rows]).log_joint()
    return _normalise(logs)


def log_likelihoods(network: "Network", codes: np.ndarray) -> np.ndarray:
    """ln P(the observed cells) of each row."""
    logs = np.zeros(codes.shape[1])
    complete = (codes != MISSING).all(axis=0)
    groups = [rows for rows in (np.flatnonzero(complete), np.flatnonzero(~complete)) if len(rows)]
    while groups:
        rows = groups.pop()
        block = codes.take(rows, axis=1)
        families = _ancestry(network, np.flatnonzero((block != MISSING).any(axis=1)).tolist())
        elimination = Elimination(network, families, [], block)
        if elimination.cells_per_row <= _SHARED_PLAN_CELLS or len(rows) == 1:
            logs[rows] = elimination.log_joint()
        else:
            groups += list(rows[:, None])
    return logs


def completed(network: "Network", codes: np.ndarray) -> np.ndarray:
    """A copy with each gap set to its most probable state, given the row's observed cells."""
    filled = codes.copy()
    _fill(network, codes, filled)
    if any(table.min() == 0 for table in network.tables):
        # States that are each the most probable may be impossible together. Choose those in turn.
        clashing = np.flatnonzero(log_likelihoods(network, filled) == -np.inf)
        in_turn = codes[:, clashing]
        _fill(network, in_turn, in_turn)
        filled[:, clashing] = in_turn
    return filled


def most_probable(probabilities: np.ndarray) -> np.ndarray:
    """The best state of each row of [state, row], the first among ties; MISSING where they are NaN."""
    best = probabilities.round(12).argmax(axis=0)
    return np.where(np.isnan(probabilities[0]), MISSING, best).astype(np.int16)


def _fill(network: "Network", evidence: np.ndarray, filled: np.ndarray) -> None:
    for variable in network.order:
        rows = np.flatnonzero(evidence[variable] == MISSING)
        if len(rows):
            filled[variable, rows] = most_probable(posteriors(network, variable, evidence.take(rows, axis=1)))


def _normalise(logs: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore", invalid="ignore", under="ignore"):
        return np.exp(logs - log_sum(logs.copy()))


def _ancestry(network: "Network", variables: Iterable[int]) -> set[int]:
    """The variables and their ancestors. Every other table sums to 1, and so drops out."""
    reached, waiting = set(), list(variables)
    while waiting:
        if (variable := waiting.pop()) not in reached:
            reached.add(variable)
            waiting += network.parents[variable]
    return reached


def _informative(network: "Network", codes: np.ndarray, targets: list[int]) -> np.ndarray:
    """[variable, row]: whether the variable is in the ancestry of the targets and the row's evidence."""
    informative = codes != MISSING
    informative[targets] = True
    for variable in reversed(network.order):
        for parent in network.parents[variable]:
            informative[parent] |= informative[variable]
    return informative


def _bearing_on(
    network: "Network", target: int, hidden: np.ndarray, informative: np.ndarray
) -> frozenset[int]:
    """The families joined to the target through hidden variables. The others only scale its posterior."""
    families, reached, waiting = set(), {target}, [target]
    while waiting:
        variable = waiting.pop()
        for child in (variable, *network.children[variable]):
            if informative[child] and child not in families:
                families.add(child)
                new = [member for member in network.family(child) if hidden[member] and member not in reached]
                reached.update(new)
                waiting += new
    return frozenset(families)
