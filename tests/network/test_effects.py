import json

import numpy as np
import pandas as pd
import pytest
from network.builders import full_joint, random_network
from scipy import stats

import evo_bn
from evo_bn import InputError, Result
from evo_bn.cli import main


def learned(rows, **settings):
    return evo_bn.learn(rows, algorithm="hc", **settings)


def least_squares(rows, outcome, regressors):
    """The first regressor's slope and the ends of its interval."""
    design = np.column_stack([rows[regressors], np.ones(len(rows))]).astype(float)
    slopes, (squares,), *_ = np.linalg.lstsq(design, rows[outcome])
    spare = len(rows) - design.shape[1]
    error = np.sqrt(squares / spare * np.linalg.inv(design.T @ design)[0, 0])
    return slopes[0], *stats.t(spare, slopes[0], error).interval(0.95)


@pytest.fixture(scope="module")
def confounded():
    rng = np.random.default_rng(0)
    z, other = rng.normal(size=(2, 1000))
    x = z + rng.normal(size=1000)
    m = x + rng.normal(size=1000)
    rows = pd.DataFrame({"z": z, "other": other, "x": x, "m": m, "y": 2 * m - 3 * z + rng.normal(size=1000)})
    arcs = [("z", "x"), ("x", "m"), ("m", "y"), ("z", "y")]
    return rows, learned(
        rows,
        tiers=[["z", "other"], ["x"], ["m"], ["y"]],
        required=arcs,
        max_parents=2,
        forbidden=[("*", "other"), ("other", "*"), ("z", "m")],
    )


def test_a_linear_effect_is_that_of_least_squares(confounded):
    rows, result = confounded
    (found,) = result.effect("x", "y").itertuples()
    expected = least_squares(rows, "y", ["x", "z", "other"])
    assert found.adjusted_for == ("z", "other") and found.estimate == pytest.approx(expected[0], abs=0.01)
    assert (found.low, found.high) == pytest.approx(expected[1:], abs=0.01)
    assert result.effect("x", "y", values=(1, -2)).estimate[0] == pytest.approx(-3 * found.estimate)


def test_no_path_gives_0_within_what_the_data_leave_open(confounded):
    _, result = confounded
    assert result.effect("y", "x").loc[0, ["estimate", "low", "high"]].tolist() == [0, 0, 0]
    (found,) = result.effect("other", "y").itertuples()
    assert -0.3 < found.low < found.estimate == 0 < found.high < 0.3


def test_a_saved_result_gives_the_same_effect(confounded, tmp_path, capsys):
    _, result = confounded
    result.save(tmp_path)
    pd.testing.assert_frame_equal(Result.load(tmp_path).effect("x", "y"), result.effect("x", "y"))
    with pytest.raises(SystemExit, match="0"):
        main(["effect", str(tmp_path), "x", "y"])
    assert f"{result.effect('x', 'y').low[0]:.4g}" in capsys.readouterr().out
    record = json.loads((tmp_path / "result.json").read_text())
    record["moments"]["products"].pop()
    (tmp_path / "result.json").write_text(json.dumps(record))
    with pytest.raises(InputError, match="moments"):
        Result.load(tmp_path)


def test_open_directions_give_each_possibility(confounded):
    rows = confounded[0][["z", "x", "y"]]
    found = learned(rows, score="aic", start=[("z", "x"), ("z", "y"), ("x", "y")]).effect("x", "y")
    assert found.adjusted_for.tolist()[:2] == [(), ("z",)] and len(found) == 3
    expected = [least_squares(rows, "y", regressors)[0] for regressors in (["x"], ["x", "z"])]
    np.testing.assert_allclose(found.estimate, [*expected, 0], atol=0.01)
    assert set(found.assuming[1]) == {("z", "x"), ("x", "y")} and ("y", "x") in found.assuming[2]


def test_a_discrete_effect_follows_interactions():
    rng = np.random.default_rng(0)
    z = rng.random(5000) < 0.3
    x = rng.random(5000) < np.where(z, 0.5, 0.05)
    y = rng.random(5000) < 0.1 + 0.2 * z + 0.6 * z * x
    rows = pd.DataFrame({"z": z, "x": np.where(x, "yes", "no"), "y": y})
    result = learned(rows, tiers=[["z"], ["x"], ["y"]])
    (found,) = result.effect("x", "y").itertuples()
    by_query = [result.network.query("y", do={"x": state})[True] for state in ("no", "yes")]
    assert (found.change, found.outcome) == ("no to yes", "P(y=True)") and found.low < 0.18 < found.high
    assert found.estimate == pytest.approx(by_query[1] - by_query[0], abs=0.01)


def test_repeated_visits_widen_the_interval(confounded):
    _, result = confounded
    repeated = result.dataset.take(np.arange(1000).repeat(4))
    settings = {key: result.settings[key] for key in ("tiers", "required", "forbidden", "max_parents")}
    again = learned(repeated.replace(groups=np.arange(1000).repeat(4)), **settings)
    np.testing.assert_allclose(
        again.effect("x", "y")[["low", "high"]], result.effect("x", "y")[["low", "high"]], atol=0.01
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("x", "x"), "different"),
        (("x", "why"), "Unknown"),
        (("x", "y", [1]), "two values"),
        (("x", "y", None, 95), "level"),
        (("x", "y", "ab"), "two values"),
        (("x", "y", ("a", 1)), "numeric"),
    ],
)
def test_bad_effects(confounded, arguments, message):
    with pytest.raises(InputError, match=message):
        confounded[1].effect(*arguments)


def test_quitting_smoking_adds_weight(shared):
    rows = pd.read_csv(shared / "tables/nhefs13.csv")
    tiers = [list(rows)[:3], list(rows)[3:10], ["qsmk"], ["wt82_71"], ["death"]]
    (found,) = learned(rows, tiers=tiers).effect("qsmk", "wt82_71").itertuples()
    assert 0 < found.low < 3.4 < found.high


def test_importance_is_the_mutual_information(confounded):
    network = random_network(2)
    joint, bits = full_joint(network), network.importance("v0")
    for other in range(1, 7):
        pair = np.einsum(joint, range(7), [0, other])
        expected = stats.entropy(pair.ravel(), np.outer(pair.sum(1), pair.sum(0)).ravel(), base=2)
        assert bits[f"v{other}"] == pytest.approx(expected, abs=1e-12)
    rows, result = confounded
    expected = -np.log2(1 - rows.corr()["x"][["m", "z", "y"]] ** 2) / 2
    assert result.importance("x").to_dict() == pytest.approx({**expected, "other": 0}, abs=0.04)
    assert list(result.importance("x").index) == ["m", "z", "y", "other"]


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("x=1..2", {"x": (1, 2)}),
        ("x=..-1.5", {"x": (None, -1.5)}),
        ("s=a,b", {"s": {"a", "b"}}),
        ("s=a:1,c:0.5", {"s": {"a": 1, "c": 0.5}}),
        ("s=d,e", {"s": "d,e"}),
    ],
)
def test_the_command_line_reads_vague_evidence_and_settings(confounded, tmp_path, capsys, text, given):
    rows = confounded[0].assign(s=lambda rows: pd.qcut(rows.x, 4, ["a", "b", "c", "d,e"]).astype(str))
    network = evo_bn.Network.fit(rows, [("x", "s"), ("x", "y"), ("z", "y")])
    network.save(tmp_path / "n.json")
    with pytest.raises(SystemExit, match="0"):
        main(["query", str(tmp_path / "n.json"), "y", "--given", text, "--do", "z=1"])
    assert f"Mean {network.query('y', given, do={'z': 1}).attrs['mean']:.6g}" in capsys.readouterr().err


def test_an_effect_that_the_graph_lacks_is_still_shown(confounded):
    rows = confounded[0][["z", "x"]]
    found = learned(rows, max_parents=0, tiers=[["z"], ["x"]]).effect("z", "x")
    assert found.estimate[0] == pytest.approx(least_squares(rows, "x", ["z"])[0])
    assert "too weak for arcs" in found.attrs["notes"][0]
