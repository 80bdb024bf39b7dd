"""Mean curves over the runs of an arm in a setting."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from evo_bn.studies.columns import SETTING, Outcome

AXES = ("local_scores", "seconds")
_POINTS = 40


def by_arm(labels: list[dict[str, Any]], outcomes: list[Outcome]) -> dict[tuple[Any, ...], list[Outcome]]:
    runs = defaultdict(list)
    for own, outcome in zip(labels, outcomes, strict=True):
        if "curve" in outcome:
            runs[tuple(own[column] for column in (*SETTING, "arm"))].append(outcome)
    return runs


def convergence(runs: dict[tuple[Any, ...], list[Outcome]]) -> pd.DataFrame:
    """The mean best score by work and by time, from where every run has one. An ended run keeps its last."""
    rows = []
    for labels, outcomes in runs.items():
        for axis in AXES:
            spent = [np.maximum(outcome["curve"][axis], 1e-6) for outcome in outcomes]
            first, last = (max(own[end] for own in spent) for end in (0, -1))
            grid = np.unique(np.geomspace(first, last, _POINTS).clip(first, last))
            reached = [
                np.take(outcome["curve"]["best"], np.searchsorted(own, grid, "right") - 1)
                for outcome, own in zip(outcomes, spent, strict=True)
            ]
            truth = np.mean([run["row"]["score"] - run["row"].get("gap", np.nan) for run in outcomes])
            best = np.mean(reached, axis=0)
            rows += [(*labels, axis, at, score, score - truth) for at, score in zip(grid, best, strict=True)]
    return pd.DataFrame(rows, columns=[*SETTING, "arm", "axis", "spent", "best", "gap"])


def operator_curves(runs: dict[tuple[Any, ...], list[Outcome]]) -> pd.DataFrame:
    """Each operator's mean weight, validity ratio and success ratio, over the runs that are still going."""
    rows = []
    for labels, outcomes in runs.items():
        grid = np.array(max((outcome["curve"]["generation"] for outcome in outcomes), key=max))
        for column in outcomes[0]["operators"]:
            stretches = pd.DataFrame(
                np.append(np.array(run["operators"][column], float), np.nan)[
                    np.searchsorted(run["curve"]["generation"], grid)
                ]
                for run in outcomes
            )
            ratio, _, operator = column.partition("_")
            means = zip(grid, stretches.mean(), strict=True)
            rows += [(*labels, operator, ratio, at, mean) for at, mean in means if not np.isnan(mean)]
    return pd.DataFrame(rows, columns=[*SETTING, "arm", "operator", "ratio", "generation", "value"])
