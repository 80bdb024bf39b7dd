import multiprocessing
import random
import signal
import time

import pytest
from outcomes import outcome

import evo_bn


def ctrl_c_at(generation, times=1):
    def callback(row):
        for _ in range(times if row["generation"] == generation else 0):
            signal.raise_signal(signal.SIGINT)

    return [callback]


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.parametrize(
    "settings",
    [
        {"distribution": "bandit", "restart_after": 2, "operators": ["insert", "delete", "turn", "relink"]},
        {
            "distribution": {"name": "self_adaptive", "recall": 0.9},
            **{"space": "dag", "islands": 2, "migration_interval": 3},
        },
    ],
)
def test_a_run_killed_at_random_moments_ends_as_the_uninterrupted_one(ep, data, tmp_path, settings):
    settings = settings | {"generations": 120}
    expected, file, chance = outcome(ep(**settings)), tmp_path / "checkpoint.json", random.Random(1)
    never_ends = {"callbacks": [lambda row: row["generation"] == 119 and time.sleep(600)]}

    def go_on():
        evo_bn.search.checkpoint._REST = 0  # so that many kills fall within a write
        if file.exists():
            evo_bn.resume(tmp_path, data=data, **never_ends)
        else:
            ep(checkpoint=tmp_path, checkpoint_interval=0, **settings, **never_ends)

    for _ in range(6):
        process = multiprocessing.get_context("fork").Process(target=go_on)
        process.start()
        while not file.exists() and process.is_alive():
            time.sleep(0.005)
        time.sleep(chance.uniform(0, 0.15))
        process.kill()
        process.join()
        assert process.exitcode == -signal.SIGKILL
    rows = []
    assert outcome(evo_bn.resume(tmp_path, data=data, callbacks=[rows.append], jobs=2)) == expected
    assert rows[0]["generation"] > 0 and not file.exists()


@pytest.mark.parametrize("islands", [1, 2])
@pytest.mark.parametrize("generation", [0, 9])
def test_ctrl_c_returns_the_best_so_far_and_leaves_a_checkpoint(ep, table, tmp_path, generation, islands):
    table.to_csv(path := tmp_path / "table.csv", index=False)
    settings = {"data": path, "exclude": table.columns[0], "islands": islands, "migration_interval": 4}
    handler = signal.getsignal(signal.SIGINT)
    result = ep(checkpoint=tmp_path / "run", callbacks=ctrl_c_at(generation), **settings)
    assert (result.stop_reason, result.score) == ("interrupted", result.logbook[-1]["best"])
    assert len(result.logbook) < 20 and signal.getsignal(signal.SIGINT) is handler
    assert outcome(evo_bn.resume(tmp_path / "run")) == outcome(ep(**settings))


@pytest.mark.parametrize("generation", [3, 14, 30])
def test_memetic_resumes_exactly(data, tmp_path, generation):
    algorithm = evo_bn.Memetic(stall=16, patience=3, effort=3)
    cut = evo_bn.learn(data, algorithm=algorithm, checkpoint=tmp_path, callbacks=ctrl_c_at(generation))
    assert cut.stop_reason == "interrupted"
    assert outcome(evo_bn.resume(tmp_path, data=data)) == outcome(evo_bn.learn(data, algorithm=algorithm))


@pytest.mark.parametrize("cache_megabytes", [512, 1])  # The catalogue fills the smaller.
def test_memetic_resumes_with_its_elders_and_its_catalogue(tmp_path, cache_megabytes):
    data = evo_bn.Dataset(evo_bn.Network.load("hailfinder").sample(500, seed=1))
    algorithm = evo_bn.Memetic(patience=99, effort=99, stall=8, max_children=300)
    settings = {"algorithm": algorithm, "score": "aic", "cache_megabytes": cache_megabytes}
    whole = evo_bn.learn(data, **settings)
    third_round = whole.history.query("restarted == 1").generation.iloc[2]
    evo_bn.learn(data, checkpoint=tmp_path, callbacks=ctrl_c_at(third_round + 1), **settings)
    assert outcome(evo_bn.resume(tmp_path, data=data)) == outcome(whole)


def test_ctrl_c_stops_a_baseline_too(data, tmp_path):
    result = evo_bn.learn(data, algorithm="hc", checkpoint=tmp_path, callbacks=ctrl_c_at(3))
    assert (result.stop_reason, len(result.arcs)) == ("interrupted", 3)
    assert outcome(evo_bn.resume(tmp_path, data=data)) == outcome(evo_bn.learn(data, algorithm="hc"))


def test_a_second_ctrl_c_raises(ep):
    with pytest.raises(KeyboardInterrupt):
        ep(callbacks=ctrl_c_at(2, times=2))


def test_a_run_that_ends_leaves_nothing(ep, tmp_path):
    ep(checkpoint=tmp_path, checkpoint_interval=0)
    assert not list(tmp_path.iterdir())
    with pytest.raises(evo_bn.InputError, match="no checkpoint"):
        evo_bn.resume(tmp_path)


def test_parts_in_python_are_given_again(ep, data, tmp_path):
    def score(family):
        return family.counts.max(axis=1).sum()

    ep(score=score, checkpoint=tmp_path, callbacks=ctrl_c_at(5))
    with pytest.raises(evo_bn.InputError, match="registered, or given"):
        evo_bn.resume(tmp_path, data=data)
    assert outcome(evo_bn.resume(tmp_path, data=data, score=score)) == outcome(ep(score=score))


def test_refusals_keep_the_checkpoint(ep, table, tmp_path):
    ep(data=table, checkpoint=tmp_path, callbacks=ctrl_c_at(5))
    file, changed = tmp_path / "checkpoint.json", table.copy()
    changed.iloc[0, 0] = next(state for state in table.iloc[:, 0] if state != table.iloc[0, 0])
    text = file.read_text()
    for contents, given, message in [
        (text, {"data": changed}, "data has changed"),
        (text, {"data": None}, "Give its table again"),
        (text, {"score": "bic"}, "cannot change 'score'"),
        (text[:-100], {}, "damaged"),
        (text.replace('"parents": [[', '"parents": [[9'), {}, "damaged"),
        ("[]", {}, "damaged"),
        (text.replace('"format": 2', '"format": 3', 1), {}, "later release"),
    ]:
        file.write_text(contents)
        with pytest.raises(evo_bn.InputError, match=message):
            evo_bn.resume(tmp_path, **{"data": table} | given)
        assert file.read_text() == contents
