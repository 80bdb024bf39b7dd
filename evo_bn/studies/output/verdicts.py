"""What a study shows, in sentences: which arm is best, and whether it is large enough to tell."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from evo_bn.data.labels import counted, listed
from evo_bn.studies.columns import SETTING, Measure, Plan
from evo_bn.studies.output.comparisons import ALL, arm_labels, families_of, folds_of
from evo_bn.studies.output.statistics import LEVEL
from evo_bn.studies.output.tables import Tables, overall_means
from evo_bn.studies.output.wording import shown

DECISIVE = ("accuracy", "rmse", "hamming", "log_likelihood", "score")
_MOST_VERDICTS, _MOST_NAMED = 8, 5


class Verdict(NamedTuple):
    claim: str
    evidence: str


def verdicts(tables: Tables, plan: Plan) -> list[Verdict]:
    return list(islice(_verdicts(tables, plan), _MOST_VERDICTS))


def _verdicts(tables: Tables, plan: Plan) -> Iterator[Verdict]:
    arms, means = arm_labels(tables.results), overall_means(tables.summary).dropna()
    for name in (name for name in plan.leading(*DECISIVE) if plan.measures[name].better):
        for group, own in means[means["measure"] == name].groupby("group", sort=False):
            tests = tables.comparisons.query("group == @group and measure == @name")
            for label, family in families_of(arms, plan.within, name).items():
                values = own[own["arm"].isin(family)].set_index("arm")["mean"]
                if len(values) > 1:
                    among = ", ".join(filter(None, [group, label]))
                    yield _verdict(plan.measures[name], f" ({among})" * bool(among), values, tests)


def _verdict(measure: Measure, among: str, means: pd.Series, tests: pd.DataFrame) -> Verdict:
    means = means.sort_values(ascending=measure.better < 0, kind="stable")
    level = np.isclose(means, means.iloc[0], rtol=1e-10, atol=0)
    best, rest, opening = means.index[level], means[~level], f"{measure.title}{among}:"
    if not len(rest):
        return Verdict(f"{opening} all arms are level.", f"Their mean is {shown(means.iloc[0])}.")
    claim = f"{opening} {listed(best)} {'is best' if len(best) == 1 else 'are level, and best'}."
    lead = f"The mean is {shown(means.iloc[0])}, against {shown(rest.iloc[0])} for {rest.index[0]!r}."
    return Verdict(claim, " ".join([lead, *_significance(best[0], list(rest.index), tests)]))


def _significance(best: str, others: list[str], tests: pd.DataFrame) -> Iterator[str]:
    turned = tests.assign(arm=tests["other"], other=tests["arm"], advantage=-tests["advantage"])
    own = pd.concat([tests, turned]).query("arm == @best and other in @others and units >= units_needed")
    sure, settings = own[own["p_holm"] < LEVEL], tests[tests["data"] != ALL].groupby(SETTING).ngroups
    for sign, word in ((1, "better"), (-1, "worse")):
        found = sure[sure["advantage"] * sign > 0]
        arms = [f"{arm!r}{_where(rows, settings)}" for arm, rows in found.groupby("other", sort=False)]
        if arms:
            more = f" and {len(arms) - _MOST_NAMED} more" * (len(arms) > _MOST_NAMED)
            yield f"{best!r} is significantly {word} than {', '.join(arms[:_MOST_NAMED])}{more}."
    if unsure := [arm for arm in others if arm in set(own["other"]) - set(sure["other"])]:
        yield f"Chance could explain its lead over {listed(unsure, _MOST_NAMED)}."


def _where(tests: pd.DataFrame, settings: int) -> str:
    if (tests["data"] == ALL).any():
        return " (over all settings)"
    return f" (in {len(tests)} of {settings} settings)" * (settings > 1)


def lack_of_power(tables: Tables) -> str:
    """Empty, unless some test within a setting could not reach the level whatever its runs found."""
    tests = tables.comparisons.query("data != @ALL")
    weak = tests[tests["units"] < tests["units_needed"]]
    if not len(weak):
        return ""
    folds = folds_of(tables.results)
    sizes = weak.groupby(SETTING)["units_needed"].max()
    repeats = max(math.ceil(needed / folds[setting]) for setting, needed in sizes.items())
    have = int(tables.results["repeat"].max())
    if len(weak) < len(tests) and repeats <= have:
        return ""  # A measure is undefined, or cells failed: more repeats are not what is lacking.
    which = "its tests" if len(weak) == len(tests) else f"{len(weak):,} of its {len(tests):,} tests"
    return (
        f"This study is too small for {which} within a setting ever to reach p < {LEVEL}. It needs "
        f"{counted(repeats, 'repeat')} (repeats = {repeats} in [[data]]), for {sizes.max()} samples or folds "
        f"where it has {weak['units'].min()}."
    )
