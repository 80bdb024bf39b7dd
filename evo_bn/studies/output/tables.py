"""The tables of a study, from the outcomes of its cells."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from evo_bn.studies.columns import ARM, FIXED, JUDGED_BY, OUTCOME, REPLICATE, SETTING, Outcome, Plan
from evo_bn.studies.output import curves
from evo_bn.studies.output.comparisons import compare, correlate
from evo_bn.studies.output.statistics import half_width


@dataclass(frozen=True, repr=False)
class Tables:
    results: pd.DataFrame  # a row per cell
    summary: pd.DataFrame
    comparisons: pd.DataFrame
    correlations: pd.DataFrame
    convergence: pd.DataFrame
    operators: pd.DataFrame


def tabulate(labels: list[dict[str, Any]], outcomes: list[Outcome], plan: Plan) -> Tables:
    results = _results([own | outcome["row"] for own, outcome in zip(labels, outcomes, strict=True)], plan)
    units, runs = _units(results, plan), curves.by_arm(labels, outcomes)
    return Tables(
        results,
        _summary(units),
        compare(units, results, plan),
        correlate(results),
        curves.convergence(runs),
        curves.operator_curves(runs),
    )


def overall_means(summary: pd.DataFrame) -> pd.DataFrame:
    """Each arm's mean over a group's settings; none for an arm that lacks a setting which others have."""
    keys = ["group", "measure", "arm"]
    means = summary.groupby(keys, sort=False)["mean"].agg(["mean", "count"])
    most = means.groupby(keys[:-1], sort=False)["count"].transform("max")
    return means["mean"].where(means["count"] == most).reset_index()


def _results(rows: list[dict[str, Any]], plan: Plan) -> pd.DataFrame:
    frame = pd.DataFrame(rows)
    judged = [column for column in frame.columns if column.startswith(JUDGED_BY)]
    axes = [column for column in frame.columns if column not in {*FIXED, *plan.measures, *judged}]
    measures = [name for name in plan.measures if name in frame.columns]
    columns = [*SETTING, *REPLICATE, *ARM, *axes, *measures, *judged, *OUTCOME]
    return frame.reindex(columns=columns).astype({"fold": "Int64"})


def _units(results: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """The measures by unit: a sample or a fold, with its seeds averaged, or a seed if there is one table."""
    table = results["repeat"].astype(str) + "/" + results["fold"].fillna(0).astype(str)
    tables = table.groupby([results[column] for column in SETTING]).transform("nunique")
    unit = table.where(tables > 1, results["seed"].astype(str))
    measures = [name for name in plan.measures if name in results.columns]
    return results.groupby([*SETTING, "arm", unit.rename("unit")], sort=False)[measures].mean()


def _summary(units: pd.DataFrame) -> pd.DataFrame:
    values = units.melt(var_name="measure", value_name=" value", ignore_index=False).dropna()
    values = values.set_index("measure", append=True)[" value"]  # The space keeps it from a measure's name.
    by_arm = values.astype(float).groupby([*SETTING, "measure", "arm"], sort=False)
    summary = by_arm.agg(n="count", mean="mean", sd="std", min="min", max="max").reset_index()
    half = half_width(summary["sd"].to_numpy(), summary["n"].to_numpy())
    return summary.assign(low=summary["mean"] - half, high=summary["mean"] + half)
