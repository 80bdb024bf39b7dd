"""Sets of variables as rows of uint64 words, of any length.

To visit the members:  x = after(s, -1); while x >= 0: ...; x = after(s, x)
"""

from collections.abc import Iterable

import numpy as np

from evo_bn.kernels.jit import Array, helper
from evo_bn.kernels.primitives import lowest_bit, popcount

ONE = np.uint64(1)


def empty_rows(variables: int) -> Array:
    """One empty set per variable."""
    return np.zeros((variables, (variables + 63) // 64), np.uint64)


def to_rows(flags: Array) -> Array:
    """Pack booleans [..., variable] into sets [..., word]."""
    variables = flags.shape[-1]
    packed = np.zeros((*flags.shape[:-1], (variables + 63) // 64 * 8), np.uint8)
    packed[..., : (variables + 7) // 8] = np.packbits(flags, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def to_flags(rows: Array, variables: int) -> Array:
    return np.unpackbits(rows.view(np.uint8), axis=-1, count=variables, bitorder="little").view(bool)


def to_set(members: Iterable[int], variables: int) -> Array:
    flags = np.zeros(variables, bool)
    flags[list(members)] = True
    return to_rows(flags)


@helper
def has(members: Array, x: int) -> bool:
    return members[np.uint64(x >> 6)] & (ONE << np.uint64(x & 63)) != 0


@helper
def add(members: Array, x: int) -> None:
    members[np.uint64(x >> 6)] |= ONE << np.uint64(x & 63)


@helper
def remove(members: Array, x: int) -> None:
    members[np.uint64(x >> 6)] &= ~(ONE << np.uint64(x & 63))


@helper
def toggle(members: Array, x: int) -> None:
    members[np.uint64(x >> 6)] ^= ONE << np.uint64(x & 63)


@helper
def after(members: Array, x: int) -> int:
    """The least member above x, or -1."""
    skipped = (x + 1) & 63
    for index in range((x + 1) >> 6, len(members)):
        word = members[np.uint64(index)] >> np.uint64(skipped)
        if word:
            return index * 64 + skipped + lowest_bit(word)
        skipped = 0
    return -1


@helper
def size(members: Array) -> int:
    total = 0
    for index in range(len(members)):
        total += popcount(members[index])
    return total


@helper
def list_members(members: Array, out: Array) -> int:
    """Write the members to `out` in increasing order, and return their number."""
    count = 0
    for index in range(len(members)):
        word = members[index]
        while word:
            out[count] = index * 64 + lowest_bit(word)
            word &= word - ONE
            count += 1
    return count


@helper
def nth_member(members: Array, rank: int) -> int:
    """Counting from 0; -1 if there are too few."""
    x = after(members, -1)
    while rank > 0 and x >= 0:
        x = after(members, x)
        rank -= 1
    return x


@helper
def count_entries(rows: Array) -> int:
    count = 0
    for row in range(len(rows)):
        count += size(rows[row])
    return count


@helper
def nth_entry(rows: Array, rank: int) -> tuple[int, int]:
    """The member and its row, counting through all rows. There must be enough."""
    row = 0
    while rank >= size(rows[row]):
        rank -= size(rows[row])
        row += 1
    return nth_member(rows[row], rank), row


@helper
def fill(values: Array, value: float | np.uint64) -> None:
    for index in range(len(values)):
        values[index] = value


@helper
def assign(target: Array, source: Array) -> None:
    for index in range(len(target)):
        target[index] = source[index]


@helper
def assign_rows(target: Array, source: Array) -> None:
    for row in range(target.shape[0]):
        for index in range(target.shape[1]):
            target[row, index] = source[row, index]


@helper
def unite(target: Array, source: Array) -> None:
    for index in range(len(target)):
        target[index] |= source[index]


@helper
def intersect(target: Array, source: Array) -> None:
    for index in range(len(target)):
        target[index] &= source[index]


@helper
def subtract(target: Array, source: Array) -> None:
    for index in range(len(target)):
        target[index] &= ~source[index]


@helper
def overlap(first: Array, second: Array) -> bool:
    index = 0
    while index < len(first) and not first[index] & second[index]:
        index += 1
    return index < len(first)


@helper
def within(inner: Array, outer: Array) -> bool:
    index = 0
    while index < len(inner) and not inner[index] & ~outer[index]:
        index += 1
    return index == len(inner)


@helper
def same(first: Array, second: Array) -> bool:
    index = 0
    while index < len(first) and first[index] == second[index]:
        index += 1
    return index == len(first)
