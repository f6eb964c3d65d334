"""Shortest paths and replacement paths on a decision diagram: the cheapest proofs of a verdict.

The lower bounds (lower_bounds.py) and the greedy rules call these kernels. A verdict is 0 for open
or 1 for closed, and a switch *agrees* with it if its outcome is the same. A *proof* is a set of
switches whose agreement gives the verdict when all others disagree: a path for closed, or a cut for
open.

Proofs are priced by an accounting argument. Give a switch of cost C the *charge* C/a, where a is
its chance to agree, and let it be paid only if its test does agree. On average a test then pays as
much in charges as it costs. The charge of a proof is the sum over its switches. The *detour* of a
switch on the cheapest proof is the least charge of a proof that does without it.

`nodes` is a decision diagram (networks/general/bdd.py). Rows 0 and 1 are the verdicts, children
come before parents, and the root is last. A *leaf* is a switch, and has `~switch` in its column
ASKS. Any other node goes on to LOW if the node ASKS is open, and to HIGH if it is closed. So it
offers a proof two ways. The proof can rely on what the node asks, prove that too, and go on to the
*agreeing* child. Or it can do without, and go on to the *other* child. What a node asks shares no
switch with its children, so no charge is counted twice, and

    least(node) = min(least(other child), least(asked) + least(agreeing child)).
"""

import numpy as np

from ...networks.arrays import Floats, Ints
from ...networks.general.bdd import ASKS, FIRST_NODE, HIGH, LOW
from ...networks.kernels import kernel

LARGEST_CHARGE = 1e200
"""Sums of charges below this cannot overflow."""


@kernel
def charge_of(cost: float, chance: float) -> float:
    """`cost / chance`, or just `cost` if that quotient would be huge.

    A lower charge can only lower what a plan pays in charges, so bounds that rest on it stay valid.
    """
    return cost / chance if cost < chance * LARGEST_CHARGE else cost


@kernel
def cheapest_proof(nodes: Ints, charges: Floats, verdict: int) -> tuple[float, Floats, Ints]:
    """The cheapest proof of `verdict`, given the charge of each switch.

    Returns three things: its charge, which is infinite if there is no proof; for each node, the
    least charge of a proof that passes through that node; and the switches of the cheapest proof.
    """
    agreeing_side = LOW + verdict
    other_side = HIGH - verdict

    # From the leaves up: the least charge of proving the verdict for each node's own function.
    below = np.empty(len(nodes))
    through = np.empty(len(nodes))
    below[verdict] = 0.0
    below[1 - verdict] = np.inf
    for node in range(FIRST_NODE, len(nodes)):
        through[node] = np.inf
        asks = nodes[node, ASKS]
        if asks < 0:
            below[node] = charges[~asks]
        else:
            relying = below[asks] + below[nodes[node, agreeing_side]]
            below[node] = min(below[nodes[node, other_side]], relying)

    # From the root down. Until its turn ends, a node's `through` is the least charge of the rest of
    # a proof that needs the node, and leaves out its own `below`. The same pass marks the nodes of
    # the cheapest proof, by following the way that gave each minimum.
    through[0] = through[1] = through[-1] = 0.0
    is_on_proof = np.zeros(len(nodes), np.bool_)
    is_on_proof[-1] = True
    proof = np.empty(len(charges), np.int64)
    length = 0
    for node in range(len(nodes) - 1, FIRST_NODE - 1, -1):
        asks = nodes[node, ASKS]
        if asks >= 0:
            agreeing, other = nodes[node, agreeing_side], nodes[node, other_side]
            through[other] = min(through[other], through[node])
            through[agreeing] = min(through[agreeing], through[node] + below[asks])
            through[asks] = min(through[asks], through[node] + below[agreeing])
            if is_on_proof[node] and below[other] == below[node]:
                is_on_proof[other] = True
            elif is_on_proof[node]:
                is_on_proof[agreeing] = True
                is_on_proof[asks] = True
        elif is_on_proof[node]:
            proof[length] = ~asks
            length += 1
        through[node] += below[node]
    return below[-1], through, proof[:length]


@kernel
def detours_of(nodes: Ints, charges: Floats, verdict: int, proof: Ints) -> Floats:
    """The detours of the switches in `proof`, dearest first. It is sorted in place to match.

    This is the upward pass of `cheapest_proof`, with a column for each switch, in which that one
    switch has an infinite charge.
    """
    below = np.empty((len(nodes), len(proof)))
    for place in range(len(proof)):
        below[verdict, place] = 0.0
        below[1 - verdict, place] = np.inf
    for node in range(FIRST_NODE, len(nodes)):
        asks = nodes[node, ASKS]
        agreeing, other = nodes[node, LOW + verdict], nodes[node, HIGH - verdict]
        for place in range(len(proof)):
            if asks < 0:
                below[node, place] = np.inf if proof[place] == ~asks else charges[~asks]
            else:
                relying = below[asks, place] + below[agreeing, place]
                below[node, place] = min(below[other, place], relying)

    detours = below[-1]
    for end in range(1, len(proof)):  # an insertion sort, as the list is short
        for place in range(end, 0, -1):
            if detours[place - 1] < detours[place]:
                detours[place - 1], detours[place] = detours[place], detours[place - 1]
                proof[place - 1], proof[place] = proof[place], proof[place - 1]
    return detours
