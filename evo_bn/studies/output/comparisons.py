"""Arm against arm, and score against measure."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from evo_bn.studies.columns import JUDGED_BY, REPLICATE, SETTING, Plan
from evo_bn.studies.output.statistics import differences, holm, interval, pairs_needed, wilcoxon

ALL = "(all)"  # in place of a setting's data, for a comparison over settings
MOST_ARMS = 60  # Pairs grow with the square of the arms, and no test outlives Holm's correction by then.
_COLUMNS = [*SETTING, "measure", "arm", "other", "wins", "ties", "losses", "advantage", "low", "high"]
_COLUMNS += ["units", "p", "p_holm", "units_needed"]
_JUDGED = ("hamming", "kl")
Pairs = list[tuple[str, str]]
Columns = dict[str, np.ndarray]  # by arm


def compare(units: pd.DataFrame, results: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """Pairs of arms: within each setting, paired by unit, and over a group, paired by network or table."""
    arms, folds = arm_labels(results), folds_of(results)
    rows = []
    for measure in (name for name in units.columns if plan.measures[name].better):
        signed = by_column(units[measure] * plan.measures[measure].better, "arm")
        families = families_of(arms, plan.within, measure).values()
        batches = [pairs for family in families for pairs in _corrected_together(family, plan.against)]
        for setting, counted, tested in _paired(signed):
            for pairs in batches:
                contests = _contests(counted, tested, pairs, folds.get(setting, 0))
                rows += [(*setting, measure, *contest) for contest in contests]
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"rows": "Int64"})


def arm_labels(results: pd.DataFrame) -> pd.DataFrame:
    return results.drop_duplicates("arm").set_index("arm", drop=False)


def folds_of(results: pd.DataFrame) -> dict[Any, int]:
    """By setting; 1 for a sample."""
    return dict(results.fillna({"fold": 1}).groupby(SETTING)["fold"].max().items())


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


def _corrected_together(family: list[str], against: Mapping[str, str]) -> Iterator[Pairs]:
    free = [arm for arm in family if arm not in against]
    if len(free) <= MOST_ARMS:
        yield list(combinations(free, 2))
    for full in free:
        yield [(full, arm) for arm in family if against.get(arm) == full]


def _paired(values: pd.DataFrame) -> Iterator[tuple[tuple[Any, ...], Columns, Columns]]:
    """Each setting, with the values whose wins are counted, and those that are tested."""
    for group, means in values.groupby(SETTING, sort=False).mean().groupby("group", sort=False):
        if len(means) > 1:  # A network's sizes share their rows, so a test may count it only once.
            by_data = means.groupby("data", sort=False)
            whole = by_data.mean().where(by_data.count().eq(by_data.size(), axis=0))
            yield (group, ALL, None), _columns(means), _columns(whole)
    for setting, own in values.groupby(SETTING, sort=False):
        yield setting, _columns(own), _columns(own)


def _columns(values: pd.DataFrame) -> Columns:
    return dict(zip(values.columns, values.to_numpy().T, strict=True))


def _contests(counted: Columns, tested: Columns, pairs: Pairs, folds: int) -> list[tuple[Any, ...]]:
    rows = []
    for arm, other in pairs:
        if len(lead := differences(tested[arm], tested[other])):
            signs = np.sign(differences(counted[arm], counted[other]))
            counts = (int(np.count_nonzero(signs == sign)) for sign in (1, 0, -1))
            rows.append((arm, other, *counts, lead.mean(), *interval(lead, folds), len(lead), wilcoxon(lead)))
    adjusted, needed = holm(np.array([row[-1] for row in rows])), pairs_needed(len(rows))
    return [(*row, p, needed) for row, p in zip(rows, adjusted, strict=True)]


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
