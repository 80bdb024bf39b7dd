import pytest

import evo_bn


def test_the_history_sums_the_islands_work(ep):
    result = ep(islands=3, migration_interval=6)
    history = result.history
    assert history["children"].tolist() == list(range(0, 3 * 12 * 21, 3 * 12))
    assert list(history) == list(ep().history)
    assert (result.stop_reason, result.score) == ("generations", history["best"].max())


def test_migrants_spread_the_best(ep):
    def frozen(toolbox):
        toolbox.register("mutate", lambda individual: (individual,))

    settings = {"islands": 3, "migration_interval": 2, "customise": frozen}
    joined, apart = ep(**settings).logbook[-1], ep(migrants=0, **settings).logbook[-1]
    assert apart["mean"] < apart["best"] == joined["best"] == pytest.approx(joined["mean"], abs=1e-9)


def test_limits_hold_for_the_islands_together(ep):
    endless = {"islands": 2, "generations": None}
    assert ep(max_children=120, **endless).logbook[-1]["children"] == 120
    first, target = (ep(islands=2).logbook[at] for at in (0, -1))
    for reason, value in [
        ("max_local_scores", first["local_scores"] + 1000),
        ("target_score", target["best"]),
        ("time_limit", 1e-9),
        ("stagnation", 5),
    ]:
        result = ep(**endless, **{reason: value})
        assert result.stop_reason == reason
        if reason == "max_local_scores":
            assert value <= result.logbook[-1]["local_scores"] < value + 200


def test_a_baseline_has_no_islands(data):
    with pytest.raises(evo_bn.InputError, match="Only the evolutionary"):
        evo_bn.learn(data, algorithm="hc", islands=2)
