"""The exact search's transposition table: every state that testing can leave, each held once.

`proof.py` makes and enlarges the store, and the other files of this package read and write it.
Their kernels never allocate. They return when a table is nearly full, and Python enlarges it.

- A *node* is a state: a verdict, a switch, or a *join* of two smaller nodes, its *parts*, in series
  or in parallel. Nodes are hash-consed: parts of the same shape, odds and costs are one node, so a
  bound that is learnt for a part serves every state that holds it (`nodes.py`).
- A *gate* is a series or parallel group. One of several branches is held as nested joins.
- A join's *deciding* outcome is the one that either part can impose on it: open in series, and
  closed in parallel.
- A node is *solved* when the bounds on its optimal cost meet. Its *gap* is their difference.
- A *move* is a test that may be made first in a node (`moves.py`).
- A node's *curve* for an outcome is its optimal cost if one may quit, and then pays a *stake* if
  that outcome is true. It is a function of the stake, and yields lower bounds (`curves.py`).
- A *frame* is one level of the search's stack, and asks for one node's bounds to be tightened
  (`branching.py`). A *slice* is the work between two looks at the budget.

Wherever an axis has length 2, it is indexed by outcome: `OPEN` is 0 and `CLOSED` is 1.
"""

from typing import NamedTuple

import numpy as np

from ....networks import CLOSED, OPEN
from ....networks.arrays import Floats, Ints, Records, record_type
from ....networks.kernels import kernel
from ..tuning import DEFAULT_TUNING, SeriesParallelTuning

NONE = -1
"""In place of the number of a node, a move, a curve or an outcome."""

FIRST_SWITCH = 2
"""Nodes 0 and 1 are the verdicts `OPEN` and `CLOSED`. The switches follow, and then the joins."""

LEAST_COST = 1 / 1e300
"""A free test's merit is worked out at this cost. An infinite merit times 0 would be undefined."""

SPARE_ROWS = 1024
"""The rows that a new table has, beyond those that the size of the network calls for."""

SMALL_TABLE_BYTES = 1 << 20
SMALL_TABLE_GROWTH = 3
LARGE_TABLE_GROWTH = 1.25
"""The factors by which a full table grows, if it is under `SMALL_TABLE_BYTES` and if it is not."""

LEAST_TABLE_GROWTH = 1.01
"""A table that can grow by less than this factor would be full again at once."""

NODE = record_type(
    chance=("f8", 2),  # of being open, and of being closed
    depth_first="f8",  # the cost of the best plan that finishes one branch at a time
    lower="f8",  # lower <= the optimal cost <= upper, and the two are equal once it is solved
    upper="f8",  # for a switch, both are the cost of its test
    merit="f8",  # the largest p·q·H/C of its switches; H is the chance of being pivotal, C the cost
    whittle_integral="f8",  # the term of its lower bound that its parts' curves give, or 0
    left="i4",  # the two parts of a join, with left <= right; 0 in any other node
    right="i4",
    curve=("i4", 2),  # its rows of `curves` for a stake on open and on closed, or NONE
    first_move="i4",  # its moves are rows first_move to end_move - 1 of `moves`
    end_move="i4",  # 0 until they are listed
    best="i4",  # the move that costs `upper`, counted from first_move; NONE for depth-first order
    states="f4",  # an estimate of how many nodes testing can turn it into
    deciding="i4",  # OPEN for a join in series, CLOSED for one in parallel, NONE for a switch
    depth="i1",  # its levels of gates, counted only up to 3
    is_bounded="?",  # whether `lower` has taken in the curves of its parts
)

MOVE = record_type(
    lower="f8",  # a lower bound on the cost of making this test and going on optimally
    after=("i4", 2),  # the nodes after OPEN and after CLOSED; NONE for one that is not yet made
    switch="i4",  # the node of the switch that is tested
    source="i4",  # the same test, as a move of the part that holds the switch
)

FRAME = record_type(
    target="f8",  # the frame is done once the node's lower bound reaches this...
    slack="f8",  # ...or once the node's gap is no wider than this
    move_target="f8",  # what the lower bound of `move` must reach
    child_slack="f8",  # the slack of the next frame that this one pushes
    node="i4",
    move="i4",  # the move whose outcomes are being searched, or NONE
    outcome="i4",  # which of those outcomes the search has come to
)

STAKE_SUM = record_type(
    below="i8",  # the index of the stake just below the sum of two stakes
    share="f8",  # how far the sum lies towards the next stake, from 0 to 1
)

SUBTREE = record_type(
    merit="f8",  # the largest merit of a switch under `node`, in the join that is being bounded
    importance="f8",  # the chance that `node` is pivotal in that join
    part_decides="f8",  # the chance that the join's part that holds `node` decides the join
    node="i8",
)

COUNTERS = record_type(
    nodes="i8",  # this and the next five count the entries in use in the table of the same name
    moves="i8",
    curves="i8",
    frames="i8",
    wanted_curves="i8",
    subtrees="i8",
    reserve="i8",  # the most entries that one step can add to `nodes` or to `moves`
    work="i8",  # the work done so far, in units of a few nanoseconds
    pause_at="i8",  # the value of `work` at which the present slice ends
    exact_curve_states="f8",  # a node with more states than this gets only a bound on its curve
)


class NodeStore(NamedTuple):
    """All the tables of one search."""

    counters: Records
    """One row of `COUNTERS`."""
    nodes: Records
    """Rows of `NODE`. A join comes after both of its parts."""
    slots: Ints
    """A hash table of the joins by their parts, with linear probing. 0 marks a free slot."""
    moves: Records
    """Rows of `MOVE`."""
    curves: Floats
    """A row for each curve, and a column for each stake. Row 0, all zeros, serves the verdicts."""
    stakes: Floats
    """Where curves are sampled: for each outcome, a row that rises from 0."""
    stake_sums: Records
    """A `STAKE_SUM` for each outcome and each pair of its stakes."""
    frames: Records
    """The stack of the depth-first search, in rows of `FRAME`."""
    scratch_stack: Ints
    """The stack with which `moves.py` goes down through a node's parts."""
    wanted_curves: Ints
    """A stack of the curves that are yet to be computed, each as 2·node + outcome."""
    scratch_branches: Ints
    """Room to sort the branches of one gate."""
    scratch_rows: Floats
    """Working space for curves: four rows, with a column for each stake."""
    subtrees: Records
    """The priority queue of `prices.py`, in rows of `SUBTREE`."""


def new_store(
    kinds: Floats,
    switch_count: int,
    stake_count: int,
    tuning: SeriesParallelTuning = DEFAULT_TUNING,
) -> NodeStore:
    """A store that holds the verdicts, and a switch for each row of (q, p, cost) in `kinds`."""
    counters = np.zeros(1, COUNTERS)
    counters["nodes"] = FIRST_SWITCH + len(kinds)
    counters["moves"] = len(kinds)
    counters["curves"] = 1  # the row of the verdicts
    # To make the nodes after a move takes up to two new joins at each level, and a node has no more
    # levels, and no more moves, than switches.
    counters["reserve"] = 2 * switch_count
    rows = 4 * switch_count + SPARE_ROWS  # the switches, the joins of the start, and the reserve
    # A node asks for up to 4 curves for each of its moves. To compute one asks for fewer than 64
    # more at each level below it. There are no more moves, and no more levels, than switches.
    most_wanted_curves = (4 + 64) * switch_count
    store = NodeStore(
        counters=counters,
        nodes=np.zeros(rows, NODE),
        slots=new_slots(rows),
        moves=np.zeros(rows, MOVE),
        curves=np.zeros((SPARE_ROWS, stake_count)),
        stakes=np.zeros((2, stake_count)),
        stake_sums=np.zeros((2, stake_count, stake_count), STAKE_SUM),
        frames=np.zeros(switch_count + 1, FRAME),
        scratch_stack=np.zeros(2 * switch_count, np.int32),
        wanted_curves=np.zeros(most_wanted_curves, np.int64),
        scratch_branches=np.zeros(tuning.widest_gate, np.int32),
        scratch_rows=np.zeros((4, stake_count)),
        subtrees=np.zeros(tuning.most_subtrees, SUBTREE),
    )
    store.nodes["chance"][:FIRST_SWITCH] = np.eye(2)  # each verdict is certain of its own outcome
    _add_switches(store, kinds)
    return store


def _add_switches(store: NodeStore, kinds: Floats) -> None:
    """Give each kind of switch a solved node, whose one move is its own test."""
    q, p, costs = kinds.T
    numbers = np.arange(len(kinds))

    nodes = store.nodes[FIRST_SWITCH : FIRST_SWITCH + len(kinds)]
    nodes["chance"][:, OPEN] = q
    nodes["chance"][:, CLOSED] = p
    nodes["depth_first"] = nodes["lower"] = nodes["upper"] = costs
    nodes["merit"] = p * q / np.maximum(costs, LEAST_COST)
    nodes["curve"] = nodes["deciding"] = nodes["best"] = NONE
    nodes["states"] = 1
    nodes["first_move"] = numbers
    nodes["end_move"] = numbers + 1

    moves = store.moves[: len(kinds)]
    moves["after"] = OPEN, CLOSED  # the test's outcome is the verdict
    moves["switch"] = FIRST_SWITCH + numbers
    moves["lower"] = costs


def new_slots(node_count: int) -> Ints:
    """An empty hash table, whose length is a power of two and over twice `node_count`."""
    return np.zeros(1 << (2 * node_count).bit_length(), np.int32)


@kernel(allocates=False)
def must_pause(store: NodeStore) -> bool:
    """Whether a kernel must return to Python, because its slice is over or a table is full."""
    counters = store.counters[0]
    return (
        counters.work >= counters.pause_at
        or counters.nodes + counters.reserve >= len(store.nodes)
        or counters.moves + counters.reserve >= len(store.moves)
        or counters.curves >= len(store.curves)
    )


def free_moves_and_curves(store: NodeStore) -> None:
    """Free the tables that can be computed again. Nodes keep their bounds and their best moves.

    A best move is kept as its place among the node's moves, which are always listed in the same
    order. The search's stack refers to rows of `moves`, so it is emptied too.
    """
    nodes = store.nodes
    is_join = nodes["left"] > 0
    nodes["curve"][FIRST_SWITCH:] = NONE
    nodes["first_move"][is_join] = nodes["end_move"][is_join] = 0

    counters = store.counters[0]
    counters["moves"] = nodes["end_move"].max()  # the switches keep their moves
    counters["curves"] = 1
    counters["frames"] = counters["wanted_curves"] = 0
    store.moves.resize(2 * counters["reserve"] + SPARE_ROWS, refcheck=False)
    store.curves.resize((SPARE_ROWS, store.curves.shape[1]), refcheck=False)


def grow_full_tables(store: NodeStore, memory: int) -> bool:
    """Enlarge, in place, each table that is nearly full. False if `memory` bytes are too few."""
    counters = store.counters[0]
    return (
        _grow(store, store.nodes, counters["nodes"] + counters["reserve"], memory)
        and _grow(store, store.moves, counters["moves"] + counters["reserve"], memory)
        and _grow(store, store.curves, counters["curves"], memory)
    )


def _grow(store: NodeStore, table: Records, needed_rows: int, memory: int) -> bool:
    """Make one table of the store longer than `needed_rows`. False if memory does not allow it."""
    if needed_rows < len(table):
        return True
    # While the hash table is enlarged, the old and the new together have up to 6 slots a node.
    slot_bytes = 6 * store.slots.itemsize
    table_bytes = store.nodes.nbytes + store.moves.nbytes + store.curves.nbytes
    free_bytes = memory - table_bytes - slot_bytes * len(store.nodes)
    row_bytes = table.strides[0] + (slot_bytes if table is store.nodes else 0)

    growth = SMALL_TABLE_GROWTH if table.nbytes < SMALL_TABLE_BYTES else LARGE_TABLE_GROWTH
    # Half of the free memory is left for the other tables. Rows are numbered in 32 bits.
    affordable_rows = len(table) + free_bytes // (2 * row_bytes)
    rows = min(int(needed_rows * growth), affordable_rows, np.iinfo(np.int32).max)
    if rows < needed_rows * LEAST_TABLE_GROWTH:
        return False
    table.resize((rows, *table.shape[1:]), refcheck=False)
    return True
