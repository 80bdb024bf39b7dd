import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

import evo_bn
from evo_bn.parallel.workers import Workers
from evo_bn.plugins import REGISTRIES

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")
os.environ["EVO_BN_JOBS"] = "1"  # Tests that want workers ask for them.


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


@pytest.fixture(scope="session")
def table():
    return evo_bn.Network.load("child").sample(500, seed=1)


@pytest.fixture(scope="session")
def data(table):
    return evo_bn.Dataset(table)


@pytest.fixture
def ep(data):
    """Runs a small `ep`. Keywords that are settings of `EP` go to it, and the rest to `learn`."""

    def run(**given):
        own = {name: given.pop(name) for name in list(given) if name in evo_bn.EP.model_fields}
        algorithm = {"name": "ep", "population": 12, "generations": 20} | own
        return evo_bn.learn(given.pop("data", data), algorithm=algorithm, **{"score": "bdeu"} | given)

    return run


@pytest.fixture
def eager(monkeypatch):
    """Sends even the smallest tasks to the workers."""
    monkeypatch.setattr(Workers, "_pays", lambda self, *_: self.jobs > 1)
    monkeypatch.setattr("evo_bn.search.evolution.entries._TASK_SECONDS", 1e-12)
