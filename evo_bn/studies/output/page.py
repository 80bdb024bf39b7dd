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
    return f"{value:,.{0 if size >= 1000 else 1 if size >= 100 else 2 if size >= 1 or not size else 4}f}"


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
    for (group, measure), rows in comparisons.groupby(["group", "measure"], sort=False):
        over_settings = rows["data"] == ALL
        entries = {}
        for row in (rows[over_settings] if over_settings.any() else rows).itertuples():
            for pair, won, lost in (
                ((row.arm, row.other), row.wins, row.losses),
                ((row.other, row.arm), row.losses, row.wins),
            ):
                entries[pair] = Entry(str(won), f"p {row.p_holm:.2g}", row.p_holm < _LEVEL and won > lost)
        unit = "settings" if over_settings.any() else "runs"
        for name, family in families_of(
            arms, [*within, "scored_by"] if measure == "score" else within
        ).items():
            if any((arm, other) in entries for arm in family[:MOST_ARMS] for other in family[:MOST_ARMS]):
                title = ", ".join(filter(None, [f"{MEASURES[measure].title}: {unit} won", name, group]))
                body = [(arm, [entries.get((arm, other), Entry("")) for other in family]) for arm in family]
                yield Grid(title, family, body)


def _correlations(correlations: pd.DataFrame) -> Iterator[Grid]:
    for (group, measure), rows in correlations.groupby(["group", "measure"], sort=False):
        table = rows.pivot_table("spearman", "judge", "data", sort=False)
        table = pd.concat([table, rows.groupby("judge")["spearman"].mean().rename("all")], axis=1)
        body = [(str(judge), [Entry(f"{value:.2f}") for value in row]) for judge, row in table.iterrows()]
        yield Grid(", ".join(filter(None, [MEASURES[measure].title, group])), list(table.columns), body)
