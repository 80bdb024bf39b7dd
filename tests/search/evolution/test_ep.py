import os
import random
import subprocess
import sys

import networkx
import numpy as np
import pytest
from outcomes import outcome

import evo_bn
from evo_bn.graph.pdag import class_of
from evo_bn.operators.registry import CHICKERING


def test_the_papers_setting_passes_the_true_network():
    truth = evo_bn.Network.load("child")
    data = evo_bn.Dataset(truth.sample(3000, seed=2))
    fixed = {"name": "ep", "population": 1, "generations": 0}
    bar = evo_bn.learn(data, algorithm=fixed, score="bdeu", start=truth.arcs).score
    runs = [evo_bn.learn(data, algorithm=evo_bn.EP(generations=150), score="bdeu", seed=s) for s in (1, 2)]
    assert max(run.score for run in runs) >= bar
    history = runs[0].history
    assert history["best"].is_monotonic_increasing and history["mean"].is_monotonic_increasing
    assert history["children"].tolist() == list(range(0, 15001, 100))
    assert np.allclose(history[[f"weight_{name}" for name in CHICKERING]], 1 / 6)
    success = history.filter(like="success_")
    assert success[1:20].mean(axis=None) > 2 * success[-20:].mean(axis=None)
    assert history["validity_delete_d"].mean() > history["validity_reverse_d"].mean()


@pytest.mark.parametrize(("operators", "arise"), [(CHICKERING[:5], False), (CHICKERING, True)])
def test_only_make_v_brings_arcs_to_empty_graphs(data, operators, arise):
    algorithm = evo_bn.EP(initialiser={"name": "random", "density": 0}, operators=operators)
    toolbox = evo_bn.toolbox(data, algorithm=algorithm)
    walker = toolbox.individual()
    assert any(class_of(toolbox.mutate(walker)[0].parents).parents.any() for _ in range(1000)) == arise


def test_k2_seeding_starts_above_random_graphs(ep):
    assert ep(generations=0).score > ep(generations=0, initialiser="random").score


def test_replacing_mutate_changes_the_run(ep):
    result = ep(customise=lambda toolbox: toolbox.register("mutate", lambda individual: (individual,)))
    assert result.score == ep(generations=0).score < ep().score


def test_replacing_evaluate_changes_the_run(ep):
    def fewest_arcs(toolbox):
        toolbox.register("evaluate", lambda individual: (-individual.arcs.sum(),))

    result = ep(customise=fewest_arcs, generations=150)
    assert result.logbook[-1]["best"] == 0 and result.arcs == ()


@pytest.mark.parametrize("entry", ["select", "survive", "deduplicate", "restart", "individual", "clone"])
def test_the_loop_calls_a_decorated_entry(ep, entry):
    calls = []

    def counted(function):
        return lambda *given, **named: calls.append(1) or function(*given, **named)

    assert outcome(ep(customise=lambda toolbox: toolbox.decorate(entry, counted))) == outcome(ep())
    assert len(calls) >= 12


def test_stopping_rules(ep):
    full = ep().logbook
    assert (ep().stop_reason, len(full)) == ("generations", 21)
    for reason, value, rows in [
        ("max_children", 30, 4),
        ("target_score", full[-1]["best"], 1 + [row["best"] for row in full].index(full[-1]["best"])),
        ("time_limit", 1e-9, 1),
    ]:
        result = ep(**{reason: value})
        assert (result.stop_reason, len(result.logbook)) == (reason, rows)
    stagnant = ep(generations=None, stagnation=5)
    best = stagnant.history["best"]
    assert stagnant.stop_reason == "stagnation" and best.iloc[-7] < best.iloc[-6] == best.iloc[-1]
    stopped = ep(callbacks=[lambda row: row["generation"] == 3])
    assert (stopped.stop_reason, len(stopped.logbook)) == ("callback", 4)


def test_one_seed_gives_one_answer_and_leaves_the_callers_random_state(ep, table, tmp_path):
    before = random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]
    table.to_csv(path := tmp_path / "table.csv", index=False)
    here = ep(data=path, distribution="bandit", distinct=True)
    assert before == (random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2])
    assert ep(seed=2).logbook[-1]["mean"] != ep().logbook[-1]["mean"]
    script = (
        "import evo_bn, sys; from outcomes import outcome;"
        f"print(outcome(evo_bn.learn(sys.argv[1], **{here.settings!r})))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "12345", "PYTHONPATH": os.pathsep.join(sys.path)}
    there = subprocess.check_output([sys.executable, "-c", script, path], env=environment, text=True)
    assert there.strip() == outcome(here)


def test_dag_space_has_its_own_operators(ep):
    result = ep(space="dag")
    assert list(result.history.filter(like="weight_")) == [
        f"weight_{name}_arc" for name in ("add", "delete", "reverse")
    ]
    assert result.score > result.logbook[0]["best"]


@pytest.mark.parametrize(("space", "operator"), [("dag", "make_v"), ("cpdag", "rcar_add")])
def test_an_operator_of_the_other_space_is_refused(space, operator):
    with pytest.raises(evo_bn.InputError, match=f"'{operator}' needs space="):
        evo_bn.EP(space=space, operators=[operator])


@pytest.mark.parametrize("score", ["bdeu", "k2"])
@pytest.mark.parametrize(
    ("space", "operators"),
    [
        ("cpdag", [*CHICKERING, "insert", "delete", "turn", "relink"]),
        ("dag", ["add_arc", "reverse_arc", "rcar_add", "rcar_delete", "rcar_reverse", "relink"]),
    ],
)
def test_every_child_obeys_the_constraints(ep, data, space, operators, score):
    names = list(data.names)
    seen = []

    def watch(toolbox):
        toolbox.register("deduplicate", lambda population, children: seen.extend(children) or children)

    limits = {"required": [names[:2]], "tiers": [names[:5], names[5:9]], "max_parents": 2}
    result = ep(space=space, operators=operators, score=score, customise=watch, **limits)
    assert result.score == result.logbook[-1]["best"]
    for arcs in (child.arcs for child in seen):
        assert arcs[0, 1] and not arcs[5:9, :5].any() and arcs.sum(axis=0).max() <= 2
        assert networkx.is_directed_acyclic_graph(networkx.DiGraph(arcs))


@pytest.mark.parametrize("space", ["cpdag", "dag"])
def test_the_runners_up_are_distinct_classes_in_order(ep, data, space):
    result = ep(space=space)
    scores, dags = zip((result.score, result.arcs), *result.runners_up, strict=True)
    classes = [evo_bn.Cpdag.from_arcs(data.names, arcs) for arcs in dags]
    assert len({(frozenset(c.arcs), frozenset(c.links)) for c in classes}) == 10
    assert list(scores) == sorted(scores, reverse=True)


def test_survival_duplicates_and_restarts(ep, table):
    small = {"data": table.iloc[:, :4], "generations": 60}
    plain, distinct = ep(**small).logbook[-1], ep(distinct=True, **small).logbook[-1]
    assert plain["mean"] == pytest.approx(plain["best"], abs=1e-9) and distinct["mean"] < distinct["best"]
    assert not ep(survival="comma", tournament=1).history["mean"].is_monotonic_increasing
    history = ep(restart_after=3, restart_keeps=2, **small).history
    assert set(history["immigrants"][1:]) == {0, 10}
    for row in history.index[history["immigrants"] == 10]:
        assert history["mean"][row - 4 : row].nunique() == 1


@pytest.mark.parametrize("space", ["cpdag", "dag"])
def test_a_single_variable_has_no_move(ep, table, space):
    assert ep(data=table.iloc[:, :1], space=space, crossover_rate=0.5, distinct=True).arcs == ()
