"""Exact posteriors and likelihoods, for one row of evidence or many. All work on state codes."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import numpy as np

from evo_bn.data.dataset import MISSING
from evo_bn.errors import InputError
from evo_bn.network.fitting import cell_numbers
from evo_bn.network.inference.cases import same_gaps
from evo_bn.network.inference.elimination import Factor, log_product, log_sum
from evo_bn.network.inference.planning import Plan, plan
from evo_bn.network.model import Model
lazy from evo_bn.network.inference.islands import NO_TARGET, log_joints

# One plan for all rows must allow for every gap in any of them. Beyond this cost, a plan per row is quicker.
_SHARED_PLAN_CELLS = 100_000
_BLOCK_CELLS = 2**19  # rows are taken in blocks of about this many cells in the largest step
_ALL = slice(None)
IMPOSSIBLE = "The evidence is impossible: the network gives it a probability of 0."


def posterior(
    network: Model,
    targets: Sequence[int],
    evidence: Mapping[int, int],
    likelihoods: Mapping[int, np.ndarray] | None = None,
) -> np.ndarray:
    """P(targets | evidence) from the tables, with an axis per target."""
    likelihoods = likelihoods or {}
    families = ancestry(network, [*targets, *evidence, *likelihoods])
    # A variable of one state needs no axis, so the limit on cells also limits the axes.
    known = {variable: 0 for variable in families if network.arities[variable] == 1} | dict(evidence)
    factors: list[Factor] = [([v], own[:, None]) for v, own in likelihoods.items() if v not in known]
    for variable in families:
        family = network.family(variable)
        values = network.tables[variable][(*[known.get(member, _ALL) for member in family], None)]
        factors.append(([member for member in family if member not in known], values))
    joint = joint_of(factors, [target for target in targets if target not in known], network.arities)
    return joint.reshape([network.arities[target] for target in targets])


def joint_of(factors: Sequence[Factor], kept: Sequence[int], arities: Sequence[int]) -> np.ndarray:
    """The normalised product of factors for one row, flat."""
    logs = log_product(factors, kept, plan([scope for scope, _ in factors], kept, arities))[:, 0]
    if (top := logs.max()) == -np.inf:
        raise InputError(IMPOSSIBLE)
    joint = np.exp(logs - top)
    return joint / joint.sum()


def posteriors(network: Model, target: int, codes: np.ndarray) -> np.ndarray:
    """P(target | the rest of each row) [state, row]; NaN where the relevant evidence is impossible."""
    codes = codes.copy()
    codes[target] = MISSING
    hidden, informative = codes == MISSING, _informative(network, codes, [target])
    logs = np.full((network.arities[target], codes.shape[1]), np.nan)
    if not same_gaps(hidden):
        logs = _by_islands(network, codes, informative, target)

    def families(rows: np.ndarray) -> set[int]:
        observed = set(np.flatnonzero(~hidden[:, rows].any(axis=1)).tolist())
        return bearing_on(
            network, [target], observed, set(np.flatnonzero(informative[:, rows].any(axis=1)).tolist())
        )

    _by_elimination(network, codes, [target], families, logs)
    return _normalise(logs)


def log_likelihoods(network: Model, codes: np.ndarray) -> np.ndarray:
    """ln P(the observed cells) of each row."""
    if codes.min(initial=0) > MISSING:  # Whole rows need no plan, and a logarithm only for each cell.
        total = np.zeros(codes.shape[1])
        with np.errstate(divide="ignore"):
            for variable, table in enumerate(network.tables):
                total += np.log(table).take(cell_numbers(codes, network.family(variable), table.shape))
        return total
    informative = _informative(network, codes, [])
    logs = np.full((1, codes.shape[1]), np.nan)
    if not same_gaps(codes == MISSING):
        logs = _by_islands(network, codes, informative, None)
    _by_elimination(
        network, codes, [], lambda rows: np.flatnonzero(informative[:, rows].any(axis=1)).tolist(), logs
    )
    return logs[0]


def completed(network: Model, codes: np.ndarray) -> np.ndarray:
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


def _fill(network: Model, evidence: np.ndarray, filled: np.ndarray) -> None:
    for variable in network.order:
        rows = np.flatnonzero(evidence[variable] == MISSING)
        if len(rows):
            filled[variable, rows] = most_probable(posteriors(network, variable, evidence.take(rows, axis=1)))


def _by_islands(network: Model, codes: np.ndarray, informative: np.ndarray, target: int | None) -> np.ndarray:
    return log_joints(network.flat, codes, informative, NO_TARGET if target is None else target)


def _by_elimination(
    network: Model,
    codes: np.ndarray,
    targets: list[int],
    families: Callable[[np.ndarray], Collection[int]],
    logs: np.ndarray,
) -> None:
    """Fill the rows of `logs` that are still NaN, given the `families` that any set of rows needs."""
    rows = np.flatnonzero(np.isnan(logs[0]))
    if not len(rows):
        return
    together = codes if len(rows) == codes.shape[1] else codes.take(rows, axis=1)
    same = same_gaps(together == MISSING)
    shared = _Product(network, families(rows), targets, together)
    if same or shared.plan(careful=False).cost <= _SHARED_PLAN_CELLS:
        logs[:, rows] = shared.logs()
        # A row may seem impossible through evidence that only matters to another row's target.
        rows = rows[:0] if same else rows[logs[:, rows].max(axis=0) == -np.inf]
    for row in rows[:, None]:
        logs[:, row] = _Product(network, families(row), targets, codes[:, row]).logs()


class _Product:
    """Of the tables of `families`, over rows of evidence in which the `targets` are MISSING."""

    def __init__(self, network: Model, families: Collection[int], targets: list[int], codes: np.ndarray):
        self._network, self._codes = network, codes
        self._known = ((codes != MISSING).all(axis=1) | np.equal(network.arities, 1)).tolist()
        self._ever_known = (codes != MISSING).any(axis=1).tolist()
        self._kept = [target for target in targets if not self._known[target]]
        self._scopes = {v: [m for m in network.family(v) if not self._known[m]] for v in sorted(families)}

    def plan(self, careful: bool = True) -> Plan:
        return plan(list(self._scopes.values()), self._kept, self._network.arities, careful)

    def logs(self) -> np.ndarray:
        steps, parts = self.plan(), []
        size = max(1, int(_BLOCK_CELLS / max(steps.cells)))
        for start in range(0, self._codes.shape[1], size):
            block = self._codes[:, start : start + size]
            logs = log_product([self._restricted(v, block) for v in self._scopes], self._kept, steps)
            parts.append(np.broadcast_to(logs, (len(logs), block.shape[1])))
        return np.hstack(parts)

    def _restricted(self, variable: int, codes: np.ndarray) -> Factor:
        family, scope = self._network.family(variable), self._scopes[variable]
        table, arities = self._network.tables[variable], self._network.arities
        values = table[..., None]
        if known := [member for member in family if self._known[member]]:
            table = table.transpose([family.index(member) for member in (*scope, *known)])
            varying = [member for member in known if arities[member] > 1]  # The others may be MISSING.
            cells = cell_numbers(codes, varying, [arities[member] for member in varying])
            values = table.reshape(*table.shape[: len(scope)], -1).take(cells, axis=-1)
        if self._ever_known[variable] and not self._known[variable]:
            states = np.arange(arities[variable])[:, None]
            values = values * ((codes[variable] == states) | (codes[variable] == MISSING))
        return scope, values


def _normalise(logs: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore", invalid="ignore", under="ignore"):
        return np.exp(logs - log_sum(logs.copy()))


def ancestry(network: Model, variables: Iterable[int]) -> set[int]:
    """The variables and their ancestors. Every other table sums to 1, and so drops out."""
    reached, waiting = set(), list(variables)
    while waiting:
        if (variable := waiting.pop()) not in reached:
            reached.add(variable)
            waiting += network.parents[variable]
    return reached


def _informative(network: Model, codes: np.ndarray, targets: list[int]) -> np.ndarray:
    """[variable, row]: whether the variable is in the ancestry of the targets and the row's evidence."""
    informative = codes != MISSING
    informative[targets] = True
    for variable in reversed(network.order):
        for parent in network.parents[variable]:
            informative[parent] |= informative[variable]
    return informative


def bearing_on(
    network: Model, targets: Sequence[int], observed: Collection[int], informative: Collection[int]
) -> set[int]:
    """The families joined to the targets through hidden variables. The others only scale their posterior."""
    families, reached, waiting = set(), set(targets), list(targets)
    while waiting:
        variable = waiting.pop()
        for child in (variable, *network.children[variable]):
            if child in informative and child not in families:
                families.add(child)
                new = [
                    member
                    for member in network.family(child)
                    if member not in observed and member not in reached
                ]
                reached.update(new)
                waiting += new
    return families
