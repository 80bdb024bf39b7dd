"""The ancestors of every variable at once."""

from evo_bn.graph.dag import sort_topologically
from evo_bn.kernels.bits import after, assign, unite
from evo_bn.kernels.jit import Array, kernel
from evo_bn.kernels.primitives import stack_ints


@kernel
def find_all_ancestors(parents: Array, out: Array) -> None:
    order = stack_ints(len(parents))
    for y in range(len(order)):
        order[y] = y
    sort_topologically(parents, order)
    for index in range(len(order)):
        y = order[index]
        assign(out[y], parents[y])
        x = after(parents[y], -1)
        while x >= 0:
            unite(out[y], out[x])
            x = after(parents[y], x)
