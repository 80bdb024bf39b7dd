import random
import tomllib

import numpy as np
import pytest
from deap import algorithms, tools
from outcomes import outcome

import evo_bn

pytestmark = pytest.mark.usefixtures("own_registries")


@pytest.mark.parametrize("space", ["cpdag", "dag"])
@pytest.mark.parametrize(
    ("loop", "sizes"), [(algorithms.eaSimple, ()), (algorithms.eaMuPlusLambda, (20, 20))]
)
def test_the_toolbox_runs_under_deaps_algorithms(data, space, loop, sizes):
    random.seed(1)
    toolbox = evo_bn.toolbox(data, algorithm=evo_bn.EP(space=space), score="bdeu", jobs=2)
    hall, statistics = tools.HallOfFame(3), tools.Statistics(lambda one: one.fitness.values[0])
    statistics.register("best", max)
    _, logbook = loop(toolbox.population(n=20), toolbox, *sizes, 0.4, 0.5, 15, statistics, hall, False)
    assert hall[0].fitness.values[0] > logbook.select("best")[0]
    assert len({best.genes for best in hall}) == 3
    assert all(best.fitness.values == (toolbox.problem.scorer.total(best.parents),) for best in hall)


@pytest.mark.parametrize(
    ("settings", "message"), [({"algorithm": "hc"}, "no toolbox"), ({"time_limit": 1}, "no use for")]
)
def test_a_toolbox_refuses_what_it_cannot_use(data, settings, message):
    with pytest.raises(evo_bn.InputError, match=message):
        evo_bn.toolbox(data, **{"algorithm": "ep"} | settings)


def test_every_kind_of_part_can_be_a_function_named_in_toml(data):
    rows = []

    @evo_bn.register("operator", "flip", replace=True)
    def flip_some(arcs, rng, count=1):
        arcs[tuple(rng.integers(len(arcs), size=(2, count)))] ^= True
        return arcs

    evo_bn.register("operator", "union")(lambda arcs, mate, rng: arcs | np.triu(mate))
    evo_bn.register("initialiser", "empty", replace=True)(
        lambda dataset, rng: np.zeros((len(dataset.names),) * 2)
    )
    evo_bn.register("distribution", "mostly_first")(lambda weights, quality: [3, 1])
    evo_bn.register("score", "one_parent")(lambda family: -abs(len(family.parents) - 1))
    evo_bn.register("callback", "until")(lambda row, last: rows.append(row) or row["generation"] == last)
    settings = tomllib.loads("""
        score = "one_parent"
        callbacks = [{name = "until", last = 8}]
        [algorithm]
        name = "ep"
        space = "dag"
        population = 10
        operators = [{name = "flip", count = 2}, "union"]
        initialiser = "empty"
        distribution = {name = "mostly_first", floor = 0}
    """)
    result = evo_bn.learn(data, **settings)
    assert (rows[0]["best"], len(rows), rows[-1]["weight_flip"]) == (-20, 9, 0.75)
    assert result.score > -15 and result.history["validity_union"].notna().any()
    assert outcome(evo_bn.learn(data, callbacks=settings["callbacks"], **result.settings)) == outcome(result)


class Scribble(evo_bn.Operator):
    def attempt(self, problem, graphs, mates, rng):
        graphs[:] = 2**63
        return np.full(len(graphs), 2)


def cycle(arcs, rng):
    return np.roll(np.eye(len(arcs)), 1, axis=1)


def crowded(arcs, rng):
    return np.triu(np.ones_like(arcs), 1)


@pytest.mark.parametrize("space", ["cpdag", "dag"])
@pytest.mark.parametrize("operator", [cycle, crowded, Scribble])
def test_an_operators_bad_graph_is_an_invalid_move(ep, space, operator):
    result = ep(space=space, operators=[operator], max_parents=3, population=2, generations=1)
    assert result.logbook[1][f"validity_{operator.__name__}"] == 0
    assert result.score == result.logbook[0]["best"]


@pytest.mark.parametrize(
    ("attribute", "value", "message"),
    [
        ("arcs", cycle(np.eye(20), None), "has a cycle"),
        ("arcs", np.eye(20), "has a cycle"),
        ("arcs", crowded(np.eye(20), None), "breaks the constraints at"),
        ("arcs", np.eye(3), "20 × 20 matrix"),
        ("parents", np.full((20, 1), 2**63, np.uint64), "not over the table's 20 variables"),
        ("parents", np.zeros((20, 20), bool), "uint64 of shape"),
    ],
)
def test_a_bad_graph_from_a_users_mutate_is_an_error(ep, data, attribute, value, message):
    def mutate(individual):
        setattr(individual, attribute, value)
        return (individual,)

    with pytest.raises(evo_bn.InputError, match=message):
        ep(customise=lambda toolbox: toolbox.register("mutate", mutate), max_parents=3)
    toolbox = evo_bn.toolbox(data, algorithm="ep", max_parents=3)
    for entry in (toolbox.evaluate, toolbox.mutate, lambda one: toolbox.mate(toolbox.individual(), one)):
        with pytest.raises(evo_bn.InputError, match=message):
            entry(*mutate(toolbox.individual()))


def test_assigned_graphs_of_one_class_become_one_individual(data):
    toolbox = evo_bn.toolbox(data, algorithm="ep", score="k2")
    forward, backward = toolbox.population(2)
    forward.arcs, backward.arcs = np.eye(20, k=1), np.eye(20, k=-1)
    assert toolbox.evaluate(forward) == toolbox.evaluate(backward) and forward == backward


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"operators": [lambda arcs, rng: arcs[1:]]}, "20 × 20 matrix"),
        ({"operators": [lambda arcs: arcs]}, r"called with \(arcs, rng\)"),
        ({"operators": [{"name": cycle, "typo": 1}]}, "typo"),
        ({"initialiser": lambda dataset, rng: np.eye(20)}, "has a cycle"),
        ({"distribution": lambda weights, quality: -weights}, "a weight for each operator"),
        ({"customise": lambda box: box.register("evaluate", lambda one: 1.0)}, "tuple of one number"),
        ({"callbacks": ["absent"]}, "Unknown callback"),
    ],
)
def test_a_faulty_part_is_named(ep, settings, message):
    with pytest.raises(evo_bn.InputError, match=message):
        ep(**settings)
