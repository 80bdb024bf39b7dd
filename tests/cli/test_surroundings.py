"""Awkward machines. Each run is a new process, since the cache's folder is chosen on import."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import evo_bn

PACKAGE = Path(evo_bn.__file__).parent
COMPARE = "compare asia asia"  # compiles few kernels


def start(line, install=PACKAGE.parent, **variables):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    return subprocess.Popen(
        [sys.executable, "-B", "-m", "evo_bn", *line.split()],
        env=inherited | {"PYTHONPATH": str(install), **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def output(process):
    shown, _ = process.communicate()
    assert process.returncode == 0, shown
    return shown


@pytest.mark.usefixtures("run")
def test_a_read_only_install_and_home(tmp_path):
    install = tmp_path / "install"
    for folder in ("evo_bn", "operators"):
        shutil.copytree(
            PACKAGE.parent / folder, install / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    before = set(install.rglob("*"))
    # Permissions do not bind root, but nobody can make a folder below a file.
    home = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"), str(tmp_path / "asia.csv/home"))
    assert "Hamming distance: 0" in output(start(COMPARE, install, **home))
    output(start("learn asia.csv --out out --algorithm hc", install, NUMBA_DISABLE_JIT="1", **home))
    assert Path("out/report.html").is_file() and set(install.rglob("*")) == before


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled with the JIT off")
def test_two_first_runs_at_once_leave_a_cache_that_works(tmp_path):
    for process in [start(COMPARE, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2)]:
        assert "Hamming distance: 0" in output(process)
    later = output(start(COMPARE, NUMBA_CACHE_DIR=str(tmp_path)))
    assert "Hamming distance: 0" in later and "Compiling" not in later
