import signal

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import evo_bn
from evo_bn.uncertainty import completion, structural_em

SMALL_EP = {"name": "ep", "population": 10, "generations": 30}


def blanked(frame, share, seed=0):
    return frame.mask(np.random.default_rng(seed).random(frame.shape) < share)


def edges(result):
    return {frozenset(arc) for arc in result.arcs}


def pairs(*written):
    return set(map(frozenset, written))


def noisy(values, rng, flips=0.15):
    return values ^ (rng.random(len(values)) < flips)


def chain(states, rows, length=20, seed=1):
    """Of numbers if `states` is 0."""
    rng = np.random.default_rng(seed)
    values = rng.integers(0, states, (rows, length)) if states else rng.normal(size=(rows, length))
    for x in range(1, length):
        before, own = values[:, x - 1], values[:, x]
        values[:, x] = np.where(rng.random(rows) < 0.7, before, own) if states else 0.7 * (before + own)
    frame = pd.DataFrame(np.array(list("abcde"))[values] if states else values)
    return frame[rng.permutation(length)], {frozenset((x - 1, x)) for x in range(1, length)}


@pytest.fixture(scope="module")
def gappy():
    return evo_bn.Dataset(blanked(evo_bn.Network.load("asia").sample(1000, seed=1), 0.15))


@pytest.mark.parametrize(
    ("algorithm", "score"),
    [(name, "emit") for name in ("memetic", "hc", "tabu", "ges", "rpdag", "pc", "exact", SMALL_EP)]
    + [("hc", name) for name in ("mit", "bdeu", "bds", "k2", "bd", "bic", "aic", "loglik", "qnml")],
)
def test_the_result_obeys_the_constraints_and_scores_on_the_completed_table(gappy, algorithm, score):
    constraints = {"required": [("asia", "smoke")], "forbidden": [("smoke", "bronc")], "max_parents": 2}
    result = evo_bn.learn(gappy, algorithm=algorithm, score=score, **constraints)
    observed = gappy.codes >= 0
    assert result.dataset.complete
    assert (result.dataset.codes[observed] == gappy.codes[observed]).all()
    assert result.score == evo_bn.score(result.dataset, result.dag, score=score)
    assert all(other.score <= result.score for other in result.best_classes)
    assert ("asia", "smoke") in result.arcs and ("smoke", "bronc") not in result.arcs
    assert max(degree for _, degree in result.dag.in_degree) <= 2
    assert frozenset(("bronc", "dysp")) in edges(result)
    assert any("structural EM" in note for note in result.notes)


def test_one_seed_gives_one_answer(gappy):
    first, again, other = (
        evo_bn.learn(gappy, algorithm=SMALL_EP, seed=seed, jobs=jobs)
        for seed, jobs in ((3, 1), (3, 2), (4, 1))
    )
    assert (first.arcs, first.score) == (again.arcs, again.score)
    assert (first.dataset.codes != other.dataset.codes).any()


def test_being_blank_in_the_same_rows_makes_no_edge():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 3, (1000, 3)).astype(float), columns=list("abc"))
    frame.loc[rng.random(1000) < 0.4, ["a", "b"]] = np.nan
    assert edges(evo_bn.learn(frame, algorithm="hc", missing="state")) == pairs("ab")
    assert not evo_bn.learn(frame, algorithm="hc").arcs


def test_being_blank_because_of_another_column_makes_no_edge():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 3, (2000, 2)).astype(float), columns=list("ab"))
    frame.loc[frame.a == 0, "b"] = np.nan
    assert not evo_bn.learn(frame, algorithm="hc").arcs


@pytest.mark.parametrize("share", [0.3, 0.6, 0.85])
@pytest.mark.parametrize("states", [2, 5])
def test_independent_columns_stay_unjoined(share, states):
    frame = pd.DataFrame(np.random.default_rng(states).integers(0, states, (1500, 15)))
    assert not evo_bn.learn(blanked(frame, share), algorithm="hc").arcs


def test_a_lenient_score_joins_no_more_pairs_than_their_observed_rows_justify():
    frame = blanked(pd.DataFrame(np.random.default_rng(1).integers(0, 2, (1000, 14))), 0.6)
    result = evo_bn.learn(frame, algorithm="hc", score="aic", max_parents=1)
    assert result.arcs
    for arc in result.arcs:
        both = frame[list(arc)].dropna()
        assert evo_bn.score(both, [arc], score="aic") > evo_bn.score(both, [], score="aic")


def test_a_strong_edge_is_found_where_few_rows_show_both_ends():
    rng = np.random.default_rng(0)
    a = rng.integers(0, 2, 2000)
    frame = pd.DataFrame({"a": a, "b": noisy(a, rng), "c": rng.integers(0, 2, 2000)})
    assert edges(evo_bn.learn(blanked(frame, 0.75), algorithm="hc")) == pairs("ab")


@pytest.mark.parametrize("share", [0.3, 0.6])
def test_a_chain_gets_no_shortcut_past_its_blank_middle(share):
    rng = np.random.default_rng(0)
    a = rng.integers(0, 2, 5000)
    b = noisy(a, rng)
    frame = pd.DataFrame({"a": a, "b": np.where(rng.random(5000) < share, np.nan, b), "c": noisy(b, rng)})
    assert edges(evo_bn.learn(frame, algorithm="hc")) == pairs("ab", "bc")


@pytest.mark.parametrize("states", [2, 3, 5])
def test_a_chain_with_most_cells_blank_stays_a_chain(states):
    frame, true = chain(states, 3000)
    assert edges(evo_bn.learn(blanked(frame, 0.7), algorithm="hc")) == true


def test_a_chain_of_numbers_stays_a_chain_and_its_numbers_are_drawn():
    frame, true = chain(0, 2000, length=6)
    result = evo_bn.learn(blanked(frame, 0.2), algorithm="hc")
    drawn = pd.DataFrame({result.nodes[x]: values for x, values in result.dataset.numbers.items()})
    assert edges(result) == true and drawn.notna().all(axis=None)
    assert drawn.corr().to_numpy() == pytest.approx(frame.corr().to_numpy(), abs=0.06)


@pytest.mark.parametrize("states", [0, 3])
def test_a_column_that_is_nearly_all_blank_gets_no_bypass(states):
    frame, true = chain(states, 3000, length=5)
    frame[2] = blanked(frame[2], 0.9)
    assert edges(evo_bn.learn(frame, algorithm="hc")) == true


@pytest.mark.parametrize(("states", "most_rows"), [(0, 1000), (3, 1000), (3, 300)])
def test_the_order_of_the_rows_changes_nothing(states, most_rows, monkeypatch):
    monkeypatch.setattr(structural_em, "_MOST_ROWS", most_rows)
    frame = blanked(chain(states, 500, length=6)[0], 0.2)
    first, second = (evo_bn.learn(f, algorithm="hc") for f in (frame, frame.sample(frac=1, random_state=0)))
    assert first.arcs == second.arcs and first.score == pytest.approx(second.score)


def test_drawn_cells_do_not_narrow_an_effect():
    frame = chain(0, 2000, length=2)[0]
    whole, quarter = (evo_bn.learn(f, required=[(0, 1)]).effect(0, 1) for f in (frame, blanked(frame, 0.5)))
    assert ((quarter.high - quarter.low) / (whole.high - whole.low)).item() == pytest.approx(2, abs=0.3)


def test_stray_copies_of_rows_with_blanks_make_no_edge():
    frame = blanked(pd.DataFrame(np.random.default_rng(0).integers(0, 3, (2000, 20))), 0.1)
    result = evo_bn.learn(pd.concat([frame, frame[:600]]), algorithm="hc")
    assert not result.arcs and any("600 rows repeat" in note for note in result.notes)


def test_the_draws_correct_for_blanks_that_depend_on_another_column():
    rng = np.random.default_rng(0)
    a = rng.integers(0, 2, 5000)
    frame = pd.DataFrame({"a": np.where((b := noisy(a, rng)) & (rng.random(5000) < 0.8), np.nan, a), "b": b})
    result = evo_bn.learn(frame, algorithm="hc", required=[("a", "b")])
    assert result.dataset.codes[0].mean() == pytest.approx(0.5, abs=0.03)


def test_an_edge_too_weak_for_the_sample_is_found_in_all_rows(monkeypatch):
    monkeypatch.setattr(structural_em, "_MOST_ROWS", 200)
    rng = np.random.default_rng(0)
    a = rng.integers(0, 2, 20_000)
    result = evo_bn.learn(blanked(pd.DataFrame({"a": a, "b": noisy(a, rng, 0.46)}), 0.1), algorithm="hc")
    assert edges(result) == pairs("ab") and result.dataset.rows == 20_000


def test_a_large_table_that_runs_out_of_time_gives_the_best_network_met(clock, monkeypatch):
    def slowly(*given):
        clock.seconds += 1
        return redrawn(*given)

    redrawn = completion.redrawn
    monkeypatch.setattr(completion, "redrawn", slowly)
    monkeypatch.setattr(completion, "_BLOCK", 1)
    monkeypatch.setattr(structural_em, "_MOST_ROWS", 1000)
    frame, true = chain(3, 20_000, length=6)
    result = evo_bn.learn(table := blanked(frame, 0.1), algorithm="hc", time_limit=15)
    assert result.stop_reason == "time_limit" and clock.seconds <= 16 and edges(result) == true
    assert any("1,000 random rows" in note for note in result.notes)
    assert evo_bn.score(table, result.dag, algorithm="hc", time_limit=15) > 15 * result.score


def test_columns_never_seen_together_are_not_joined():
    rng = np.random.default_rng(0)
    b = rng.integers(0, 2, 2000)
    frame = pd.DataFrame({"a": noisy(b, rng), "b": b, "c": noisy(b, rng)}, dtype=float)
    frame.loc[:999, "a"] = frame.loc[1000:, "c"] = np.nan
    assert edges(evo_bn.learn(frame, algorithm="hc")) == pairs("ab", "bc")


def test_alarm_is_recovered_better_than_by_dropping_rows_or_an_extra_state():
    alarm = evo_bn.Network.load("alarm")
    frame, truth = blanked(alarm.sample(10_000, seed=1), 0.2), evo_bn.Cpdag.of(alarm.dag)
    em, state, drop = (
        evo_bn.distance(evo_bn.learn(frame, algorithm="ges", missing=missing).cpdag, truth).hamming
        for missing in ("em", "state", "drop")
    )
    assert em <= 8 and 2 * em < min(state, drop)


def test_counts_equal_repeating_the_rows(gappy):
    few, counts = gappy.take(slice(200)), np.random.default_rng(0).integers(0, 9, 200)
    counted, repeated = (
        evo_bn.learn(table, algorithm="hc", score="bic")
        for table in (few.replace(weights=counts), few.take(np.repeat(np.arange(200), counts)))
    )
    assert (counted.arcs, counted.score, counted.rows) == (repeated.arcs, repeated.score, 200)


def test_huge_counts_are_drawn_in_groups_that_keep_their_totals(monkeypatch):
    monkeypatch.setattr(completion, "_MOST_REPEATED_CELLS", 2000)
    codes, counts = [[0, 0, 1, 1, 0, -1], [0, 1, 0, 1, -1, 1]], np.array([1, 2, 3, 6, 3, 4]) * (10**9 + 7)
    result = evo_bn.learn(evo_bn.Dataset.from_codes("ab", ["xy", "xy"], codes, counts), algorithm="hc")
    assert result.dataset.rows < 1010 and result.dataset.weights.sum() == counts.sum()
    assert not result.arcs


def test_survey_weights_stay_with_their_rows(gappy):
    weights = np.random.default_rng(0).uniform(0.2, 1.5, gappy.rows)
    result = evo_bn.learn(
        evo_bn.Dataset.from_codes(gappy.names, gappy.states, gappy.codes, weights), algorithm="hc"
    )
    assert (result.dataset.weights == weights).all()
    assert result.score == evo_bn.score(result.dataset, result.dag)


def test_a_required_family_too_large_to_fit_does_not_stop_the_draws():
    frame = blanked(pd.DataFrame(np.random.default_rng(0).integers(0, 2, (200, 41))), 0.1)
    required = [(parent, 40) for parent in range(40)]
    assert set(required) <= set(evo_bn.learn(frame, algorithm="hc", score="bdeu", required=required).arcs)


def test_the_time_limit_covers_all_rounds(gappy, clock):
    result = evo_bn.learn(gappy, algorithm=SMALL_EP | {"generations": None}, time_limit=100)
    assert result.stop_reason == "time_limit" and clock.seconds == 100 and len(result.history) >= 48


def test_ctrl_c_between_searches_keeps_the_last_network(gappy, monkeypatch):
    restart = completion.Completion.restart
    monkeypatch.setattr(
        completion.Completion, "restart", lambda *given: (signal.raise_signal(signal.SIGINT), restart(*given))
    )
    result = evo_bn.learn(gappy, algorithm="hc")
    assert result.stop_reason == "interrupted" and len(result.arcs) >= 5
    assert result.score == evo_bn.score(result.dataset, result.dag)


def test_an_interrupted_run_resumes_to_the_same_end(gappy, tmp_path):
    def interrupt(row):
        if row["generation"] == 10:
            signal.raise_signal(signal.SIGINT)

    evo_bn.learn(gappy, algorithm=SMALL_EP, checkpoint=tmp_path, callbacks=[interrupt])
    resumed, whole = evo_bn.resume(tmp_path, data=gappy), evo_bn.learn(gappy, algorithm=SMALL_EP)
    assert (resumed.arcs, resumed.score) == (whole.arcs, whole.score)


def test_graphs_are_scored_on_the_table_that_learn_completes(gappy):
    result = evo_bn.learn(gappy, algorithm="hc", seed=2)
    assert evo_bn.score(gappy, result.dag, algorithm="hc", seed=2) == result.score
    other = nx.DiGraph([("smoke", "lung")])
    assert evo_bn.score(gappy, other, algorithm="hc", seed=2) == evo_bn.score(result.dataset, other)
