import gc

import pytest

import evo_bn
from evo_bn.scores.engine.cache import Cache

SHORT = {"algorithm": {"name": "memetic", "generations": 2}}


def live_caches():
    return sum(type(thing) is Cache for thing in gc.get_objects())


@pytest.mark.parametrize(
    "settings",
    [
        {"algorithm": "hc"},
        {"algorithm": {"name": "ep", "generations": 2}},
        SHORT,
        SHORT | {"islands": 2},
        SHORT | {"bootstrap": 3},
    ],
)
def test_a_run_frees_its_score_cache_without_the_garbage_collector(settings):
    data = evo_bn.Dataset(evo_bn.Network.load("asia").sample(200, seed=1))
    evo_bn.learn(data, **settings)  # Compiling leaves garbage of its own.
    gc.collect()
    gc.disable()
    try:
        before = live_caches()
        evo_bn.learn(data, **settings)
        assert live_caches() == before
    finally:
        gc.enable()
