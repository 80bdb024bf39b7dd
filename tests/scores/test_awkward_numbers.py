"""Numbers far from 0 or from each other, and sources that serve several scorers."""

import gc

import numpy as np
import pandas as pd
import pytest

import evo_bn
from evo_bn.scores.engine.scorer import Scorer
from evo_bn.scores.registry import SCORES


def table(rows=200):
    rng = np.random.default_rng(0)
    kind, noise = rng.choice(list("abc"), rows), rng.standard_normal((3, rows))
    x = noise[0] + 2 * (kind == "a")
    return pd.DataFrame({"kind": kind, "x": x, "y": np.exp(0.6 * x + 0.4 * noise[1]), "z": x + noise[2]})


def edges(frame):
    return set(map(frozenset, evo_bn.learn(frame, algorithm="hc", jobs=1).arcs))


TRUE = {frozenset(("x", other)) for other in ("kind", "y", "z")}


@pytest.mark.parametrize("origin", [1e6, 1.7e9])
def test_the_origin_of_a_number_does_not_matter(origin):
    frame, arcs = table(), [("kind", "x"), ("x", "y"), ("x", "z")]
    moved = frame.assign(x=frame.x + origin)
    assert evo_bn.score(moved, arcs) == pytest.approx(evo_bn.score(frame, arcs), rel=1e-5)


@pytest.mark.parametrize("slip", [1e3, 1e8, 1e300])
def test_a_slip_in_a_cell_does_not_cut_a_variable_off(slip):
    frame = table()
    frame.loc[frame.x.idxmax(), "x"] = slip
    assert edges(frame) == TRUE


@pytest.mark.parametrize("score", ["emit", "bic_cg"])
def test_a_scorer_outlives_later_ones_of_its_source(score):
    frame = table().assign(side=lambda frame: frame.x > 1)
    source = SCORES.make(score).on(evo_bn.Dataset(frame))
    (first := Scorer(source)).local(1, [])
    expected = Scorer(source).local(4, [0])
    gc.collect()
    litter = [np.full(size, 2**62) for size in range(1, 2000)]  # takes the place of whatever was freed
    assert first.local(4, [0]) == expected
    del litter
