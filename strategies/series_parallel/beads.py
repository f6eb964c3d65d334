"""Berlekamp's depth-first order, held as persistent sorted linked lists.

`bead_choice.py` and `depth_first.py` read their tests from these lists. A *gate* is a series or
parallel group. The *depth-first* plan finishes one input of a gate before it starts the next. A
switch is *live* while it is untested and can still matter.

Berlekamp replaces each gate by one switch that has the gate's chances and expected cost C. His word
for such a stand-in is a *bead*, and here every input of a gate is a bead, be it a switch or an
inner gate. A bead *decides* its gate (open in series, closed in parallel) or else *passes*.

A gate is a linked list of its beads, sorted by the chance of deciding over the cost: q/C in series
and p/C in parallel. An exchange of neighbours shows that no other order is cheaper. A list is named
by the index of its first bead, its *head*. Each bead also holds the totals of the list from itself
on, such as

    list_cost = cost + passes · (the next bead's list_cost).

So the head of the root's list holds Berlekamp's next test and the cost of the depth-first plan.

Series and parallel lists alternate from level to level, and only the root's may have fewer than two
beads. A list never changes once it is built: an outcome copies the few beads on its way to the root
and shares the rest. That makes it cheap both to follow an outcome and to try one out.
"""

from typing import NamedTuple, cast

import numpy as np

from ...networks.arrays import Bools, Ints, Records
from ...networks.kernels import kernel
from ...networks.network import Figures
from ...networks.tree import Tree
from ..ties import rank_per_cost

NONE = cast(int, np.int64(-1))  # numba would compile each callee again for a plain literal
"""In place of the index of a bead."""

BEAD = np.dtype(
    [
        ("rank", np.float64),  # the key by which a list is sorted, largest first
        ("decides", np.float64),  # the chance that the bead decides its gate
        ("passes", np.float64),  # the chance that it does not
        ("cost", np.float64),  # the expected cost of finding out which, depth first
        ("list_decides", np.float64),  # the chance that it or a later bead of its list decides
        ("list_passes", np.float64),  # the chance that they all pass
        ("list_cost", np.float64),  # the expected cost of testing them in turn
        ("switch", np.int64),  # the switch that the bead tests first
        ("inner", np.int64),  # the head of its own list if it is a gate, or NONE
        ("next", np.int64),  # the next bead of its list, or NONE
    ],
    align=True,
)

IN_USE, LINKED = range(2)
"""The entries of `BeadPool.counts`."""

BEADS_PER_OUTCOME = 3
"""One outcome allocates at most this many beads for each node of the network's tree."""

SPARE_BEADS = 256
"""Extra room in a pool, so that a small network seldom has to collect its garbage."""

BUILD_STEPS_PER_SWITCH = 20
"""About the loop steps of `build_lists`, by which `sized` tells whether it is worth compiling."""


class BeadPool(NamedTuple):
    """The memory from which beads are allocated, in order, and the kernels' scratch space."""

    beads: Records
    """Rows of `BEAD`."""
    counts: Ints
    """How many beads are `IN_USE`, and how many were ever `LINKED`, which measures work."""
    merged: Ints
    """Scratch space for the beads that a merge has put in order."""
    path: Ints
    """The way to one switch: the bead that holds it at each level, with the root's at level 0."""


class RootList(NamedTuple):
    """A state of the network, as the list of its top gate."""

    head: int
    """NONE at a verdict."""
    is_series: bool


def new_pool(tree: Tree) -> BeadPool:
    """Room for the whole network, some garbage, and the copies that any one outcome makes."""
    node_count = len(tree.parent)
    return BeadPool(
        beads=np.empty(2 * BEADS_PER_OUTCOME * node_count + SPARE_BEADS, BEAD),
        counts=np.zeros(2, np.int64),
        merged=np.empty(node_count, np.int64),
        path=np.empty(node_count, np.int64),
    )


@kernel(allocates=False)
def has_room_for_outcome(pool: BeadPool) -> bool:
    """Whether `after` is sure to fit. `pool.path` has a place for each node of the tree."""
    return pool.counts[IN_USE] + BEADS_PER_OUTCOME * len(pool.path) <= len(pool.beads)


@kernel(allocates=False)
def _link(beads: Records, index: int, tail: int) -> None:
    """Put the bead `index` in front of the list `tail`, and work out the totals of the new list."""
    bead = beads[index]
    passes = bead["passes"]
    bead["next"] = tail
    bead["list_decides"] = bead["decides"]
    bead["list_passes"] = passes
    bead["list_cost"] = bead["cost"]
    if tail != NONE:
        rest = beads[tail]
        bead["list_decides"] += passes * rest["list_decides"]
        bead["list_passes"] *= rest["list_passes"]
        bead["list_cost"] += passes * rest["list_cost"]


@kernel(allocates=False)
def _new_bead(
    pool: BeadPool, switch: int, inner: int, decides: float, passes: float, cost: float
) -> int:
    """Allocate a bead with these fields of `BEAD`, as a list of one. Returns its index."""
    index = pool.counts[IN_USE]
    pool.counts[IN_USE] += 1
    bead = pool.beads[index]
    bead["switch"] = switch
    bead["inner"] = inner
    bead["rank"] = rank_per_cost(decides, cost)
    bead["decides"], bead["passes"] = decides, passes
    bead["cost"] = cost
    _link(pool.beads, index, NONE)
    return index


@kernel(allocates=False)
def _as_inputs_above(pool: BeadPool, head: int) -> int:
    """The list of beads that the gate `head` contributes to the gate above it.

    That is one new bead as a rule. The gate above is of the other kind, so the new bead decides
    just when all of this list passes. A gate with only one bead left dissolves. If that bead is a
    gate, it is of the same kind as the gate above, and its own beads go straight into that gate.
    """
    bead = pool.beads[head]
    is_alone = bead["next"] == NONE
    if is_alone and bead["inner"] != NONE:
        return bead["inner"]
    inner = NONE if is_alone else head
    decides, passes = bead["list_passes"], bead["list_decides"]
    return _new_bead(pool, bead["switch"], inner, decides, passes, bead["list_cost"])


@kernel(allocates=False)
def _merge(pool: BeadPool, one: int, other: int, dropped: int, copy: bool) -> int:
    """Merge two sorted lists, leave out the bead `dropped` unless it is NONE, and return the head.

    Only the beads before the last change are relinked, and the tail after it is shared. With
    `copy`, those beads are copied first, so that both old lists stay intact.
    """
    beads = pool.beads
    count = 0
    while dropped != NONE or (one != NONE and other != NONE):
        # Make `one` the list whose first bead comes next.
        if one == NONE or (other != NONE and _precedes(beads, other, one)):
            one, other = other, one
        if one == dropped:
            dropped = NONE
        else:
            pool.merged[count] = one
            count += 1
        one = beads[one]["next"]
    tail = max(one, other)  # at least one of them is NONE, which is -1
    pool.counts[LINKED] += count + 1
    for at in range(count - 1, -1, -1):
        index = pool.merged[at]
        if copy:
            beads[pool.counts[IN_USE]] = beads[index]
            index = pool.counts[IN_USE]
            pool.counts[IN_USE] += 1
        _link(beads, index, tail)
        tail = index
    return tail


@kernel(allocates=False)
def _precedes(beads: Records, one: int, other: int) -> bool:
    """The order of a list: the higher rank first, and in a tie the leftmost switch."""
    if beads[one]["rank"] != beads[other]["rank"]:
        return beads[one]["rank"] > beads[other]["rank"]
    return beads[one]["switch"] < beads[other]["switch"]


@kernel(allocates=False)
def _as_root(beads: Records, head: int, is_series: bool) -> RootList:
    """A list as the root. If its only bead is a gate, that gate becomes the root."""
    if head != NONE and beads[head]["next"] == NONE and beads[head]["inner"] != NONE:
        return RootList(beads[head]["inner"], not is_series)
    return RootList(head, is_series)


@kernel(allocates=False)
def _merge_all(pool: BeadPool, heads: Ints, count: int) -> int:
    """Merge the first `count` lists of `heads` by bottom-up merge sort, and return the head.

    The beads are relinked in place, and `heads` is overwritten. With no lists, the result is NONE.
    """
    while count > 1:
        for at in range((count + 1) // 2):
            partner = heads[2 * at + 1] if 2 * at + 1 < count else NONE
            heads[at] = _merge(pool, heads[2 * at], partner, NONE, False)
        count = (count + 1) // 2
    return heads[0] if count else NONE


@kernel
def build_lists(pool: BeadPool, tree: Tree, figures: Figures, live: Bools) -> RootList:
    """Empty the pool, and build the lists of the `live` switches from the bottom up.

    In `tree` the switches come first, and each gate comes after its children. `head_of_gate` is
    indexed in the same way, and is NONE for a switch and for a gate with no live switch.
    """
    p, q, costs = figures
    switch_count = len(p)
    pool.counts[IN_USE] = 0
    if switch_count == 1:  # there is no gate, so the switch counts as a series of one
        return RootList(_new_bead(pool, 0, NONE, q[0], p[0], costs[0]), True)
    head_of_gate = np.full(len(tree.parent), NONE)
    inputs = pool.path  # borrowed as scratch space, for the lists that go into one gate
    for gate in range(switch_count, len(head_of_gate)):
        count = 0
        for slot in range(tree.child_start[gate], tree.child_start[gate + 1]):
            child: int = tree.children[slot]
            if child < switch_count and live[child]:
                decides, passes = (q, p) if tree.series[gate] else (p, q)
                cost = costs[child]
                inputs[count] = _new_bead(pool, child, NONE, decides[child], passes[child], cost)
                count += 1
            elif head_of_gate[child] != NONE:
                inputs[count] = _as_inputs_above(pool, head_of_gate[child])
                count += 1
        head_of_gate[gate] = _merge_all(pool, inputs, count)
    return _as_root(pool.beads, head_of_gate[-1], tree.series[-1])


@kernel(allocates=False)
def descend(pool: BeadPool, level: int, bead: int) -> int:
    """Put `bead` on the path at `level`, and extend the path to that bead's first switch.

    Returns the level of the switch.
    """
    pool.path[level] = bead
    while pool.beads[pool.path[level]]["inner"] != NONE:
        pool.path[level + 1] = pool.beads[pool.path[level]]["inner"]
        level += 1
    return level


@kernel(allocates=False)
def after(pool: BeadPool, root: RootList, level: int, decided: bool) -> RootList:
    """The state once the switch at `level` of the path has decided its gate, or has passed.

    A bead that passes drops out of its list. Each list above it on the path is then rebuilt, with
    the changed gate taken out and merged in again at its new rank. `root` stays valid.
    """
    if decided:  # the whole gate is settled, with the outcome that passes in the gate above
        level -= 1
    head = NONE
    changed = NONE
    for at in range(level, -1, -1):
        siblings = pool.beads[pool.path[at - 1]]["inner"] if at else root.head
        head = _merge(pool, siblings, changed, pool.path[at], True)
        changed = _as_inputs_above(pool, head) if at else NONE
    return _as_root(pool.beads, head, root.is_series)


@kernel
def collect_garbage(pool: BeadPool, root: RootList) -> RootList:
    """Free every bead that `root` does not reach, by Cheney's copying collection.

    The beads that are kept move to the front of the pool. Returns the root at its new place. One
    state's lists form a tree, so no bead is reached twice and no forwarding pointers are needed.
    """
    kept = np.empty(len(pool.path), BEAD)
    kept[0] = pool.beads[root.head]
    count = 1
    scanned = 0
    while scanned < count:
        bead = kept[scanned]
        if bead["inner"] != NONE:
            kept[count] = pool.beads[bead["inner"]]
            bead["inner"] = count
            count += 1
        if bead["next"] != NONE:
            kept[count] = pool.beads[bead["next"]]
            bead["next"] = count
            count += 1
        scanned += 1
    for index in range(count):
        pool.beads[index] = kept[index]
    pool.counts[IN_USE] = count
    return RootList(0, root.is_series)
