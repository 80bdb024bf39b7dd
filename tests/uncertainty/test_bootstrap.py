import signal

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evo_bn
from evo_bn.graph.pdag import class_of
from evo_bn.parallel.workers import Workers
from evo_bn.search.settings import Run
from evo_bn.uncertainty import averaging
from evo_bn.uncertainty.averaging import Votes
from evo_bn.uncertainty.bootstrap import resample


@pytest.fixture(scope="module")
def asia():
    return evo_bn.Dataset(evo_bn.Network.load("asia").sample(2000, seed=1))


def strengths(result):
    return {frozenset(row[:2]): row[2] for row in result.strength_rows}


def independent(states, rows, columns=6):
    return pd.DataFrame(np.random.default_rng(states).integers(0, states, (rows, columns)))


def tally(dags, nodes="abcd", **constraints):
    dataset = evo_bn.Dataset.from_codes(nodes, [[0, 1]] * len(nodes), [[0, 1]] * len(nodes))
    problem, votes = Run(algorithm="hc", **constraints).problem(dataset), Votes(len(nodes))
    for voter, arcs in enumerate(dags):
        votes.add(class_of(problem.names.rows(arcs)), voter)
    return votes.strengths(problem), set(problem.names.arcs(votes.averaged(problem)))


def test_strong_edges_are_sure_and_the_search_itself_is_unchanged(asia):
    result, plain = evo_bn.learn(asia, algorithm="hc", bootstrap=30), evo_bn.learn(asia, algorithm="hc")
    assert (
        strengths(result)[frozenset(("smoke", "bronc"))]
        == strengths(result)[frozenset(("lung", "either"))]
        == 1
    )
    assert set(map(frozenset, result.averaged.edges)) == {e for e, s in strengths(result).items() if s > 0.5}
    assert (result.arcs, result.score, result.stop_reason) == (plain.arcs, plain.score, plain.stop_reason)
    assert "30 bootstrap runs" in result.notes[-1] and plain.strengths is None


@pytest.mark.parametrize(("states", "rows"), [(2, 200), (3, 1000), (10, 2000), (20, 1000)])
def test_edges_between_independent_columns_are_weak(states, rows):
    result = evo_bn.learn(independent(states, rows), algorithm="hc", bootstrap=40)
    assert max(strengths(result).values(), default=0) < 0.1 and not result.averaged.edges


def test_replacement_is_an_option_and_shows_why_it_is_not_the_default():
    result = evo_bn.learn(
        independent(10, 2000), algorithm="hc", score="mit", bootstrap=20, bootstrap_replace=True
    )
    assert max(strengths(result).values()) > 0.5


def test_independent_columns_are_weak_with_counts_and_with_blanks():
    frame = independent(3, 3000, 4)
    counted = evo_bn.learn(frame.value_counts().reset_index(), counts="count", algorithm="hc", bootstrap=30)
    frame["twin"] = frame[0]
    blanks = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.5)
    drawn = strengths(evo_bn.learn(blanks, algorithm="hc", bootstrap=12))
    assert drawn.pop(frozenset((0, "twin"))) == 1
    assert max([*strengths(counted).values(), *drawn.values()], default=0) < 0.1


@pytest.mark.parametrize("scale", [1, 10**9])
def test_a_count_is_subsampled_as_that_many_rows(scale):
    counts = np.array([9000, 0, 1000]) * scale
    dataset = evo_bn.Dataset.from_codes("a", ["xyz"], [[0, 1, 2]], counts)
    sample = resample(dataset, 0.5, False, np.random.default_rng(0))
    assert sample.codes.tolist() == [[0, 2]] and sample.counted
    assert sample.weights == pytest.approx(counts[[0, 2]] / 2, rel=0.1)


def test_a_row_is_drawn_once_at_most_and_keeps_its_survey_weight():
    weights = np.arange(101) / 64
    dataset = evo_bn.Dataset.from_codes("a", [range(101)], [range(101)], weights)
    sample = resample(dataset, 0.5, False, np.random.default_rng(0))
    assert len(set(sample.codes[0])) == sample.rows == 50
    assert (sample.weights == weights[sample.codes[0]]).all() and sample.weights.all()


@pytest.mark.parametrize("weights", [None, np.arange(60) % 3 + 1.0])
@pytest.mark.parametrize("replace", [False, True])
def test_groups_are_drawn_whole(weights, replace):
    rows = evo_bn.Dataset.from_codes("a", [range(60)], [range(60)], weights)
    sample = resample(rows.replace(groups=np.arange(60) % 10), 0.5, replace, np.random.default_rng(0))
    times = np.bincount(sample.codes[0], minlength=60).reshape(6, 10)
    assert (times == times[0]).all() and times[0].sum() == 5


def test_a_coin_flipped_once_per_group_is_weakly_joined():
    frame = independent(2, 60).loc[np.arange(60).repeat(15)].reset_index(names="who")
    result = evo_bn.learn(frame, group="who", algorithm="hc", bootstrap=20)
    assert max(strengths(result).values(), default=0) < 0.2


def test_strengths_are_near_the_share_of_edges_that_are_real():
    alarm, met = evo_bn.Network.load("alarm"), []
    for seed in range(3):
        result = evo_bn.learn(alarm.sample(200, seed), algorithm="ges", bootstrap=15)
        met += [(s, edge in map(frozenset, alarm.arcs)) for edge, s in strengths(result).items()]
    for _, band in pd.DataFrame(met).groupby(lambda row: np.digitize(met[row][0], [0.15, 0.7])):
        assert band[1].mean() == pytest.approx(band[0].mean(), abs=0.15)


def test_a_column_that_is_constant_or_blank_in_some_replicates():
    frame = pd.DataFrame({"a": [0, 1] * 20, "b": [0, 1] * 20, "c": [0] * 39 + [1], "d": [0, 1] + [None] * 38})
    assert strengths(evo_bn.learn(frame, algorithm="hc", bootstrap=15)) == {frozenset("ab"): 1}


def test_votes_count_a_link_half_each_way():
    rows, averaged = tally([["ab", "cb"], ["ab", "cb"], ["ba"], ["cd"]])
    assert rows == [("a", "b", 0.75, 2.5 / 3), ("c", "b", 0.5, 1), ("c", "d", 0.25, 0.5)]
    assert list(map(sorted, averaged)) == [["a", "b"]]


@given(st.permutations("abcdef"), st.lists(st.booleans(), min_size=15, max_size=15))
def test_runs_that_agree_average_to_their_own_class(order, present):
    every = [(a, b) for at, a in enumerate(order) for b in order[at + 1 :]]
    arcs = [arc for arc, chosen in zip(every, present, strict=True) if chosen]
    _, averaged = tally([arcs] * 2, "abcdef")
    assert evo_bn.Cpdag.from_arcs("abcdef", averaged) == evo_bn.Cpdag.from_arcs("abcdef", arcs)


def test_the_average_is_acyclic_and_within_max_parents_where_the_majority_is_not():
    _, averaged = tally(
        [["ad", "bd"], ["bd", "cd"], ["ad", "cd"]], max_parents=2, forbidden=[("d", x) for x in "abc"]
    )
    assert len(averaged) == 2
    ring = [("a", "b"), ("b", "c"), ("c", "a")]
    runs = [[*ring[:at], *ring[at + 1 :], ("x", "a"), ("y", "b"), ("z", "c")] for at in range(3)]
    _, averaged = tally(runs, "abcxyz", forbidden=[arc[::-1] for arc in ring])
    assert len(averaged & set(ring)) == 2 and nx.is_directed_acyclic_graph(nx.DiGraph(averaged))


@pytest.mark.parametrize(
    "algorithm", ["memetic", "hc", "pc", "ges", {"name": "ep", "population": 10, "generations": 30}]
)
def test_the_average_obeys_the_constraints(asia, algorithm):
    constraints = {
        "required": [("asia", "smoke")],
        "tiers": [["dysp"], ["bronc", "either"]],
        "max_parents": 1,
    }
    result = evo_bn.learn(asia, algorithm=algorithm, bootstrap=7, **constraints)
    averaged = result.averaged
    assert ("asia", "smoke") in averaged.edges and not {"bronc", "either"} & set(averaged.pred["dysp"])
    assert max(degree for _, degree in averaged.in_degree) == 1 and nx.is_directed_acyclic_graph(averaged)
    assert ("asia", "smoke", 1, 1) in result.strength_rows


@pytest.mark.parametrize("backend", ["threads", "processes", "dask"])
def test_every_back_end_gives_the_same_strengths(asia, backend, monkeypatch):
    codes = np.where(np.random.default_rng(0).random(asia.codes.shape) < 0.1, -1, asia.codes)
    gappy = evo_bn.Dataset.from_codes(asia.names, asia.states, codes)
    alone = evo_bn.learn(gappy, algorithm="hc", bootstrap=6)
    monkeypatch.setattr(Workers, "_pays", lambda self, *_: self.jobs > 1)
    shared = evo_bn.learn(gappy, algorithm="hc", bootstrap=6, jobs=2, backend=backend)
    assert (shared.strength_rows, shared.averaged_arcs) == (alone.strength_rows, alone.averaged_arcs)


def test_ctrl_c_keeps_the_replicates_that_are_done(asia, monkeypatch, tmp_path):
    five, add = evo_bn.learn(asia, algorithm="hc", bootstrap=5), Votes.add

    def add_and_interrupt(votes, *vote):
        add(votes, *vote)
        if votes.runs == 5:
            signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch:
        patch.setattr(averaging.Votes, "add", add_and_interrupt)
        result = evo_bn.learn(asia, algorithm="hc", bootstrap=12, checkpoint=tmp_path)
    assert result.stop_reason == "interrupted" and result.strength_rows == five.strength_rows
    assert "interrupted before all 12" in result.notes[-1] and "from 5 bootstrap runs" in result.notes[-1]
    assert "from 12 bootstrap runs" in evo_bn.resume(tmp_path, data=asia).notes[-1]


def test_ctrl_c_in_the_search_skips_the_bootstrap(asia):
    result = evo_bn.learn(
        asia,
        algorithm="hc",
        bootstrap=5,
        callbacks=[lambda row: row["generation"] or signal.raise_signal(signal.SIGINT)],
    )
    assert result.strengths is None and result.averaged is None and "no edge strengths" in result.notes[-1]


def test_the_time_limit_covers_search_and_replicates(asia, clock):
    endless = {"name": "ep", "population": 10, "generations": None}
    result = evo_bn.learn(asia, algorithm=endless, bootstrap=100, time_limit=600)
    assert (len(result.history), clock.seconds, result.stop_reason) == (300, 600, "time_limit")
    assert result.strength_rows and "time limit was reached before all 100" in result.notes[-1]


def test_strengths_survive_saving(asia, tmp_path):
    result = evo_bn.learn(asia, algorithm="hc", bootstrap=5)
    result.save(tmp_path)
    loaded = evo_bn.Result.load(tmp_path)
    assert loaded.strengths.equals(result.strengths) and loaded.averaged_arcs == result.averaged_arcs


@pytest.mark.parametrize(
    "settings", [{"bootstrap": -1}, {"bootstrap_share": 0.5}, {"bootstrap": 5, "bootstrap_share": 1}]
)
def test_settings_that_cannot_work_are_refused(asia, settings):
    with pytest.raises(evo_bn.InputError, match="bootstrap"):
        evo_bn.learn(asia, algorithm="hc", **settings)
