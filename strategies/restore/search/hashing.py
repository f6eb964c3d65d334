"""Hash tables with open addressing and linear probing, for the kernels of the restore search.

They find a record again by its contents, so that equal probability distributions, states and steps
of a plan are each stored once.

An index is two arrays. `keys[number]` is the key of the record with that number. A slot holds a
record's number plus 1, or 0 if it is empty. Only the first `size` slots are in use, and `size` is a
power of two. Keys are 64-bit hashes that wrap round. Equal keys count as equal records, since a
collision of 64 bits is too unlikely to matter.
"""

from typing import Any

import numpy as np

from ....networks.arrays import Ints
from .tables import lean_kernel

FIRST_INDEX_SIZE = 1024
HASH_MULTIPLIER = 0x2545F4914F6CDD1D
_SECOND_MULTIPLIER = 0x369DEA0F31A53F85
"""Both multipliers are large and odd, so that multiplying scrambles the bits and loses none."""
_DROPPED_BITS = 13
"""Rounding drops these of a float's 52 bits of mantissa, which leaves about twelve digits."""


def new_index(capacity: int) -> tuple[Ints, Ints]:
    """The keys and the slots for up to `capacity` records.

    An index doubles when it is half full, so it never needs more than four slots for each record.
    """
    return np.zeros(capacity, np.int64), np.zeros(4 * capacity + FIRST_INDEX_SIZE, np.int32)


@lean_kernel
def mixed(key: int, value: int) -> Any:
    """A hash of `key + value`, by two rounds of multiplying and folding the high bits down."""
    result = (np.int64(key) + np.int64(value) + 1) * HASH_MULTIPLIER
    # The masks make the shifts of a signed integer act as unsigned ones.
    result = (result ^ (result >> 32 & 0xFFFFFFFF)) * _SECOND_MULTIPLIER
    return result ^ (result >> 29 & 0x7FFFFFFFF)


@lean_kernel
def rounded(weight: float) -> int:
    """An integer that is equal for weights that agree to about twelve digits."""
    bits = int(np.float64(weight).view(np.int64))
    # Positive floats are in the order of their bits. Adding half a unit rounds to the nearest.
    return (bits + (1 << (_DROPPED_BITS - 1))) >> _DROPPED_BITS


@lean_kernel
def slot_for(slots: Ints, size: int, keys: Ints, key: int) -> int:
    """The slot that holds the record with `key`, or else the empty slot where it belongs."""
    slot = key & (size - 1)
    while slots[slot] and keys[slots[slot] - 1] != key:
        slot = (slot + 1) & (size - 1)
    return slot


@lean_kernel
def add_to_index(slots: Ints, size: int, keys: Ints, key: int, number: int) -> int:
    """Index the newest record, `number`, under a new `key`. Returns the size of the index.

    An index that is half full doubles, and all its records are entered again.
    """
    keys[number] = key
    first_to_enter = number
    if 2 * number >= size:
        for slot in range(size):
            slots[slot] = 0
        size *= 2
        first_to_enter = 0
    for record in range(first_to_enter, number + 1):
        slots[slot_for(slots, size, keys, keys[record])] = record + 1
    return size
