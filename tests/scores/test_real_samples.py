"""The default score on rows that repeat, carry weights, come in groups, or come from experiments."""

import numpy as np
import pandas as pd
import pytest

import evo_bn

PLANTED = {frozenset(("x0", "x1")), frozenset(("x2", "x3"))}
SHAPES = pytest.mark.parametrize(("rows", "states"), [(2000, 3), (1500, 2), (6000, 5), (2000, None)])


def planted(rows, states, seed=0):
    """Twenty columns, independent but for two pairs. Numbers if `states` is None."""
    rng = np.random.default_rng(seed)
    cells = rng.choice(list("abcde")[:states], (rows, 20)) if states else rng.standard_normal((rows, 20))
    cells[:, [1, 3]] = np.where(rng.random((rows, 2)) < 0.5, cells[:, [0, 2]], cells[:, [1, 3]])
    return pd.DataFrame(cells).add_prefix("x")


def edges(frame, **settings):
    return set(map(frozenset, evo_bn.learn(frame, algorithm="hc", **settings).arcs))


@SHAPES
@pytest.mark.parametrize("copied", [[0.3], [1, 1]])
def test_stray_repeats_are_no_evidence(rows, states, copied):
    frame = planted(rows, states)
    assert edges(pd.concat([frame, *(frame[: int(share * rows)] for share in copied)])) == PLANTED


def test_a_small_table_repeated_many_times_is_no_evidence():
    assert edges(pd.concat([planted(300, 3)] * 30)) == edges(planted(300, 3)) >= PLANTED


def test_one_row_entered_many_times_is_no_evidence():
    frame = planted(2000, 3)
    assert edges(frame.take([*range(2000), *[0] * 200])) == PLANTED


def test_counts_and_tables_of_few_possible_rows_keep_their_repeats():
    counted = evo_bn.Dataset(planted(200, 3).assign(n=5), counts="n")
    tables = [evo_bn.Dataset(evo_bn.Network.load(name).sample(5000, seed=1)) for name in ("asia", "alarm")]
    for dataset in (counted, *tables):
        assert evo_bn.EMIT().evidence(dataset) is dataset


@SHAPES
def test_a_heavy_stratum_makes_no_edges(rows, states):
    heavy = np.arange(2 * rows) % 50 == 0
    frame = planted(2 * rows, states).assign(stratum=np.where(heavy, "small", "large"), w=1 + 19.0 * heavy)
    assert edges(frame, weights="w") == PLANTED


@SHAPES
def test_what_is_fixed_for_a_patient_counts_once(rows, states):
    frame, patients = planted(rows, states), np.arange(rows) // 6
    fixed = frame.columns[2:14]
    frame[fixed] = frame[fixed].to_numpy()[patients]
    assert edges(frame.assign(patient_id=patients)) == PLANTED


def test_the_level_rises_with_the_edges_and_is_stated():
    results = [
        evo_bn.learn(frame, algorithm="hc") for frame in (planted(300, 3), planted(300, 3).iloc[:, 4:])
    ]
    with_edges, without = (evo_bn.EMIT().on(result.dataset).level for result in results)
    assert with_edges * 190 == pytest.approx(4 * without * 120)
    assert any(f"level {with_edges:.2g}" in note for note in results[0].notes)


def test_pc_states_no_level_of_the_score():
    assert not [note for note in evo_bn.learn(planted(300, 3), algorithm="pc").notes if "level" in note]


def test_marks_gets_most_of_the_textbook_graph(shared):
    textbook = [("MECH", "VECT"), ("ANL", "STAT"), *(("ALG", x) for x in ("MECH", "VECT", "ANL", "STAT"))]
    found = edges(shared / "tables/marks.csv")
    assert found <= set(map(frozenset, textbook)) and len(found) >= 5


@pytest.mark.parametrize("score", ["emit", "bic_g"])
def test_an_experiment_settles_the_directions_of_a_chain(score):
    rng = np.random.default_rng(0)
    a, b, c = rng.standard_normal((3, 1000))
    was_set = np.arange(1000) < 400
    b += a * ~was_set
    frame = pd.DataFrame({"c": c + b, "b": b, "a": a, "set": np.where(was_set, "b", "")})
    assert set(evo_bn.learn(frame, interventions="set", score=score).cpdag.arcs) == {("a", "b"), ("b", "c")}


def test_a_row_leaves_only_the_family_of_the_variable_that_was_set():
    frame = planted(300, 3)[["x0", "x1"]].assign(set=np.resize(["", "x1", ""], 300))

    def score(rows, columns, arcs):
        return evo_bn.score(frame[rows][columns], arcs, score="bdeu")

    free = frame.set == ""
    expected = (
        score(free, ["x0", "x1"], [("x0", "x1")]) - score(free, ["x0"], []) + score(slice(None), ["x0"], [])
    )
    assert evo_bn.score(frame, [("x0", "x1")], score="bdeu", interventions="set") == pytest.approx(expected)
