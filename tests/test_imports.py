"""Imports run one way, and the command line starts without the heavy libraries."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import evo_bn

ROOT = Path(__file__).parents[1]
# A part may import itself and the layers before its own.
LAYERS = [
    "__init__ errors",
    "files settings versions",
    "kernels",
    "registry counting parallel",
    "data graph",
    "drawing network",
    "scores",
    "operators",
    "search",
    "uncertainty results",
    "pipeline",
    "api plugins",
    "estimators report",
    "studies",
    "cli",
    "__main__",
]
LEVELS = {part: level for level, layer in enumerate(LAYERS) for part in layer.split()}
PARTS = sorted(path for path in (ROOT / "evo_bn").glob("[!.]*") if path.stem not in ("__pycache__", "py"))
PARTS += [ROOT / "operators"]


def names_used(source):
    """The dotted names that a file imports, anywhere in it, or takes from `evo_bn`."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import():
                yield from (alias.name for alias in node.names)
            case ast.ImportFrom():
                assert node.level == 0, "The kernel cache follows only absolute imports."
                yield from (f"{node.module}.{alias.name}" for alias in node.names)
            case ast.Attribute(value=ast.Name(id="evo_bn")):
                yield f"evo_bn.{node.attr}"


def parts_used(file):
    names = names_used(file.read_text(encoding="utf-8"))
    members = {name.split(".")[1] for name in names if name.startswith("evo_bn.")}
    return {evo_bn._HOMES.get(member, member).split(".")[0] for member in members - {"__version__"}}


@pytest.mark.parametrize("part", PARTS, ids=lambda path: path.stem)
def test_imports_run_one_way(part):
    allowed = {part.stem, *(other for other, level in LEVELS.items() if level < LEVELS[part.stem])}
    files = [part] if part.is_file() else part.resolve().rglob("*.py")
    assert [(file.name, used) for file in files for used in parts_used(file) - allowed] == []


def test_the_command_line_starts_without_heavy_libraries():
    code = "import sys, evo_bn.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert not {"numpy", "pandas", "numba", "pydantic"} & set(loaded)
