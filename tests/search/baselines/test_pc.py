import networkx as nx
import numba
import numpy as np
import pandas as pd
import pytest
from brute import is_acyclic, random_dag, table
from scipy.special import chdtrc

from evo_bn import PC, Cpdag, Dataset, InputError, distance, learn
from evo_bn.kernels.primitives import call_kernel
from evo_bn.scores.dirichlet import BDeu
from evo_bn.scores.engine.chi_square import chi_square_tail
from evo_bn.scores.engine.scorer import Scorer


def oracle(dag):
    return PC(test=lambda x, y, given: float(nx.is_d_separator(dag, x, y, set(given))))


def skeleton(arcs):
    return set(map(frozenset, arcs))


@numba.njit
def _call(scoring, address, extra, variables, statistic):
    return call_kernel(address, scoring.state, extra, variables, -1.0, statistic)


def p_value_and_statistic(scorer, variables, adjusted=False):
    (test, extra), statistic = scorer.source.independence_test(adjusted), np.zeros(1)
    address = scorer.address_of(test, extra, variables, 0.0, statistic)
    return scorer.run(_call, address, extra, variables, statistic), statistic[0]


def test_g_squared_agrees_with_bnlearn_and_its_adjusted_freedom_with_pandas(shared):
    frame = pd.read_csv(shared / "reference/alarm_500.csv", dtype=str).astype("category")
    scorer = Scorer(BDeu().on(dataset := Dataset(frame)))
    for row in pd.read_csv(shared / "reference/g2_tests.csv", keep_default_na=False).itertuples():
        given = row.given.split()
        variables = np.array([dataset.names.index(name) for name in (row.x, *given, row.y)])
        assert p_value_and_statistic(scorer, variables) == pytest.approx((row.p, row.g2), rel=1e-6)
        states = frame.groupby(given or np.zeros(len(frame)), observed=True)[[row.x, row.y]].nunique()
        freedom = (states - 1).prod(axis=1).sum()
        adjusted = chdtrc(freedom, row.g2) if freedom and row.g2 else 1
        assert p_value_and_statistic(scorer, variables, True)[0] == pytest.approx(adjusted, rel=1e-5)


@pytest.mark.parametrize("freedom", [1, 2, 7, 100, 1e4, 1e6])
def test_the_chi_square_tail_agrees_with_scipy(freedom):
    for statistic in freedom * np.array([1e-9, 0.1, 0.9, 0.999, 1, 1.003, 1.1, 3, 50]):
        assert chi_square_tail(statistic, freedom) == pytest.approx(
            chdtrc(freedom, statistic), rel=1e-7, abs=1e-300
        )


def test_the_skeleton_of_alarm_agrees_with_bnlearn(shared):
    result = learn(pd.read_csv(shared / "bench/alarm.csv.gz").astype("category"), algorithm=PC(alpha=0.01))
    assert skeleton(result.arcs) == skeleton(
        pd.read_csv(shared / "reference/alarm_pc_skeleton.csv").to_numpy()
    )


def test_the_adjusted_test_equals_a_slow_one():
    dataset = table(6, seed=3, rows=80)
    frame = pd.DataFrame(dataset.codes.T)

    def adjusted(x, y, given):
        statistic = freedom = 0
        for _, stratum in frame.groupby(list(given) or np.zeros(len(frame))):
            seen = stratum.value_counts([x, y]).unstack(fill_value=0).to_numpy()
            expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / seen.sum()
            statistic += 2 * (seen * np.log(np.maximum(seen, 1) / expected)).sum()
            freedom += (seen.shape[0] - 1) * (seen.shape[1] - 1)
        return chdtrc(freedom, statistic) if freedom else 1.0

    fast, slow = (learn(dataset, algorithm=PC(alpha=0.2, test=test)) for test in ("g2-adjusted", adjusted))
    assert skeleton(fast.arcs) == skeleton(slow.arcs) != set()


@pytest.mark.parametrize("seed", range(12))
def test_an_oracle_gives_the_true_class(seed):
    dag = random_dag(8, seed, parents=4)
    assert distance(learn(table(8, seed=1), algorithm=oracle(dag)).cpdag, Cpdag.of(dag)).hamming == 0


def test_a_forbidden_pair_makes_no_collider_by_itself():
    def learned(test):
        return learn(table(3, seed=1), algorithm=test, forbidden=[(0, 2), (2, 0)]).cpdag

    assert len(learned(oracle(nx.DiGraph([(0, 1), (1, 2)]))).links) == 2
    assert len(learned(PC(test=lambda x, y, given: 0)).links) == 2
    assert learned(oracle(nx.DiGraph([(0, 1), (2, 1)]))).arcs == ((0, 1), (2, 1))


@pytest.mark.parametrize(("first", "collider"), [(0.9, ((0, 1), (2, 1))), (0.3, ((1, 2), (3, 2)))])
def test_of_two_opposed_v_structures_the_better_separated_wins(first, collider):
    p_values = {(0, 2): first, (1, 3): 0.5, (0, 3): 0.5}
    test = PC(test=lambda x, y, given: p_values.get((min(x, y), max(x, y)), 0))
    result = learn(table(4, seed=1), algorithm=test)
    assert result.cpdag.arcs == collider and "disagree" in result.notes[0]


def test_tests_that_contradict_each_other_give_no_cycle():
    dataset, notes = table(8, seed=1), set()
    for seed in range(60):
        lots = np.random.default_rng(seed)
        result = learn(dataset, algorithm=PC(alpha=0.97, test=lambda x, y, given, lots=lots: lots.random()))
        assert is_acyclic(result.arcs) and distance(result.cpdag, Cpdag.of(result.dag)).hamming == 0
        notes |= set(result.notes)
    assert any("No DAG fits" in note for note in notes)


def test_the_order_of_the_columns_does_not_matter():
    frame = table(25, seed=2, rows=600).to_frame()
    results = [learn(frame.sample(frac=1, axis=1, random_state=seed), algorithm="pc") for seed in range(4)]
    assert len({frozenset(result.arcs) for result in results}) == 1


def test_max_given_limits_the_tests():
    chain = oracle(nx.DiGraph([(0, 1), (1, 2)]))
    assert len(learn(table(3, seed=1), algorithm=PC(test=chain.test, max_given=0)).arcs) == 3


def test_a_test_must_return_a_p_value():
    with pytest.raises(InputError, match="p-value nan"):
        learn(table(3, seed=1), algorithm=PC(test=lambda x, y, given: np.nan))
