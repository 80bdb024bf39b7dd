"""Every entry of the toolbox means what it says, in every evolutionary algorithm."""

import copy
import tomllib
from functools import partial
from itertools import combinations

import numpy as np
import pytest
from brute import table
from deap import base, creator, tools
from outcomes import outcome

import evo_bn

DATA = table(8, seed=3)
ALGORITHMS = {
    "ep": {"population": 6, "generations": 25, "distribution": "self_adaptive", "restart_after": 1},
    # Several rounds, and more individuals than so small a table has local optima.
    "memetic": {"max_children": 80, "stall": 8, "patience": 9, "effort": 9, "survival": "plus"},
    "nsga2": {"generations": 5, "brood": 8},
}
CROSSING = {"crossover_rate": 0.1}


def run(name, customise=None, own=CROSSING, **settings):
    algorithm = {"name": name, "customise": customise, **ALGORITHMS[name], **own}
    return evo_bn.learn(DATA, algorithm=algorithm, score="bdeu", **settings)


def entries_of(name):
    toolbox = evo_bn.toolbox(DATA, algorithm={"name": name} | ALGORITHMS[name])
    return [entry for entry, value in vars(toolbox).items() if isinstance(value, partial)]


def emptied(box, individual):
    individual.arcs[:] = False
    return individual


def complete(box):
    individual = evo_bn.Individual(box.problem.first_dag())
    individual.arcs = np.eye(8, k=1)
    return individual


# Each differs from the built-in entry, and is given the toolbox first.
REPLACEMENTS = {
    "individual": complete,
    "population": lambda box, n: [complete(box)],
    "immigrants": lambda box, population, monitor: [],
    "restart": lambda box, population, monitor: [],
    "brood": lambda box, population, monitor: 3,
    "select": lambda box, population, k: tools.selWorst(population, 1) * k,
    "clone": lambda box, individual: emptied(box, copy.deepcopy(individual)),
    "crossovers": lambda box, k: 0,
    "select_mates": lambda box, population, children: [complete(box) for _ in children],
    "mate": lambda box, first, second: (first, second),
    "mutate": lambda box, individual: (individual,),
    "improve": emptied,
    "evaluate": lambda box, individual: (individual.arcs.sum(), -individual.arcs[0].sum()),
    "deduplicate": lambda box, population, children: children[:1],
    "survive": lambda box, population, children: tools.selBest(population + children, len(population))[::-1],
    "reorder": lambda box, known, children: children,
    "adapt": lambda box, children, population: {"mine": 1},
    "finished": lambda box, monitor: "enough" if len(monitor.logbook) == 2 else None,
    "map": lambda box, function, tasks: [function(tasks[0]) for _ in tasks],
}


@pytest.mark.parametrize("name", ALGORITHMS)
def test_a_pass_through_decorator_on_any_entry_is_called_and_changes_nothing(name):
    plain = outcome(run(name))
    for entry in entries_of(name):
        calls = []

        def counted(function, calls=calls):
            return lambda *given, **named: calls.append(1) or function(*given, **named)

        assert outcome(run(name, lambda box, entry=entry: box.decorate(entry, counted))) == plain, entry
        assert calls, entry


@pytest.mark.parametrize("name", ALGORITHMS)
def test_a_replacement_of_any_entry_takes_effect(name):
    plain = outcome(run(name))
    for entry in entries_of(name):
        changed = run(name, lambda box, entry=entry: box.register(entry, REPLACEMENTS[entry], box))
        assert outcome(changed) != plain or (name, entry) == ("nsga2", "immigrants"), entry


@pytest.mark.parametrize("backend", ["threads", "processes"])
def test_decorated_entries_change_nothing_on_workers(eager, backend):
    def decorate(toolbox):
        for entry in ("improve", "evaluate"):
            toolbox.decorate(entry, lambda function: lambda individual: function(individual))

    own = {"max_children": 40}
    assert outcome(run("memetic", decorate, own, jobs=2, backend=backend)) == outcome(
        run("memetic", None, own)
    )


@pytest.mark.parametrize("entry", ["survive", "adapt"])
def test_rounds_outlast_a_replacement(entry):
    history = run("memetic", lambda box: box.register(entry, REPLACEMENTS[entry], box)).history
    assert history.restarted.sum() > 2


@pytest.mark.parametrize("name", ["memetic", "ep"])
@pytest.mark.parametrize("islands", [1, 2])
def test_the_fitness_given_is_optimised_and_reported(name, islands):
    """A skeleton that has nothing to do with the data."""
    wanted = np.eye(8, k=1, dtype=bool) | np.eye(8, k=-1, dtype=bool)

    def closeness(individual):
        return (100 - ((individual.arcs | individual.arcs.T) != wanted).sum(),)

    algorithm = {
        "name": name,
        "customise": lambda box: box.register("evaluate", closeness),
    }
    result = evo_bn.learn(DATA, algorithm=algorithm, islands=islands, target_score=100)
    assert set(map(frozenset, result.arcs)) == {frozenset((x, x + 1)) for x in range(7)}
    assert result.score == result.history.best.iloc[-1] == 100 and "fitness" in result.notes[-1]
    assert all(found.score <= 100 and found.score % 2 == 0 for found in result.best_classes)


def test_a_run_with_its_own_fitness_resumes_exactly(tmp_path):
    algorithm = evo_bn.Memetic(generations=12, fitness=lambda arcs: -abs(arcs.sum() - 20))
    settings = {"algorithm": algorithm, "checkpoint_interval": 0}
    with pytest.raises(ZeroDivisionError):
        evo_bn.learn(
            DATA, checkpoint=tmp_path, callbacks=[lambda row: 1 / (row["generation"] - 6)], **settings
        )
    assert outcome(evo_bn.resume(tmp_path, data=DATA, **settings)) == outcome(evo_bn.learn(DATA, **settings))


@pytest.mark.parametrize("entry", ["survival", "mutation", "selection", "fitness", "local_search", "restart"])
def test_an_entry_that_would_never_be_called_is_refused(entry):
    with pytest.raises(evo_bn.InputError, match=f"toolbox entry '{entry}'"):
        run("memetic", lambda box: box.register(entry, print))


def test_a_helper_entry_is_allowed_but_not_a_misspelling_beside_it():
    def customise(toolbox, helper):
        toolbox.register(helper, lambda: 2)
        toolbox.register("brood", lambda population, monitor: getattr(toolbox, helper)())

    assert (
        run("ep", partial(customise, helper="brood_size"), {"restart_after": None}).logbook[-1]["children"]
        == 50
    )
    with pytest.raises(evo_bn.InputError, match="survive"):
        run("ep", partial(customise, helper="survival"))


def test_a_mate_that_is_never_called_is_pointed_out():
    result = run("ep", lambda box: box.register("mate", print), {})
    assert "crossover_rate" in result.notes[-1] and not run("ep", None, {}).notes


def test_survival_fitness_and_customise_are_named_in_toml(own_registries):
    evo_bn.register("fitness", "near")(lambda arcs, problem, count: -abs(arcs.sum() - count))
    evo_bn.register("customise", "pairs")(lambda toolbox: toolbox.register("brood", lambda *_: 2))

    @evo_bn.register("survival", "half")
    def half(population, children, size, rng):
        return tools.selBest(population + children, size // 2)

    settings = tomllib.loads("""
        [algorithm]
        name = "ep"
        population = 6
        generations = 40
        survival = "half"
        fitness = {name = "near", count = 3}
        customise = "pairs"
    """)
    result = evo_bn.learn(DATA, **settings)
    assert (len(result.arcs), result.score, len(result.population)) == (3, 0, 3)
    assert result.logbook[-1]["children"] == 80
    assert outcome(evo_bn.learn(DATA, **result.settings)) == outcome(result)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_the_result_has_the_last_population_and_the_history_its_diversity(name):
    own = {"generations": 9} if name == "memetic" else {"generations": 4}
    result = evo_bn.learn(table(30, seed=1), algorithm={"name": name, **own}, score="aic")
    differences = [(one.arcs != other.arcs).sum() for one, other in combinations(result.population, 2)]
    assert result.history.diversity.iloc[-1] == pytest.approx(np.mean(differences)) != 0
    assert max(one.fitness.values[0] for one in result.population) == result.history.leader.iloc[-1]


def test_individuals_take_attributes_and_a_genealogy():
    history = tools.History()

    def customise(toolbox):
        population, mutate = toolbox.population, toolbox.mutate

        def founders(n):
            history.update(individuals := population(n))
            for individual in individuals:
                individual.changes = []
            return individuals

        toolbox.register("population", founders)
        toolbox.register("mutate", lambda individual: individual.changes.append(1) or mutate(individual))
        toolbox.decorate("mutate", history.decorator)

    for individual in run("ep", customise, {"restart_after": None}).population:
        assert len(history.getGenealogy(individual)) == len(individual.changes) + 1


def test_individuals_are_edited_in_place_compared_and_cloned_whole():
    toolbox = evo_bn.toolbox(DATA, algorithm=evo_bn.EP(space="dag", initialiser="empty"), score="bdeu")
    first, second, third = toolbox.population(3)
    empty = toolbox.evaluate(first)
    first.arcs[0, 1] = True
    second.arcs[0][1] |= True
    assert first == second != third and len({first, second, third}) == 2
    assert toolbox.evaluate(first) == (evo_bn.score(DATA, [(0, 1)], score="bdeu"),) != empty
    first.fitness.values = (1.0, 2.0)
    twin = toolbox.clone(first)
    twin.arcs[2, 3] = True
    assert twin.fitness.values == (1.0, 2.0) and (first.arcs.sum(), twin.arcs.sum()) == (1, 2)
    del first.fitness.values
    assert not first.fitness.valid

    creator.create("TwoAims", base.Fitness, weights=(1.0, -1.0))
    creator.create("Candidate", evo_bn.Individual, fitness=creator.TwoAims)
    (own := creator.Candidate(first.parents)).fitness.values = (3.0, 4.0)
    twin = toolbox.clone(own)
    assert type(twin) is creator.Candidate and twin.fitness.wvalues == (3.0, -4.0)
