import signal
from pathlib import Path

import pytest
from hypothesis import settings

from evo_bn.search.plugins import REGISTRIES

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data beside the repository."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder


@pytest.fixture
def own_registries(monkeypatch):
    """Forgets the parts that the test registers."""
    for registry in REGISTRIES.values():
        monkeypatch.setattr(registry, "_entries", dict(registry._entries))


@pytest.fixture(scope="session", autouse=True)
def hear_ctrl_c():
    """A shell's background job inherits a deafness to Ctrl-C, which several tests press."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
