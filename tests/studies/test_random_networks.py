import networkx as nx
import numpy as np
import pytest
from scipy import stats

from evo_bn import InputError
from evo_bn.studies.random_networks import LinearNetwork, random_graph
from evo_bn.studies.sources import Coding, Split

HC = "\narms.algorithm = 'hc'"


def drawn(shape, variables, degree, seed):
    parents, order = random_graph(shape, variables, degree, np.random.default_rng(seed))
    graph = nx.empty_graph(variables, nx.DiGraph)
    graph.add_edges_from((parent, child) for child, own in enumerate(parents) for parent in own)
    assert all(order.index(parent) < order.index(child) for parent, child in graph.edges)
    return graph


@pytest.mark.parametrize("shape", ["erdos_renyi", "scale_free"])
def test_a_graph_has_the_degree_asked_for(shape):
    for variables, degree in [(2, 1), (7, 0), (7, 6), (9, 7), (30, 0.4), (30, 3), (30, 8)]:
        assert len(drawn(shape, variables, degree, 1).edges) == round(variables * degree / 2)


def test_all_arcs_are_equally_likely_unless_the_graph_is_to_have_hubs():
    counts = sum(nx.to_numpy_array(drawn("erdos_renyi", 5, 2, seed)) for seed in range(600))
    assert stats.chisquare(counts[~np.eye(5, dtype=bool)]).pvalue > 0.01
    plain, hubs = (
        max(dict(drawn(shape, 500, 4, 1).degree).values()) for shape in ("erdos_renyi", "scale_free")
    )
    assert plain < 15 < 25 < hubs


def test_gaussian_rows_have_the_graphs_zeros_and_no_telling_variances():
    rng = np.random.default_rng(0)
    graph = random_graph("erdos_renyi", 8, 3, rng)
    rows = LinearNetwork(range(8), graph, np.zeros(8, int), rng).sample(50_000, rng).to_numpy()
    assert rows.var(axis=0) == pytest.approx(1, abs=0.12)
    for place, child in enumerate(graph.order):
        earlier = graph.order[:place]
        slopes = np.linalg.lstsq(rows[:, earlier], rows[:, child])[0]
        assert sorted(np.compress(abs(slopes) > 0.04, earlier)) == graph.parents[child]


def test_each_repeat_has_its_own_network_whatever_its_size(planned):
    data = (
        "random = 'scale_free', kind = ['discrete', 'gaussian', 'mixed'], variables = 6, rows = 9, states = 3"
    )
    sources = [cell.source for cell in planned(f"data = {{ {data}, test_rows = 5 }}{HC}")]
    for source, numeric in zip(sources, (0, 6, 3), strict=True):
        (small, test), (large, _) = (source.datasets(Split(rows, 1), Coding()) for rows in (200, 1100))
        assert (len(small.numbers), small.rows, test.rows) == (numeric, 200, 5)
        for at in range(6):
            part, whole = (own.numbers.get(at, own.codes[at]) for own in (small, large))
            assert (part == whole[:200]).all()
            assert at in small.numbers or len(small.states[at]) == 3
        assert (
            source.true_arcs(Split(9, 1)) == source.true_arcs(Split(99, 1)) != source.true_arcs(Split(9, 2))
        )


def test_many_rows_give_a_random_network_back(run):
    data = "random = 'erdos_renyi', kind = ['discrete', 'gaussian', 'mixed'], variables = 6, degree = 1.5"
    results = run(f"data = {{ {data}, rows = 5000, kl = true }}\narms.algorithm = 'exact'").results
    assert results["error"].isna().all(), results["error"].tolist()
    assert results["adjacency_recall"].min() == 1
    assert results["kl"][0] < 0.05 < results["kl_empty"][0]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("variables = 4, degree = 4", "at most 3"),
        ("variables = 1", "variables"),
        ("variables = 99999999", "limit|most"),
    ],
)
def test_a_network_that_cannot_be_made_is_refused(planned, keys, message):
    with pytest.raises(InputError, match=message):
        planned(f"data = {{ random = 'scale_free', rows = 9, {keys} }}{HC}")
