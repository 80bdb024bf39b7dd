"""No mistake, kill, full disk or second run costs work that is done."""

import errno
import json
import multiprocessing
import os
import signal
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import evo_bn
from evo_bn import Result
from evo_bn.files import atomic

LEARN = "learn asia.csv --out out --algorithm hc"


@pytest.fixture
def at(own_registries):
    """The flag that has an action taken after the search's second step."""

    def flag(action):
        evo_bn.register("callback", "act")(lambda row: row["generation"] == 2 and action() and None)
        return """--set 'callbacks=["act"]'"""

    return flag


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.parametrize(
    "mistake", ["learn typo.csv --out out", f"{LEARN} --score typo", f"{LEARN} --require 'typo->lung'"]
)
def test_overwriting_begins_only_once_there_is_something_to_write(run, at, mistake):
    run(f"{LEARN} {at(ctrl_c)}", status=130)
    before = contents("out")
    run(f"{mistake} --overwrite", status=2)
    assert contents("out") == before and "checkpoint.json" in before
    run(f"{LEARN} --overwrite")
    assert contents("out").keys() == before.keys() - {"checkpoint.json"}


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.parametrize("blanks", [0, 0.1])
def test_a_killed_bootstrap_goes_on_from_its_finished_runs(table, tmp_path, blanks):
    table = table.iloc[:, :8].mask(np.random.default_rng(1).random((len(table), 8)) < blanks)
    settings = {"algorithm": "hc", "bootstrap": 10, "checkpoint_interval": 0}
    whole = evo_bn.learn(table, **settings)

    def killed():
        evo_bn.search.checkpoint._REST = 0
        evo_bn.learn(table, checkpoint=tmp_path, progress=lambda n, _: n == 8 and os._exit(9), **settings)

    (process := multiprocessing.get_context("fork").Process(target=killed)).start()
    process.join()
    done, steps = [], []
    result = evo_bn.resume(
        tmp_path, data=table, progress=lambda n, _: done.append(n), callbacks=[steps.append]
    )
    assert (process.exitcode, done, steps) == (9, [8, 9, 10], [])
    for part in ("arcs", "cpdag", "score", "strength_rows", "averaged_arcs", "notes", "stop_reason"):
        assert getattr(result, part) == getattr(whole, part)
    assert result.network.to_json() == whole.network.to_json()
    assert result.history.drop(columns="seconds").equals(whole.history.drop(columns="seconds"))
    assert not list(tmp_path.iterdir())


def test_a_tighter_limit_only_pauses_a_bootstrap(run):
    settings = {"algorithm": "hc", "bootstrap": 20, "jobs": 1}
    cut = evo_bn.learn("asia.csv", checkpoint="out", progress=lambda n, _: n == 16 and ctrl_c(), **settings)
    cut.save("out")
    strengths = Path("out/strengths.csv").read_text()
    assert "evo-bn resume out" in run("resume out --time-limit 0.000001").err
    assert Path("out/strengths.csv").read_text() == strengths
    assert run("resume out").err.startswith("16 of 20")
    assert Result.load("out").strengths.equals(evo_bn.learn("asia.csv", **settings).strengths)
    assert not Path("out/checkpoint.json").exists()


@pytest.mark.parametrize("limit", [{"time_limit": 1e-9}, {"max_local_scores": 1}, {"target_score": -1e9}])
def test_a_search_that_must_start_again_returns_nothing_poorer(data, tmp_path, limit):
    press = [lambda row: row["generation"] == 9 and ctrl_c()]
    cut = evo_bn.learn(data, algorithm="hc", checkpoint=tmp_path, callbacks=press)
    paused = evo_bn.resume(tmp_path, data=data, **limit)
    assert (paused.arcs, paused.stop_reason) == (cut.arcs, *limit)
    assert evo_bn.resume(tmp_path, data=data).arcs == evo_bn.learn(data, algorithm="hc").arcs


def test_a_result_that_is_ahead_of_its_checkpoint_stays(run, at):
    run(f"{LEARN} --bootstrap 5 {at(ctrl_c)}", status=130)
    evo_bn.learn("asia.csv", algorithm="hc", bootstrap=5).save("out", overwrite=True)
    record = Path("out/result.json").read_text()
    assert "it stays" in run("resume out --time-limit 0.000001").err
    assert Path("out/result.json").read_text() == record and Path("out/checkpoint.json").exists()


@pytest.mark.parametrize("second", [LEARN, f"{LEARN} --overwrite", "resume out", "demo --out ./out/"])
def test_a_second_run_into_one_folder_is_refused_at_its_start(run, at, second):
    refusals = []
    with ThreadPoolExecutor(1) as other:
        run(f"{LEARN} {at(lambda: refusals.append(other.submit(run, second, 2).result().err))}")
    assert "Another run is using" in refusals[0]
    assert Result.load("out").stop_reason == "local_optimum"


def test_results_go_beside_a_folder_that_was_filled_meanwhile(run, at):
    shown = run(f"{LEARN} {at(lambda: Path('out/dag.csv').write_text('theirs'))}")
    assert contents("out") == {"dag.csv": b"theirs"}
    assert Result.load("out-2").arcs and "out-2" in shown.err


def test_a_checkpoint_that_cannot_be_written_is_tried_again(ep, data, tmp_path, monkeypatch, caplog):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    whole = ep()
    monkeypatch.setattr("evo_bn.search.checkpoint._REST", 0)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert ep(checkpoint=tmp_path, checkpoint_interval=0).arcs == whole.arcs
        assert caplog.text.count("No space left") == 1
        cut = ep(checkpoint=tmp_path, callbacks=[lambda row: row["generation"] == 5 and ctrl_c()])
        assert cut.stop_reason == "interrupted" and "No space left" in cut.notes[-1]
        freed = [lambda row: row["generation"] == 5 and patch.undo()]
        ep(checkpoint=tmp_path, checkpoint_interval=0, callbacks=freed, keep_checkpoint=True)
    assert json.loads((tmp_path / "checkpoint.json").read_text())["run"]["snapshots"]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes")
def test_files_get_the_folder_s_ordinary_permissions(run, at):
    Path("out").mkdir()
    Path("out").chmod(0o2775)
    Path("out/ordinary").touch()
    run(f"{LEARN} {at(ctrl_c)}", status=130)
    assert (
        len({(stat.S_IMODE(path.stat().st_mode), path.stat().st_gid) for path in Path("out").iterdir()}) == 1
    )
    Path("out/result.json").chmod(0o600)
    run("resume out")
    assert stat.S_IMODE(Path("out/result.json").stat().st_mode) == 0o600


def test_a_new_file_is_staged_in_an_ordinary_folder(tmp_path):
    """On Windows, a file keeps the access list of the folder that it was made in."""
    (tmp_path / "ordinary").mkdir()
    with atomic(tmp_path / "new") as staged:
        staged.touch()
        assert staged.parent.stat().st_mode == (tmp_path / "ordinary").stat().st_mode
