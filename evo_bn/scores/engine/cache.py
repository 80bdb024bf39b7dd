"""Caches of limited size that threads share without locks.

Every entry carries a check word made from its key and contents. An entry that was evicted, or torn by
two writers, fails the check and is computed again, so a cache never changes a result.
"""

from typing import NamedTuple

import numpy as np

from evo_bn.kernels.chance import scramble
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.memory import reserve
from evo_bn.kernels.primitives import float_as_word, word_as_float

_PROBES = 4
_FIXED_BITS = 16  # of a slot's number. The higher ones come from the check word, so that a table can grow.
Key = tuple[Array, Array]


class Cache(NamedTuple):
    numbers: Array  # uint64 [slot, (check, value)]
    # A ring of score rows, oldest overwritten first. Memory is touched only as it fills.
    rows: Array  # uint64 [slot, (variables..., check)]
    cursor: Array  # int64 [1]


def new_cache(variables: int, megabytes: float) -> Cache:
    # A table far larger than the problem would spend a short run on page faults.
    most, wanted = _most_slots(megabytes), _power_of_two(max(64 * variables**2, 1 << _FIXED_BITS))
    rows = max(int(megabytes * 2**20 - 16 * most) // (8 * (variables + 1)), 1)
    numbers = np.zeros((min(wanted, most), 2), np.uint64)
    return Cache(numbers, reserve((rows, variables + 1), np.uint64), np.zeros(1, np.int64))


def with_room(cache: Cache, megabytes: float) -> Cache:
    """The cache itself, or a copy with more slots for numbers if half are taken and the limit allows."""
    slots, sample = min(4 * len(cache.numbers), _most_slots(megabytes)), cache.numbers[:1024, 0]
    if slots == len(cache.numbers) or 2 * np.count_nonzero(sample) < len(sample):
        return cache
    _spread(cache.numbers, numbers := np.zeros((slots, 2), np.uint64))
    return cache._replace(numbers=numbers)


def _most_slots(megabytes: float) -> int:
    """Numbers get up to a quarter of the memory."""
    return _power_of_two(max(int(megabytes * 2**20) // 4 // 16, _PROBES))


def _power_of_two(at_most: int) -> int:
    return 1 << at_most.bit_length() - 1


@kernel
def _spread(numbers: Array, larger: Array) -> None:
    for slot in range(len(numbers)):
        check, value = numbers[slot, 0], numbers[slot, 1]
        if check:
            new = _first_slot(larger, (np.uint64(slot), check ^ value)) + slot % _PROBES
            larger[new, 0], larger[new, 1] = check, value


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
def key_with(key: Key, words: Array) -> Key:
    """A key for a set in words of bits, and for whatever `key` stood for."""
    place, check = key
    for index in range(len(words)):
        place, check = scramble(scramble(place) ^ words[index]), scramble(scramble(~check) + words[index])
    return place, check


@helper
def _first_slot(numbers: Array, key: Key) -> int:
    slot = (key[0] & np.uint64((1 << _FIXED_BITS) - 1)) | (key[1] << np.uint64(_FIXED_BITS))
    return int(np.int64(slot & np.uint64(len(numbers) - _PROBES)))


@helper
def look_up(numbers: Array, key: Key) -> float:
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
def look_up_row(cache: Cache, key: Key, out: Array) -> bool:
    slot = look_up(cache.numbers, key)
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
