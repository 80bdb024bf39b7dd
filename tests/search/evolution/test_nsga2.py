"""The Pareto front of score against arcs, and the genetic algorithm's parts that it leans on."""

import numpy as np
import pytest
from brute import all_dags, obeys, random_constraints, scoring, table

import evo_bn
from evo_bn.scores.engine.local import toggle_scores
from evo_bn.scores.engine.scorer import Scorer
from evo_bn.scores.surcharged import Surcharged
from evo_bn.search.settings import Run


@pytest.mark.parametrize(
    ("seed", "score", "islands"), [(0, "bdeu", 1), (1, "k2", 2), (2, "aic", 1), (3, "loglik", 1)]
)
def test_the_front_equals_brute_force(seed, score, islands):
    data, constraints = table(4, seed, parents=4), random_constraints(4, seed) if seed > 1 else {}
    total, best = scoring(data, score), {}
    for dag in all_dags(4):
        if obeys(dag, **constraints):
            best[len(dag)] = max(best.get(len(dag), -np.inf), total(dag))
    front = [
        (size, top) for size, top in sorted(best.items()) if all(top > best[k] for k in best if k < size)
    ]
    result = evo_bn.learn(
        data, algorithm=evo_bn.NSGA2(generations=12), score=score, islands=islands, **constraints
    )
    assert list(zip(result.front["size"], result.front.score, strict=True)) == front
    assert [total(arcs) for arcs in result.front.arcs] == result.front.score.tolist()
    assert result.front.arcs.iloc[-1] == result.arcs


def test_any_network_of_the_front_can_be_taken_plotted_and_stored(data, tmp_path):
    result = evo_bn.learn(data, algorithm=evo_bn.NSGA2(generations=10))
    small = result.on_front(5)
    assert 0 < len(small.network.arcs) <= 5 and small.score == evo_bn.score(data, small.arcs) < result.score
    assert len(small.cpdag.arcs + small.cpdag.links) == len(small.arcs)
    (line,) = evo_bn.plot_front(result).axes[0].lines
    assert line.get_xydata().tolist() == result.front[["size", "score"]].to_numpy().tolist()
    result.save(tmp_path)
    loaded = evo_bn.Result.load(tmp_path)
    assert loaded.front.equals(result.front) and loaded.on_front(5).arcs == small.arcs
    best = loaded.on_front(len(result.arcs))
    assert best.network is loaded.network and best.moments is loaded.moments
    (note,) = loaded.on_front(5).save(tmp_path / "small")
    assert "not the best on its front" in note and "too large to store" not in note
    with pytest.raises(evo_bn.InputError, match="nsga2"):
        evo_bn.plot_front(evo_bn.learn(data, algorithm="hc"))


def test_own_objectives_make_the_front(data):
    def aims(arcs):
        return int(arcs[0].sum()), -int(arcs.sum())

    result = evo_bn.learn(data, algorithm=evo_bn.NSGA2(generations=10, fitness=aims))
    assert [
        sum(x == data.names[0] for x, _ in arcs) for arcs in result.front.arcs
    ] == result.front.score.tolist()
    with pytest.raises(evo_bn.InputError, match="two or more"):
        evo_bn.learn(data, algorithm=evo_bn.NSGA2(fitness=lambda arcs: 1))


def test_a_surcharge_equals_an_arc_penalty():
    data, rows = table(70, seed=1), np.empty((2, 70))
    penalised = Run(score=evo_bn.BDeu(arc_penalty=2.5)).problem(data).scorer
    surcharged = Scorer(Surcharged(Run(score="bdeu").problem(data).scorer, 2.5))
    for scorer, row in zip((penalised, surcharged), rows, strict=True):
        scorer.run(toggle_scores, 3, np.array([5, 2], np.uint64), row)
    assert rows[0].tolist() == rows[1].tolist() and penalised.local(3, [0, 66]) == surcharged.local(
        3, [0, 66]
    )
