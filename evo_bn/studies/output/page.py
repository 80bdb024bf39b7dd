"""The report: one HTML file that needs no other."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from jinja2 import Template

from evo_bn.studies.columns import MEASURES, SETTING, Plan
from evo_bn.studies.output.comparisons import ALL, MOST_ARMS, arm_labels, families_of
from evo_bn.studies.output.statistics import LEVEL
from evo_bn.studies.output.tables import Tables, overall_means
from evo_bn.studies.output.verdicts import DECISIVE, lack_of_power, verdicts
from evo_bn.studies.output.wording import setting_name, shown

_MOST_FAILURES = 50
_MOST_SETTINGS = 12  # of a group, for each to have tables of wins


class Entry(NamedTuple):
    text: str
    aside: str = ""
    strong: bool = False


class Listing(NamedTuple):
    title: str
    header: Sequence[str]
    rows: list[tuple[str, list[Entry]]]


def render(tables: Tables, title: str, plan: Plan, figures: list[tuple[str, str]]) -> str:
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
        overall=list(_overall(tables.summary, plan)),
        means=[
            _means(setting_name(*key), own, plan) for key, own in tables.summary.groupby(SETTING, sort=False)
        ],
        contests=list(_contests(tables.comparisons, arms, plan)),
        correlations=list(_correlations(tables.correlations)),
        figures=figures,
        level=LEVEL,
        verdicts=verdicts(tables, plan),
        lack_of_power=lack_of_power(tables),
        most_arms=MOST_ARMS,
    )


def _failure(row: Any) -> str:
    fold = "" if pd.isna(row.fold) else f", fold {row.fold}"
    where = f"{setting_name(row.group, row.data, row.rows)}, repeat {row.repeat}{fold}, seed {row.seed}"
    return f"{row.arm} on {where}: {row.error}"


def _overall(summary: pd.DataFrame, plan: Plan) -> Iterator[Listing]:
    for group, own in summary.groupby("group", sort=False):
        if (count := own.groupby(SETTING).ngroups) > 1:
            means = overall_means(own[own["measure"] != "score"]).assign(high=math.nan)
            title = f"{group}: mean of {count} settings" if group else f"Mean of {count} settings"
            yield _means(title, means, plan)


def _in_order(measures: pd.Series, plan: Plan) -> list[str]:
    """A wide table is read from the left."""
    first = plan.leading(*DECISIVE, "kl", "adjacency_f1", "arrowhead_f1", "intervention_distance", "seconds")
    present = measures.unique()
    return [name for name in dict.fromkeys([*first, *present]) if name in present]


def _means(title: str, rows: pd.DataFrame, plan: Plan) -> Listing:
    measures, entries = _in_order(rows["measure"], plan), {}
    for measure, own in rows.groupby("measure"):
        signed = own["mean"] * plan.measures[str(measure)].better
        # Arms may have different scores, so none is marked for its score.
        best = (signed == signed.max()) & (signed.nunique() > 1) & (measure != "score")
        for arm, mean, high, strong in zip(own["arm"], own["mean"], own["high"], best, strict=True):
            aside = f"± {shown(high - mean)}" if high > mean else ""
            entries[arm, measure] = Entry(shown(mean), aside, strong)
    body = [(arm, [entries.get((arm, name), Entry("")) for name in measures]) for arm in rows["arm"].unique()]
    return Listing(title, [plan.measures[name].title for name in measures], body)


def _contests(
    comparisons: pd.DataFrame, arms: pd.DataFrame, plan: Plan
) -> Iterator[tuple[str, list[Listing]]]:
    """By measure."""
    for measure in _in_order(comparisons["measure"], plan):
        own = comparisons[comparisons["measure"] == measure]
        families, listings = families_of(arms, plan.within, measure), list[Listing]()
        few = own.drop_duplicates(SETTING).groupby("group").size() <= _MOST_SETTINGS + 1
        own = own[(own["data"] == ALL) | own["group"].map(few)]
        for (group, data, size), rows in own.groupby(SETTING, sort=False, dropna=False):
            where = f"Settings won {f'({group})' * bool(group)}".strip()
            where = where if data == ALL else f"Runs won on {setting_name(group, data, size)}"
            for name, family in families.items():
                listings += _wins(where + f", {name}" * bool(name), rows[rows["arm"].isin(family)], plan)
        yield plan.measures[measure].title, listings


def _wins(title: str, pairs: pd.DataFrame, plan: Plan) -> Iterator[Listing]:
    ablated = pairs["other"].isin(plan.against)
    if len(free := pairs[~ablated]):
        entries = {}
        for pair in free.itertuples():
            aside, sure = _p_value(pair), pair.p_holm < LEVEL
            entries[pair.arm, pair.other] = Entry(str(pair.wins), aside, sure and pair.advantage > 0)
            entries[pair.other, pair.arm] = Entry(str(pair.losses), aside, sure and pair.advantage < 0)
        arms = list(dict.fromkeys(arm for arm, _ in entries))
        body = [(arm, [entries.get((arm, other), Entry("")) for other in arms]) for arm in arms]
        yield Listing(title, arms, body)
    for full, own in pairs[ablated].groupby("arm", sort=False):
        body = [(pair.other, _against_full(pair)) for pair in own.itertuples()]
        yield Listing(f"{title}, against {full}", ["Better", "Same", "Worse", "Mean advantage"], body)


def _against_full(pair: Any) -> list[Entry]:
    counts = (Entry(str(count)) for count in (pair.losses, pair.ties, pair.wins))
    return [*counts, Entry(shown(-pair.advantage), _p_value(pair), pair.p_holm < LEVEL)]


def _p_value(pair: Any) -> str:
    """None for a test that could not have reached the level."""
    return f"p {pair.p_holm:.2g}" if pair.units >= pair.units_needed else ""


def _correlations(correlations: pd.DataFrame) -> Iterator[Listing]:
    for (group, measure), rows in correlations.groupby(["group", "measure"], sort=False):
        table = rows.pivot_table("spearman", "judge", "data", sort=False)
        table = pd.concat([table, rows.groupby("judge")["spearman"].mean().rename("all")], axis=1)
        body = [(str(judge), [Entry(f"{value:.2f}") for value in row]) for judge, row in table.iterrows()]
        yield Listing(", ".join(filter(None, [MEASURES[measure].title, group])), list(table.columns), body)
