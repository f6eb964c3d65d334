"""A convolution and a fractional knapsack, which bound a join's curve for its passing outcome.

`curves.py` calls this, and owns these terms:

- A *node* is a state of the network. A *join* is a node made of two smaller ones, its *parts*, in
  series or in parallel. Either part can *decide* it (open in series, closed in parallel). The
  other, *passing*, outcome needs both parts.
- A node's *curve* M(y) for an outcome is its optimal cost if one may quit, and then pays the
  *stake* y if that outcome is true. Its slope falls from the outcome's chance to 0, and so defines
  a random *price* Y with M(y) = E[min(Y, y); the outcome is true]. A curve is stored at a grid of
  stakes.
- A distribution of prices is held as *masses*: for each stake on the grid, the chance that the
  outcome is true and has that price. The masses add up to the outcome's chance.

To prove that a join passes, one must prove it of both parts, so the join's price is at least

    Y₁ + Y₂ + surcharge.

The sum covers the tests made on one part in the worlds where the other passes. The surcharge covers
the rest, which are wasted. Let Dᵢ be the chance that part i decides the join. Let H be the chance
that a switch is pivotal in the join, and C its cost. To prove the passing outcome with chance u, a
plan must waste tests whose p·q·H add up, on average, to u·D₁·D₂. (If each part is one switch,
whichever is tested first wastes that much. docs/exact-search.md reduces every join to that case.)

The cheapest such waste is a fractional knapsack, which takes the switches in order of *merit*,
p·q·H/C. A switch of part 1 is wasted with a chance of at most D₂. So it can *cover* p·q·H/D₁ of u,
at a surcharge of D₁·D₂/merit for each unit of u, and likewise for part 2.
"""

from math import inf

from ....networks import CLOSED, OPEN
from ....networks.arrays import Floats, Records
from ....networks.kernels import kernel
from .store import NONE, NodeStore

MASS_ROUNDING = 1e-11
"""A share of a chance that may be only rounding, and so must never be given a high price."""

# The work counted for a curve, for each of its stakes, and for each level on the way to a switch.
CURVE_WORK = 300
STAKE_WORK = 4
DESCENT_WORK = 15


@kernel(allocates=False)
def bound_passing_curve(store: NodeStore, number: int, curve: Floats) -> None:
    """Write into `curve` a lower bound on a join's curve for its passing outcome.

    Both parts must have their curves for that outcome.
    """
    node = store.nodes[number]
    left, right = store.nodes[node.left], store.nodes[node.right]
    passing = 1 - node.deciding
    stakes = store.stakes[passing]
    counters = store.counters[0]
    left_masses, right_masses = store.scratch_rows[0], store.scratch_rows[1]
    summed, surcharged = store.scratch_rows[2], store.scratch_rows[3]

    _read_masses(store.curves[left.curve[passing]], stakes, left.chance[passing], left_masses)
    _read_masses(store.curves[right.curve[passing]], stakes, right.chance[passing], right_masses)
    for at in range(len(curve)):
        summed[at] = surcharged[at] = 0.0
    _convolve(left_masses, right_masses, store.stake_sums[passing], counters, summed)
    _add_surcharge(store, number, summed, surcharged)
    _write_curve(surcharged, stakes, curve)
    counters.work += CURVE_WORK + STAKE_WORK * len(curve)


@kernel(allocates=False)
def _read_masses(curve: Floats, stakes: Floats, chance: float, masses: Floats) -> None:
    """Write into `masses` the chance of each price, which is the drop in the curve's slope there.

    The slope starts at `chance`, that of the outcome. What is left of it goes to the top stake.
    """
    slope_before = chance
    for at in range(len(stakes) - 1):
        slope = (curve[at + 1] - curve[at]) / (stakes[at + 1] - stakes[at])
        drop = slope_before - slope
        masses[at] = drop if drop > MASS_ROUNDING * slope_before else 0.0
        slope_before = slope
    masses[len(stakes) - 1] = max(slope_before, 0.0)


@kernel(allocates=False)
def _write_curve(masses: Floats, stakes: Floats, curve: Floats) -> None:
    """The inverse of `_read_masses`. It overwrites `masses` with the curve's slopes.

    The slope just below a stake is the total mass at that stake and above. `curve[0]` must be 0.
    """
    for at in range(len(curve) - 2, 0, -1):
        masses[at] += masses[at + 1]
    for at in range(1, len(curve)):
        curve[at] = curve[at - 1] + masses[at] * (stakes[at] - stakes[at - 1])


@kernel(allocates=False)
def _convolve(
    first: Floats, second: Floats, stake_sums: Records, counters: Records, summed: Floats
) -> None:
    """Add to `summed` the masses of Y₁ + Y₂, for independent prices with the given masses.

    A sum that lies between two stakes is split between them, as in `_deposit`. `stake_sums[i, j]`
    says where the sum of stakes i and j lies: the stake `below` it, and its `share` of the way to
    the next.
    """
    count = len(first)
    for at in range(count):
        if first[at]:
            for other in range(count):
                if second[other]:
                    place = stake_sums[at, other]
                    mass = first[at] * second[other]
                    summed[place.below] += mass * (1 - place.share)
                    summed[place.below + 1] += mass * place.share
            counters.work += count // 2  # half a unit for each pair of stakes


@kernel(allocates=False)
def _add_surcharge(store: NodeStore, number: int, summed: Floats, surcharged: Floats) -> None:
    """Move each mass from `summed` to `surcharged`, at its price plus the join's surcharge.

    The lowest prices take the lowest surcharges, because the cheapest way to reach any chance u
    uses the cheapest u of both. Each switch, in order of merit, sets the surcharge for as much mass
    as it can cover, and `capacity` is what is left of that. A merit of 0 keeps the last surcharge,
    which errs low.
    """
    nodes, subtrees = store.nodes, store.subtrees
    counters = store.counters[0]
    node = nodes[number]
    left, right = nodes[node.left], nodes[node.right]
    passing = 1 - node.deciding
    stakes = store.stakes[passing]
    left_decides, right_decides = left.chance[node.deciding], right.chance[node.deciding]
    both_decide = left_decides * right_decides

    counters.subtrees = 0
    _push_subtree(nodes, subtrees, counters, node.left, right.chance[passing], left_decides)
    _push_subtree(nodes, subtrees, counters, node.right, left.chance[passing], right_decides)
    below = 0
    surcharge = 0.0
    capacity = 0.0 if both_decide else inf  # with D₁·D₂ = 0, there is no surcharge at all
    for at in range(len(summed)):
        while summed[at] > 0:
            if capacity == 0:
                merit, capacity = _next_switch(nodes, subtrees, counters)
                surcharge = max(surcharge, both_decide / merit if merit else 0.0)
            mass = min(summed[at], capacity)
            below = _deposit(surcharged, stakes, below, stakes[at] + surcharge, mass)
            summed[at] -= mass
            capacity -= mass


@kernel(allocates=False)
def _deposit(masses: Floats, stakes: Floats, below: int, price: float, mass: float) -> int:
    """Split a mass between the two stakes around `price`, so that its mean price is kept.

    By Jensen's inequality this can only lower a curve, as does capping the price at the top stake.
    The stake below `price` is sought from the index `below` upwards, and its index is returned.
    """
    while below < len(stakes) - 1 and stakes[below + 1] <= price:
        below += 1
    if below == len(stakes) - 1:
        masses[below] += mass
    else:
        density = mass / (stakes[below + 1] - stakes[below])
        masses[below] += density * (stakes[below + 1] - price)
        masses[below + 1] += density * (price - stakes[below])
    return below


@kernel(allocates=False)
def _next_switch(nodes: Records, subtrees: Records, counters: Records) -> tuple[float, float]:
    """Take the switch of best merit from the queue. Returns its merit, and the mass it can cover.

    The queue holds disjoint subtrees, each with the best merit under it. This takes the best, goes
    down to its best switch, and puts back each branch that it passes. If the queue runs full or
    empty, the mass returned is inf, so that this merit covers all that is left. No switch that
    remains has a better merit, so the bound stays valid.
    """
    number, merit, importance, part_decides = _pop_subtree(subtrees, counters)
    node = nodes[number]
    # Only a switch has NONE for its deciding outcome.
    while node.deciding != NONE and counters.subtrees < len(subtrees):
        passing = 1 - node.deciding
        left, right = nodes[node.left], nodes[node.right]
        if left.merit * right.chance[passing] < right.merit * left.chance[passing]:
            better, worse = node.right, node.left
        else:
            better, worse = node.left, node.right
        # A branch is pivotal if its join is, and the other branch passes.
        worse_importance = importance * nodes[better].chance[passing]
        _push_subtree(nodes, subtrees, counters, worse, worse_importance, part_decides)
        importance *= nodes[worse].chance[passing]
        node = nodes[better]
        counters.work += DESCENT_WORK
    if node.deciding != NONE or not counters.subtrees:
        return merit, inf
    capacity = importance * node.chance[OPEN] * node.chance[CLOSED] / part_decides
    return merit, capacity * (1 + MASS_ROUNDING)


@kernel(allocates=False)
def _push_subtree(
    nodes: Records,
    subtrees: Records,
    counters: Records,
    number: int,
    importance: float,
    part_decides: float,
) -> None:
    """Add the node `number` to the queue, which is an unsorted array.

    `importance` is the chance that the node is pivotal in the join that is being bounded. It turns
    the node's own best merit into a merit in that join. `part_decides` is Dᵢ for the part that
    holds it.
    """
    subtree = subtrees[counters.subtrees]
    subtree.node = number
    subtree.importance = importance
    subtree.part_decides = part_decides
    subtree.merit = nodes[number].merit * importance
    counters.subtrees += 1


@kernel(allocates=False)
def _pop_subtree(subtrees: Records, counters: Records) -> tuple[int, float, float, float]:
    """Remove the subtree of best merit. Returns its node, merit, importance and `part_decides`."""
    best = subtrees[0]
    for at in range(1, counters.subtrees):
        if subtrees[at].merit > best.merit:
            best = subtrees[at]
    popped = best.node, best.merit, best.importance, best.part_decides

    counters.subtrees -= 1
    last = subtrees[counters.subtrees]  # it fills the hole
    best.node = last.node
    best.merit = last.merit
    best.importance = last.importance
    best.part_decides = last.part_decides
    return popped
