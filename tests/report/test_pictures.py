import io
import math
import random
from collections import Counter
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import evo_bn
from evo_bn import Cpdag, Network
from evo_bn.drawing import layout
from evo_bn.drawing.picture import picture_of
from evo_bn.report.charts import operator_charts
from evo_bn.report.subject import information


def gap(point, box):
    """How far the point is outside the box; negative inside."""
    offset = point - box.centre
    return max(abs(offset.real) - box.size.real / 2, abs(offset.imag) - box.size.imag / 2)


@pytest.mark.parametrize("budget", [0, 5000])
def test_boxes_stay_apart_and_edges_join_theirs(budget, monkeypatch):
    monkeypatch.setattr(layout, "_MOST_CROSSED_LAYERS", budget)
    network = Network.load("hailfinder")
    # In column order, with no DAG to go by, some arcs have to run against the layers.
    arcs = random.Random(1).sample(network.arcs, 50)
    picture = picture_of(Cpdag.from_arcs(network.names, arcs), [arc[::-1] for arc in arcs[:25]])
    for a, b in combinations(picture.boxes, 2):
        assert gap(a.centre, b._replace(size=a.size + b.size)) > 0
    for line in picture.lines:
        start, end = (picture.boxes[position] for position in line.ends)
        assert bool(line.head) == (line.kind == "arc")
        assert abs(gap(line.route.curve[0], start)) < 4
        assert abs(gap(line.route.tip or line.route.curve[-1], end)) < 4


def test_a_comparison_marks_each_difference():
    ours = Cpdag(tuple("abcde"), (("a", "b"), ("c", "b")), (("a", "e"), ("d", "e")))
    theirs = Cpdag(tuple("abcde"), (("a", "b"), ("c", "d")), (("b", "c"), ("d", "e")))
    kinds = {line.ends: line.kind for line in picture_of(ours, reference=theirs).lines}
    assert kinds == {(0, 1): "same", (3, 4): "same", (2, 1): "inverted", (0, 4): "added", (2, 3): "missing"}


def test_a_thousand_nodes_make_a_page_of_modest_size(tmp_path):
    evo_bn.write_report(
        Cpdag(tuple(range(1000)), (), tuple((n, n + 1) for n in range(0, 400, 2))), tmp_path / "a.html"
    )
    page = (tmp_path / "a.html").read_text()
    assert page.count('class="node"') == 1000 and len(page) < 1e6


def test_information_is_conditional_on_the_other_parents():
    coin, xor = [0.5, 0.5], [[[1, 0], [0, 1]], [[0, 1], [1, 0]]]
    noisy = [[0.9, 0.1], [0.1, 0.9]]
    network = Network("abcd", [[0, 1]] * 4, [[], [], [0, 1], [0]], [coin, coin, xor, noisy])
    channel = 1 + 0.9 * math.log2(0.9) + 0.1 * math.log2(0.1)
    expected = {frozenset("ac"): 1, frozenset("bc"): 1, frozenset("ad"): channel}
    assert information(network) == pytest.approx(expected, abs=0.01)


def test_a_notebook_gets_well_formed_svg(hostile):
    for shown in (hostile, hostile.cpdag):
        groups = ElementTree.fromstring(shown._repr_svg_()).findall("{*}g")
        assert Counter(group.get("class") for group in groups)["edge arc"] == len(hostile.cpdag.arcs)
        titles = [group[0].text for group in groups if group.get("class") == "node"]
        assert titles == [name.replace("\x01", " ") for name in hostile.nodes]


@pytest.mark.parametrize(("children", "points"), [(0, 2), (2, 6), (1000, 30)])
def test_ratios_are_averaged_until_each_point_has_enough_children(children, points):
    flicker = [math.nan] + [0.0, 0.0, 1.0] * 10
    history = pd.DataFrame({"children": np.arange(31) * children, "weight_a": 1.0, "success_a": flicker})
    (weight,), (success,) = (chart.series for chart in operator_charts(history))
    assert weight.x.tolist() == list(range(31))
    assert success.y == pytest.approx(np.reshape(flicker[1:], (points, -1)).mean(axis=1))
    assert success.x == pytest.approx(np.arange(1, 31).reshape(points, -1).mean(axis=1))


def test_plots_are_figures_that_render(hostile):
    graph, convergence = evo_bn.plot_graph(hostile, hostile.dag), evo_bn.plot_convergence(hostile)
    operators = evo_bn.plot_operators(hostile)
    assert isinstance(graph, Figure) and r"$\x$" in [text.get_text() for text in graph.axes[0].texts]
    assert convergence.axes[0].lines[0].get_ydata().tolist() == hostile.history["best"].tolist()
    assert [len(axes.lines) for axes in operators.axes][::2] == [6, 6]
    graph.savefig(io.BytesIO(), format="svg")
