"""The toolbox entry that takes each child to a local optimum."""

from zlib import crc32

import numpy as np

from evo_bn.operators.core.individual import Individual
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.core.turn import TURN
from evo_bn.operators.local_search.climbing.improve import climbed
from evo_bn.operators.local_search.climbing.state import QUICK, THOROUGH
from evo_bn.search.evolution.entries import admit

# The first children get a quick climb, which reaches a good network sooner.
_QUICK_CHILDREN = 80
# For scores that look at no rows. Their families are large, and one change seldom mends one.
_DEEP_REACH, _DEEP_REFITS = 6, 9
# A climb follows the score. Under another fitness it is a lucky jump, which one child in so many tries.
_CHILDREN_PER_JUMP = 8


def improve(problem: Problem, individual: Individual) -> Individual:
    admit(problem, [individual])
    turn = TURN.get()
    seed = crc32(individual.genes) if turn.seed is None else turn.seed
    if turn.own_fitness and (individual.genes == individual.origin or (seed >> 8) % _CHILDREN_PER_JUMP):
        return individual
    graph, origin = (np.frombuffer(genes, np.uint64) for genes in (individual.genes, individual.origin))
    depth = QUICK if turn.children <= _QUICK_CHILDREN else THOROUGH
    if not problem.scorer.source.rows_per_score:
        depth = depth._replace(reach=_DEEP_REACH, refits=_DEEP_REFITS)
    climb = climbed(problem, graph, np.frombuffer(individual.scores), origin, seed, depth)
    individual.genes, individual.scores = climb.parents.tobytes(), climb.local.tobytes()
    individual.fitness.wvalues, individual.shown = (), None
    return individual
