"""Take the better families of another DAG, without closing a cycle."""

from evo_bn.graph.dag import draw_order, find_cycle
from evo_bn.kernels.bits import add, assign, has, same
from evo_bn.kernels.chance import permute
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import stack_ints, stack_words
from evo_bn.scores.engine.local import Scoring, local_score


@kernel
def exchange_families(scoring: Scoring, dag: Array, donor: Array, stream: Array, spare: Array) -> float:
    """Take over each group of the donor's families that raises the score; return the gain.

    A group is one family and those that must come with it to avoid a cycle.
    """
    variables = len(dag)
    order, position, group = stack_ints(variables), stack_ints(variables), stack_ints(variables)
    tried = stack_words(dag.shape[1])
    random_positions(donor, stream, position)
    permute(stream, order)
    total = 0.0
    for index in range(variables):
        y, count, gain = order[index], 0, 0.0
        if has(tried, y) or same(dag[y], donor[y]):
            continue
        while y >= 0:
            gain += local_score(scoring, y, donor[y]) - local_score(scoring, y, dag[y])
            assign(spare[y], dag[y])
            assign(dag[y], donor[y])
            add(tried, y)
            group[count] = y
            count += 1
            _, y = blocking_arc(dag, donor, position)
        if gain > 0:
            total += gain
        else:
            for member in range(count):
                assign(dag[group[member]], spare[group[member]])
    return total


@helper
def random_positions(dag: Array, stream: Array, position: Array) -> None:
    """Each variable's place in a random topological order."""
    order = stack_ints(len(dag))
    draw_order(dag, stream, order)
    for index in range(len(dag)):
        position[order[index]] = index


@helper
def blocking_arc(dag: Array, donor: Array, position: Array) -> tuple[int, int]:
    """An arc that lies on a cycle and runs against the donor's order; -1, -1 if there is no cycle."""
    cycle = stack_ints(len(dag))
    length = find_cycle(dag, cycle)
    tail = head = -1
    for index in range(length):
        y, x = cycle[index], cycle[(index + 1) % length]
        if position[x] > position[y] and (head < 0 or has(donor[x], y)):
            tail, head = x, y
    return tail, head
