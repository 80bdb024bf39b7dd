"""From the names, labels and raw values that users give to a network's positions and codes."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from evo_bn.data.dataset import MISSING, Dataset
from evo_bn.data.labels import counted
from evo_bn.data.read.dates import AmbiguousDate
from evo_bn.data.read.table import Source
from evo_bn.errors import InputError, unknown
from evo_bn.network.labels import Labels
from evo_bn.network.model import Model

Rows: TypeAlias = Source | Dataset
Result = TypeVar("Result", pd.DataFrame, pd.Series)


class NewRows(NamedTuple):
    codes: np.ndarray
    row_labels: pd.Index | None
    notes: tuple[str, ...]

    def label(self, result: Result) -> Result:
        """Give a result these rows' index and notes. Only an impossible row leaves a result with a gap."""
        if self.row_labels is not None:
            result.index = self.row_labels
        impossible = int(pd.DataFrame(result).isna().any(axis=1).sum())
        note = f"No answer for {counted(impossible, 'row')} that the network finds impossible."
        result.attrs["notes"] = (*self.notes, note) if impossible else self.notes
        return result


def encode_evidence(network: Model, evidence: Mapping[Any, Any]) -> dict[int, int]:
    """Each variable's state. A value that is no state goes through the recipe, as a cell of a table would."""
    if not isinstance(evidence, Mapping):
        raise InputError(f"Evidence is a dictionary from names to values, not {evidence!r}.")
    codes = {}
    for name, value in evidence.items():
        variable = network.index(name)
        code = Labels(network.states[variable], "state").find(value)
        if code is None and pd.api.types.is_scalar(value):
            code = _raw_code(network, variable, value)
        if code is None or code == MISSING:
            raise unknown(f"state of {name!r}:", value, network.states[variable])
        codes[variable] = code
    return codes


def _raw_code(network: Model, variable: int, value: object) -> int:
    name = network.names[variable]
    try:
        return int(network.recipe.apply(pd.DataFrame({name: [value]})).codes[variable, 0])
    except AmbiguousDate:
        raise InputError(
            f"The date {value!r} for {name!r} may start with the day or the month. "
            "Write it as year-month-day, like 2024-01-31."
        ) from None


def encode_rows(network: Model, rows: Rows) -> NewRows:
    if not isinstance(rows, Dataset):
        dataset = network.recipe.apply(rows)
    elif (rows.names, rows.states) == (network.names, network.states):
        dataset = rows
    else:
        dataset = network.recipe.apply(rows.to_frame())
    return NewRows(dataset.codes, rows.index if isinstance(rows, pd.DataFrame) else None, dataset.notes)
