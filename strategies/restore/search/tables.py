"""The arrays that the search's kernels work in, and the hashing that they share.

Nothing is allocated inside a kernel. Each array is reserved whole, and takes memory only as it
fills. Hashes are 64-bit integers that wrap round.
"""

from typing import Any, NamedTuple

import numpy as np

from ....networks.arrays import Floats, Ints, Records, record_type
from ....networks.kernels import kernel

lean = kernel(_nrt=False)
"""Without reference counts, which would cost more than the work itself."""

NONE = -1
WIDEST = 16
"""Switches in one stage."""
MOST_STAGES, MOST_MOVES = 2048, 128
MOST_TERMS = 24
MOST_SEGMENTS = 40
"""In one table of intervals."""
PIECES, LONGEST_HULL = 4, 12
OPTIONS = MEAN = 3
TIE = 1e-13
FAINT = 1e-100
"""The least weight of what can happen, so that only the impossible has none."""


ACTION = record_type(
    cost="f8", success="f8", miss="f8", false_alarm="f8", needs="i8", site="i8", first="i8",
    last="i8", is_test="?", is_allowed="?",
)  # fmt: skip
"""It makes the moves `parts[first:last]`. `needs` has a bit for each set-up that stages share."""

MOVE = record_type(
    price="f8", premium="f8", success="f8", miss="f8", false_alarm="f8", stage="i8", slot="i8",
    mask="i8", table="i8", needs="i8", marks="i8", clears="i8", proof="i8", twin="i8", mend="i8",
    action="i8", is_test="?", is_whole="?", is_usable="?",
)  # fmt: skip
"""What an `action` does to one stage, and the `price` that the bound charges for it. The `premium`
is a part of that, which is charged only if the stage is open.

A test reads `worlds[table + world]`, or with no table the switch in `mask`, whose replacement is
`mend`. Its `twin` never errs. A mend closes `mask`, and its `twin` fails. A stage's flags record
its own set-ups (`needs`), a repair that was tried or an unsure open reading (`marks`). A mend with
a `proof` waits until the switch is surely open, or one of those flags is up.
"""

STAGE = record_type(
    cut="f8", dear="f8", first="i8", last="i8", table="i8", needs="i8", witnesses="i8",
    is_odd="?", is_watched="?",
)  # fmt: skip
"""Its moves begin with READ and KEEP. `cut` is the price of learning if the fault lies before it.
Its `witnesses` are the switches that some test reads and some unsure repair mends. It is odd if a
section test reads a part of it, and watched if that test reads other stages too."""
READ, KEEP = 0, 1

WORLD = record_type(cure="f8", deciding="i4", is_open="?")
"""For a set of open switches: the cheapest cure, and those of them that the stage depends on."""


class Plant(NamedTuple):
    """A problem as independent stages in series."""

    actions: Records
    parts: Ints
    moves: Records
    stages: Records
    worlds: Records
    setups: Floats
    """The price for each bit of each stage's flags, and in the last row of the shared set-ups."""
    journeys: Floats
    reaches: Floats
    """From each site to the nearest place where each stage can be mended."""
    is_alarm: bool
    """Whether just one stage is open."""


_CURVES = "f8", (MEAN + 1, PIECES)
CELL = record_type(
    open="f8", closed="f8", cure="f8", regrets=("f8", OPTIONS), times=_CURVES, shares=_CURVES,
    done="i8", first="i8", last="i8", links="i8", stage="i4", options="i4", maybe="i4",
    surely="i4", if_open="i4", is_appraised="?", is_sharing="?", is_chancy="?",
)  # fmt: skip
"""The odds on the worlds of one stage: `entries[first:last]`. It knows the switches that `maybe`
are open, that `surely` are, and that surely are `if_open`. The rest is its appraisal."""
GONE = 0
"""The cell of a stage that is closed, and of no more interest."""

ENTRY = record_type(weight="f8", world="i8")
LINK = record_type(chance="f8", cell="i8")
RESULT = record_type(key="i8", single="f8", multiple="f8")

_LINE, _POINTS = MOST_STAGES + 1, 2 * MOST_MOVES * (PIECES + 1)
_FLOATS, _INTS = ("f8", _LINE), ("i8", _LINE)
DESK = record_type(
    work="i8", cells="i8", entries="i8", links="i8", slots="i8", is_full="?", exact_width="i8",
    deadline="i8",
    sums=("f8", 1 << WIDEST), seen=("i8", 1 << WIDEST), stack=("i8", 4 * MOST_MOVES),
    costs=("f8", MOST_MOVES), is_followed=("i8", MOST_MOVES), points=("f8", (_POINTS, 3)),
    hull=("f8", (LONGEST_HULL + 1, 2)), marks=_INTS, blame=_FLOATS, merits=_FLOATS,
    line=_INTS, cuts=_FLOATS, starts=_INTS, keys=_INTS, odds=_FLOATS, sound=_FLOATS, ranks=_FLOATS,
    order=_INTS, pieces=("f8", (PIECES * _LINE, 3)), inside=("f8", (PIECES * _LINE, 3)),
    intervals=("f8", (MOST_SEGMENTS, MOST_SEGMENTS, 4)),
)  # fmt: skip
"""Counts of what is in use, the work done in nanoseconds, and room for sums."""


class Shared(NamedTuple):
    """What all searches of one plant share."""

    cells: Records
    cell_keys: Ints
    slots: Ints
    entries: Records
    links: Records
    results: Records
    desk: Records


NODE = record_type(
    value="f8", doubt="f8", heaviest="f8", unknown="f8", made="i8", site="i4", erred="i4",
    first="i4", count="i4", edges="i4", last_edge="i4", best="i4",
)  # fmt: skip
"""A belief of `count` terms, and a place. Under its `best` edges, `unknown` is the chance of coming
to a node that is not expanded, and `heaviest` that of the likeliest path to one. `doubt` is the
scale of what the bound leaves out at those nodes."""

EDGE = record_type(value="f8", doubt="f8", action="i4", fork="i4")
FORK = record_type(price="f8", doubt="f8", chances=("f8", 2), nodes=("i4", 2))
HEAD = record_type(
    nodes="i8", edges="i8", forks="i8", rows="i8", slots="i8", expanded="i8", wariness="f8",
    thrift="f8", paused_node="i8", paused_action="i8", paused_edge="i8", is_frozen="?",
    is_full="?", path=("i4", 8 * MOST_STAGES),
)  # fmt: skip


class Graph(NamedTuple):
    nodes: Records
    node_keys: Ints
    slots: Ints
    edges: Records
    forks: Records
    terms: Ints
    weights: Floats
    term_keys: Ints
    head: Records


def new_store(memory: int, results: int) -> Shared:
    cells, desk = memory * 3 // 10 // CELL.itemsize + 1, np.zeros(1, DESK)
    desk["slots"] = _FEWEST_SLOTS
    return Shared(
        np.zeros(cells, CELL),
        *_index(cells),
        np.empty(memory // 5 // ENTRY.itemsize, ENTRY),
        np.zeros(memory // 2 // LINK.itemsize, LINK),
        np.zeros(results, RESULT),
        desk,
    )


def new_graph(memory: int, stages: int) -> Graph:
    """The first rows of its terms are a work area."""
    area, head = 2 * MOST_TERMS * (stages + 3), np.zeros(1, HEAD)
    nodes, rows = memory // 8 // NODE.itemsize + 8, 2 * area + memory // 4 // (4 * stages + 8)
    head["rows"], head["slots"], head["paused_node"] = area, _FEWEST_SLOTS, NONE
    return Graph(
        np.empty(nodes, NODE),
        *_index(nodes),
        np.empty(memory // 2 // EDGE.itemsize, EDGE),
        np.empty(nodes, FORK),
        np.empty((rows, stages), np.int32),
        np.empty(rows),
        np.empty(area, np.int64),
        head,
    )


_FEWEST_SLOTS = 1024


def _index(most: int) -> tuple[Ints, Ints]:
    return np.zeros(most, np.int64), np.zeros(4 * most + _FEWEST_SLOTS, np.int32)


@lean
def mixed(first: int, other: int) -> Any:
    key = (np.int64(first) + np.int64(other) + 1) * 0x2545F4914F6CDD1D
    key = (key ^ (key >> 32 & 0xFFFFFFFF)) * 0x369DEA0F31A53F85
    return key ^ (key >> 29 & 0x7FFFFFFFF)


@lean
def rounded(weight: float) -> int:
    """Equal for weights that agree to about twelve digits."""
    return (int(np.float64(weight).view(np.int64)) + (1 << 12)) >> 13


@lean
def slot_for(slots: Ints, size: int, keys: Ints, key: int) -> int:
    """The slot that holds one more than the number of `key`, or else the empty one for it."""
    slot = key & (size - 1)
    while slots[slot] and keys[slots[slot] - 1] != key:
        slot = (slot + 1) & (size - 1)
    return slot


@lean
def enter(slots: Ints, size: int, keys: Ints, key: int, number: int) -> int:
    """Index a new key under the next number. Returns the size of the index, which may double."""
    keys[number], first = key, number
    if 2 * number >= size:
        for slot in range(size):
            slots[slot] = 0
        size, first = 2 * size, 0
    for each in range(first, number + 1):
        slots[slot_for(slots, size, keys, keys[each])] = each + 1
    return size
