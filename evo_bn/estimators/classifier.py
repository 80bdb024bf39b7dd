"""A Bayesian network classifier."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from evo_bn.api import learn
from evo_bn.data.dataset import Dataset
from evo_bn.errors import InputError, unknown
from evo_bn.estimators.base import TableEstimator
from evo_bn.estimators.fayyad_irani import fayyad_irani_cuts
from evo_bn.estimators.focused_search import FocusedSearch
from evo_bn.graph.encoding import Names
from evo_bn.network.network import Network

_STARTS = ("empty", "naive_bayes")


class BayesNetClassifier(ClassifierMixin, TableEstimator):
    """Learns the class's Markov blanket by local search over C-RPDAGs.

    Numeric columns are cut by Fayyad and Irani's method, unless they are `categorical` or have given `cuts`.
    `parameters` is "laplace", "bdeu" or "ml", and `missing` is "state", "em" or "drop".
    """

    def __init__(
        self,
        *,
        scoring_method: Any = "k2",
        start: Literal["empty", "naive_bayes"] = "naive_bayes",
        max_parents: int | None = None,
        parameters: str = "laplace",
        categorical: Literal["all"] | Sequence[Hashable] = (),
        cuts: Mapping[Hashable, Sequence[float]] | None = None,
        missing: str = "state",
    ) -> None:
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
        frame = self._frame(X, fitting=True)
        self.classes_, classes = _encode_classes(y)
        check_consistent_length(frame, classes)
        self.cuts_ = self._find_cuts(frame, classes)
        dataset = self._dataset(frame, classes)
        *attributes, self.target_ = dataset.names
        result = learn(
            dataset,
            algorithm=FocusedSearch(),
            score=self.scoring_method,
            max_parents=self.max_parents,
            start=[(self.target_, name) for name in attributes if self.start == "naive_bayes"],
        )
        self.network_ = Network.fit(dataset, result.arcs, method=self.parameters)
        self.causal_graph_, self.notes_ = result.dag, result.notes
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Unseen labels, and gaps in columns that had none, are summed over."""
        frame = self._frame(X, fitting=False)
        # The class, as unobserved, is there even when every attribute was left out.
        frame = frame.assign(**{str(self.target_): None})
        probabilities = self.network_.predict_proba(frame, self.target_).to_numpy()
        # Maximum likelihood can make a row impossible under every class.
        return np.nan_to_num(probabilities, nan=1 / len(self.classes_))

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _find_cuts(self, frame: pd.DataFrame, classes: np.ndarray) -> dict[Hashable, tuple[float, ...]]:
        names, wanted = Names(frame.columns), self.categorical
        cuts = {names.names[names.index(name)]: tuple(given) for name, given in (self.cuts or {}).items()}
        if isinstance(wanted, str):
            wanted = names.names if wanted == "all" else [wanted]
        discrete = set(map(names.index, wanted))
        for index, (name, cells) in enumerate(frame.items()):
            if name not in cuts and index not in discrete and (values := _numbers(cells)) is not None:
                cuts[name] = fayyad_irani_cuts(values, classes)
        return cuts

    def _dataset(self, frame: pd.DataFrame, classes: np.ndarray) -> Dataset:
        target = "class"
        while target in {str(name).strip().lower() for name in frame.columns}:
            target += "_"
        table = frame.assign(**{target: pd.Categorical.from_codes(classes, self.classes_.tolist())})
        return Dataset(table, bins=self.cuts_, categorical=self.categorical, missing=self.missing)


def _encode_classes(y: Any) -> tuple[np.ndarray, np.ndarray]:
    if y is None:
        raise InputError("The classifier requires y to be passed, but the target y is None.")
    labels = column_or_1d(y, warn=True)
    if pd.isna(labels).any():
        raise InputError("Input y contains NaN: every training row needs a class.")
    check_classification_targets(check_array(labels, ensure_2d=False, dtype=None, input_name="y"))
    return np.unique(labels, return_inverse=True)


def _numbers(cells: pd.Series) -> np.ndarray | None:
    """None for a column not to cut. Two values need no cut, and may matter only with other columns."""
    if isinstance(cells.dtype, pd.CategoricalDtype) or cells.dtype.kind in "bmM":
        return None
    try:
        numbers = pd.to_numeric(cells)
    except (ValueError, TypeError):
        return None
    return numbers.to_numpy(float, na_value=np.nan) if numbers.nunique() > 2 else None
