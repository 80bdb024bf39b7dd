"""Arm against arm, and score against measure."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from evo_bn.studies.columns import JUDGED_BY, MEASURES, REPLICATE, SETTING
from evo_bn.studies.output.statistics import differences, holm, wilcoxon

ALL = "(all)"  # in place of a setting's data, for a comparison over settings
MOST_ARMS = 60  # Pairs grow with the square of the arms, and no test outlives Holm's correction by then.
_COLUMNS = [*SETTING, "measure", "arm", "other", "wins", "ties", "losses", "advantage", "p", "p_holm"]
_JUDGED = ("hamming", "kl")


def compare(units: pd.DataFrame, arms: pd.DataFrame, within: Sequence[str]) -> pd.DataFrame:
    """Each pair of arms: within each setting, paired by unit, and over a group, paired by setting."""
    rows: list[tuple[Any, ...]] = []
    for measure in (name for name in units.columns if MEASURES[name].better):
        signed = by_column(units[measure] * MEASURES[measure].better, "arm")
        families = families_of(arms, within, measure)
        for setting, values in _paired(signed):
            for family in families.values():
                rows += [(*setting, measure, *row) for row in _contests(values, family)]
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"rows": "Int64"})


def by_column(values: pd.Series, level: str) -> pd.DataFrame:
    """Unstacked in the order of appearance. Before pandas 3.1, asking `unstack` for that mislabels values."""
    return values.unstack(level).reindex(
        index=values.index.droplevel(level).unique(), columns=values.index.unique(level)
    )


def families_of(arms: pd.DataFrame, within: Sequence[str], measure: str) -> dict[str, list[str]]:
    """The arms that agree in these columns, by what they have there. Different scores do not compare."""
    within = [*within, "scored_by"] if measure in ("score", "gap") else within
    families: dict[str, list[str]] = {}
    for arm, labels in arms.iterrows():
        families.setdefault(", ".join(labels[list(dict.fromkeys(within))].dropna()), []).append(str(arm))
    return families


def _paired(values: pd.DataFrame) -> Iterator[tuple[tuple[Any, ...], pd.DataFrame]]:
    for group, means in values.groupby(SETTING, sort=False).mean().groupby("group", sort=False):
        if len(means) > 1:
            yield (group, ALL, None), means
    yield from values.groupby(SETTING, sort=False)


def _contests(values: pd.DataFrame, family: list[str]) -> list[tuple[Any, ...]]:
    if len(family) > MOST_ARMS:
        return []
    columns = dict(zip(values.columns, values.to_numpy().T, strict=True))
    rows = []
    for arm, other in combinations([arm for arm in family if arm in columns], 2):
        if len(lead := differences(columns[arm], columns[other])):
            counts = (int(np.count_nonzero(test)) for test in (lead > 0, lead == 0, lead < 0))
            rows.append((arm, other, *counts, lead.mean(), wilcoxon(lead)))
    adjusted = holm(np.array([row[-1] for row in rows]))
    return [(*row, p) for row, p in zip(rows, adjusted, strict=True)]


def correlate(results: pd.DataFrame) -> pd.DataFrame:
    """Spearman's coefficient between each judge's ranking of the judges' networks and a measure's."""
    judges = [column for column in results.columns if column.startswith(JUDGED_BY)]
    measures = [name for name in _JUDGED if name in results.columns]
    rows = []
    if judges:
        judged = results.dropna(subset=judges)
        for labels, case in judged.groupby([*SETTING, *REPLICATE], sort=False, dropna=False):
            # Networks of one class get sums of the same terms in another order.
            ranks = pd.concat([-case[judges].round(5), case[measures].round(10)], axis=1).corr("spearman")
            rows += [
                (*labels[: len(SETTING)], judge.removeprefix(JUDGED_BY), name, ranks.loc[judge, name])
                for name in measures
                for judge in judges
            ]
    frame = pd.DataFrame(rows, columns=[*SETTING, "judge", "measure", "spearman"])
    return frame.groupby([*SETTING, "judge", "measure"], sort=False, as_index=False).mean()
