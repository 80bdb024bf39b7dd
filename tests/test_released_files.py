"""Files that a release wrote, which every later one must open, and the programs of its manual."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evo_bn
from evo_bn.data.dataset import Recipe
from evo_bn.studies.store import Store

RELEASED = Path(__file__).parent / "released/0.1.0"
VISITS = RELEASED / "visits.csv"


def stored(name):
    return json.loads((RELEASED / name).read_text())


EXPECTED = stored("expected.json")


@pytest.fixture
def checkpoint(tmp_path):
    return lambda name: shutil.copy(RELEASED / f"checkpoint-{name}.json", tmp_path / "checkpoint.json").parent


def digits():
    """Made without random numbers, which another NumPy might draw differently."""
    row = np.arange(300)
    codes = [row % 2, row % 3, row % 6 // 4, row % 5 // 3, row % 10 // 7]
    return evo_bn.Dataset.from_codes("abcde", [range(column.max() + 1) for column in codes], codes)


def test_a_checkpoint_goes_on_with_the_defaults_of_its_time(checkpoint):
    result = evo_bn.resume(checkpoint("digits"), data=digits())
    assert result.score == evo_bn.learn(digits(), algorithm="exact", score=result.settings["score"]).score
    assert result.history.weight_order_crossover.iloc[-1] > 0


@pytest.mark.parametrize("name", ["default", "ep"])
@pytest.mark.parametrize("read", [Path, pd.read_csv])
def test_a_checkpoint_of_a_table_with_numbers_goes_on_over_its_bins(checkpoint, name, read):
    result = evo_bn.resume(checkpoint(name), data=read(VISITS))
    assert result.score == pytest.approx(EXPECTED[name]["score"], rel=1e-9)
    assert result.cpdag == evo_bn.Cpdag.from_arcs(result.nodes, map(tuple, EXPECTED[name]["arcs"]))
    assert evo_bn.score(VISITS, result.arcs, **result.settings) == pytest.approx(result.score)


def test_a_checkpoint_takes_a_dataset_that_is_prepared_as_it_was_then(checkpoint):
    with pytest.raises(evo_bn.InputError, match="discrete=True"):
        evo_bn.resume(checkpoint("default"), data=evo_bn.Dataset(VISITS))
    result = evo_bn.resume(checkpoint("default"), data=evo_bn.Dataset(VISITS, discrete=True))
    assert result.score == pytest.approx(EXPECTED["default"]["score"], rel=1e-9)


def test_a_checkpoint_of_a_table_that_reads_differently_starts_again(checkpoint):
    table, folder = pd.read_csv(VISITS), checkpoint("default")
    table.loc[:9, "dose"] = -99
    result = evo_bn.resume(folder, data=table)
    assert "started again" in result.notes[0]
    fresh = evo_bn.learn(table, **result.settings)
    assert (result.arcs, result.score) == (fresh.arcs, fresh.score)
    kept = (folder / "checkpoint-0.1.0.json").read_bytes()
    assert kept == (RELEASED / "checkpoint-default.json").read_bytes()


def test_a_recipe_bins_and_pools_as_it_did():
    recipe = Recipe.from_json(stored("recipe.json"))
    for each in (recipe, Recipe.from_json(recipe.to_json())):
        assert ["".join(map(str, codes)) for codes in each.apply(VISITS).codes] == EXPECTED["codes"]


@pytest.mark.parametrize("name", ["network.json", "result.json"])
def test_a_network_takes_raw_rows_as_it_did(name):
    network = evo_bn.Network.load(RELEASED / name)
    assert np.sum(network.log_likelihood(VISITS)) == pytest.approx(EXPECTED["log_likelihood"])


def test_the_legend_of_a_bif_file_restores_its_states_and_bins():
    ours, whole = (evo_bn.Network.load(RELEASED / name) for name in ("network.bif", "network.json"))
    assert ours.states == whole.states
    assert ours.query("dose", {"age": 60}).equals(whole.query("dose", {"age": 60}))


def test_a_result_opens_whole_and_can_be_saved_again(tmp_path):
    old, record = evo_bn.Result.load(RELEASED / "result.json"), stored("result.json")
    old.save(tmp_path)
    evo_bn.write_report(old, tmp_path / "report.html")
    again = json.loads((tmp_path / "result.json").read_text())
    assert [key for key in record.keys() - {"format", "network"} if again[key] != record[key]] == []
    network = evo_bn.Result.load(tmp_path).network
    assert np.sum(network.log_likelihood(VISITS)) == pytest.approx(EXPECTED["log_likelihood"])


def test_a_study_runs_in_its_old_folder_and_keeps_its_cells(tmp_path):
    folder = shutil.copytree(RELEASED / "study", tmp_path / "study")
    study = evo_bn.study(RELEASED / "study.toml", folder)
    assert len(study.results) == len(EXPECTED["study"]) and study.failures.empty
    scores = [Store(folder).get(file.stem)["row"]["score"] for file in (RELEASED / "study/cells").iterdir()]
    assert sorted(scores) == sorted(EXPECTED["study"])


@pytest.mark.parametrize("page", sorted(RELEASED.glob("manual/*.py")), ids=lambda page: page.stem)
def test_the_manual_s_examples_run(page, tmp_path, monkeypatch, own_registries):
    monkeypatch.chdir(tmp_path)
    exec(compile(page.read_text(encoding="utf-8"), page, "exec"), {"__name__": "__main__"})
