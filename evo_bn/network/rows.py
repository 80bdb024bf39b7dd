"""Tables of rows, on their way into a network and out of it."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evo_bn.data.dataset import MISSING, Dataset
from evo_bn.data.labels import counted
from evo_bn.data.prepare.rule import Rule
from evo_bn.data.read.table import Source
from evo_bn.network.inference.cases import Evidence
from evo_bn.network.model import Model

type Rows = Source | Dataset
FEW_POINTS = 10

_CALENDAR_SECONDS = 2.5e11  # from 1970 to nearly the year 10000


class NewRows(NamedTuple):
    network: Model
    dataset: Dataset
    row_labels: pd.Index | None

    def evidence(self, without: int | None = None) -> Evidence:
        """A cell that names a bin bounds its number, and a word among numbers says nothing."""
        codes = self.dataset.codes
        values, bounds = np.empty(codes.shape), {}
        for variable in set(range(len(codes))) - self.network.scales.keys():
            values[variable] = np.where(codes[variable] == MISSING, np.nan, codes[variable])
        for variable, scale in self.network.scales.items():
            values[variable] = self.dataset.numbers.get(variable, np.nan)
            binned = np.isnan(values[variable]) & (codes[variable] != MISSING)
            if variable != without and binned.any():
                bounds[variable] = np.array(scale.ends(np.where(binned, codes[variable], MISSING)))
        if without is not None:
            values[without] = np.nan
        return Evidence(values, bounds, {})

    def label[Result: (pd.DataFrame, pd.Series)](
        self, result: Result, points: np.ndarray | None = None
    ) -> Result:
        """Give a result these rows' index and notes. Only an impossible row leaves a result with a gap."""
        if self.row_labels is not None:
            result.index = self.row_labels
        notes = list(self.dataset.notes)
        if impossible := int(np.atleast_2d(result.isna().to_numpy(bool).T).any(axis=0).sum()):
            notes.append(f"No answer for {counted(impossible, 'row')} that the network finds impossible.")
        if points is not None and (rough := int(np.sum(points < FEW_POINTS))):
            notes.append(
                f"Rough answers for {counted(rough, 'row')}, from under {FEW_POINTS} effective draws."
            )
        result.attrs["notes"] = tuple(notes)
        return result


def encode_rows(network: Model, rows: Rows) -> NewRows:
    if not isinstance(rows, Dataset):
        dataset = network.recipe.apply(rows)
    elif (rows.names, rows.states) == (network.names, network.states):
        dataset = rows
    else:
        frame = rows.to_frame()
        for variable, numbers in rows.numbers.items():
            frame[rows.names[variable]] = in_units(rows.recipe.rules[variable], numbers)
        dataset = network.recipe.apply(frame)
    return NewRows(network, dataset, rows.index if isinstance(rows, pd.DataFrame) else None)


def in_units(rule: Rule, numbers: Any) -> Any:
    """Numbers as a column shows them: dates are held as seconds. One beyond the calendar is missing."""
    if rule.reads != "dates":
        return numbers
    # pandas 3.0 would give the year 80 million.
    seconds = np.where(np.abs(numbers) < _CALENDAR_SECONDS, np.round(numbers), np.nan)
    return pd.to_datetime(seconds[()], unit="s", errors="coerce")
