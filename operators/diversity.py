"""How much the graphs of a population differ."""

import numpy as np

from evo_bn.kernels.jit import Array, kernel


@kernel
def diversity(graphs: Array) -> float:
    """The mean number of arcs that only one of two of the graphs [individual, variable, word] has."""
    count, differences = len(graphs), 0
    for y in range(graphs.shape[1]):
        for word in range(graphs.shape[2]):
            disputed = np.uint64(0)
            for index in range(count):
                disputed |= graphs[index, y, word] ^ graphs[0, y, word]
            while disputed:
                arc, holders = disputed & ~(disputed - np.uint64(1)), 0
                for index in range(count):
                    holders += graphs[index, y, word] & arc != 0
                differences += holders * (count - holders)
                disputed ^= arc
    return differences / max(count * (count - 1) / 2, 1)
