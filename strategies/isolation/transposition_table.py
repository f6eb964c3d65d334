"""A transposition table: what the search has learnt about each state, however it was reached.

`branch_and_bound.py` fills the table, and `search.py` reads and enlarges it. A state of a D-matrix
is a bit set of its *suspects*, the rows that are still possible. Tests made in different orders
lead to the same state, which need be solved only once. A state's *weighted* cost is its expected
cost times the chance of coming to it, which does not depend on that order either.

The table is a hash table with separate chaining. A key is a state's bit set, in 64-bit words.
"""

from typing import NamedTuple

import numpy as np

from ...networks.arrays import Ints, Records, record_type
from ...networks.kernels import kernel

ENTRY = record_type(
    cost="f8",  # the state's weighted cost once it is solved, and until then a lower bound
    next_in_chain="i4",  # the previous entry with the same hash value, or ABSENT
    test="i4",  # the first test of the cheapest plan, or UNSOLVED, or NO_TEST
)

UNSOLVED = -1
NO_TEST = -2
"""In place of the test of a solved state whose suspects no test can part."""

ABSENT = 0
"""Entry 0 belongs to no state, and ends every chain. It reads as unsolved, with a bound of 0."""

FIRST_CAPACITY = 1 << 10
"""The entries of a new table. A capacity is a power of two, as it is also the number of chains."""

LINK_STEPS = 10
"""About the loop steps to link one entry, by which `sized` tells whether to compile."""

_HASH_MULTIPLIER = 0x5851F42D4C957F2D
"""A large odd number, so that multiplying by it modulo 2⁶⁴ loses nothing."""


class TranspositionTable(NamedTuple):
    keys: Ints
    """The key of each entry, as one row of words."""
    entries: Records
    """An ENTRY for each state, in the order in which they were inserted."""
    chains: Ints
    """The latest entry for each hash value. The number of hash values is a power of two."""
    filled: Ints
    """One number: how many entries are in use. It is an array so that kernels can change it."""


def new_table(words: int, capacity: int = FIRST_CAPACITY) -> TranspositionTable:
    """An empty table for keys of that many words."""
    entries = np.zeros(capacity, ENTRY)
    entries["test"][ABSENT] = UNSOLVED
    return TranspositionTable(
        keys=np.zeros((capacity, words), np.int64),
        entries=entries,
        chains=np.zeros(capacity, np.int32),
        filled=np.ones(1, np.int64),
    )


def doubled(table: TranspositionTable) -> TranspositionTable:
    """A copy with twice the room. Entries keep their numbers."""
    filled = int(table.filled[0])
    larger = new_table(table.keys.shape[1], 2 * len(table.keys))
    larger.keys[:filled] = table.keys[:filled]
    larger.entries[:filled] = table.entries[:filled]
    larger.filled[0] = filled
    with np.errstate(over="ignore"):  # hashes wrap round
        _link_entries.sized(LINK_STEPS * filled)(larger, ABSENT + 1)
    return larger


def size_in_bytes(table: TranspositionTable) -> int:
    return sum(array.nbytes for array in table)


def key_of(state: int, table: TranspositionTable) -> Ints:
    """The bit set `state` as an array of words, the lowest first."""
    return np.frombuffer(state.to_bytes(8 * table.keys.shape[1], "little"), np.int64).copy()


@kernel(allocates=False, forceinline=True)
def _hash(table: TranspositionTable, key: Ints) -> int:
    """The chain that `key` belongs to, by xor-shift and multiplication of each word in turn.

    Multiplication mixes only upwards, so the shifts bring high bits down. Their sizes are
    arbitrary.
    """
    mixed = np.int64(0)
    for word in range(len(key)):
        mixed ^= key[word]
        # The mask drops the copies of the sign bit that the shift brings in.
        mixed = (mixed ^ (mixed >> 31 & 0x1FFFFFFFF)) * _HASH_MULTIPLIER
    return int((mixed >> 32 ^ mixed >> 17) & (len(table.chains) - 1))


@kernel(allocates=False)
def _link_entries(table: TranspositionTable, first: int) -> None:
    """Put each entry from `first` on at the head of its chain, so that `find` sees it."""
    for entry in range(first, table.filled[0]):
        chain = _hash(table, table.keys[entry])
        table.entries[entry].next_in_chain = table.chains[chain]
        table.chains[chain] = entry


@kernel(allocates=False, forceinline=True)
def find(table: TranspositionTable, key: Ints) -> int:
    """The number of the entry for `key`, or ABSENT."""
    entry = table.chains[_hash(table, key)]
    while entry != ABSENT:
        word = 0
        while word < len(key) and table.keys[entry, word] == key[word]:
            word += 1
        if word == len(key):
            break
        entry = table.entries[entry].next_in_chain
    return entry


@kernel(allocates=False)
def insert(table: TranspositionTable, key: Ints) -> int:
    """Add an unsolved entry and return its number. There must be room, and `key` must be new."""
    entry = table.filled[0]
    for word in range(len(key)):
        table.keys[entry, word] = key[word]
    table.entries[entry].test = UNSOLVED
    table.filled[0] += 1
    _link_entries(table, entry)
    return entry
