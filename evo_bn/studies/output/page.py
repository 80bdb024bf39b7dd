"""The report: one HTML file that needs no other."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from jinja2 import Template

from evo_bn.studies.columns import MEASURES, SETTING
from evo_bn.studies.output.comparisons import ALL, MOST_ARMS, families_of
from evo_bn.studies.output.figures import setting_name
from evo_bn.studies.output.tables import Tables, arm_labels

_LEVEL = 0.05
_MOST_FAILURES = 50
_FEW_SETTINGS = 5  # No test over so few can reach the level, so each is shown by itself too.


class Entry(NamedTuple):
    text: str
    aside: str = ""
    strong: bool = False


class Grid(NamedTuple):
    title: str
    header: Sequence[str]
    rows: list[tuple[str, list[Entry]]]


def render(tables: Tables, title: str, within: Sequence[str], figures: list[tuple[str, str]]) -> str:
    """`figures` are captions, each with a PNG in base 64."""
    results, arms = tables.results, arm_labels(tables.results)
    failures = results[results["error"].notna()]
    template = Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"), autoescape=True)
    return template.render(
        title=title,
        cells=len(results),
        arms=len(arms),
        settings=results.groupby(SETTING).ngroups,
        failed=len(failures),
        failures=[_failure(row) for row in failures.head(_MOST_FAILURES).itertuples()],
        notes=list(results["note"].dropna().unique()[:_MOST_FAILURES]),
        overall=list(_overall(tables.summary)),
        means=[_means(setting_name(*key), own) for key, own in tables.summary.groupby(SETTING, sort=False)],
        contests=list(_contests(tables.comparisons, arms, within)),
        correlations=list(_correlations(tables.correlations)),
        figures=figures,
        level=_LEVEL,
        most_arms=MOST_ARMS,
    )


def overall_means(summary: pd.DataFrame) -> pd.DataFrame:
    """Each arm's mean over a group's settings; none for an arm that lacks a setting which others have."""
    keys = ["group", "measure", "arm"]
    means = summary.groupby(keys, sort=False)["mean"].agg(["mean", "count"])
    most = means.groupby(keys[:-1], sort=False)["count"].transform("max")
    return means["mean"].where(means["count"] == most).reset_index()


def shown(value: float) -> str:
    if not math.isfinite(value):
        return ""
    size = abs(value)
    return (
        f"{value:.3g}"
        if 1e-4 <= size < 1
        else f"{value:z,.{0 if size >= 1000 else 1 if size >= 100 else 2}f}"
    )


def _failure(row: Any) -> str:
    fold = "" if pd.isna(row.fold) else f", fold {row.fold}"
    where = f"{setting_name(row.group, row.data, row.rows)}, repeat {row.repeat}{fold}, seed {row.seed}"
    return f"{row.arm} on {where}: {row.error}"


def _overall(summary: pd.DataFrame) -> Iterator[Grid]:
    for group, own in summary.groupby("group", sort=False):
        if (count := own.groupby(SETTING).ngroups) > 1:
            means = overall_means(own[own["measure"] != "score"]).assign(high=math.nan)
            yield _means(
                f"{group}: mean of {count} settings" if group else f"Mean of {count} settings", means
            )


def _means(title: str, rows: pd.DataFrame) -> Grid:
    measures, entries = list(rows["measure"].unique()), {}
    for measure, own in rows.groupby("measure"):
        signed = own["mean"] * MEASURES[str(measure)].better
        # Arms may have different scores, so none is marked for its score.
        best = (signed == signed.max()) & (signed.nunique() > 1) & (measure != "score")
        for arm, mean, high, strong in zip(own["arm"], own["mean"], own["high"], best, strict=True):
            entries[arm, measure] = Entry(
                shown(mean), f"± {shown(high - mean)}" if high > mean else "", strong
            )
    body = [(arm, [entries.get((arm, name), Entry("")) for name in measures]) for arm in rows["arm"].unique()]
    return Grid(title, [MEASURES[name].title for name in measures], body)


def _contests(comparisons: pd.DataFrame, arms: pd.DataFrame, within: Sequence[str]) -> Iterator[Grid]:
    for (group, measure), own in comparisons.groupby(["group", "measure"], sort=False):
        families = families_of(arms, within, measure)
        settings = own.groupby(["data", "rows"], sort=False, dropna=False)
        for (data, size), rows in settings:
            if data == ALL:
                unit = f"settings won ({group})" if group else "settings won"
            elif settings.ngroups <= _FEW_SETTINGS + 1:
                unit = f"runs won on {setting_name(group, data, size)}"
            else:
                continue
            for name, family in families.items():
                if len(pairs := rows[rows["arm"].isin(family)]):
                    yield _wins(
                        f"{MEASURES[measure].title}: {unit}" + f", {name}" * bool(name), pairs, family
                    )


def _wins(title: str, pairs: pd.DataFrame, arms: list[str]) -> Grid:
    entries = {}
    for pair in pairs.itertuples():
        aside, sure = f"p {pair.p_holm:.2g}", pair.p_holm < _LEVEL
        entries[pair.arm, pair.other] = Entry(str(pair.wins), aside, sure and pair.wins > pair.losses)
        entries[pair.other, pair.arm] = Entry(str(pair.losses), aside, sure and pair.losses > pair.wins)
    return Grid(
        title, arms, [(arm, [entries.get((arm, other), Entry("")) for other in arms]) for arm in arms]
    )


def _correlations(correlations: pd.DataFrame) -> Iterator[Grid]:
    for (group, measure), rows in correlations.groupby(["group", "measure"], sort=False):
        table = rows.pivot_table("spearman", "judge", "data", sort=False)
        table = pd.concat([table, rows.groupby("judge")["spearman"].mean().rename("all")], axis=1)
        body = [(str(judge), [Entry(f"{value:.2f}") for value in row]) for judge, row in table.iterrows()]
        yield Grid(", ".join(filter(None, [MEASURES[measure].title, group])), list(table.columns), body)
