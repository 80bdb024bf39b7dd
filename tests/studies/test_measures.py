"""Measures against a true graph, a user's own, and the labels on stored cells."""

import json

import numpy as np
import pytest

import evo_bn
from evo_bn import Cpdag, InputError
from evo_bn.studies.recovery import edge_measures, intervention_distance

ASIA = "data = { network = 'asia', rows = 300, test_rows = 20 }\n"


def test_precision_and_recall_count_edges_and_arrowheads():
    true = Cpdag(tuple("abcde"), (("a", "c"), ("b", "c"), ("c", "d")), ())
    learned = Cpdag(tuple("abcde"), (("a", "c"), ("c", "b")), (("d", "c"), ("d", "e"), ("a", "e")))
    found = edge_measures(learned, true)
    assert [found[f"adjacency_{name}"] for name in ("precision", "recall", "f1")] == [3 / 5, 1, 6 / 8]
    assert [found[f"arrowhead_{name}"] for name in ("precision", "recall", "f1")] == [1 / 2, 1 / 3, 2 / 5]
    empty = edge_measures(Cpdag(true.nodes, (), ()), true)
    assert (empty["adjacency_f1"], "adjacency_precision" in empty) == (0, False)


def test_the_intervention_distance_counts_wrong_effects():
    def apart(learned, true):
        return intervention_distance("abc", learned, true)["intervention_distance"]

    collider = [("a", "c"), ("b", "c")]
    assert apart([("a", "b"), ("b", "c")], [("c", "b"), ("b", "a")]) == 0
    # With no arcs, c is not adjusted for its parents, so it seems to move each of them.
    assert apart([], collider) == 2
    assert apart(collider, []) == 0


def test_a_table_with_a_known_graph_is_learned_whole(run, tmp_path):
    asia = evo_bn.Network.load("asia")
    (table := asia.sample(500, seed=1)).to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "g.csv").write_text("from,to\n" + "".join(f"{x},{y}\n" for x, y in asia.arcs))
    text = "data = { table = 't.csv', truth = 'g.csv', order = 'file' }\narms.algorithm = 'exact'"
    apart = evo_bn.distance(evo_bn.learn(table.astype(str), algorithm="exact").cpdag, Cpdag.of(asia.dag))
    for truth in ("g.csv", "asia"):
        assert run(text.replace("g.csv", truth)).results["hamming"].item() == apart.hamming
    for arcs, message in (("asia,lungs", "'lungs'"), ("asia,tub\ntub,asia", "cycle")):
        (tmp_path / "g.csv").write_text(f"from,to\n{arcs}")
        with pytest.raises(InputError, match=message):
            run(text)
    (tmp_path / "g.csv").write_text("from,to\nasia,tub")
    assert run(text).reused == 0


def surplus(trial):
    assert (trial.train.rows, trial.test.rows) == (300, 20)
    return len(trial.result.arcs) - len(trial.truth.edges)


def test_a_registered_measure_is_taken_and_ranked(run, own_registries):
    evo_bn.register("measure", "value")(surplus)
    text = ASIA + "arms = { algorithm = 'hc', vary.max_parents = [0, 2] }\n"
    result = run(text + "measures = [{ name = 'value', better = 'lower' }]", jobs=2)
    assert list(result.results["value"]) == list(result.results["edges"] - 8)
    assert result.comparisons.query("measure == 'value'")["wins"].item() == 1
    assert result.findings[0].startswith("value: 'hc, max_parents=0' is best.")
    assert result.results["intervention_distance"].notna().all()
    assert run(text + "measures = 'value'").reused == 2


def test_measures_of_similar_names_get_a_figure_each(written, tmp_path, own_registries):
    for name in ("fit+", "fit-"):
        evo_bn.register("measure", name)(lambda trial: 1)
    evo_bn.study(written(ASIA + "arms.algorithm = 'hc'\nmeasures = ['fit+', 'fit-']"), tmp_path / "out")
    assert len(list(tmp_path.glob("out/figures/own-*.png"))) == 2


def test_a_bad_measure_is_named(run, own_registries):
    evo_bn.register("measure", "words")(lambda trial: "many")
    evo_bn.register("measure", "rows")(surplus)
    text = ASIA + "arms.algorithm = 'hc'\nmeasures = '{}'"
    assert "must return a number" in run(text.replace("{}'", "words'")).failures["error"].item()
    for name, message in (("rows", "another name"), ("word", "Did you mean 'words'")):
        with pytest.raises(InputError, match=message):
            run(text.replace("{}'", f"{name}'"))


def test_a_stored_cell_carries_its_arms_present_name(run, tmp_path):
    for name, reused in (("first", 0), ("second", 1)):
        result = run(ASIA + f"arms = {{ name = '{name}', algorithm = 'hc' }}")
        stored = json.loads((tmp_path / f"out/cells/{result.results['cell'].item()}.json").read_text())
        assert (result.reused, stored["arm"], stored["labels"]["data"]) == (reused, name, "asia")


def given_arc(problem, rng, to="tub"):
    if problem.dataset.rows < 300:
        raise ValueError("too few rows")
    names, arcs = list(problem.dataset.names), np.zeros((8, 8), bool)
    arcs[names.index("smoke"), names.index(to)] = True
    return arcs


def test_a_registered_function_is_an_arm(run, own_registries):
    evo_bn.register("algorithm", "one_arc")(given_arc)
    text = ASIA + "arms = { algorithm = 'one_arc', vary.algorithm.to = ['lung', 'xray'] }"
    results = run(text, jobs=2).results
    assert results[["arm", "added", "deleted"]].to_numpy().tolist() == [
        ["one_arc, lung", 0, 7],
        ["one_arc, xray", 1, 8],
    ]
    assert run(text.replace("xray", "dysp")).reused == 1


def test_an_arm_with_its_own_fitness_is_rated_by_the_score(run, own_registries):
    evo_bn.register("fitness", "sparse")(lambda arcs: 5.0 - arcs.sum())
    own = "{ name = 'ep', population = 4, generations = 40, fitness = 'sparse' }"
    results = run(ASIA + f"arms = [{{ algorithm = {own} }}, {{ algorithm = 'hc', max_parents = 0 }}]").results
    assert list(results["edges"]) == [0, 0]
    assert results["score"].nunique() == results["gap"].nunique() == 1
