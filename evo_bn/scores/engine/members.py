"""For a source that keeps parents as a set, though the seam lists them."""

from evo_bn.kernels.bits import add
from evo_bn.kernels.jit import Array, helper


@helper
def add_all(variables: Array, out: Array) -> None:
    for index in range(len(variables)):
        add(out, variables[index])
