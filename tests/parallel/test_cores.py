import multiprocessing
import os
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import evo_bn
from evo_bn.parallel import cores
from evo_bn.parallel.workers import Workers


@pytest.fixture(autouse=True)
def five_cores(monkeypatch, tmp_path):
    monkeypatch.delenv("EVO_BN_JOBS")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(5), raising=False)
    monkeypatch.setattr(cores, "_QUOTA", tmp_path / "cpu.max")


@pytest.mark.parametrize(("quota", "jobs"), [("max 100000", 5), ("150000 100000", 2), ("900000 100000", 5)])
def test_jobs_default_to_the_usable_cores(data, quota, jobs):
    cores._QUOTA.write_text(quota)
    assert evo_bn.learn(data, algorithm="hc").settings["jobs"] == jobs


def test_a_variable_overrides_them(data, monkeypatch):
    monkeypatch.setenv("EVO_BN_JOBS", "3")
    assert cores.default_jobs() == 3
    monkeypatch.setenv("EVO_BN_JOBS", "0")
    with pytest.raises(evo_bn.InputError, match="EVO_BN_JOBS"):
        evo_bn.learn(data)


def test_workers_start_none_of_their_own():
    for pool in (ThreadPoolExecutor(1), ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))):
        with pool:
            assert pool.submit(cores.default_jobs).result() == 1
    assert Workers(1).map(lambda _: cores.default_jobs(), [0]) == [1]


def test_estimators_start_no_workers(table, monkeypatch):
    asked, start = set(), Workers.__init__
    monkeypatch.setattr(
        Workers, "__init__", lambda self, jobs=1, *more: asked.add(jobs) or start(self, jobs, *more)
    )
    evo_bn.StructureLearner(algorithm="hc").fit(table)
    evo_bn.BayesNetClassifier().fit(table.iloc[:, 1:5].assign(x=table.index**0.5), table.iloc[:, 0])
    assert asked == {1}


def test_a_resumed_run_takes_the_cores_of_its_new_machine(ep, data, tmp_path):
    ep(
        checkpoint=tmp_path,
        callbacks=[lambda row: row["generation"] == 2 and signal.raise_signal(signal.SIGINT)],
    )
    cores._QUOTA.write_text("1 1")
    assert evo_bn.resume(tmp_path, data=data).settings["jobs"] == 1


def test_a_study_s_cells_do_not_depend_on_the_cores(tmp_path):
    (file := tmp_path / "study.toml").write_text(
        '[[data]]\nnetwork = "asia"\nrows = 50\n[[arms]]\nalgorithm = "hc"'
    )
    evo_bn.study(file, tmp_path / "out")
    cores._QUOTA.write_text("1 1")
    assert evo_bn.study(file, tmp_path / "out").reused == 1
