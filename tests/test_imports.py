"""Imports run one way, and the command line starts without the heavy libraries."""

import ast
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

ROOT = Path(__file__).parents[1]
# A part may import itself and the layers before its own.
LAYERS = [
    "__init__ errors",
    "files settings special versions",
    "kernels",
    "registry counting parallel",
    "data graph",
    "drawing network",
    "scores",
    "operators",
    "search",
    "uncertainty results",
    "pipeline",
    "score_files",
    "api plugins",
    "ahead estimators report",
    "studies",
    "cli",
    "__main__",
]
LEVELS = {part: level for level, layer in enumerate(LAYERS) for part in layer.split()}
FILES = {
    ".".join(("evo_bn", *file.relative_to(ROOT).with_suffix("").parts))
    .replace("evo_bn.evo_bn", "evo_bn")
    .removesuffix(".__init__"): file
    for folder in ("evo_bn", "operators")
    for file in sorted((ROOT / folder).rglob("*.py"))
}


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


HOMES = {name.rpartition(".")[2]: name for name in names_used(FILES["evo_bn"].read_text(encoding="utf-8"))}


def module_of(name):
    name = HOMES.get(name.split(".")[1], name)
    while name not in FILES:
        name = name.rpartition(".")[0]
    return name


def part_of(module):
    return [*module.split("."), "__init__"][1]


@pytest.fixture(scope="module")
def imports():
    """An arc for every import between two files, also a lazy one. Public names count where used."""
    return nx.DiGraph(
        (module, module_of(name))
        for module, file in FILES.items()
        if module != "evo_bn"
        for name in names_used(file.read_text(encoding="utf-8"))
        if name.startswith("evo_bn.") and name != "evo_bn.__version__"
    )


def test_imports_run_one_way_between_folders(imports):
    crossing = [(user, used) for user, used in imports.edges if part_of(user) != part_of(used)]
    assert len(crossing) > 100
    assert [(user, used) for user, used in crossing if LEVELS[part_of(used)] >= LEVELS[part_of(user)]] == []


def test_no_files_import_each_other_in_a_circle(imports):
    assert [sorted(files) for files in nx.strongly_connected_components(imports) if len(files) > 1] == []


def test_the_command_line_starts_without_heavy_libraries():
    code = "import sys, evo_bn.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert not {"numpy", "pandas", "numba", "pydantic"} & set(loaded)


def test_what_the_command_line_puts_off_still_works():
    code = """
import contextlib, sys, evo_bn.cli
with contextlib.suppress(SystemExit):
    evo_bn.cli.main(["--version"])
from deap.tools import indicator
print("moocore._moocore" in sys.modules, indicator.moocore.hypervolume([[1, 1]], ref=[3, 4]))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split()[-2:] == ["False", "6.0"]
