import numpy as np
import pytest

import evo_bn
from evo_bn.operators.registry import DISTRIBUTIONS

ADAPTIVE = ["matching", "pursuit", "bandit"]


def child(operator, gain=0.0, work=1):
    made = evo_bn.Individual(np.zeros((2, 1), np.uint64))
    made.operator, made.work, made.origin_fitness, made.fitness.values = operator, work, -10, (gain - 10,)
    return made


def after_one_generation(children, survived, **settings):
    distribution = DISTRIBUTIONS.make(settings)
    state = distribution.begin(["a", "b", "c"])
    distribution.update(state, children, np.array(survived))
    return state["weights"]


def test_matching_is_proportional_to_survival_above_the_floor():
    children = [child(operator) for operator in (0, 0, 1, 1, 2, 2)]
    weights = after_one_generation(children, [1, 1, 1, 0, 0, 0], name="matching", floor=0.3)
    assert weights == pytest.approx([0.1 + 0.7 * 2 / 3, 0.1 + 0.7 / 3, 0.1])


def test_improvement_is_credited_per_unit_of_work():
    children = [child(0, gain=8, work=8), child(1, gain=3, work=1), child(2, gain=-5)]
    weights = after_one_generation(children, [1, 1, 1], name="matching", floor=0, credit="improvement")
    assert weights == pytest.approx([0.25, 0.75, 0])


def test_pursuit_follows_thierens_rule():
    weights = after_one_generation([child(0), child(1)], [0, 1], name="pursuit", rate=0.8, floor=0.3)
    assert weights == pytest.approx(1 / 3 + 0.8 * (np.array([0.1, 0.8, 0.1]) - 1 / 3))


def test_the_bandit_draws_as_ucb1_does_one_by_one():
    children, survived = [child(0)] * 10 + [child(1)] * 10, [1] * 15 + [0] * 5
    quality, draws = np.array([1, 0.5, 0]), np.array([10, 10, 1e-9])
    for _ in range(20):
        draws[np.argmax(quality + np.sqrt(2 * np.log(40) / draws))] += 1
    weights = after_one_generation(children, survived, name="bandit", floor=0)
    assert weights == pytest.approx((draws - [10, 10, 0]) / 20)


@pytest.mark.parametrize(
    "distribution",
    [{"name": name, "credit": credit} for name in ADAPTIVE for credit in ("survival", "improvement")]
    + [{"name": "self_adaptive", "floor": 0.1}],
)
def test_an_operator_that_only_harms_loses_weight(ep, distribution):
    def wipe(arcs, rng):
        return np.zeros_like(arcs)

    result = ep(operators=["insert", "delete", wipe], distribution=distribution, population=100)
    weights = result.history.filter(like="weight_")
    assert np.allclose(weights.sum(axis=1), 1) and (weights > 0).all(axis=None)
    assert weights["weight_wipe"][10:].mean() < 0.28


def test_fixed_weights_set_the_share_of_children(data):
    weights = {"name": "fixed", "weights": {"add_arc": 0, "delete_arc": 3}}
    toolbox = evo_bn.toolbox(data, algorithm=evo_bn.EP(space="dag", distribution=weights))
    parent = toolbox.individual()
    parent.arcs = np.eye(20, k=1)  # a chain, on which every deletion and reversal is valid
    used = [toolbox.mutate(toolbox.clone(parent))[0].operator for _ in range(1000)]
    assert np.bincount(used) / 1000 == pytest.approx([0, 0.75, 0.25], abs=0.04)


def test_fixed_weights_must_name_the_runs_operators(ep):
    with pytest.raises(evo_bn.InputError, match="Did you mean 'make_v'"):
        ep(distribution={"name": "fixed", "weights": {"makev": 2}})


def test_self_adaptation_mutates_the_childs_weights_and_not_the_parents(data):
    toolbox = evo_bn.toolbox(data, algorithm=evo_bn.EP(distribution="self_adaptive"))
    (parent,) = toolbox.mutate(toolbox.individual())
    before = parent.strategy.copy()
    (offspring,) = toolbox.mutate(toolbox.clone(parent))
    assert (parent.strategy == before).all() and (offspring.strategy != before).all()


@pytest.mark.parametrize(("space", "operator"), [("cpdag", "insert"), ("dag", "add_arc")])
@pytest.mark.parametrize(("recall", "least", "most"), [(0, 0, 0.05), (0.5, 0.4, 0.6), (0.99, 0.95, 1)])
def test_recall_sends_its_share_of_insertions_to_pairs_that_survivors_joined(
    data, space, operator, recall, least, most
):
    distribution = {"name": "uniform", "recall": recall}
    algorithm = evo_bn.EP(space=space, operators=[operator], distribution=distribution, initialiser="empty")
    toolbox = evo_bn.toolbox(data, algorithm=algorithm)
    survivor, children = toolbox.individual(), toolbox.population(400)
    arcs = survivor.arcs
    arcs[3, 7] = True
    survivor.arcs = arcs
    toolbox.adapt([], [survivor])
    grown = [toolbox.mutate(child)[0].arcs for child in children]
    assert least <= np.mean([arcs[3, 7] or arcs[7, 3] for arcs in grown]) <= most


def test_the_floor_follows_the_prior_and_spares_dear_operators(data):
    children = [child(operator, work=work) for operator, work in [(0, 1), (1, 1), (2, 4)] * 1000]
    settings = {"name": "pursuit", "credit": "improvement", "rate": 1, "floor": 1}
    weights = after_one_generation(children, [0] * 3000, prior={"a": 2, "flip": 5}, **settings)
    assert weights == pytest.approx(np.array([2, 1, 0.25]) / 3.25, abs=1e-3)
    with pytest.raises(evo_bn.InputError, match="flop"):
        evo_bn.toolbox(data, algorithm=evo_bn.EP(distribution=settings | {"prior": {"flop": 5}}))
