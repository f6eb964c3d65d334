"""Hash-consing: the kernels that find or make the node for two parts joined, and bound it at first.

`pairing.py` and `moves.py` make all the states of the exact search through `join`.

- A *node* is a state: a verdict, a switch, or a *join* of two smaller nodes, its *parts*, in series
  or in parallel. It is a row of `store.NODE`, and `number` is always the index of such a row.
- A *gate* is a series or parallel group, and its inputs are its *branches*. A node's *depth* is its
  number of levels of gates.
- A join's *deciding* outcome is the one that either part can impose on it: open in series, and
  closed in parallel. The other is the *passing* one. They are 0 and 1, so each is 1 less the other.
- A node holds a `lower` and an `upper` bound on its optimal cost, and is *solved* when they meet.

A new join's upper bound is the cost of its *depth-first plan*, which finishes one branch at a time
in *Berlekamp's order*: by rising cost over the chance of deciding the gate. An exchange of
neighbours shows that no other order of whole branches is cheaper. By Berlekamp's theorem the plan
is optimal at a depth of two or less, so such a join is solved as soon as it is made.
"""

from math import inf

import numpy as np

from ....networks import CLOSED, OPEN
from ....networks.arrays import Ints, Records
from ....networks.kernels import kernel
from .store import NONE, NodeStore

JOIN_WORK = 100
"""The work counted for making a join, apart from sorting its branches."""

SOLVED_RATIO = 1 - 1e-13
"""A lower bound that is this share of the upper bound differs from it only by rounding."""

DEEP = 3
"""The least depth at which the depth-first plan may fail to be optimal."""

MOST_COUNTED_STATES = 1e18
"""Estimates of a number of states stop here, so that the product of two fits a 32-bit float."""


@kernel(allocates=False)
def raise_lower(nodes: Records, number: int, lower: float) -> None:
    """Take in a new lower bound for a node. One within rounding of the upper bound solves it."""
    node = nodes[number]
    if lower >= node.upper * SOLVED_RATIO:
        node.lower = node.upper
    else:
        node.lower = max(node.lower, lower)


@kernel(allocates=False)
def apply_whittle_bound(nodes: Records, number: int) -> None:
    """Raise a join's lower bound to V + Q₂·lower₁ + Q₁·lower₂, from its parts' present bounds.

    This is Whittle's bound, optimum ≥ V + Q₂·optimum₁ + Q₁·optimum₂, which `curves.py` derives. Qᵢ
    is the chance that part i passes, in which case the other part has to be settled. V is the
    join's `whittle_integral`, which accounts for the case that both parts have the deciding
    outcome. No Qᵢ is negative, so the inequality still holds with a lower bound in place of each
    optimum.
    """
    node = nodes[number]
    left, right = nodes[node.left], nodes[node.right]
    passing = 1 - node.deciding
    lower = (
        node.whittle_integral
        + right.chance[passing] * left.lower
        + left.chance[passing] * right.lower
    )
    raise_lower(nodes, number, lower)


@kernel(allocates=False)
def slot_of(nodes: Records, slots: Ints, one: int, other: int, deciding: int) -> int:
    """The slot that holds the join of two nodes, or else the free slot where it belongs.

    `slots` is a hash table with linear probing, whose length is a power of two. A slot holds the
    number of a join, or 0 if it is free. The order of the two parts does not matter.
    """
    left, right = min(one, other), max(one, other)
    # A multiplicative hash by two large odd numbers, with its high bits folded into the low ones.
    mixed = np.int64(left) * 1_640_531_527 + np.int64(right) * 2_048_144_789
    slot = int((mixed ^ (mixed >> 21)) & (len(slots) - 1))
    while slots[slot]:
        node = nodes[slots[slot]]
        if node.left == left and node.right == right and node.deciding == deciding:
            break
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel(allocates=False)
def rehash(nodes: Records, slots: Ints) -> None:
    """Enter every join in the empty hash table `slots`."""
    for number in range(len(nodes)):
        node = nodes[number]
        if node.left:  # only a join has parts
            slots[slot_of(nodes, slots, node.left, node.right, node.deciding)] = number


@kernel(allocates=False)
def cost_per_chance(nodes: Records, number: int, outcome: int) -> float:
    """A node's depth-first cost over its chance of `outcome`: C/q or C/p for a switch.

    The branches of a gate are best tested in rising order of this ratio for the deciding outcome.
    """
    node = nodes[number]
    if node.chance[outcome] == 0:
        return inf if node.depth_first else 0.0
    return float(node.depth_first) / float(node.chance[outcome])


@kernel(allocates=False)
def _sort_branches(nodes: Records, branches: Ints, number: int) -> int:
    """Put the branches of a join's gate in `branches`, in Berlekamp's order, and set its depth.

    A gate of several branches is stored as nested joins of one kind. Those are taken apart for as
    long as `branches` has room, and the branches are sorted by insertion. Returns their number.
    """
    node = nodes[number]
    branches[0], branches[1] = node.left, node.right
    count = 2
    sorted_count = 0
    depth = 1
    # The first `sorted_count` entries are in order. The rest, up to `count`, are yet to be seen.
    while sorted_count < count:
        branch = branches[sorted_count]
        part = nodes[branch]
        is_same_gate = part.deciding == node.deciding
        if is_same_gate and count < len(branches):
            branches[sorted_count], branches[count] = part.left, part.right
            count += 1
            continue
        # A gate that is too wide is only partly sorted, so its order must not count as optimal.
        depth = max(depth, DEEP if is_same_gate else part.depth + 1)
        ratio = cost_per_chance(nodes, branch, node.deciding)
        at = sorted_count
        while at and cost_per_chance(nodes, branches[at - 1], node.deciding) > ratio:
            branches[at] = branches[at - 1]
            at -= 1
        branches[at] = branch
        sorted_count += 1
    node.depth = min(depth, DEEP)
    return count


@kernel(allocates=False)
def _set_depth_first_bounds(nodes: Records, branches: Ints, number: int) -> int:
    """Give a new join its first bounds, and return the number of branches of its gate.

    The depth-first cost is C₁ + Q₁·(C₂ + Q₂·(...)) over the sorted branches, where Cᵢ is a
    branch's own depth-first cost and Qᵢ is its chance of the passing outcome.
    """
    count = _sort_branches(nodes, branches, number)
    node = nodes[number]
    cost = 0.0
    for at in range(count - 1, -1, -1):
        branch = nodes[branches[at]]
        cost = branch.depth_first + branch.chance[1 - node.deciding] * cost
    node.depth_first = node.upper = cost
    node.lower = cost if node.depth < DEEP else 0.0
    return count


@kernel(allocates=False)
def join(store: NodeStore, one: int, other: int, deciding: int) -> int:
    """The number of the join of two nodes, which is made if it is new.

    `deciding` is OPEN to join them in series, and CLOSED to join them in parallel.
    """
    slot = slot_of(store.nodes, store.slots, one, other, deciding)
    if store.slots[slot]:
        return store.slots[slot]

    counters = store.counters[0]
    node = store.nodes[counters.nodes]
    node.left, node.right = min(one, other), max(one, other)
    node.deciding = deciding
    node.curve[OPEN] = node.curve[CLOSED] = node.best = NONE

    first, second = store.nodes[one], store.nodes[other]
    passing = 1 - deciding
    first_passes, second_passes = first.chance[passing], second.chance[passing]
    node.chance[deciding] = first.chance[deciding] + first_passes * second.chance[deciding]
    node.chance[passing] = first_passes * second_passes
    # A node's merit is the largest p·q·H/C of its switches, where H is the chance of being pivotal.
    # A switch is pivotal in the join if it is so in its own part and the other part passes.
    node.merit = max(first.merit * second_passes, second.merit * first_passes)
    width = _set_depth_first_bounds(store.nodes, store.scratch_branches, counters.nodes)

    # Estimate the states that testing can leave: one part's alone, or a join of one from each.
    # A gate of switches alone is tested in one order, so its parts' states do not combine.
    combined_states = 0.0 if node.depth == 1 else float(first.states) * float(second.states)
    node.states = min(first.states + second.states + combined_states, MOST_COUNTED_STATES)

    store.slots[slot] = counters.nodes
    counters.nodes += 1
    counters.work += JOIN_WORK + width * width  # the insertion sort is quadratic
    return store.slots[slot]
