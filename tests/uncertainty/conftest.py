import types

import pytest

from evo_bn.kernels.compiling import COMPILING
from evo_bn.search.monitor import Monitor


@pytest.fixture
def clock(monkeypatch):
    """Time that passes by a second with each row of any history, and not otherwise."""
    now, record, start = types.SimpleNamespace(seconds=0), Monitor.record, Monitor.__init__

    def tick(*given, **columns):
        now.seconds += 1
        record(*given, **columns)

    monkeypatch.setattr(Monitor, "record", tick)
    monkeypatch.setattr(Monitor, "__init__", lambda *a, **k: start(*a, **{"started": now.seconds} | k))
    monkeypatch.setattr(Monitor, "seconds", property(lambda self: now.seconds - self.started))
    for module in ("search.monitor", "uncertainty.bootstrap", "operators.core.turn"):
        monkeypatch.setattr(f"evo_bn.{module}.time", types.SimpleNamespace(time=lambda: now.seconds))
    # What was compiled by the real clock must not move a deadline by this one.
    monkeypatch.setattr(type(COMPILING), "seconds_after", lambda *given: 0)
    return now
