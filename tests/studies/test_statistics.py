import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evo_bn.studies.columns import Plan
from evo_bn.studies.output.page import render
from evo_bn.studies.output.statistics import differences, holm, wilcoxon
from evo_bn.studies.output.tables import tabulate
from evo_bn.studies.output.verdicts import lack_of_power, verdicts


@pytest.mark.parametrize("seed", range(5))
def test_wilcoxon_agrees_with_scipy(seed):
    rng = np.random.default_rng(seed)
    distinct, many = rng.normal(0.4, size=25), rng.integers(-4, 6, 300)
    assert wilcoxon(distinct) == pytest.approx(stats.wilcoxon(distinct, method="exact").pvalue)
    assert wilcoxon(many) == pytest.approx(stats.wilcoxon(many).pvalue)


@pytest.mark.parametrize("seed", range(5))
def test_wilcoxon_is_exact_under_ties(seed):
    tied = np.random.default_rng(seed).integers(-2, 4, 10)
    ranks = stats.rankdata(abs(tied[tied != 0]))
    signs = np.arange(2 ** len(ranks))[:, None] >> np.arange(len(ranks)) & 1
    seen = abs(ranks[tied[tied != 0] > 0].sum() - ranks.sum() / 2)
    assert wilcoxon(tied) == pytest.approx(np.mean(abs(signs @ ranks - ranks.sum() / 2) >= seen))


def test_holm_steps_down():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005, 0.9])) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


def test_rounding_noise_is_a_tie_and_a_gap_is_no_pair():
    first, second = np.array([-1e5 + 1e-10, 2, np.nan]), np.array([-1e5, 1, 3])
    assert differences(first, second).tolist() == [0, 1]


def tables_of(frame, plan=Plan()):  # noqa: B008
    labels = {"group": "", "data": "d", "rows": 9, "repeat": 1, "fold": None, "seed": 1, "algorithm": "x"}
    rows = [labels | {"scored_by": "bic"} | row for row in pd.DataFrame(frame).to_dict("records")]
    return tabulate(rows, [{"row": {}}] * len(rows), plan)


def test_seeds_on_one_sample_count_once():
    hamming = [1, 3, 5, 7, 9, 17]
    summary = tables_of(
        {"arm": "a", "repeat": [1, 1, 2, 2, 3, 3], "seed": [1, 2] * 3, "hamming": hamming}
    ).summary
    interval = stats.ttest_1samp([2, 6, 13], 0).confidence_interval()
    assert summary.loc[0, ["n", "mean", "low", "high"]].tolist() == pytest.approx([3, 7, *interval])


def test_wins_follow_each_measure_and_never_mix_scores():
    frame = {"arm": [*"aaabbbccc"], "seed": [1, 2, 3] * 3, "scored_by": ["bic"] * 6 + ["k2"] * 3}
    values = [1, 1, 5, 2, 2, 5, 0, 0, 0]
    table = tables_of(frame | {"hamming": values, "score": values}).comparisons
    counts = {
        (row.measure, row.arm, row.other): (row.wins, row.ties, row.losses) for row in table.itertuples()
    }
    assert counts == {
        ("score", "a", "b"): (0, 1, 2),
        ("hamming", "a", "b"): (2, 1, 0),
        ("hamming", "a", "c"): (0, 0, 3),
        ("hamming", "b", "c"): (0, 0, 3),
    }


def test_a_judge_correlates_as_spearman_says():
    scores, hamming = [5, 3, 4, 1], [1, 2, 2, 9]
    table = tables_of({"arm": [*"abcd"], "judged_by:a": scores, "hamming": hamming}).correlations
    assert table["spearman"].item() == pytest.approx(-stats.spearmanr(scores, hamming).statistic)


def test_each_setting_keeps_its_own_p_value():
    """Fails with `unstack(sort=False)` before pandas 3.1, where a later setting has an earlier size."""
    leads = {("asia", 5000): [1] * 6, ("child", 200): [1, 2, 3, 4, -5, 6], ("child", 5000): [1, -1] * 3}
    rows = [
        {"data": data, "rows": size, "repeat": repeat, "arm": arm, "hamming": 20 + lead * (arm == "hc")}
        for (data, size), own in leads.items()
        for repeat, lead in enumerate(own)
        for arm in ("pc", "hc")
    ]
    table = tables_of(rows).comparisons.query("data != '(all)'")
    found = {(row.data, row.rows): (row.arm, row.wins, row.p) for row in table.itertuples()}
    assert list(found.values()) == [("pc", 6, 2 / 64), ("pc", 5, 20 / 64), ("pc", 3, 1)]
    assert list(found) == list(leads)


def test_nothing_unstacks_unsorted():
    root = Path(__file__).parents[2]
    files = [file for part in ("evo_bn", "experiments") for file in (root / part).rglob("*.py")]
    assert [
        file.name for file in files if re.search(r"stack\([^)]*sort=False", file.read_text("utf-8"))
    ] == []


def ablation(repeats, plan):
    """`full` beats five other arms on every sample."""
    arms = ["full", *"abcde"]
    return tables_of(
        [
            {"arm": arm, "repeat": n + 1, "hamming": n + (arm != "full")}
            for n in range(repeats)
            for arm in arms
        ],
        plan,
    )


def test_an_ablation_is_tested_against_full_alone():
    plan = Plan(against=dict.fromkeys("abcde", "full"))
    tables = ablation(8, plan)
    assert (
        tables.comparisons[["arm", "wins", "p_holm"]].to_numpy().tolist() == [["full", 8, 5 * 2 / 2**8]] * 5
    )
    assert lack_of_power(tables) == ""
    (verdict,) = verdicts(tables, plan)
    assert verdict.claim == "Hamming distance: 'full' is best."
    assert "significantly better than 'a', 'b', 'c', 'd', 'e'." in verdict.evidence
    page = render(tables, "T", plan, [])
    assert page.index("is best") < page.index("<h2>")


def test_a_study_too_small_says_how_many_repeats_it_needs():
    assert "repeats = 10 " in (page := render(ablation(3, Plan()), "T", Plan(), []))
    assert "<small>p " not in page
    least = [ablation(repeats, Plan()).comparisons["p_holm"].min() for repeats in (9, 10)]
    assert least[0] > 0.05 > least[1]


def test_a_test_over_settings_counts_each_network_once():
    rows = [
        {"data": data, "rows": size, "arm": arm, "hamming": int(arm == "b")}
        for data in "wxyz"
        for size in (10, 20, 30)
        for arm in "ab"
    ]
    overall = tables_of(rows).comparisons.iloc[0]
    assert overall[["data", "wins", "units", "p"]].tolist() == ["(all)", 12, 4, 2 / 2**4]
