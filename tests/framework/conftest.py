import pytest

import evo_bn
from evo_bn.search.workers.workers import Workers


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
    monkeypatch.setattr("evo_bn.search.entries._TASK_SECONDS", 1e-12)
