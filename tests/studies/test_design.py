"""From a study file to its cells."""

import numpy as np
import pandas as pd
import pytest

import evo_bn
from evo_bn import InputError
from evo_bn.studies.arms import arms_of, plan_of
from evo_bn.studies.case import Case
from evo_bn.studies.design import read_study
from evo_bn.studies.sources import Coding, Split

ASIA = '[[data]]\nnetwork = "asia"\nrows = 50\n'
HC = '[[arms]]\nalgorithm = "hc"\n'


def test_lists_and_axes_are_crossed(planned):
    cells = planned(f"""{ASIA}
        [[arms]]
        algorithm = ["hc", {{ name = "tabu", tenure = 3 }}]
        score = "bdeu"
        vary.score.ess = [1, 10]
        variants.limit = {{ free = {{}}, tight.max_parents = 1 }}
    """)
    runs = {cell.arm.name: cell.arm.run for cell in cells}
    assert len(runs) == 8
    chosen = runs["tabu tenure=3, ess=10, tight"]
    assert (chosen.algorithm.tenure, chosen.score.ess, chosen.max_parents) == (3, 10, 1)
    assert runs["hc, ess=1, free"].max_parents is None


def test_a_label_may_hold_any_value(planned):
    (cell,) = planned(
        f'{ASIA}[[arms]]\nalgorithm = [{{ name = "hc", restarts = 2 }}]\nvary.tiers = [[["asia"]]]'
    )
    assert cell.arm.run.tiers == (("asia",),)


def test_ablation_leaves_out_adds_and_names_sets(planned):
    cells = planned(f"""{ASIA}
        [[arms]]
        algorithm = {{ name = "ep", operators = ["insert_u", "delete_u"] }}
        ablate = {{ leave_out = "each", add = "make_v", sets.ges = ["insert", "delete"] }}
    """)
    assert {cell.labels["operators"]: list(cell.arm.run.algorithm.named_operators()) for cell in cells} == {
        "full": ["insert_u", "delete_u"],
        "without insert_u": ["delete_u"],
        "without delete_u": ["insert_u"],
        "with make_v": ["insert_u", "delete_u", "make_v"],
        "ges": ["insert", "delete"],
    }


def test_every_arm_and_the_quick_form_lie_over_each_other(planned):
    text = f"""seeds = 3
        every_arm = {{ max_local_scores = 99, algorithm.population = 7 }}
        quick = {{ data.rows = 20, every_arm.algorithm.generations = 2 }}
        {ASIA}repeats = 2
        [[arms]]
        algorithm = "ep"
    """
    assert len(planned(text)) == 6
    (cell,) = planned(text, quick=True)
    run = cell.arm.run
    assert (cell.split.rows, run.max_local_scores, run.algorithm.population) == (20, 99, 7)
    assert run.algorithm.generations == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ASIA, "needs the setting 'arms'"),
        (f"seds = 2\n{ASIA}{HC}", "Did you mean 'seeds'"),
        (f"format = 2\n{ASIA}{HC}", "this release reads 1"),
        (f"seeds = [1, 1]\n{ASIA}{HC}", "seeds"),
        (f"seeds = 1000\n{ASIA}repeats = 1_000_000_000\n{HC}", "more than 1,000,000 cells"),
        (f"judges = 'hd'\n{ASIA}{HC}", "Unknown judge"),
        (f"{ASIA}folds = 3\n{HC}", "folds"),
        (f"{ASIA}{ASIA}{HC}", "listed twice"),
        (f"{ASIA}{HC}{HC}", "2 arms are called 'hc'"),
        (f"{ASIA}{HC}seed = 4", "cannot set 'seed'"),
        (f"{ASIA}{HC}vary.seed = [4, 5]", "cannot set 'seed'"),
        (f"{ASIA}{HC}time_limt = 4", "Did you mean 'time_limit'"),
        (f"{ASIA}{HC}vary.max_parents = 4", "must be a list"),
        (f"{ASIA}{HC}vary.max_parents = [1, -1]", "max_parents=-1"),
        (f"{ASIA}{HC}variants.rows.a = {{}}", "another name"),
        (f"{ASIA}{HC}ablate.leave_out = 'each'", "no operators"),
        (f"{ASIA}{HC}required = [['asia', 'lungs']]", "Did you mean 'lung'"),
        (f"{ASIA}[[arms]]\nalgorithm = 'ep'\nablate.leave_out = 'makev'", "Did you mean 'make_v'"),
        (f"{ASIA}[[arms]]\nalgorithm = 'classifier'", "needs a `target`"),
        (f"[[data]]\nrows = 5\n{HC}", "either `network` or `table`"),
        (f"[[data]]\ntable = 'absent.csv'\n{HC}", "--folder"),
        ("[[data]\n", "line 1"),
    ],
)
def test_a_bad_study_is_refused_with_its_cause(planned, text, message):
    with pytest.raises(InputError, match=message):
        planned(text)


def test_a_smaller_sample_starts_a_larger_and_repeats_differ(planned):
    source = planned(ASIA + HC)[0].source
    (small, test), (large, _), (other, _) = map(
        source.datasets, [Split(1200, 1), Split(2500, 1), Split(1200, 2)], [Coding()] * 3, strict=True
    )
    assert (large.codes[:, :1200] == small.codes).all()
    assert (other.codes != small.codes).any()
    assert (test.codes != small.codes[:, :1000]).any()


def test_columns_are_shuffled_unless_told_otherwise(planned):
    names = evo_bn.Network.load("asia").names
    shuffled, kept = (
        Case(planned(ASIA + line + HC)[0].source, Split(50, 1), 1, Coding()).train
        for line in ("", "order = 'file'\n")
    )
    assert kept.names == names != shuffled.names
    pd.testing.assert_frame_equal(shuffled.to_frame()[list(names)], kept.to_frame())


def test_folds_part_the_rows_and_share_out_the_classes(planned, tmp_path):
    rows = {"id": [f"r{row}" for row in range(32)], "y": ["a"] * 20 + ["b"] * 10 + [None] * 2}
    pd.DataFrame(rows).to_csv(tmp_path / "t.csv", index=False)
    data = "table = 't.csv'\ntarget = 'y'\nfolds = 5\nprepare_on = 'whole'\npreparation.categorical = 'all'\n"
    parts = [cell.source.datasets(cell.split, Coding()) for cell in planned(f"[[data]]\n{data}{HC}")]
    assert sorted(np.concatenate([test.codes[0] for _, test in parts])) == list(range(30))
    for train, test in parts:
        assert np.bincount(test.codes[1]).tolist() == [4, 2]
        assert not set(train.codes[0]) & set(test.codes[0])


def test_cuts_come_from_the_training_rows_by_default(planned, tmp_path):
    x = np.random.default_rng(0).permutation(40) + 0.5
    pd.DataFrame({"x": x, "y": x > 20}).to_csv(tmp_path / "t.csv", index=False)

    def cuts(line):
        cells = planned(f"[[data]]\ntable = 't.csv'\ntarget = 'y'\n{line}\n{HC}")
        return {cell.source.datasets(cell.split, Coding())[0].recipe.rules[0].cuts for cell in cells}

    assert cuts("prepare_on = 'whole'") == {(20.0,)}
    assert cuts("") > {(20.0,)}


def test_a_list_of_orders_makes_groups_and_the_causal_has_parents_first(planned):
    cells = planned(f"data = {{ network = 'alarm', rows = 9, order = ['file', 'causal'] }}\n{HC}")
    assert [cell.labels["group"] for cell in cells] == ["file order", "causal order"]
    names = Case(cells[1].source, cells[1].split, 1, Coding()).train.names
    assert all(
        names.index(parent) < names.index(child) for parent, child in evo_bn.Network.load("alarm").arcs
    )


def test_an_ablated_arm_is_tested_against_its_own_full_arm(written):
    def against(text):
        design = read_study(written(text))
        return plan_of(design, arms_of(design)).against

    text = f"{ASIA}{HC}[[arms]]\nalgorithm = 'ep'\nscore = ['k2', 'bic']\nablate.leave_out = 'make_v'"
    assert against(text) == {f"ep, {score}, without make_v": f"ep, {score}, full" for score in ("k2", "bic")}
    assert list(against(f"against = 'hc'\n{text}").values()) == ["hc"] * 4
    with pytest.raises(InputError, match="Did you mean 'hc'"):
        against(f"against = 'hcc'\n{text}")
