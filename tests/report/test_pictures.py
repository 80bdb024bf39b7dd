import io
import math
import random
from collections import Counter
from dataclasses import replace
from itertools import combinations, product
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch

import evo_bn
from evo_bn import Cpdag, Network
from evo_bn.cli.summary import list_edges
from evo_bn.drawing import layout
from evo_bn.drawing.picture import Annotated, picture_of
from evo_bn.report.charts import operator_charts
from evo_bn.report.edges import information, signs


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
    picture = picture_of(Annotated(Cpdag.from_arcs(network.names, arcs), [arc[::-1] for arc in arcs[:25]]))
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
    picture = picture_of(Annotated(ours), theirs)
    kinds = {line.ends: line.kind for line in picture.lines}
    assert kinds == {(0, 1): "same", (3, 4): "same", (2, 1): "inverted", (0, 4): "added", (2, 3): "deleted"}
    assert (
        len({line.style.dashes for line in picture.lines}) == len({line.mark for line in picture.lines}) == 4
    )
    assert [key.text.split(",")[0] for key in picture.legend[1:]] == ["1 added", "1 deleted", "1 inverted"]


@pytest.mark.parametrize("seed", range(6))
def test_each_tier_lies_wholly_beyond_the_one_before(seed):
    """Whatever the arcs: some variables have no edge, some no tier, and some arcs run backward."""
    network, chance = Network.load("alarm"), random.Random(seed)
    names = chance.sample(network.names, 30)
    tiers = [names[:12], names[12:13], [], names[13:]]
    arcs = chance.sample(network.arcs, seed * 9)
    picture = picture_of(Annotated(Cpdag.from_arcs(network.names, arcs), arcs, tiers=tiers))
    centres = {box.name: box.centre for box in picture.boxes}
    steps = [centres[b] - centres[a] for early, late in combinations(tiers, 2) for a in early for b in late]
    assert all(step.imag > 20 for step in steps) or all(step.real > 20 for step in steps)
    for a, b in combinations(picture.boxes, 2):
        assert gap(a.centre, b._replace(size=a.size + b.size)) > 0


@pytest.fixture
def resampled(hostile):
    """The first arc is weak, and most runs reverse the second."""
    weak, (a, b), *others = hostile.cpdag.arcs
    rest = [(*edge, 0.9, 0.5) for edge in (*others, *hostile.cpdag.links)]
    return replace(hostile, strength_rows=[(*weak, 0.2, 1.0), (b, a, 0.9, 0.7), *rest])


def test_a_direction_that_most_runs_reverse_gets_no_arrowhead(resampled):
    drawing = resampled._repr_svg_()
    groups = ElementTree.fromstring(drawing).findall("{*}g")
    heads = {group.get("class"): group.find("{*}polygon") is not None for group in groups}
    assert heads["edge arc"] and not heads["edge disputed"]
    assert [group.get("class") for group in groups].count("edge disputed") == 1
    assert "most bootstrap runs reverse it" in drawing
    assert [line.split()[-1] for line in list_edges(resampled) if "-?" in line] == ["0.90", "reverse."]


def test_plot_graph_takes_labels_a_threshold_and_an_axis(resampled):
    figure = Figure((8, 4))
    left, right = figure.subplots(1, 2)
    assert evo_bn.plot_graph(resampled, labels={"asia": "Travelled"}, ax=left) is figure
    evo_bn.plot_graph(resampled, threshold=0.5, ax=right)
    assert {"Travelled", "asia"} & {text.get_text() for text in left.texts} == {"Travelled"}
    curves = [sum(type(patch) is PathPatch for patch in axes.patches) for axes in (left, right)]
    assert curves == [len(resampled.arcs), len(resampled.arcs) - 1]
    assert "width: bootstrap strength, up to 1" in [text.get_text() for text in left.get_legend().get_texts()]
    figure.savefig(io.BytesIO(), format="png")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": {"rian": "Rain"}}, "Did you mean 'rain'"),
        ({"tiers": [["rain"], ["dry"]]}, "Unknown variable 'dry'"),
        ({"threshold": 0.5}, "has neither"),
        ({"threshold": math.nan}, "a number from 0 up"),
    ],
)
def test_plot_graph_refuses_what_it_cannot_show(options, message):
    with pytest.raises(evo_bn.InputError, match=message):
        evo_bn.plot_graph(Cpdag(("rain", "wet"), (), (("rain", "wet"),)), **options)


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


def test_information_in_regressions_is_that_of_the_true_model():
    rng = np.random.default_rng(1)
    a = rng.normal(size=20_000)
    b = 0.8 * a + 0.6 * rng.normal(size=len(a))
    chance = 1 / (1 + np.exp(-2 * a))
    rows = pd.DataFrame(
        {"a": a, "b": b, "c": a - 2 * b + rng.normal(size=len(a)), "d": rng.random(len(a)) < chance}
    )
    bits = information(Network.fit(rows, [("a", "b"), ("a", "c"), ("b", "c"), ("a", "d")]))
    # Each of a and b has a variance of 0.36 left, given the other.
    expected = {"ab": -math.log2(0.6), "ac": math.log2(1 + 0.36) / 2, "bc": math.log2(1 + 4 * 0.36) / 2}
    expected["ad"] = 1 + np.mean(chance * np.log2(chance) + (1 - chance) * np.log2(1 - chance))
    assert bits == pytest.approx({frozenset(ends): amount for ends, amount in expected.items()}, rel=0.12)


def test_edges_carry_their_signs(mixed):
    expected = {
        ("dose", "relief"): "+",
        ("dose", "cured"): "−",
        ("dose", "sleep"): "±",
        ("dose", "seen"): "+",
    }
    assert signs(mixed.network) == {frozenset(arc): sign for arc, sign in expected.items()}
    texts = [text.get_text() for text in evo_bn.plot_graph(mixed).axes[0].texts]
    assert sorted(text for text in texts if len(text) == 1) == sorted(expected.values())


def test_marks_at_a_crossing_stay_apart():
    arcs = tuple(product("ab", "cd"))
    graph = Annotated(Cpdag(tuple("abcd"), arcs, ()), signs=dict.fromkeys(map(frozenset, arcs), "+"))
    assert min(abs(a.spot - b.spot) for a, b in combinations(picture_of(graph).lines, 2)) > 12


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
