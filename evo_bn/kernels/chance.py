"""Hashing and random numbers inside kernels (SplitMix64). A stream is a uint64 array of one item."""

import numpy as np

from evo_bn.kernels.jit import Array, helper

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def new_streams(rng: np.random.Generator, count: int) -> Array:
    """A stream per task, so that results do not depend on which worker runs it."""
    return rng.bit_generator.random_raw((count, 1))


@helper
def scramble(word: Array) -> Array:
    word += _GOLDEN
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@helper
def below(stream: Array, limit: int) -> int:
    """A random integer from 0 to limit − 1, for a limit under 2³²."""
    stream[0] += _GOLDEN
    return int(np.int64(((scramble(stream[0]) >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32)))


@helper
def permute(stream: Array, out: Array) -> None:
    """Fill `out` with 0, 1, ... in random order."""
    for index in range(len(out)):
        other = below(stream, index + 1)
        out[index] = out[other]
        out[other] = index
