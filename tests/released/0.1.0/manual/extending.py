import numpy as np
import evo_bn

data = evo_bn.Dataset(evo_bn.Network.load("child").sample(1000, seed=1))
algorithm = evo_bn.EP(space="dag", distribution="pursuit", generations=30)
result = evo_bn.learn(data, algorithm=algorithm, score="bdeu")
print(result.history.filter(like="weight_").tail(1))

@evo_bn.register("operator", "swap_parent")
def swap_parent(arcs, rng, times=1):
    if not arcs.any():
        return None
    for _ in range(times):
        parent, child = rng.choice(np.argwhere(arcs))
        arcs[parent, child] = False
        arcs[rng.integers(len(arcs)), child] = True
    return arcs


@evo_bn.register("score", "hits")
def hits(family):
    """The rows that the parents predict, less two for each cell of the table."""
    return family.counts.max(axis=1).sum() - 2 * family.configurations * family.counts.shape[1]

import tomllib

settings = tomllib.loads("""
score = "hits"

[algorithm]
name = "ep"
generations = 10
operators = ["insert", "delete", { name = "swap_parent", times = 2 }]
distribution = { name = "matching", credit = "improvement" }
""")
result = evo_bn.learn(data, **settings)
print(result.history["success_swap_parent"].mean())

def prune_or_mutate(toolbox):
    mutate = toolbox.mutate

    def sometimes_prune(individual):
        if toolbox.rng.random() > 0.1:
            return mutate(individual)
        arcs = individual.arcs
        arcs[:, toolbox.rng.integers(len(arcs))] = False
        individual.arcs = arcs
        return (individual,)

    toolbox.register("mutate", sometimes_prune)


result = evo_bn.learn(data, algorithm=evo_bn.EP(generations=10, customise=prune_or_mutate))

import random
from deap import algorithms, tools

random.seed(1)
toolbox = evo_bn.toolbox(data, algorithm="ep", score="bdeu")
hall = tools.HallOfFame(3)
statistics = tools.Statistics(lambda individual: individual.fitness.values[0])
statistics.register("best", max)
population, logbook = algorithms.eaMuPlusLambda(
    toolbox.population(n=20), toolbox, 20, 20, 0.2, 0.8, 10, statistics, hall, verbose=False
)
print(logbook.select("best")[-1], toolbox.problem.names.arcs(hall[0].parents))
