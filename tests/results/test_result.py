import errno
import json
import math
import random
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import evo_bn
from evo_bn import Cpdag, Dataset, InputError, Network, Result
from evo_bn.results import folder

FORMAT_1 = Path(__file__).with_name("result_format_1.json")
WRITTEN = {"result.json", "dag.csv", "cpdag.csv", "history.csv", "network.bif"}


def result_for(dataset, arcs, **more):
    cpdag = Cpdag.from_arcs(dataset.names, arcs)
    settings = {"score": {"name": "bdeu"}, "seed": 1}
    logbook = [{"generation": 0, "best": -2.5, "success_x": math.nan}, {"generation": 1, "best": -1.5}]
    return Result(dataset, tuple(arcs), -1.5, cpdag, "finished", ("A note.",), settings, logbook, **more)


@pytest.fixture
def awkward():
    names, states = [0, "=1+1", 'a"b<', "alone"], [[1, 2.5], ["(20, 30]", "é"], [False, True], ["NA"]]
    dataset = Dataset.from_codes(names, states, [[0, 1, 1], [0, 1, 0], [1, 1, 0], [0, 0, 0]])
    return result_for(
        dataset,
        [(0, "=1+1"), ('a"b<', "=1+1")],
        runners_up=[(-2.5, ((0, "=1+1"),))],
        strength_rows=[(0, "=1+1", 0.9, 0.75)],
        averaged_arcs=[(0, "=1+1")],
    )


def contents(path):
    return {file.name: file.read_bytes() for file in path.iterdir()}


def test_a_saved_result_loads_back_whole(awkward, tmp_path):
    awkward.save(tmp_path / "first")
    loaded = Result.load(tmp_path / "first")
    for name in ("nodes", "states", "rows", "arcs", "cpdag", "score", "notes", "settings", "best_classes"):
        assert repr(getattr(loaded, name)) == repr(getattr(awkward, name))
    pd.testing.assert_frame_equal(loaded.history, awkward.history)
    assert loaded.strengths.to_dict("records") == [
        {"from": 0, "to": "=1+1", "strength": 0.9, "direction": 0.75}
    ]
    assert list(loaded.averaged.edges) == [(0, "=1+1")]
    assert list(loaded.dag) == list(loaded.averaged) == [0, "=1+1", 'a"b<', "alone"]
    loaded.save(tmp_path / "second")
    assert contents(tmp_path / "second") == contents(tmp_path / "first")


def test_the_record_is_strict_json_and_the_tables_hold_no_formula(awkward, tmp_path):
    awkward.settings["time_limit"] = math.inf
    awkward.save(tmp_path)
    record = json.loads((tmp_path / "result.json").read_text(), parse_constant=pytest.fail)
    assert list(record)[:8] == ["format", "nodes", "states", "rows", "dag", "score", "stop_reason", "notes"]
    assert Network.load(tmp_path).arcs == awkward.network.arcs
    assert (tmp_path / "dag.csv").read_text() == 'from,to\n0,\'=1+1\n"a""b<",\'=1+1\n'
    assert set(contents(tmp_path)) == WRITTEN | {"strengths.csv", "averaged.csv"}


def test_stored_settings_repeat_the_run(tmp_path):
    table = Network.load("asia").sample(500, 1)
    evo_bn.learn(table, algorithm="hc", score="bic", forbidden=[("smoke", "lung")], exclude={"asia"}).save(
        tmp_path
    )
    loaded = Result.load(tmp_path / "result.json")
    again = evo_bn.learn(table, **loaded.settings)
    assert (again.arcs, again.score) == (loaded.arcs, loaded.score)


def test_format_1_always_loads():
    result = Result.load(FORMAT_1)
    assert result.cpdag == Cpdag(("rain", "wet"), (), (("rain", "wet"),))
    assert result.network.query("rain", {"wet": "yes"})["yes"] == pytest.approx(
        0.2 * 0.9 / (0.18 + 0.8 * 0.1)
    )


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "result.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="format 99"):
        Result.load(tmp_path)


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def damaged_records(count):
    rng, text = random.Random(1), FORMAT_1.read_text()
    junk = [None, True, -1, 10**400, math.nan, "", "wet", "\ud800", [], {}, [[]], [["wet", "wet"]], {"a": 1}]
    for _ in range(count):
        record = json.loads(text)
        holder, key = rng.choice(list(places(record)))
        if rng.random() < 0.2:
            del holder[key]
        else:
            holder[key] = rng.choice(junk)
        yield json.dumps(record).encode()
    yield from (text[: rng.randrange(len(text))].encode() for _ in range(20))
    yield from (b"[" * 100_000, b"\xff\xfe\x00", b"3", b"9" * 5000)


def test_a_damaged_record_gives_a_usable_result_or_a_clear_error(tmp_path):
    refused = 0
    for content in damaged_records(600):
        (tmp_path / "result.json").write_bytes(content)
        try:
            result = Result.load(tmp_path)
        except InputError as error:
            assert str(error).startswith("Cannot read the result")
            refused += 1
        else:
            assert len(result.dag) == len(result.best_classes[-1].cpdag.nodes) == len(result.states)
            assert len(result.history) == len(result.logbook)
    assert refused > 300


def test_the_rest_is_saved_when_the_tables_are_too_large(tmp_path):
    dataset = Dataset.from_codes(range(46), [[0, 1]] * 46, [[0, 1]] * 46)
    (note,) = result_for(dataset, [(parent, 45) for parent in range(45)]).save(tmp_path)
    loaded = Result.load(tmp_path)
    assert "too large" in note and note in loaded.notes and len(loaded.arcs) == 45
    assert set(contents(tmp_path)) == WRITTEN - {"network.bif"}
    with pytest.raises(InputError, match="too large"):
        loaded.network.sample(1)


def test_files_are_replaced_only_on_request(awkward, tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    awkward.save(tmp_path)
    before = contents(tmp_path)
    plain = replace(awkward, strength_rows=None, averaged_arcs=None)
    with pytest.raises(InputError, match="already holds"):
        plain.save(tmp_path)
    assert contents(tmp_path) == before
    plain.save(tmp_path, overwrite=True)
    assert set(contents(tmp_path)) == WRITTEN | {"mine.txt"}


def test_a_full_disk_leaves_the_earlier_result(awkward, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    awkward.save(tmp_path)
    before = contents(tmp_path)
    monkeypatch.setattr(folder.Network, "save", full)
    with pytest.raises(InputError, match=f"{tmp_path}: No space left"):
        replace(awkward, score=0.0).save(tmp_path, overwrite=True)
    assert contents(tmp_path) == before


def test_the_renamed_states_take_one_line(tmp_path):
    dataset = Dataset.from_codes(list("abcdefghij"), [["<=1", ">1"]] * 10, [[0, 1]] * 10)
    notes = result_for(dataset, []).save(tmp_path)
    assert len(notes) == 1 and "the states of 10 variables for this format, such as '<=1' as le_1" in notes[0]
    assert Network.load(tmp_path / "network.bif").states == dataset.states
