"""A round is the life of one population: it is founded, converges, and is crossed with earlier rounds' best.

Populations from different founders end in different orders, each the better one in some region.
"""

import math
from collections.abc import Callable

from deap.base import Toolbox

from evo_bn.operators.core.individual import Individual
from evo_bn.operators.selection import keep_best, keep_distinct
from evo_bn.search.monitor import Monitor

# The population's best fitness, the run's children when it last rose, the founders so far, and whether
# the elders have come. The toolbox holds this as `round`.
NEW_ROUND = {"peak": -math.inf, "risen_at": 0, "founders": 0, "reunited": False}


def immigrants(
    toolbox: Toolbox,
    size: int,
    stall: int,
    before_round: Callable[[], None],
    population: list[Individual],
    monitor: Monitor,
) -> list[Individual]:
    state = toolbox.round
    if not population or (toolbox.own_fitness and len(monitor.logbook) == 1):
        # The first climb follows the score. Under another fitness, its start competes too.
        state["founders"] += 1
        return toolbox.population(1)
    if toolbox.own_fitness:
        return []
    (leader,) = keep_best(population, (), 1)
    if leader.fitness.wvalues[0] > state["peak"]:
        state |= {"peak": leader.fitness.wvalues[0], "risen_at": monitor.children}
    if monitor.children - state["risen_at"] >= stall:
        elders, toolbox.elders = toolbox.elders, keep_distinct(toolbox.elders, [leader], size // 2 + 1)
        if elders and not state["reunited"]:
            state |= {"reunited": True, "risen_at": monitor.children}
            return list(map(toolbox.clone, elders))
        population.clear()
        state |= NEW_ROUND
        before_round()
    # A few at a time, since each is slow and the first ones often bring a gain.
    count = max(min(1 + state["founders"] // 3, size - state["founders"]), 0)
    state["founders"] += count
    return [toolbox.individual() for _ in range(count)]
