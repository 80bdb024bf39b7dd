"""Algorithms and operators written as functions."""

import numpy as np
import pytest
from brute import table
from outcomes import outcome

import evo_bn
from evo_bn.search.algorithm import Algorithm, Found

pytestmark = pytest.mark.usefixtures("own_registries")


def test_a_registered_function_is_an_algorithm_whose_local_scores_are_counted(data):
    @evo_bn.register("algorithm", "chain")
    def chain(problem, rng, step=1):
        assert list(problem.names) == list(data.names) and problem.local_score(0, np.array([1, 2])) != 0
        return np.eye(problem.variables, k=step, dtype=bool)

    result = evo_bn.learn(data, algorithm={"name": "chain", "step": -2})
    assert set(result.arcs) == set(zip(data.names[2:], data.names, strict=False))
    assert result.score == evo_bn.score(data, result.arcs) and result.stop_reason == "finished"
    assert result.history.local_scores.tolist() == [1 + 20]
    assert outcome(evo_bn.learn(data, **result.settings)) == outcome(result)


def test_a_generator_runs_until_a_limit_and_its_best_graph_is_kept(data):
    def guesses(problem, rng):
        while True:
            yield np.triu(rng.random((20, 20)) < 0.05, 1)

    result = evo_bn.learn(data, algorithm=guesses, score="bic", max_local_scores=1000)
    assert result.stop_reason == "max_local_scores" and len(result.history) == 50
    assert result.score == result.history.current.max() > result.history.current.min()


@pytest.mark.parametrize(
    ("answer", "settings", "message"),
    [
        (np.roll(np.eye(4), 1, axis=1), {}, "has a cycle"),
        (np.eye(4), {}, "has a cycle"),
        (np.zeros((4, 4)), {"required": [(0, 1)]}, "breaks the constraints at 0 -> 1"),
        (np.eye(4, k=1), {"forbidden": [(2, 3)]}, "breaks the constraints at 2 -> 3"),
        (np.triu(np.ones((4, 4)), 1), {"max_parents": 2}, "breaks the constraints"),
        (None, {}, "4 × 4 matrix"),
        ([(0, 1), (1,)], {}, "4 × 4 matrix"),
        (np.full((4, 4), np.nan), {}, "4 × 4 matrix"),
        (iter(()), {}, "yielded no graph"),
    ],
)
def test_a_bad_answer_is_refused(answer, settings, message):
    with pytest.raises(evo_bn.InputError, match=message):
        evo_bn.learn(table(4, seed=1), algorithm=lambda problem, rng: answer, **settings)


def test_the_answer_of_a_subclass_is_checked_too():
    class Loop(Algorithm):
        def search(self, problem, monitor, rng, map):
            return Found(np.array([[2], [1], [0], [0]], np.uint64))

    with pytest.raises(evo_bn.InputError, match="has a cycle"):
        evo_bn.learn(table(4, seed=1), algorithm=Loop())


def test_an_outside_learner_may_join_a_constant_column():
    data = evo_bn.Dataset.from_codes("abc", [[0], [0, 1], [0, 1]], [[0] * 4, [0, 1] * 2, [0, 1] * 2])
    assert evo_bn.learn(data, algorithm=lambda problem, rng: np.eye(3, k=1)).arcs == (("b", "c"),)


def test_a_built_in_name_is_replaced_only_on_request(data):
    with pytest.raises(evo_bn.InputError, match="built-in algorithm named 'HC'"):
        evo_bn.register("algorithm", "HC")
    evo_bn.register("algorithm", "hc", replace=True)(lambda problem, rng: problem.required)
    assert not evo_bn.learn(data, algorithm="hc").arcs


def look(arcs, problem):
    assert problem.max_parents == 3 and not problem.allowed[0, 1] and problem.allowed[1, 0]
    for _ in range(7):
        problem.local_score(0, [])
    return arcs & False


@pytest.mark.parametrize(
    "operator",
    [
        lambda arcs, rng, problem: look(arcs, problem),
        lambda arcs, problem, rng: look(arcs, problem),
        lambda arcs, rng, unused=0, *, problem: look(arcs, problem),
    ],
)
def test_an_operator_that_asks_for_the_problem_pays_for_its_local_scores(ep, data, operator):
    settings = {"space": "dag", "generations": 1, "max_parents": 3, "forbidden": [data.names[:2]]}
    blind, seeing = (
        ep(operators=[one], **settings).logbook[-1]["local_scores"]
        for one in (lambda arcs, rng: arcs & False, operator)
    )
    assert seeing - blind == 7 * 12
