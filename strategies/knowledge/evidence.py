"""The conjunction of two decision diagrams (Bryant's "apply"), which narrows a crew's evidence.

inference.py calls these kernels when a test has shown something. *Evidence* is the set of worlds
that are still possible, as a decision diagram in an array of its own: a world is possible if its
path ends at TRUE. A *function*, such as what a test reads, is a node of another diagram, the shared
table `functions` (functions.py).

In both arrays, rows 0 and 1 are the terminals FALSE and TRUE, on a level below all variables. Any
other row holds the LEVEL of the variable that it asks, and then its children IF_OPEN, IF_CLOSED and
IF_TRIGGER. The *trigger* is the open switch whose failure rang the alarm. Only evidence tells it
from other open switches, and a variable that a path skips is not the trigger. The rows of evidence
stand in depth-first order with the root last, so equal evidence has equal arrays.

The variables of the evidence are the switches as they stood when work began, whereas a test reads
the switches as they stand now. So a function is always read with the array `values` filled in,
which holds OPEN, CLOSED or UNKNOWN for each level as it is now. A switch that is UNKNOWN there has
not been replaced, so the evidence still speaks for it.
"""

import numpy as np

from ...networks.arrays import Ints
from ...networks.kernels import kernel
from ...networks.network import CLOSED, OPEN
from .functions import FALSE, IF_CLOSED, IF_OPEN, IF_TRIGGER, LEVEL, TRUE

UNKNOWN = 2
"""The value of a level that is not known to be OPEN (0) or CLOSED (1)."""

# A frame of `_conjoin_within` starts with the four columns of the row that it is making.
_SLOT = 4
"""Where the frame's pair of nodes stands in the hash table of pairs."""
_COLUMN = 5
"""The column of the row whose child is being worked out."""
_PAIR = 6
"""The pair itself, as node × (rows of `functions`) + function."""

_PENDING = -1
"""In place of a result that is not yet known."""


@kernel
def conjoin(
    evidence: Ints, dropped: Ints, functions: Ints, root: int, wanted: int, values: Ints
) -> Ints:
    """The worlds of `evidence` in which the function `root` is now `wanted`, OPEN or CLOSED.

    `functions` is the shared table that holds `root`. A level whose entry in `dropped` is not 0 is
    taken out of the evidence, by following the column that the entry names. Returns new evidence,
    which has no rows if no world is left.
    """
    # The first capacity is a guess: two pairs for each node, counting at most four nodes a level.
    # It only affects speed, and is a power of two because the hash tables need that.
    capacity = 64
    while capacity < 2 * min(len(evidence), 4 * len(values)):
        capacity *= 2
    while True:
        rows = _conjoin_within(capacity, evidence, dropped, functions, root, wanted, values)
        if len(rows) != 1:  # one row means that the capacity was too small
            return rows
        capacity *= 4


@kernel
def _conjoin_within(
    capacity: int, evidence: Ints, dropped: Ints, functions: Ints, root: int, wanted: int,
    values: Ints,
) -> Ints:  # fmt: skip
    """Do the work of `conjoin`, or return just one row if it visits over `capacity` pairs.

    The search is depth first, over pairs of a node of the evidence and a node of the function.
    The result for a pair is the row whose three children are the results for the pairs that
    follow it. A stack of frames, one for each unfinished pair, replaces the recursion.
    """
    # A hash table of the pairs that have been met, and for each of its slots the resulting row.
    # 0 marks an empty slot. It is also the pair (FALSE, FALSE), but that is never stored.
    pairs = np.zeros(2 * capacity, np.int64)
    pair_results = np.empty(2 * capacity, np.int32)
    pair_count = 0
    # The new evidence: the two terminals, and at most one row for each pair.
    rows = np.zeros((capacity + 2, 4), np.int32)
    rows[FALSE, LEVEL] = rows[TRUE, LEVEL] = len(values)
    row_count = 2
    unique_table = np.zeros(2 * capacity, np.int32)
    frames = np.empty((len(values) + 1, _PAIR + 1), np.int64)
    depth = -1
    node = len(evidence) - 1
    function = root
    while True:
        # Answer the present pair at once, or else push a frame for it.
        while node > TRUE and dropped[evidence[node, LEVEL]]:
            node = int(evidence[node, dropped[evidence[node, LEVEL]]])
        function = skip_known(functions, function, values)
        pair = node * len(functions) + function
        slot = slot_for(pairs, pair)
        result = _PENDING
        # The terminals FALSE and TRUE have the same numbers as the outcomes OPEN and CLOSED.
        if node == FALSE or function == 1 - wanted:
            result = FALSE
        elif node == TRUE and function == wanted:
            result = TRUE
        elif pairs[slot]:
            result = int(pair_results[slot])
        else:
            pair_count += 1
            if pair_count > capacity:
                return rows[:1]
            pairs[slot] = pair
            depth += 1
            frames[depth, LEVEL] = min(evidence[node, LEVEL], functions[function, LEVEL])
            frames[depth, _SLOT] = slot
            frames[depth, _COLUMN] = IF_OPEN
            frames[depth, _PAIR] = pair

        # Hand a result to the top frame. A frame that has all three children gives a result too.
        while result != _PENDING:
            if depth < 0:
                kept = 0 if result == FALSE else row_count
                return rows[:kept].copy()
            frames[depth, frames[depth, _COLUMN]] = result
            frames[depth, _COLUMN] += 1
            result = _PENDING
            if frames[depth, _COLUMN] > IF_TRIGGER:
                result = _find_or_add_row(frames[depth], rows, unique_table, row_count)
                pair_results[frames[depth, _SLOT]] = result
                row_count = max(row_count, result + 1)
                depth -= 1

        # Go down to the next child of the top frame.
        node = int(frames[depth, _PAIR] // len(functions))
        function = int(frames[depth, _PAIR] % len(functions))
        node, function = child_pair(
            evidence, node, functions, function, frames[depth, LEVEL], frames[depth, _COLUMN]
        )


@kernel
def skip_known(functions: Ints, function: int, values: Ints) -> int:
    """Follow the known `values` down from `function`, to a terminal or an unknown variable."""
    while function > TRUE and values[functions[function, LEVEL]] != UNKNOWN:
        function = int(functions[function, IF_OPEN + values[functions[function, LEVEL]]])
    return function


@kernel
def child_pair(
    evidence: Ints, node: int, functions: Ints, function: int, level: int, column: int
) -> tuple[int, int]:
    """Where `node` of the evidence and `function` lead if the variable on `level` takes `column`.

    A diagram that does not ask this variable stays where it is, except that a variable which the
    evidence skips cannot be the trigger. To a function, the trigger is just an open switch.
    """
    if evidence[node, LEVEL] == level:
        node = int(evidence[node, column])
    elif column == IF_TRIGGER:
        node = FALSE
    if functions[function, LEVEL] == level:
        function = int(functions[function, IF_CLOSED if column == IF_CLOSED else IF_OPEN])
    return node, function


@kernel
def slot_for(keys: Ints, key: int) -> int:
    """Where `key` stands in a hash table with linear probing, or else the empty slot for it.

    The length of `keys` is a power of two, and 0 marks an empty slot.
    """
    # A multiplicative hash. Taking the key modulo 2³¹ - 1 keeps the product within 64 bits.
    slot = (key % 2_147_483_647 * 1_258_291_709 >> 13) & (len(keys) - 1)
    while keys[slot] != 0 and keys[slot] != key:
        slot = (slot + 1) & (len(keys) - 1)
    return slot


@kernel
def _find_or_add_row(frame: Ints, rows: Ints, unique_table: Ints, row_count: int) -> int:
    """The number of the row at the start of `frame`. A new row is stored as number `row_count`.

    `unique_table` is a hash table of the numbers of `rows`, in which 0 marks an empty slot. A
    variable that makes no difference gets no row, and the one child is returned instead.
    """
    level = int(frame[LEVEL])
    if_open = int(frame[IF_OPEN])
    if_closed = int(frame[IF_CLOSED])
    if_trigger = int(frame[IF_TRIGGER])
    if if_open == if_closed and if_trigger == FALSE:
        return if_open
    # The multipliers are arbitrary odd numbers, which scatter similar rows.
    mixed = level * 741_457_031 + if_open * 425_624_927 + if_closed * 1_258_291_709
    mask = len(unique_table) - 1
    slot = ((mixed + if_trigger * 9_973) >> 7) & mask
    while unique_table[slot]:
        row = int(unique_table[slot])
        if (
            rows[row, LEVEL] == level
            and rows[row, IF_OPEN] == if_open
            and rows[row, IF_CLOSED] == if_closed
            and rows[row, IF_TRIGGER] == if_trigger
        ):
            return row
        slot = (slot + 1) & mask
    unique_table[slot] = row_count
    for column in range(4):
        rows[row_count, column] = frame[column]
    return row_count


@kernel
def enter_forced(evidence: Ints, values: Ints) -> Ints:
    """Enter in `values` each unknown variable that has one value in all worlds of `evidence`.

    A variable is forced only if no path to TRUE skips it. If all those paths leave its level by
    one column, the evidence need not ask it any more. Returns that column for each such level and
    0 for the others, which is the `dropped` of `conjoin`. A switch that is surely open, but may or
    may not be the trigger, is entered as OPEN and yet is not dropped.
    """
    # For each level, a bit for each column that leads to some world.
    columns_used = np.zeros(len(values) + 1, np.int64)
    # How many more edges skip each level than skip the level above it. A running sum of these is
    # the number that skip the level. Levels above the root have no column in use.
    skip_changes = np.zeros(len(values) + 1, np.int64)
    for node in range(TRUE + 1, len(evidence)):
        for column in range(IF_OPEN, IF_TRIGGER + 1):  # IF_OPEN, IF_CLOSED and IF_TRIGGER
            child = evidence[node, column]
            if child != FALSE:
                columns_used[evidence[node, LEVEL]] |= 1 << column
                skip_changes[evidence[node, LEVEL] + 1] += 1
                skip_changes[evidence[child, LEVEL]] -= 1
    dropped = np.zeros(len(values), np.uint8)
    skipping_edges = 0
    for level in range(len(values)):
        skipping_edges += skip_changes[level]
        if skipping_edges or not columns_used[level]:
            continue
        for column in range(IF_OPEN, IF_TRIGGER + 1):
            if columns_used[level] == 1 << column:
                dropped[level] = column
        if values[level] == UNKNOWN:
            if not columns_used[level] & (1 << IF_CLOSED):
                values[level] = OPEN
            elif dropped[level] == IF_CLOSED:
                values[level] = CLOSED
    return dropped
