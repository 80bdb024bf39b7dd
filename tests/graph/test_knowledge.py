import shlex
from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import evo_bn
from evo_bn.cli import main
from evo_bn.graph.encoding import Names
from evo_bn.graph.knowledge import build_constraints

NAMES = Names(["age", "sex", "q1", "q2", "why? [a]", "a*b", "ab"])
ARCS = [("asia", "tub"), ("smoke", "xray")]
TIERS = [["dysp", "xray"], ["either", "bronc"]]


@pytest.fixture(scope="module")
def patients():
    return evo_bn.Network.load("asia").sample(2000, seed=1)


def ruled_out(**knowledge):
    return set(permutations(NAMES.names, 2)) - set(NAMES.arcs(build_constraints(NAMES, **knowledge).allowed))


@pytest.mark.parametrize(
    ("knowledge", "expected"),
    [
        ({"forbidden": [("*", "age")]}, {(name, "age") for name in NAMES.names[1:]}),
        ({"forbidden": [("q*", "q*"), ("sex", "ab")]}, {("q1", "q2"), ("q2", "q1"), ("sex", "ab")}),
        ({"forbidden": [("a*b", "sex")]}, {("a*b", "sex")}),
        ({"forbidden": [("*? [a]", "sex")]}, {("why? [a]", "sex")}),
        (
            {"forbid_within": [["q*"], ["age", "ab"]]},
            {("q1", "q2"), ("q2", "q1"), ("age", "ab"), ("ab", "age")},
        ),
        (
            {"tiers": [["age"], ["q*"]], "forbid_within": "tiers"},
            {("q1", "q2"), ("q2", "q1"), ("q1", "age"), ("q2", "age")},
        ),
    ],
)
def test_what_is_ruled_out(knowledge, expected):
    assert ruled_out(**knowledge) == expected


def test_in_tiers_a_star_takes_the_rest():
    spelt_out = [["q2"], ["age", "sex", "why? [a]", "a*b", "ab"], ["q1"]]
    assert ruled_out(tiers=[["q2"], ["*"], ["q*"]]) == ruled_out(tiers=spelt_out)


def test_a_pattern_can_require():
    assert NAMES.arcs(build_constraints(NAMES, [("age", "q*")]).required) == (("age", "q1"), ("age", "q2"))


@pytest.mark.parametrize(
    ("knowledge", "message"),
    [
        ({"forbidden": [("z*", "age")]}, "No variable matches 'z\\*'"),
        ({"forbidden": [("*", "agee")]}, "Did you mean 'age'"),
        ({"forbidden": [("*", "age")], "required": [("sex", "age")]}, "also forbidden: sex -> age"),
        ({"required": [("q*", "q*")]}, "cycle"),
        ({"tiers": [["q*"], ["*1"]]}, "'q1' is in two tiers"),
        ({"tiers": [["age"], ["age"]]}, "'age' is in two tiers"),
        ({"forbid_within": "tiers"}, "give the tiers"),
        ({"forbid_within": [["age"]]}, "'age' is alone"),
        ({"forbid_within": [["age", "sex"]], "required": [("age", "sex")]}, "forbid_within: age -> sex"),
    ],
)
def test_contradictions_and_typos_are_refused(knowledge, message):
    with pytest.raises(evo_bn.InputError, match=message):
        build_constraints(NAMES, **knowledge)


def test_python_flags_and_toml_agree(patients, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients.to_csv("t.csv", index=False)
    (tmp_path / "c.toml").write_text(
        'forbidden = [["*", "either"]]\ntiers = [["smoke", "bronc"], ["*"]]\n'
        'forbid_within = [["smoke", "bronc"]]'
    )
    main_flags = "--forbid '*->either' --tier smoke,bronc --tier '*' --forbid-within smoke,bronc"
    knowledge = {"forbidden": [("*", "either")], "tiers": [["smoke", "bronc"], ["*"]]}
    expected = evo_bn.learn("t.csv", algorithm="hc", forbid_within=[["smoke", "bronc"]], **knowledge)
    assert expected.dag.in_degree("either") == 0 < expected.dag.out_degree("either")
    assert not {("smoke", "bronc"), ("bronc", "smoke")} & set(expected.arcs)
    for out, flags in (("flags", main_flags), ("toml", "--config c.toml")):
        with pytest.raises(SystemExit, match="0"):
            main(shlex.split(f"learn t.csv --algorithm hc --out {out} {flags}"))
        result = evo_bn.Result.load(out)
        assert (result.arcs, result.settings) == (expected.arcs, expected.settings)
        assert "--forbid-within smoke,bronc" in result.command


def matrix(arcs):
    names = sorted({name for arc in arcs for name in arc})
    return pd.DataFrame([[(a, b) in arcs for b in names[::-1]] for a in names], names, names[::-1])


@pytest.mark.parametrize("setting", ["required", "forbidden", "start"])
@pytest.mark.parametrize(
    "arcs",
    [
        nx.DiGraph(ARCS),
        np.array(ARCS),
        list(np.array(ARCS)),
        pd.Series(ARCS),
        pd.DataFrame(ARCS),
        pd.DataFrame(ARCS, columns=["From", "To"]).assign(note="x")[["To", "note", "From"]],
        matrix(ARCS),
        matrix(ARCS).astype(float),
    ],
    ids=["graph", "array", "arrays", "series", "frame", "headed", "flags", "numbers"],
)
def test_arcs_come_in_frames_and_arrays(patients, setting, arcs):
    given, plain = (evo_bn.learn(patients, algorithm="hc", **{setting: form}) for form in (arcs, ARCS))
    assert (given.settings, given.arcs) == (plain.settings, plain.arcs)


@pytest.mark.parametrize(
    "tiers",
    [
        np.array(TIERS),
        [pd.Index(tier) for tier in TIERS],
        pd.Series(TIERS),
        pd.DataFrame([[*TIERS[0], None], [*TIERS[1], None]]),
        pd.DataFrame({"early": TIERS[0], "late": TIERS[1]}),
        pd.Series({"either": 10, "dysp": 2, "xray": 2, "bronc": 10, "asia": None}),
        pd.DataFrame({"Tier": [2, 1, 1, 2], "variable": ["either", "dysp", "xray", "bronc"]}),
    ],
    ids=["array", "indexes", "series", "rows", "columns", "numbers", "numbered"],
)
def test_tiers_come_in_frames_and_arrays(patients, tiers):
    assert evo_bn.learn(patients, algorithm="hc", tiers=tiers).settings["tiers"] == TIERS


def test_columns_named_by_numbers_and_empty_containers(patients):
    codes = patients.apply(lambda column: column.cat.codes).set_axis(range(8), axis=1)
    result = evo_bn.learn(
        codes, algorithm="hc", required=np.array([[0, 1], [2, 7]]), forbidden=pd.DataFrame()
    )
    assert {(0, 1), (2, 7)} <= set(result.arcs) and result.settings["required"] == [[0, 1], [2, 7]]


@pytest.mark.parametrize(
    ("knowledge", "message"),
    [
        ({"required": np.eye(8)}, "as a DataFrame"),
        ({"required": matrix(ARCS) * 0.5}, "only 0 and 1"),
        ({"required": pd.DataFrame([["asia", "tub", "x"]])}, "'from' and 'to'"),
        ({"required": pd.DataFrame([["asia", None]])}, "only one end"),
        ({"required": pd.DataFrame({"from": ["asia"], "to": ["tub"], "kind": ["link"]})}, "has links"),
        ({"tiers": pd.Series({"asia": "first", "tub": "after"})}, "as a number"),
    ],
)
def test_containers_that_could_be_misread_are_refused(patients, knowledge, message):
    with pytest.raises(evo_bn.InputError, match=message):
        evo_bn.learn(patients, **knowledge)
