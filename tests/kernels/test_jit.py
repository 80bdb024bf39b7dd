"""Kernels under unusual conditions. Numba reads its settings on import, so each case is a new process."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import evo_bn

KERNELS = """
import numpy as np
from evo_bn.kernels.jit import helper, kernel
from evo_bn.kernels.primitives import address_of, call_kernel

@helper
def item(values, index):
    return values[index]

@kernel
def inner(values, index):
    return item(values, index)

@kernel
def outer(address, values, index):
    return call_kernel(address, values, index)

values = np.arange(3.0)
print(outer(address_of(inner, values, 0), values, 2))
"""


@pytest.fixture
def python(tmp_path):
    def run(code, **variables):
        (script := tmp_path / "script.py").write_text(code)
        own = {"PYTHONPATH": str(Path(__file__).parents[2]), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        environment = os.environ | own | variables
        return subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True)

    return run


def test_a_bounds_check_reaches_through_helpers_and_calls_by_address(python):
    ran = python(KERNELS + "outer(address_of(inner, values, 0), values, 3)", NUMBA_BOUNDSCHECK="1")
    assert ran.stdout == "2.0\n"
    assert "IndexError" in ran.stderr


def test_kernels_run_where_no_cache_can_be_made(python, tmp_path):
    (tmp_path / "cache").write_text("A file is in the way.")
    assert python(KERNELS).stdout == "2.0\n"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cache", "script.py"]


def test_a_search_gives_the_same_score_with_the_jit_off(python, tmp_path):
    evo_bn.Network.load("asia").sample(200, 1).to_csv(table := tmp_path / "asia.csv", index=False)
    code = f"import evo_bn; print(evo_bn.learn({str(table)!r}, algorithm='hc').score)"
    uncompiled = float(python(code, NUMBA_DISABLE_JIT="1").stdout)
    assert uncompiled == pytest.approx(evo_bn.learn(table, algorithm="hc").score)
