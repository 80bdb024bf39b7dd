"""A stored cell is reused only while all the code behind it is the same."""

import json
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

import evo_bn
from evo_bn.cli import main
from evo_bn.cli.plugins import plugged_in
from evo_bn.studies.fingerprints import product_digest

STUDY = "data = { network = 'asia', rows = 50, test_rows = 0 }\narms = { algorithm = 'hc', score = 'own' }"
PLUGIN = "import evo_bn\n{}\n@evo_bn.register('score', 'own')\ndef own(family):\n    {}\n"
WAYS = {
    "module": ("import beside", "return beside.LEVEL"),
    "name": ("from beside import LEVEL", "return LEVEL"),
    "late": ("", "import beside; return beside.LEVEL"),
    "computed": ("import importlib; m = importlib.import_module('be' + 'side')", "return m.LEVEL"),
    "package": ("", "from parts.first import level; return level()"),
}


@pytest.fixture
def plugin(tmp_path, monkeypatch, own_registries):
    """Writes a plug-in whose score is `level`, with its neighbours, as for a new process."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/__init__.py").touch()
    (tmp_path / "parts/first.py").write_text(
        "def level():\n    from . import second\n    return second.LEVEL"
    )
    (tmp_path / "parts/second.py").write_text("from beside import LEVEL")

    def forget():
        for name in ("beside", "parts", "parts.first", "parts.second"):
            sys.modules.pop(name, None)

    def write(way, level):
        forget()
        (tmp_path / "beside.py").write_text(f"LEVEL = {level}")
        (tmp_path / "mine.py").write_text(PLUGIN.format(*WAYS[way]))
        return tmp_path / "mine.py"

    yield write
    forget()


@pytest.mark.parametrize("way", WAYS)
def test_a_change_in_what_a_plug_in_imports_is_noticed(plugin, run, way):
    def outcome(level):
        with plugged_in([plugin(way, level)]):
            result = run(STUDY)
        return result.reused, result.results["score"].item()

    assert [outcome(-1.0), outcome(-1.0), outcome(-2.0)] == [(0, -8), (1, -8), (0, -16)]


def test_code_that_was_edited_but_not_loaded_again_leaves_no_stale_cell(plugin, run, tmp_path):
    with plugged_in([plugin("module", -1.0)]):
        (tmp_path / "beside.py").write_text("LEVEL = -2.0")
        assert run(STUDY).results["score"].item() == -8
    with plugged_in([plugin("module", -2.0)]):
        assert run(STUDY).results["score"].item() == -16


def test_the_command_finds_a_plug_ins_neighbours_and_sends_them_along(plugin, written, tmp_path, undrawn):
    from evo_bn.parallel.shipping import pack, unpack

    path, out = plugin("module", -3.0), tmp_path / "out"
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["study", str(written(STUDY)), "--out", str(out), "--plugin", str(path)])
    assert pd.read_csv(out / "results.csv")["score"].item() == -24
    packed = pack(sys.modules["evo_bn_plugin_0"].own)
    del sys.modules["beside"]
    assert str(tmp_path) not in sys.path
    assert unpack(packed)(None) == -3


@pytest.mark.parametrize(
    "file", ["scores/registry.py", "operators/moves.py", "registry.py", "operators/registry.py"]
)
def test_a_default_that_means_something_else_changes_every_key(tmp_path, monkeypatch, file):
    copy = tmp_path / "evo_bn"
    shutil.copytree(evo_bn.__path__[0], copy, ignore=shutil.ignore_patterns("__pycache__", "operators"))
    shutil.copytree(Path(evo_bn.operators.moves.__file__).parent, tmp_path / "operators")
    monkeypatch.setattr(evo_bn, "__path__", [str(copy)])
    monkeypatch.setattr(evo_bn.operators, "__path__", [str(tmp_path / "operators")])
    before = product_digest.__wrapped__()
    with ((tmp_path if file.startswith("operators") else copy) / file).open("a") as source:
        source.write("LEVEL = 0.01\n")
    assert product_digest.__wrapped__() != before


def test_a_folder_of_the_first_release_opens_and_its_cells_run_again(run, tmp_path):
    (cells := tmp_path / "out/cells").mkdir(parents=True)
    record = {"study_format": 1, "versions": {"evo_bn": "0.1.0"}, "files": ["operators.csv", "results.csv"]}
    (tmp_path / "out/study.json").write_text(json.dumps(record))
    (tmp_path / "out/operators.csv").write_text("old")
    (old := cells / f"{'0' * 32}.json").write_text('{"study_format": 1, "row": {"score": 1}, "dag": []}')
    result = run("format = 1\n" + STUDY.replace("own", "emit"))
    assert (result.reused, len(result.failures)) == (0, 0)
    assert old.exists()
    assert not (tmp_path / "out/operators.csv").exists()
