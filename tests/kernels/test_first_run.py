"""Compiling: outside the limits, ahead of time, and once however many processes need it."""

import gc
import pickle
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

import numba
import pytest

import evo_bn
from evo_bn import ahead
from evo_bn.cli import main
from evo_bn.kernels.compiling import COMPILING
from evo_bn.kernels.jit import kernel
from evo_bn.parallel import compilers
from evo_bn.search.monitor import Monitor

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled with the JIT off")
ROOT = Path(__file__).parents[2]


def test_the_clock_stands_still_while_compiling(monkeypatch):
    monitor = Monitor(time_limit=100)
    budget, hours = monitor.budget, [0]
    for name, clock in {"time": time.time, "perf_counter": time.perf_counter}.items():
        monkeypatch.setattr(time, name, lambda clock=clock: clock() + 3600 * hours[0])
    monkeypatch.setattr(COMPILING, "_spans", [])
    monkeypatch.setattr(COMPILING, "_state", COMPILING._state)
    with COMPILING.kernel(), COMPILING.kernel():
        hours[0] += 1
        assert not monitor.stopped() and not budget.ended(0)
    assert not monitor.stopped() and not budget.ended(0) and 0 <= monitor.seconds < 100
    hours[0] += 1
    assert monitor.stopped() and budget.ended(0) == "time_limit"


def test_a_kernel_that_fails_to_compile_holds_on_to_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    with pytest.raises(numba.TypingError):
        kernel(lambda x: x.absent)(1)
    assert gc.isenabled() and COMPILING._state[1] is None and not list(tmp_path.glob("*/*"))


def test_the_rehearsal_finds_the_types_that_real_searches_use():
    plan = [{}, {"algorithm": "hc", "numbers": True, "gaps": True}]
    code = "import pickle, sys, evo_bn.ahead as a; sys.stdout.buffer.write(pickle.dumps(a.scout(%r)))"
    found = pickle.loads(subprocess.check_output([sys.executable, "-c", code % plan], cwd=ROOT))
    for search in plan:
        ahead.rehearse(**search)
    assert {"advance", "mutate", "move_variables", "family_score"} <= {name for _, name, _ in found}
    unused = [
        name for home, name, given in found if given not in getattr(import_module(home), name).overloads
    ]
    assert unused == []


def test_others_start_only_once_there_is_something_to_compile(data, monkeypatch):
    def compile_something(row):
        with COMPILING.kernel():
            started.append(row["generation"])

    evo_bn.learn(data, algorithm="hc")
    started, real = [], compilers.compilers
    monkeypatch.setattr(compilers, "compilers", lambda *given: started.append(given) or real(0, None))
    evo_bn.learn(data, algorithm="hc", jobs=3)
    assert started == []
    evo_bn.learn(data, algorithm="hc", jobs=3, callbacks=[compile_something])
    assert started[:3] == [(2, [{"algorithm": "hc", "score": "emit", "numbers": False, "gaps": False}]), 0, 1]


def test_after_the_command_no_algorithm_has_to_compile(capsys):
    with pytest.raises(SystemExit) as ended:
        main(["compile", "--jobs", "2"])
    assert ended.value.code == 0, capsys.readouterr().err
    code = (
        "import evo_bn; from evo_bn.cli.progress import compile_notice\n"
        "table = evo_bn.Network.load('asia').sample(300, 1)\n"
        "with compile_notice():\n"
        "    for name in 'memetic', 'hc', 'ges', 'pc', 'exact': evo_bn.learn(table, algorithm=name)"
    )
    ran = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")


def test_the_command_refuses_a_cache_that_it_cannot_write(monkeypatch, capsys):
    monkeypatch.setenv("NUMBA_CACHE_DIR", f"{__file__}/below")
    with pytest.raises(SystemExit, match="2"):
        main(["compile"])
    assert "NUMBA_CACHE_DIR" in capsys.readouterr().err
