"""How both estimators take their input."""

from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data


class TableEstimator(BaseEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _frame(self, X: Any, fitting: bool) -> pd.DataFrame:
        """A DataFrame keeps its columns' types. As in scikit-learn, later columns match by position."""
        if not fitting:
            check_is_fitted(self)
        frame = X
        if not isinstance(X, pd.DataFrame):
            # NumPy would turn the numbers in a list of mixed rows, and its gaps, into text.
            X = check_array(X, dtype=object if isinstance(X, list) else None, ensure_all_finite=False)
            frame = pd.DataFrame(X)
        validate_data(self, X, reset=fitting, skip_check_array=True)
        if fitting:
            self._columns = frame.columns
        return frame.infer_objects().set_axis(self._columns, axis=1)
