"""Each page's Python and shell examples run in order, as one script in a new folder."""

import re
import shlex
from pathlib import Path

import pytest

import evo_bn
from evo_bn.cli import main

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^```(python|sh)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def script_of(page):
    """The examples, on the lines where the page has them, so that a traceback points into the page."""
    text, script = page.read_text(encoding="utf-8"), ""
    for example in EXAMPLE.finditer(text):
        code = example[2] if example[1] == "python" else "".join(map(as_python, example[2].splitlines()))
        script += "\n" * (text.count("\n", 0, example.start(2)) - script.count("\n")) + code
    return script


def as_python(line):
    """Only our own program runs here. `.ci/run` installs it and runs the tests."""
    found = re.fullmatch(r"(?:uv run (?:--no-dev )?)?evo-bn (.*)", line)
    return f"run_command({shlex.split(found[1], comments=True)!r})\n" if found else "\n"


def run_command(words):
    for name in {"survey.csv"}.intersection(words):  # what the manual calls a reader's own table
        if not Path(name).exists():
            evo_bn.Network.load("asia").sample(200, seed=1).to_csv(name, index=False)
    with pytest.raises(SystemExit, match=r"^0$"):
        main(words)


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if script_of(page).strip()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_examples_run(page, tmp_path, monkeypatch, own_registries):
    monkeypatch.chdir(tmp_path)
    exec(compile(script_of(page), page, "exec"), {"__name__": "__main__", "run_command": run_command})
