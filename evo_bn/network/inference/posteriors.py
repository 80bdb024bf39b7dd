"""Exact posteriors and likelihoods, for one row of evidence or many. All work on state codes."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from evo_bn.data.dataset import MISSING
from evo_bn.errors import InputError
from evo_bn.network.inference.elimination import Elimination, log_sum
from evo_bn.network.inference.small import small_posterior

if TYPE_CHECKING:
    from evo_bn.network.network import Network

# One plan for all rows must allow for every gap in any of them. Beyond this cost, a plan per row is quicker.
_SHARED_PLAN_CELLS = 100_000


def posterior(network: "Network", targets: Sequence[int], evidence: dict[int, int]) -> np.ndarray:
    """P(targets | evidence), with an axis per target."""
    families = _ancestry(network, [*targets, *evidence])
    if (probabilities := small_posterior(network, families, targets, evidence)) is not None:
        return probabilities
    codes = np.full((len(network.names), 1), MISSING, np.int16)
    codes[list(evidence), 0] = list(evidence.values())
    logs = Elimination(network, families, targets, codes).log_joint()
    if logs.max() == -np.inf:
        raise InputError("The evidence is impossible: the network gives it a probability of 0.")
    return _normalise(logs.reshape(-1, 1)).reshape(logs.shape[:-1])


def posteriors(network: "Network", target: int, codes: np.ndarray) -> np.ndarray:
    """P(target | the rest of each row) [state, row]; NaN where the relevant evidence is impossible."""
    codes = codes.copy()
    codes[target] = MISSING
    hidden, informative = codes == MISSING, _informative(network, codes, [target])
    logs = np.full((network.arities[target], codes.shape[1]), np.nan)
    if not _same_gaps(hidden):
        logs = _by_islands(network, codes, informative, target)

    def families(rows: np.ndarray) -> frozenset[int]:
        return _bearing_on(network, target, hidden[:, rows].max(axis=1), informative[:, rows].max(axis=1))

    _by_elimination(network, codes, [target], families, logs)
    return _normalise(logs)


def log_likelihoods(network: "Network", codes: np.ndarray) -> np.ndarray:
    """ln P(the observed cells) of each row."""
    informative = _informative(network, codes, [])
    logs = np.full((1, codes.shape[1]), np.nan)
    if not _same_gaps(codes == MISSING):
        logs = _by_islands(network, codes, informative, None)
    _by_elimination(
        network, codes, [], lambda rows: np.flatnonzero(informative[:, rows].any(axis=1)).tolist(), logs
    )
    return logs[0]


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


def _same_gaps(hidden: np.ndarray) -> bool:
    """Whether one plan suits all rows. That is the usual case, and needs no compiling."""
    return bool((hidden == hidden[:, :1]).all())


def _by_islands(
    network: "Network", codes: np.ndarray, informative: np.ndarray, target: int | None
) -> np.ndarray:
    from evo_bn.network.inference.gaps import NO_TARGET, log_joints  # imports Numba

    return log_joints(network.flat, codes, informative, NO_TARGET if target is None else target)


def _by_elimination(
    network: "Network",
    codes: np.ndarray,
    targets: list[int],
    families: Callable[[np.ndarray], Collection[int]],
    logs: np.ndarray,
) -> None:
    """Fill the rows of `logs` that are still NaN, given the `families` that any set of rows needs."""

    def planned(rows: np.ndarray) -> Elimination:
        return Elimination(network, families(rows), targets, codes.take(rows, axis=1))

    rows = np.flatnonzero(np.isnan(logs[0]))
    if not len(rows):
        return
    shared, same = planned(rows), _same_gaps(codes.take(rows, axis=1) == MISSING)
    if same or shared.cells_per_row <= _SHARED_PLAN_CELLS:
        logs[:, rows] = shared.log_joint()
        # A row may seem impossible through evidence that only matters to another row's target.
        rows = rows[:0] if same else rows[logs[:, rows].max(axis=0) == -np.inf]
    for row in rows[:, None]:
        logs[:, row] = planned(row).log_joint()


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
