"""How well a network predicts rows that it was not fitted to. A target is the last variable."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from evo_bn.data.dataset import MISSING, Dataset
from evo_bn.network.network import Network


def log_likelihood(network: Network, test: Dataset) -> float:
    return _mean(_by_row(Network.log_likelihood, network, test), test)


def accuracy(network: Network, test: Dataset) -> float:
    predicted = _by_row(lambda own, rows: own.predict(rows, test.names[-1]).array.codes, network, test)
    return 100 * _mean(predicted == test.codes[-1], test)


def rmse(network: Network, test: Dataset, actual: np.ndarray, bin_means: np.ndarray) -> float:
    def estimates(own: Network, rows: Dataset) -> ArrayLike:
        if len(test.names) - 1 not in own.scales:
            return own.predict_proba(rows, test.names[-1]).to_numpy() @ bin_means
        found = own.predict_number(rows, test.names[-1])["estimate"]
        return (found - pd.Timestamp(0)).dt.total_seconds() if found.dtype.kind == "M" else found

    known = ~np.isnan(actual)  # A word among the numbers has no error.
    squares = np.where(known, _by_row(estimates, network, test) - actual, 0) ** 2
    return (_mean(squares, test) / _mean(known, test)) ** 0.5 if known.any() else np.nan


def means_by_bin(train: Dataset, numbers: np.ndarray) -> np.ndarray:
    known = (train.codes[-1] > MISSING) & ~np.isnan(numbers)
    weights = (np.ones(train.rows) if train.weights is None else train.weights)[known]
    codes, bins = train.codes[-1][known], len(train.states[-1])
    sums, sizes = np.bincount(codes, numbers[known] * weights, bins), np.bincount(codes, weights, bins)
    return np.divide(sums, sizes, out=np.full(bins, sums.sum() / sizes.sum()), where=sizes > 0)


def _by_row(answer: Callable[[Network, Dataset], ArrayLike], network: Network, test: Dataset) -> np.ndarray:
    """In a row where a variable was set, its parents had no say."""
    if test.intervened is None:
        return np.asarray(answer(network, test), float)
    answers = np.empty(test.rows)
    for variable in np.unique(test.intervened).tolist():
        rows, cut = test.intervened == variable, [variable] * (variable >= 0)
        answers[rows] = answer(network.without_causes(cut), test.take(rows))
    return answers


def _mean(by_row: np.ndarray, test: Dataset) -> float:
    return float(np.average(by_row, weights=test.weights))
