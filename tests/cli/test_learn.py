import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import evo_bn
from evo_bn import Result
from evo_bn.cli import flags
from evo_bn.cli.configuring import gather
from evo_bn.cli.progress import compile_notice, search_progress
from evo_bn.data.prepare.settings import Preparation
from evo_bn.files import atomic
from evo_bn.kernels.compiling import COMPILING, NOTICE
from evo_bn.search.settings import Run

LEARN = "learn asia.csv --out out --algorithm hc"


def test_learn_writes_its_files_and_a_summary(run):
    shown = run(LEARN)
    written = {"result.json", "dag.csv", "cpdag.csv", "history.csv", "network.bif", "report.html"}
    assert {path.name for path in Path("out").iterdir()} == written | {"graph.svg"}
    expected = evo_bn.learn("asia.csv", algorithm="hc")
    assert Result.load("out").arcs == expected.arcs
    assert f"{expected.score:,.2f}" in shown.out and "The search stopped because" in shown.out
    assert "Wrote" in shown.err and "\x1b" not in shown.err


def test_demo_compares_with_the_truth(run):
    assert "Hamming distance" in run("demo --algorithm hc --rows 500 --out out").out
    assert "edge deleted" in Path("out/report.html").read_text()


def test_every_flag_is_a_setting():
    assert {flag.setting for flag in flags.ALL} <= {*Run.model_fields, *Preparation.model_fields}


def test_flags_override_the_file_and_set_overrides_both(run):
    text = 'seed = 5\nmax_parents = 1\n[score]\nname = "bdeu"\ness = 4\n'
    text += '[algorithm]\nname = "ep"\npopulation = 4\n'
    Path("run.toml").write_text(text, "utf-8-sig")
    run(f"{LEARN} --config run.toml --score bdeu --seed 6 --max-parents 2 --set max_parents=3")
    settings = Result.load("out").settings
    assert (settings["seed"], settings["max_parents"], settings["score"]["ess"]) == (6, 3, 4)
    assert settings["algorithm"]["name"] == "hc"


def test_the_stored_command_repeats_the_run(run):
    table = pd.read_csv("asia.csv").rename(columns={"xray": "x, 'ray'"}).assign(age=lambda t: t.index % 70)
    table.to_csv("asia.csv", index=False)
    Path("start.csv").write_text("From;To\nlung;either\n")
    run(
        f'{LEARN} --set score=bdeu --set score.ess=3 --require "asia -> tub" --forbid "smoke->lung" --header '
        """--tier asia,smoke --tier "dysp,\\"x, 'ray'\\"" --start start.csv --bins age=18,65"""
        " --exclude bronc"
    )
    first = Result.load("out")
    assert ("asia", "tub") in first.arcs and ("smoke", "lung") not in first.arcs
    assert len(first.states["age"]) == 3 and "bronc" not in first.nodes
    assert first.settings["tiers"] == [["asia", "smoke"], ["dysp", "x, 'ray'"]]
    run(first.command.removeprefix("evo-bn"))
    again = Result.load("out-again")
    assert (again.settings, again.arcs) == (first.settings, first.arcs)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("learn absent.csv --out out --algorithm hc", "absent.csv"),
        ("learn asia.csv --out asia.csv", "Cannot write to the folder"),
        ("learn asia.csv --out asia.csv/below", "Cannot write to the folder"),
        ("learn dag.csv --out . --overwrite", "would replace the table"),
        (f"{LEARN} --score bdeuu", "Did you mean 'bdeu'"),
        (f"{LEARN} --require smoke", "from->to"),
        (f"{LEARN} --require 'smok->lung'", "Did you mean 'smoke'"),
        (f"{LEARN} --set sead=1", "Did you mean 'seed'"),
        (f"{LEARN} --set score.sse=1", "sse"),
        (f"{LEARN} --set data=1", "no setting"),
        (f"{LEARN} --set progress=1", "no setting"),
        (f"{LEARN} --set callbacks=3", "callbacks"),
        (f"{LEARN} --config absent.toml", "absent.toml"),
        (f"{LEARN} --config asia.csv", "line 1"),
        (f"{LEARN} --plugin absent.py", "absent.py"),
        (f"{LEARN} --start asia.csv", "'from' and 'to'"),
        ("resume out", "no checkpoint"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(run, line, message):
    shown = run(line, status=2)
    assert message in shown.err and shown.err.count("\n") == 1 and not shown.out
    assert [path.name for path in Path().iterdir()] == ["asia.csv"]


def test_a_settings_file_cannot_choose_a_scheduler(tmp_path):
    (tmp_path / "run.toml").write_text('backend = "inproc://nowhere"')
    with pytest.raises(evo_bn.InputError, match="--backend"):
        gather({}, tmp_path / "run.toml", {}, None)


def test_a_folder_with_results_is_refused_before_the_table_is_read(run):
    run(LEARN)
    assert "already holds" in run("learn absent.csv --out out", status=2).err
    run(f"{LEARN} --seed 2 --overwrite")
    assert Result.load("out").settings["seed"] == 2


def test_a_plug_in_adds_a_score_and_its_faults_are_located(run):
    source = 'import evo_bn\n@evo_bn.register("score", "plugged")\ndef score(family):\n    return {}\n'
    Path("operator.py").write_text(source.format("len(family.parents)"))
    run(f"{LEARN} --plugin operator.py --score plugged --max-parents 1")
    assert Result.load("out").score == 7
    Path("faulty.py").write_text(source.format("1 / 0"))
    shown = run(f"{LEARN} --overwrite --plugin faulty.py --score plugged", status=2)
    assert "faulty.py failed at line 4. ZeroDivisionError" in shown.err


def test_ctrl_c_writes_the_best_so_far_and_resume_finishes(run):
    @evo_bn.register("callback", "ctrl_c")
    def ctrl_c(row):
        if row["generation"] == 2:
            signal.raise_signal(signal.SIGINT)

    line = "learn asia.csv --algorithm ep --set algorithm.generations=8 --set algorithm.population=6"
    run(f"""{line} --out out --set 'callbacks=["ctrl_c"]'""", status=130)
    assert Result.load("out").stop_reason == "interrupted"
    assert "evo-bn resume" in run(f"{line} --out out", status=2).err
    run("resume out")
    run(Result.load("out").command.removeprefix("evo-bn"))
    resumed, whole = Result.load("out"), Result.load("out-again")
    assert (resumed.arcs, resumed.stop_reason, len(resumed.history)) == (whole.arcs, "generations", 9)


@pytest.mark.parametrize("step", ["evo_bn.Network.save", "evo_bn.write_report"])
def test_a_full_disk_keeps_the_checkpoint_until_all_is_written(run, monkeypatch, step):
    def full(*_, **__):
        with atomic("any"):
            raise OSError(errno.ENOSPC, "No space left on device")

    line = "learn asia.csv --algorithm ep --set algorithm.generations=8 --set algorithm.population=6"
    with monkeypatch.context() as patch:
        patch.setattr(step, full)
        for attempt in (f"{line} --out out --checkpoint-interval 0", "resume out"):
            shown = run(attempt, status=2)
            assert "No space left" in shown.err and "evo-bn resume out" in shown.err
    run("resume out")
    run(f"{line} --out whole")
    assert Result.load("out").arcs == Result.load("whole").arcs
    assert {path.name for path in Path("out").iterdir()} == {path.name for path in Path("whole").iterdir()}


def test_a_bootstrap_tells_how_far_it_is(run, monkeypatch):
    lines = [line for line in run(f"{LEARN} --bootstrap 20").err.splitlines() if "are done" in line]
    assert lines == [f"{done} of 20 bootstrap runs are done." for done in range(0, 21, 2)]
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "3 of 3 bootstrap runs" in run(f"{LEARN} --bootstrap 3 --overwrite").err.rpartition("✓")[2]


def test_names_reach_the_terminal_as_text(run):
    pd.read_csv("asia.csv").rename(columns={"lung": "[/bold]", "smoke": "\x1b[2J"}).to_parquet("odd.parquet")
    shown = run("learn odd.parquet --out out --algorithm hc")
    assert "[/bold]" in shown.out and "\\x1b[2J" in shown.out


def test_the_display_completes_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with search_progress() as ((show,), _):
        show({"generation": 3, "best": -1234.5})
    last = capsys.readouterr().err.rpartition("✓")[2]
    assert "Generation 3, best score -1,234.50" in last


def test_compiling_is_announced_once_and_then_counted(capsys):
    with compile_notice():
        for _ in range(7):
            with COMPILING.kernel():
                pass
    assert capsys.readouterr().err.splitlines() == [NOTICE, "Compiling kernel 6."]


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "evo_bn", "learn", "--help"]
    environment = os.environ | {"PYTHONPATH": str(Path(evo_bn.__file__).parents[1])}
    shown = subprocess.run(command, capture_output=True, text=True, check=True, env=environment)
    imported = {line.rpartition("|")[2].strip() for line in shown.stderr.splitlines()}
    assert "--require" in shown.stdout and "typer" in imported
    assert not imported & {"numpy", "pandas", "numba", "jinja2"}
