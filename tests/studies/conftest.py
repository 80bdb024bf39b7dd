import pytest

import evo_bn
from evo_bn.studies.arms import arms_of
from evo_bn.studies.cells import cells_of
from evo_bn.studies.design import read_study


@pytest.fixture
def written(tmp_path):
    def write(text):
        (path := tmp_path / "study.toml").write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture
def planned(written, tmp_path):
    """The cells of a study."""

    def plan(text, quick=False):
        design = read_study(written(text), quick)
        return cells_of(design, arms_of(design), tmp_path)

    return plan


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing takes longer than a small study does."""
    monkeypatch.setattr("evo_bn.studies.output.writing.plots", lambda *_: ())


@pytest.fixture
def run(written, tmp_path, undrawn):
    return lambda text, out="out", **given: evo_bn.study(written(text), tmp_path / out, **given)
