"""The search's memory: every network that testing can leave, each held once.

A node is a verdict, a switch, or two smaller nodes joined in series or in parallel. Equal parts are
shared, so whatever is learnt about a branch serves every state that contains it.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...networks.arrays import Floats, Ints

Records: TypeAlias = NDArray[Any]

FIRST_SWITCH = 2
"""Nodes 0 and 1 are the verdicts `OPEN` and `CLOSED`. The switches follow, and then the joins."""

TEST = 2
"""A move is a row of three: the node after `OPEN`, the node after `CLOSED`, and the switch's."""

NONE = -1

WIDEST_GATE = 32
"""The most branches of one gate that are put in merit order."""


def _record(*fields: tuple[Any, ...]) -> np.dtype[Any]:
    return np.dtype((np.record, np.dtype(list(fields), align=True)))


NODE = _record(
    ("chance", "f8", 2),  # of being open, and closed
    ("depth_first", "f8"),  # the cost of finishing one branch at a time, in merit order
    ("lower", "f8"),  # lower <= the optimum <= upper, and they are equal once it is solved
    ("upper", "f8"),
    ("left", "i4"),
    ("right", "i4"),
    ("curve", "i4", 2),  # its rows of `curves`, for a stake on open and on closed
    ("first_move", "i4"),
    ("end_move", "i4"),
    ("best", "i4"),  # the switch to test for a cost of `upper`, unless that is `depth_first`
    ("states", "f4"),  # about how many nodes testing can turn it into
    ("decider", "i1"),  # the outcome of either part that settles it: OPEN in series
    ("depth", "i1"),  # levels of gates, counted up to 3
    ("bounded", "?"),  # whether `lower` has taken in the curves of its parts
)

GOAL = _record(
    ("target", "f8"),  # raise the node's lower bound to this, or solve it
    ("node", "i4"),
    ("move", "i4"),  # the move whose second outcome is due, if any
    ("outcome", "i4"),
)

TALLY = _record(
    ("nodes", "i8"),  # entries in use
    ("moves", "i8"),
    ("curves", "i8"),
    ("goals", "i8"),
    ("work", "i8"),  # in rough nanoseconds
    ("pause_at", "i8"),
    ("reserve", "i8"),  # the most entries that one step can add to a table
    ("table_states", "f8"),  # a node with more states than this has its curve estimated
)


class Store(NamedTuple):
    tally: Records
    nodes: Records
    slots: Ints
    """A hash table of the joins, by their two parts. 0 is free."""
    moves: Ints
    curves: Floats
    stakes: Floats
    """Where curves are sampled: a rising row from 0 for each outcome."""
    sums: Ints
    """For each outcome, the last stake that is no greater than the sum of two others."""
    goals: Records
    unlisted: Ints
    undrawn: Ints
    """Three stacks: of bounds to raise, of nodes that lack moves, and of curves to draw."""
    branches: Ints
    masses: Floats
    """Scratch space."""


def new_store(switches: int, stakes: Floats) -> Store:
    """An empty store, with room for a network of that many switches."""
    tally = np.zeros(1, TALLY)
    tally["curves"] = 1  # the verdicts share a row of zeros
    tally["reserve"] = 2 * switches
    size = 4 * switches + 256
    sums = [np.searchsorted(row, np.add.outer(row, row), "right") - 1 for row in stakes]
    return Store(
        tally=tally,
        nodes=np.zeros(size, NODE),
        slots=np.zeros(_slots_for(size), np.int32),
        moves=np.zeros((size, 3), np.int32),
        curves=np.zeros((size, stakes.shape[1])),
        stakes=stakes,
        sums=np.array(sums, np.int32),
        goals=np.zeros(switches + 1, GOAL),
        unlisted=np.zeros(2 * switches + 1, np.int32),
        undrawn=np.zeros((128 * switches, 2), np.int32),
        branches=np.zeros(WIDEST_GATE, np.int32),
        masses=np.zeros((3, stakes.shape[1])),
    )


def make_room(store: Store, memory: int) -> bool:
    """Enlarge, in place, each table that is nearly full. False if `memory` bytes are too few.

    If `slots` grows it is left empty, and must be filled again.
    """
    tally = store.tally[0]
    used = (store.nodes, tally.nodes), (store.moves, tally.moves), (store.curves, tally.curves)
    for table, count in used:
        needed = int(count + tally.reserve) + 1
        if needed <= len(table):
            continue
        spare = memory - sum(part.nbytes for part in (*(table for table, _ in used), store.slots))
        entry = table.strides[0] + (4 * store.slots.itemsize if table is store.nodes else 0)
        growth = 4 if table.nbytes < 1 << 22 else 1.3
        size = min(int(needed * growth), len(table) + spare // (2 * entry), np.iinfo(np.int32).max)
        if size < needed * 1.01:
            return False
        table.resize((size, *table.shape[1:]), refcheck=False)
    if len(store.slots) < (slots := _slots_for(len(store.nodes))):
        store.slots.resize(slots, refcheck=False)
        store.slots.fill(0)
    return True


def _slots_for(nodes: int) -> int:
    return 1 << (nodes * 3 // 2).bit_length()
