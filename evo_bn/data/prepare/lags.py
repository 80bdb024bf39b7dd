"""Rows in time: which row came so many steps before each, and which arcs would run backwards."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evo_bn.data.escaping import MISSING_MARKERS
from evo_bn.data.labels import listed
from evo_bn.data.prepare.rule import Rule
from evo_bn.data.read.column import MISSING, Column
from evo_bn.data.read.dates import looks_like_dates, parse_dates
from evo_bn.errors import InputError


class Timeline:
    """The rows by group and time. Without a column of times, a group's rows follow each other."""

    def __init__(
        self, rows: int, groups: np.ndarray | None, time: Column | None, day_first: bool | None
    ) -> None:
        groups = np.zeros(rows, np.int64) if groups is None else groups
        times = (
            pd.Series(groups).groupby(groups).cumcount().to_numpy(float)
            if time is None
            else _times(time, day_first)
        )
        timed = np.flatnonzero(np.isfinite(times))
        self._rows, self._order = rows, timed[np.lexsort((times[timed], groups[timed]))]
        # From each row to the next; infinite into another group.
        self._gaps = np.where(np.diff(groups[self._order]), np.inf, np.diff(times[self._order]))
        if time is not None and not self._gaps.all():
            twice = time.cell(self._order[np.argmin(self._gaps)])
            raise InputError(
                f"Column {time.name!r} has the time {twice!r} twice in one series. "
                "Set group to the column that tells the series apart, or remove the repeat."
            )

    def usual_step(self) -> float:
        """The commonest gap, or the median of irregular ones."""
        if not len(gaps := self._gaps[np.isfinite(self._gaps)]):
            raise InputError("No row has an earlier one in its group, so there are no lags.")
        sizes, rows = np.unique(gaps.astype(np.float32), return_counts=True)
        return float(sizes[rows.argmax()] if 4 * rows.max() >= len(gaps) else np.median(gaps))

    def earlier(self, lag: int, step: float) -> np.ndarray:
        """Each row's row of `lag` steps before, or MISSING. A gap is rounded to steps, as months differ."""
        steps = np.clip(np.round(self._gaps / step), 1, lag + 1)
        clock = np.concatenate([[0], steps.cumsum()])[: len(self._order)]
        found = np.searchsorted(clock, clock - lag)
        earlier = np.full(self._rows, MISSING)
        earlier[self._order] = np.where(clock[found] == clock - lag, self._order[found], MISSING)
        return earlier


def _times(column: Column, day_first: bool | None) -> np.ndarray:
    filled = ~column.blank & ~column.among(MISSING_MARKERS)
    if looks_like_dates(column, filled):
        times = parse_dates(column, day_first)[0]
    elif np.isnan(times := column.amounts)[filled].any() and column.ordered:
        times = np.arange(len(filled), dtype=float)
    if (unread := filled & np.isnan(times)).any():
        raise InputError(
            f"Times are numbers, dates or an ordered category, but column {column.name!r} has "
            f"{listed(column.text.filter(unread).tolist())}."
        )
    return column.row_amounts(times)


def against_time(rules: Sequence[Rule]) -> np.ndarray:
    """The arcs [child, parent] that lags rule out.

    The past is given, since its own causes are not in the table. What never changes comes before all else.
    """
    past = np.array([rule.lag > 0 for rule in rules])
    lagged = {str(rule.present_name) for rule in rules if rule.lag}
    changing = np.array([str(rule.present_name) in lagged for rule in rules])
    return past[:, None] | (~changing[:, None] & changing)
