"""Design effects: how much survey weights and groups of rows inflate a test (Rao & Scott 1984)."""

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.data.ranks import normal_scores
from evo_bn.kernels.jit import Array

_LAGS = 8  # Rows of a group that are further apart than this count as equally alike.
_RETURNS = 15  # Rows times (1 - autocorrelation) at which a series counts as half a random walk.
_MOST_EXCESS = 1.5  # More than straight lines need, since ranks make a walk's steps uneven.


def design_effects(dataset: Dataset) -> Array | None:
    """float32 [variable, variable], at least 1. None if the rows are independent and of equal weight."""
    effects = None
    if any(rule.lag for rule in dataset.recipe.rules):
        effects = _of_series(dataset)
    elif dataset.groups is not None:
        effects = _of_groups(dataset, dataset.groups)
    if dataset.surveyed:
        own = heaviness(dataset).astype(np.float32)
        effects = np.maximum.outer(own, own) * (1 if effects is None else effects)
    return effects


def heaviness(dataset: Dataset) -> Array:
    """For each variable, how many rows one row stands for in the state where that is most."""
    weights, most = dataset.weights, np.ones(len(dataset.names))
    if weights is not None and dataset.surveyed:
        for variable, codes in enumerate(dataset.codes):
            totals = np.bincount(codes, weights)
            most[variable] = (np.bincount(codes, weights**2)[totals > 0] / totals[totals > 0]).max()
    return np.maximum(most, 1)


def _of_groups(dataset: Dataset, groups: Array) -> Array:
    """A test is inflated as far as both its variables are alike within groups (Scott & Holt 1982)."""
    order = np.argsort(groups, kind="stable")
    members = np.unique(groups[order], return_inverse=True)[1]
    weights = np.ones(dataset.rows) if dataset.weights is None else dataset.weights[order]
    # The copies of a counted row are in one group too.
    own = (weights if dataset.counted else weights**2).sum()
    near = [np.flatnonzero(members[lag:] == members[:-lag]) for lag in range(1, _LAGS + 1)]

    def pair_sums(values: Array) -> Array:
        """Of the products of two rows of a group: at each lag, and at all others."""
        weighted = values * weights
        lagged = [2 * weighted[rows] @ weighted[rows + lag] for lag, rows in enumerate(near, 1)]
        alone = weighted @ (values if dataset.counted else weighted)
        return np.array([*lagged, np.square(np.bincount(members, weighted)).sum() - alone - sum(lagged)])

    pairs = pair_sums(np.ones(dataset.rows))
    alike = np.zeros((len(dataset.names), _LAGS + 1))
    for variable in range(len(alike)):
        sums, spread = np.zeros(_LAGS + 1), 0.0
        for values in _contrasts(dataset, variable):
            centred = values[order] - np.average(values[order], weights=weights)
            sums, spread = sums + pair_sums(centred), spread + np.average(centred**2, weights=weights)
        alike[variable] = np.divide(
            sums, pairs * spread, where=pairs * spread > 1e-9 * own, out=alike[variable]
        )
    alike = alike.clip(-1, 1)
    return np.maximum(1 + (alike * pairs / own) @ alike.T, 1).astype(np.float32)


def _of_series(dataset: Dataset) -> Array:
    """Given their own past, rows are independent. But two series that wander still look related.

    In simulations, a test between two random walks has quantiles of 1.6 times chi-square's, and the
    excess fades as a series returns to its mean more often (compare Dickey & Fuller 1979).
    """
    rules = dataset.recipe.rules
    series = np.array([str(rule.present_name) for rule in rules])
    present = {name: at for at, name in enumerate(series) if not rules[at].lag}
    wandering = np.zeros(len(rules))
    for past, name in enumerate(series):
        if rules[past].lag == 1 and name in present:
            now, before = (_contrasts(dataset, at)[0] for at in (present[name], past))
            if spread := now.var() + before.var():
                returns = dataset.rows * min(1, np.var(now - before) / spread)
                wandering[series == name] = 1 / (1 + returns / _RETURNS)
    both = np.sqrt(np.outer(wandering, wandering)) * (series[:, None] != series)
    return (1 + _MOST_EXCESS * both).astype(np.float32)


def _contrasts(dataset: Dataset, variable: int) -> list[Array]:
    codes = dataset.codes[variable]
    if dataset.recipe.rules[variable].kind != "categorical":
        return [np.nan_to_num(normal_scores(dataset.numbers.get(variable, codes)))]
    return [1.0 * (codes == state) for state in np.argsort(-np.bincount(codes), kind="stable")[:8]]
