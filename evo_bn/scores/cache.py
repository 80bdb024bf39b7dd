"""Caches of fixed size that threads share without locks.

Every entry carries a check word made from its key and contents. An entry that was evicted, or torn by
two writers, fails the check and is computed again, so a cache never changes a result.
"""

from typing import NamedTuple

import numpy as np

from evo_bn.chance import scramble
from evo_bn.jit import Array, helper
from evo_bn.memory import reserve
from evo_bn.primitives import float_as_word, word_as_float

_PROBES = 4
Key = tuple[Array, Array]


class Cache(NamedTuple):
    numbers: Array  # uint64 [slot, (check, value)]
    # A ring of score rows, oldest overwritten first. Memory is touched only as it fills.
    rows: Array  # uint64 [slot, (variables..., check)]
    cursor: Array  # int64 [1]


def new_cache(variables: int, megabytes: float) -> Cache:
    budget = int(megabytes * 2**20)
    # A table far larger than the problem would spend a short run on page faults.
    slots = min(budget // 4 // 16, max(128 * variables**2, 1 << 16))
    numbers = np.zeros((1 << max(slots // _PROBES, 1).bit_length() + 1, 2), np.uint64)
    rows = max((budget - numbers.nbytes) // (8 * (variables + 1)), 1)
    return Cache(numbers, reserve((rows, variables + 1), np.uint64), np.zeros(1, np.int64))


@helper
def key_of(variables: Array, tag: float) -> Key:
    """128 bits for a set of variables, in any order, and a number that says what is stored about it."""
    place = scramble(~float_as_word(tag))
    check = scramble(place)
    for index in range(len(variables)):
        word = scramble(np.uint64(variables[index]))
        place += word
        check += scramble(word)
    return place, check


@helper
def _first_slot(numbers: Array, key: Key) -> int:
    return int(np.int64(key[0] & np.uint64(len(numbers) - _PROBES)))


@helper
def recall(numbers: Array, key: Key) -> float:
    """The stored number, or NaN."""
    first = _first_slot(numbers, key)
    for slot in range(first, first + _PROBES):
        value = numbers[slot, 1]
        if numbers[slot, 0] ^ value == key[1]:
            return word_as_float(value)
    return np.nan


@helper
def store(numbers: Array, key: Key, value: float) -> None:
    first = _first_slot(numbers, key)
    chosen = first + int(np.int64(key[0] >> np.uint64(62)))
    for slot in range(first, first + _PROBES):
        if numbers[slot, 0] == 0 or numbers[slot, 0] ^ numbers[slot, 1] == key[1]:
            chosen = slot
            break
    numbers[chosen, 0], numbers[chosen, 1] = key[1] ^ float_as_word(value), float_as_word(value)


@helper
def _fold(word: Array) -> Array:
    # Scores end in zero bits, which would leave half of a plain sum unused.
    return word ^ (word >> np.uint64(32))


@helper
def recall_row(cache: Cache, key: Key, out: Array) -> bool:
    slot = recall(cache.numbers, key)
    if np.isnan(slot):
        return False
    row, check = cache.rows[int(slot)], key[1]
    for index in range(len(out)):
        word = row[index]
        out[index] = word_as_float(word)
        check += _fold(word)
    return check == row[len(out)]


@helper
def store_row(cache: Cache, key: Key, values: Array) -> None:
    slot = cache.cursor[0]
    cache.cursor[0] = (slot + 1) % len(cache.rows)
    row, check = cache.rows[slot], key[1]
    for index in range(len(values)):
        row[index] = float_as_word(values[index])
        check += _fold(float_as_word(values[index]))
    row[len(values)] = check
    store(cache.numbers, key, float(slot))
