"""A Bayesian network classifier."""

from collections.abc import Container, Hashable, Mapping, Sequence
from itertools import accumulate
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d

from evo_bn.api import learn
from evo_bn.data.dataset import Dataset, as_index
from evo_bn.data.read.table import name_key
from evo_bn.errors import InputError, unknown
from evo_bn.estimators.base import TableEstimator
from evo_bn.estimators.fayyad_irani import fayyad_irani_cuts
from evo_bn.estimators.focused_search import FocusedSearch
from evo_bn.estimators.regression_network import regression_network
from evo_bn.graph.encoding import Names
from evo_bn.network.network import Network
from evo_bn.network.regression.choosing import MAX_COLUMNS

_STARTS = ("empty", "naive_bayes")
_NUMBERS = ("both", "regression", "bins")


class BayesNetClassifier(ClassifierMixin, TableEstimator):
    """Predicts by a network over bins, by one in which the class is a regression on numbers, or by both.

    The first is found by local search over C-RPDAGs, with numbers cut by Fayyad and Irani's method unless
    they are `categorical` or have given `cuts`. `parameters` is "laplace", "bdeu", "ml" or "auto", and
    `missing` is "state", "em" or "drop".
    """

    def __init__(
        self,
        *,
        numbers: Literal["both", "regression", "bins"] = "both",
        scoring_method: Any = "k2",
        start: Literal["empty", "naive_bayes"] = "naive_bayes",
        max_parents: int | None = None,
        parameters: str = "laplace",
        categorical: Literal["all"] | Sequence[Hashable] = (),
        cuts: Mapping[Hashable, Sequence[float]] | None = None,
        missing: str = "state",
    ) -> None:
        self.numbers = numbers
        self.scoring_method = scoring_method
        self.start = start
        self.max_parents = max_parents
        self.parameters = parameters
        self.categorical = categorical
        self.cuts = cuts
        self.missing = missing

    def fit(self, X: Any, y: Any) -> Self:
        if self.start not in _STARTS:
            raise unknown("start", self.start, _STARTS)
        if self.numbers not in _NUMBERS:
            raise unknown("way to take numbers", self.numbers, _NUMBERS)
        frame = self._frame(X, fitting=True)
        self.classes_, classes = _encode_classes(y)
        check_consistent_length(frame, classes)
        given = self._given_cuts(frame)
        numbers = self._numeric_columns(frame, given)
        self.cuts_ = given | {name: fayyad_irani_cuts(values, classes) for name, values in numbers.items()}
        self.target_ = "class"
        while self.target_ in {str(name).strip().lower() for name in frame.columns}:
            self.target_ += "_"
        table = frame.assign(
            **{self.target_: pd.Categorical.from_codes(classes, as_index(self.classes_.tolist()))}
        )
        self.networks_: list[Network] = []
        self.notes_: tuple[str, ...] = ()
        if numbers and self.numbers != "bins":
            missing = "drop" if self.missing == "drop" else "em"
            self._add_regression(self._dataset(table, numeric=list(numbers), bins=given, missing=missing))
        if self.numbers != "regression" or not self.networks_:
            self._add_searched(self._dataset(table, bins=self.cuts_, missing=self.missing, discrete=True))
        self.network_ = self.networks_[0]
        self.causal_graph_ = self.network_.dag
        return self

    def _dataset(self, table: pd.DataFrame, **settings: Any) -> Dataset:
        return Dataset(table, categorical=self.categorical, group=False, **settings)

    def _add_regression(self, dataset: Dataset) -> None:
        columns = sum(1 if v in dataset.numbers else arity - 1 for v, arity in enumerate(dataset.arities))
        too_many_parents = self.max_parents is not None and self.max_parents < len(dataset.names) - 1
        if too_many_parents or columns > MAX_COLUMNS or not dataset.numbers:
            self.notes_ = (
                "Numbers are used only in bins, as the class cannot have all attributes as parents.",
            )
        else:
            self.networks_.append(regression_network(dataset))
            self.notes_ = dataset.notes

    def _add_searched(self, dataset: Dataset) -> None:
        result = learn(
            dataset,
            algorithm=FocusedSearch(),
            jobs=1,
            score=self.scoring_method,
            max_parents=self.max_parents,
            start=[(self.target_, name) for name in dataset.names[:-1] if self.start == "naive_bayes"],
        )
        self.networks_.append(Network.fit(dataset, result.arcs, method=self.parameters))
        self.notes_ = tuple(dict.fromkeys([*self.notes_, *result.notes]))

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each column's share of the information that the columns have, each alone, about the class."""
        check_is_fitted(self)
        positions = {name_key(name): position for position, name in enumerate(self._columns)}
        bits = np.zeros(len(self._columns))
        for name, own in self.network_.importance(self.target_).items():
            # A column of several answers becomes a variable "column - answer" for each.
            keys = map(name_key, [name, *accumulate(str(name).split(" - "), "{} - {}".format)])
            bits[next(positions[key] for key in keys if key in positions)] += own
        return bits / (bits.sum() or 1)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Unseen labels, and gaps that have no state, are summed over."""
        frame = self._frame(X, fitting=False)
        # The class, as unobserved, is there even when every attribute was left out.
        frame = frame.assign(**{self.target_: None})
        each = [network.predict_proba(frame, self.target_).to_numpy() for network in self.networks_]
        # Maximum likelihood can make a row impossible under every class.
        return np.nan_to_num(each, nan=1 / len(self.classes_)).mean(axis=0)

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _given_cuts(self, frame: pd.DataFrame) -> dict[Hashable, tuple[float, ...]]:
        names = Names(frame.columns)
        return {names.names[names.index(name)]: tuple(given) for name, given in (self.cuts or {}).items()}

    def _numeric_columns(self, frame: pd.DataFrame, cut: Container[Hashable]) -> dict[Hashable, np.ndarray]:
        names, wanted = Names(frame.columns), self.categorical
        if isinstance(wanted, str):
            wanted = names.names if wanted == "all" else [wanted]
        discrete = set(map(names.index, wanted))
        return {
            name: values
            for index, (name, cells) in enumerate(frame.items())
            if name not in cut and index not in discrete and (values := _numbers(cells)) is not None
        }


def _encode_classes(y: Any) -> tuple[np.ndarray, np.ndarray]:
    if y is None:
        raise InputError("The classifier requires y to be passed, but the target y is None.")
    labels = column_or_1d(y, warn=True)
    if pd.isna(labels).any():
        raise InputError("Input y contains NaN: every training row needs a class.")
    if not isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):  # whose labels may be intervals
        check_classification_targets(check_array(labels, ensure_2d=False, dtype=None, input_name="y"))
    return np.unique(labels, return_inverse=True)


def _numbers(cells: pd.Series) -> np.ndarray | None:
    """None for a column not to cut. Two values need no cut, and may matter only with other columns."""
    if isinstance(cells.dtype, pd.CategoricalDtype) or cells.dtype.kind in "bmM":
        return None
    try:
        numbers = pd.to_numeric(cells)
    except ValueError, TypeError:
        return None
    return numbers.to_numpy(float, na_value=np.nan) if numbers.nunique() > 2 else None
