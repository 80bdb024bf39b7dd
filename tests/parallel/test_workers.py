import logging
import multiprocessing
import os
import signal
import threading
import time

import pytest
from outcomes import outcome

import evo_bn
from evo_bn import Workers

needs_kill = pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")


def where(task):
    return os.getpid(), threading.get_ident()


# Importing scikit-learn adds start methods of its own to the list.
@pytest.fixture(params=sorted({"fork", "spawn", "forkserver"} & set(multiprocessing.get_all_start_methods())))
def start_method(request):
    before = multiprocessing.get_start_method(allow_none=True)
    multiprocessing.set_start_method(request.param, force=True)
    yield
    multiprocessing.set_start_method(before, force=True)


@pytest.fixture(scope="module")
def cluster():
    """A scheduler and two worker processes on loopback."""
    pytest.importorskip("distributed")
    from evo_bn.parallel.cluster import local_cluster

    with local_cluster(2) as running:
        yield running


@pytest.mark.parametrize("backend", ["threads", "processes", "dask"])
def test_small_work_stays_on_the_calling_thread(backend):
    with Workers(2, backend) as workers:
        workers.map(where, range(50))  # the first batch on threads is a trial
        assert set(workers.map(where, range(50))) == {where(None)}


@pytest.mark.parametrize("backend", ["threads", "processes"])
def test_long_work_moves_to_the_workers(backend):
    with Workers(2, backend) as workers:
        assert len(set(workers.map(lambda task: time.sleep(0.03) or where(task), range(60)))) > 1


@pytest.mark.parametrize("backend", ["threads", "processes"])
def test_results_come_in_order_or_as_they_finish(backend, tmp_path):
    def wait_for(path):
        while not path.exists():
            time.sleep(0.01)

    with Workers(2, backend, eager=True) as workers:
        assert workers.map(lambda x: x * x, range(30)) == [x * x for x in range(30)]
        finished = workers.as_finished(wait_for, [tmp_path / "later", tmp_path])
        assert next(finished) == (1, None)
        (tmp_path / "later").touch()
        assert list(finished) == [(0, None)]
        with pytest.raises(ZeroDivisionError):
            workers.map(lambda x: 1 / x, [1, 0, 2, 3])
        assert workers.map(abs, [-1, -2]) == [1, 2]


def test_shared_objects_travel_once_and_logs_arrive_whole(start_method, caplog):
    class Large(list):
        def __reduce__(self):
            journeys.append(1)
            return list, (["contents"],)

    journeys, large = [], Large(["contents"])

    def task(number):
        logging.getLogger("worker").info("%s %s", number, large[0] * 10_000)
        return large

    with caplog.at_level(logging.INFO, "worker"), Workers(2, "processes", [large], eager=True) as workers:
        assert all(result is large for result in workers.map(task, range(20)))
    assert len(journeys) <= 1
    assert sorted(caplog.messages) == sorted(f"{number} {'contents' * 10_000}" for number in range(20))
    assert os.getpid() not in {record.process for record in caplog.records}
    assert not multiprocessing.active_children()


@needs_kill
def test_a_killed_process_is_an_error():
    with Workers(2, "processes", eager=True) as workers, pytest.raises(evo_bn.WorkerDied):
        workers.map(lambda dies: os.kill(os.getpid(), signal.SIGKILL) if dies else time.sleep(600), [0, 1])


def test_ctrl_c_in_a_task_ends_the_whole_job(ep):
    with Workers(1) as workers, pytest.raises(KeyboardInterrupt):
        workers.map(lambda seed: ep(callbacks=[lambda row: signal.raise_signal(signal.SIGINT)]), range(3))


def test_closing_halts_the_searches_on_threads(ep):
    started, reasons = threading.Event(), multiprocessing.SimpleQueue()

    def task(endless):
        if not endless:
            return started.wait()
        return reasons.put(ep(generations=None, callbacks=[lambda row: started.set()]).stop_reason)

    with Workers(2) as workers:
        next(workers.as_finished(task, [True, False]))
    assert reasons.get() == "interrupted"


def test_a_misspelt_back_end_is_refused(ep):
    with pytest.raises(evo_bn.InputError, match="Did you mean 'processes'"):
        ep(backend="process")


@pytest.mark.parametrize("islands", [1, 3])
@pytest.mark.parametrize("backend", ["threads", "processes", "cluster"])
def test_every_back_end_gives_the_same_run(ep, eager, request, backend, islands):
    if backend == "cluster":
        backend = request.getfixturevalue("cluster").scheduler_address
    settings = {
        "islands": islands,
        "distribution": "self_adaptive",
        "generations": 7,
        "migration_interval": 3,
    }
    assert outcome(ep(jobs=2, backend=backend, **settings)) == outcome(ep(**settings))


@pytest.mark.parametrize("islands", [1, 2])
@pytest.mark.parametrize("backend", ["threads", "processes"])
def test_memetic_too_is_the_same_on_workers(data, eager, backend, islands):
    settings = {
        "algorithm": {"name": "memetic", "generations": 6, "migration_interval": 3},
        "islands": islands,
    }
    alone = evo_bn.learn(data, **settings)
    assert outcome(evo_bn.learn(data, jobs=2, backend=backend, **settings)) == outcome(alone)


def test_a_score_in_python_runs_on_processes(ep, eager):
    def score(family):
        return family.counts.max(axis=1).sum() - family.counts.size

    assert outcome(ep(score=score, jobs=2, backend="processes")) == outcome(ep(score=score))


@needs_kill
def test_a_killed_dask_worker_loses_no_result(cluster, tmp_path):
    offsets = [100]

    def task(number):
        if number == 5 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number + offsets[0]

    with Workers(backend=cluster.scheduler_address, shared=[offsets], eager=True) as workers:
        assert workers.map(task, range(12)) == list(range(100, 112))
    assert (tmp_path / "killed").exists()


def test_dask_starts_a_cluster_of_its_own():
    pytest.importorskip("distributed")
    with Workers(2, "dask", eager=True) as workers:
        assert os.getpid() not in workers.map(lambda task: os.getpid(), range(4))
