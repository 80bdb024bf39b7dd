"""Measures, the store and the workers."""

import json
import os
import subprocess
import sys

import pandas as pd
import pytest

import evo_bn
from evo_bn import InputError
from evo_bn.cli import main
from evo_bn.scores.registry import SCORES
from evo_bn.studies.case import Case

SMALL = """
[[data]]
network = "asia"
rows = [200, 400]
repeats = 2
test_rows = 50
[[arms]]
algorithm = ["hc", { name = "ep", population = 8, generations = 6 }]
score = "bdeu"
"""
ONE = SMALL.replace("[200, 400]", "200").replace("repeats = 2", "repeats = 1")


def untimed(table):
    return table.drop(columns=["seconds", "cpu_seconds"])


@pytest.fixture
def own_scores(monkeypatch):
    monkeypatch.setattr(SCORES, "_entries", dict(SCORES._entries))
    return SCORES


def test_measures_are_those_of_a_run_by_hand(run, planned):
    cell, row = planned(ONE)[1], run(ONE).results.iloc[1]
    case, truth = Case(cell.source, cell.split, cell.seed, cell.arm.coding), evo_bn.Network.load("asia")
    result = evo_bn.learn(case.train, algorithm=evo_bn.EP(population=8, generations=6), score="bdeu")
    apart = evo_bn.distance(result.cpdag, evo_bn.Cpdag.of(truth.dag))
    fitted = evo_bn.Network.fit(case.train, result.arcs, method="laplace")
    forbidden = [(x, y) for x in truth.names for y in truth.names if x != y and (x, y) not in truth.arcs]
    true_score = evo_bn.learn(
        case.train, algorithm="hc", score="bdeu", required=truth.arcs, forbidden=forbidden
    ).score
    assert (row.score, row.gap) == pytest.approx((result.score, result.score - true_score))
    assert (row.added, row.deleted, row.hamming) == (len(apart.added), len(apart.deleted), apart.hamming)
    assert row.kl == pytest.approx(truth.kl_divergence(fitted))
    assert row.log_likelihood == pytest.approx(fitted.log_likelihood(case.test.to_frame()).mean())
    assert (row.children, row.local_scores) == (48, result.history["local_scores"].iloc[-1])


def test_the_last_population_is_counted_by_its_classes(run):
    row = run(ONE.replace("population = 8", "population = 1")).results.iloc[1]
    assert (row.population_arcs, row.population_links) == (row.arcs, row.links)


@pytest.mark.parametrize("start", ["empty", "naive_bayes"])
def test_the_classifier_arm_is_the_estimator(run, planned, tmp_path, start):
    evo_bn.Network.load("child").sample(400, seed=1).to_csv(tmp_path / "t.csv", index=False)
    text = f"""data = {{ table = "t.csv", target = "Disease", folds = 2 }}
        arms = {{ algorithm = {{ name = "classifier", start = "{start}" }}, score = "k2" }}"""
    cell = planned(text)[0]
    case = Case(cell.source, cell.split, cell.seed, cell.arm.coding)
    train, test = case.train.to_frame(), case.test.to_frame()
    fitted = evo_bn.BayesNetClassifier(start=start).fit(train.drop(columns="Disease"), train["Disease"])
    expected = 100 * fitted.score(test.drop(columns="Disease"), test["Disease"])
    assert run(text).results["accuracy"][0] == pytest.approx(expected)


def test_a_table_with_gaps_and_unseen_labels_runs_as_it_is(run, tmp_path):
    table = evo_bn.Network.load("asia").sample(200, seed=1).astype(str)
    table.loc[::7, "smoke"], table.loc[0, "xray"] = None, "once"
    table.to_csv(tmp_path / "t.csv", index=False)
    results = run("data = { table = 't.csv', folds = 2 }\narms.algorithm = 'hc'").results
    assert results["error"].isna().all(), results["error"].tolist()
    assert results["log_likelihood"].between(-4, -1).all()


def test_a_budget_of_work_ends_every_arm(run):
    results = run(ONE + "max_local_scores = 70").results
    assert set(results["stop_reason"]) == {"max_local_scores"}


def test_a_rerun_reuses_only_what_has_not_changed(run, tmp_path):
    first = run(SMALL)
    pd.testing.assert_frame_equal((again := run(SMALL)).results, first.results)
    assert (first.reused, again.reused) == (0, 8)
    assert run(SMALL.replace("generations = 6", "generations = 7")).reused == 4
    assert run(SMALL.replace("[200, 400]", "[200, 500]")).reused == 4
    for line in ("seed = 2", "order = 'file'", "kl = false"):
        assert run(ONE.replace("test_rows", f"{line}\ntest_rows")).reused == 0
    for cell in (tmp_path / "out/cells").iterdir():
        cell.write_text(cell.read_text()[:40])
    assert run(ONE).reused == 0


def test_changed_data_or_code_changes_the_keys(planned, tmp_path, monkeypatch, own_scores):
    def keys(score="bic"):
        return {
            cell.key
            for cell in planned(f"data.table = 't.csv'\narms = {{ algorithm = 'hc', score = '{score}' }}")
        }

    (tmp_path / "t.csv").write_text("a,b\n" + "x,y\nz,w\n" * 9)
    before = keys()
    assert keys() == before
    (tmp_path / "t.csv").write_text("a,b\n" + "x,w\nz,y\n" * 9)
    assert not (changed := keys()) & before
    monkeypatch.setattr("evo_bn.studies.cells.product_digest", lambda: "another")
    assert not keys() & changed
    own_scores.register("own")(lambda family: 0.0)
    assert not keys("own") & keys("own")


def broken(family):
    raise ZeroDivisionError("no luck")


def deadly(family):
    os._exit(1)


def test_a_failed_cell_is_recorded_and_tried_again(run, own_scores, tmp_path):
    own_scores.register("broken")(broken)
    text = ONE.replace('"bdeu"', '["broken", "bdeu"]')
    result = run(text)
    assert list(result.failures["error"]) == ["ZeroDivisionError: no luck"] * 2
    assert result.results["score"].count() == 2
    assert "no luck" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert run(text).reused == 2
    assert len(run(ONE.replace("bdeu", "broken")).failures) == 2


def test_a_cell_that_kills_its_worker_costs_no_other(run, own_scores):
    own_scores.register("deadly")(deadly)
    expected = run(ONE, out="plain").results["score"]
    results = run(ONE + "[[arms]]\nname = 'd'\nalgorithm = 'hc'\nscore = 'deadly'", jobs=2).results
    assert list(results["score"][:2]) == list(expected)
    assert "WorkerDied" in results["error"][2]


@pytest.mark.parametrize("backend", ["processes", "dask"])
def test_a_killed_study_ends_as_an_unbroken_one(run, written, tmp_path, backend):
    if backend == "dask":
        pytest.importorskip("distributed")
    text = SMALL.replace("repeats = 2", "repeats = 4")
    whole = run(text, out="whole")
    script = (
        "import evo_bn, os, sys\n"
        "die = lambda done, cells: done == 5 and os.kill(os.getpid(), 9)\n"
        "evo_bn.study(*sys.argv[1:3], jobs=2, backend=sys.argv[3], progress=die)"
    )
    killed = subprocess.run(
        [sys.executable, "-c", script, written(text), tmp_path / "out", backend], check=False
    )
    assert killed.returncode
    resumed = run(text, jobs=2, backend=backend)
    assert resumed.reused == 5
    pd.testing.assert_frame_equal(untimed(resumed.results), untimed(whole.results))
    pd.testing.assert_frame_equal(resumed.comparisons, whole.comparisons)


def test_a_folder_of_other_files_is_left_alone(run, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/results.csv").write_text("mine")
    with pytest.raises(InputError, match="other files"):
        run(ONE)
    assert (tmp_path / "out/results.csv").read_text() == "mine"


def test_only_our_own_stale_reports_are_removed(run, tmp_path):
    run(ONE)
    (tmp_path / "out/mine.csv").write_text("mine")
    assert (tmp_path / "out/operators.csv").exists()
    run("data = { network = 'asia', rows = 50 }\narms.algorithm = 'hc'")
    assert not (tmp_path / "out/operators.csv").exists()
    assert (tmp_path / "out/mine.csv").exists()


def test_the_command_writes_it_all_and_keeps_names_as_text(written, tmp_path, capsys):
    name = r"=<script>$\frac$"
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["study", str(written(f"title = '{name}'{ONE}name = '{name}'")), "--out", str(tmp_path / "out")])
    printed = capsys.readouterr()
    assert "hamming" in printed.out
    assert "2 of 2 cells" in printed.err
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    assert not pd.read_csv(tmp_path / "out/results.csv")["arm"].str.startswith("=").any()
    files = json.loads((tmp_path / "out/study.json").read_text())["files"]
    assert {"figures/convergence-seconds.pdf", "figures/operators-success.png", "summary.csv"} <= set(files)
    assert all((tmp_path / "out" / file).stat().st_size for file in files)
