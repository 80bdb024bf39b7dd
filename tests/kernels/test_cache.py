"""The disk cache, on a copy of the package whose files each test may edit."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

from evo_bn.kernels.cache import source_key

ROOT = Path(__file__).parents[2]
FILES = {
    "evo_bn/far.py": "STEP = 1\n",
    "evo_bn/passing/__init__.py": "lazy from evo_bn.far import STEP\n",
    "evo_bn/unrelated.py": "STEP = 1\n",
    "operators/stepping.py": (
        "from evo_bn.kernels.jit import helper\nfrom evo_bn.passing import (\n    STEP,\n)\n"
        "@helper\ndef step(x):\n    return x + STEP\n"
    ),
    "evo_bn/near.py": (
        "from evo_bn.kernels.jit import kernel\nfrom evo_bn.operators import stepping\n"
        "@kernel\ndef go(x):\n    return stepping.step(x)\n"
    ),
}
KEY = "from evo_bn.kernels.cache import *; print(source_key(Path('evo_bn/near.py').absolute()))"
RUN = "from evo_bn.near import go; print(go(1), 'loaded' if go.stats.cache_hits else 'compiled')"

compiles = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled with the JIT off")


@pytest.fixture
def python(tmp_path):
    for folder in ("evo_bn", "operators"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    def run(code, **variables):
        own = {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command, environment = [sys.executable, "-B", "-c", code], os.environ | own | variables
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    return run


@compiles
def test_an_edit_behind_a_helper_and_a_re_export_compiles_again(python, tmp_path):
    assert python(RUN) == "2 compiled"
    (tmp_path / "evo_bn/unrelated.py").write_text("STEP = 5\n")
    assert python(RUN) == "2 loaded"
    (tmp_path / "evo_bn/far.py").write_text("STEP = 5\n")
    assert python(RUN) == "6 compiled"


@compiles
def test_a_new_kernel_can_call_one_from_the_cache(python, tmp_path):
    python(RUN)
    (tmp_path / "evo_bn/outer.py").write_text(
        "from evo_bn.kernels.jit import kernel\nfrom evo_bn.near import go\n"
        "@kernel\ndef twice(x):\n    return go(go(x))\n"
    )
    run = "from evo_bn.outer import *; print(twice(1), len(go.stats.cache_hits), len(twice.stats.cache_hits))"
    assert [python(run), python(run)] == ["3 1 0", "3 0 1"]


def test_the_key_follows_operators_as_a_wheel_installs_them(python, tmp_path):
    (tmp_path / "evo_bn/operators.py").unlink()
    shutil.move(tmp_path / "operators", tmp_path / "evo_bn")
    before = python(KEY)
    (tmp_path / "evo_bn/far.py").write_text("STEP = 5\n")
    assert python(KEY) != before


def test_the_key_of_a_kernel_outside_the_package_covers_its_own_file(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.py").write_text(f"from evo_bn.kernels.jit import kernel\n{name} = 1\n")
    assert source_key(tmp_path / "a.py") != source_key(tmp_path / "b.py")


@compiles
def test_a_damaged_file_is_compiled_again_and_mended(python, tmp_path):
    python(RUN)
    (file,) = (tmp_path / "cache").glob("*/*")
    whole = file.read_bytes()
    for damaged in (b"", whole[:1000] + bytes(64) + whole[1064:]):
        file.write_bytes(damaged)
        assert python(RUN) == "2 compiled"
    assert python(RUN) == "2 loaded"


@compiles
def test_processors_with_other_features_share_a_folder_but_no_code(python):
    assert python(RUN, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="") == "2 compiled"
    assert python(RUN, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="+fp16,+sse2") == "2 compiled"
    assert python(RUN, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="") == "2 loaded"
