"""The admissible heuristic of the best-first search: a lower bound on the cost after each event.

expansion.py calls it. An *event* is one outcome of one test, numbered `2 * switch + outcome`, with
0 for open and 1 for closed. Fix one verdict. A switch *agrees* if its outcome is that verdict. A
*proof* is a set of switches whose agreement gives the verdict when all others disagree: a path for
closed, or a cut for open.

The bound is an accounting argument. Give a switch of cost C that agrees with chance a the *charge*
C/a, to be paid only if it is tested and agrees. The choice to test it is independent of its
outcome, so on average any plan pays as much in charges as in costs. A plan that ends in the verdict
has paid the charges of a whole proof. So it costs at least E[T] = ∫ Pr(T > x) dx, where T is the
least charge of a proof whose switches all agree, or 0 if the verdict does not hold.

Let V be the chance of the verdict, and d the charge of the cheapest proof. For its switch i, let aᵢ
be the chance to agree, and dᵢ the *detour*: the least charge of a proof without i. A proof with a
charge of at most x needs every switch i with dᵢ > x. Hence

    Pr(T > x) = V  for x < d,    and    Pr(T > x) ≥ V − Π{aᵢ : dᵢ > x}  for x ≥ d.

The bound is the integral of this step function, where it is positive. It stays valid if d or any dᵢ
is underestimated, or if some switches i are left out. See also docs/general-networks.md.
"""

import numpy as np

from ...networks.arrays import Floats, Ints
from ...networks.general.bdd import ASKS, FIRST_NODE, node_chances
from ...networks.general.importance import node_gaps, node_slopes
from ...networks.kernels import kernel
from .cheapest_proofs import cheapest_proof, detours_of

ROUNDING_MARGIN = 1e-13
"""What a difference is lowered by, as a share of its terms, so that rounding cannot raise it."""


@kernel
def lower_bounds_after(
    nodes: Ints, chances: Floats, charges: Floats, verdict: int, most_detours: int
) -> Floats:
    """The lower bound after each event. Entries of switches that no longer matter are not set.

    `nodes` is the state's decision diagram, with the root last. Each switch that matters has one
    *leaf* in it, whose ASKS is `~switch`. `chances` is indexed by outcome and then by switch, and
    `charges` by switch. The bound comes from the proofs of `verdict`, with the detours of at most
    `most_detours` switches.

    One set of detours serves all events, because each x among d and the dᵢ has an underestimate:

    - If the tested switch disagrees, every proof must do without it. So x becomes the larger of x
      and that switch's own detour, or stays x if that detour was not worked out.
    - If it agrees, its charge is no longer due. A proof without it costs at least x, as before. A
      proof with it cost at least x, and at least the cheapest proof through it, and is now cheaper
      by its charge. So x becomes the smaller of those two amounts.
    """
    closed, opened = node_chances(nodes, chances[1], chances[0])
    # The slope at a leaf is the rise in V from its switch disagreeing to its agreeing.
    slopes = node_slopes(nodes, closed, opened, node_gaps(nodes, closed, opened))
    verdict_chance = closed[-1] if verdict else opened[-1]
    agree_chances = chances[verdict]
    # `least_through` has, for each node, the least charge of a proof that passes through it.
    least_charge, least_through, proof = cheapest_proof(nodes, charges, verdict)
    proof = proof[:most_detours]
    detours = detours_of(nodes, charges, verdict, proof)  # this sorts both, dearest detour first

    bounds = np.empty(2 * len(charges))
    for node in range(FIRST_NODE, len(nodes)):
        switch = ~nodes[node, ASKS]
        if switch < 0:  # the node is no leaf
            continue
        own_charge = charges[switch] * (1 + ROUNDING_MARGIN)
        least_without = least_charge
        for place in range(len(proof)):
            if proof[place] == switch:
                least_without = detours[place]

        for agrees in range(2):  # the switch's new chance to agree, 0 or 1
            # V after the event, as V is linear in the switch's chance.
            chance = verdict_chance + slopes[node] * (agrees - agree_chances[switch])
            chance -= ROUNDING_MARGIN * (verdict_chance + abs(slopes[node]))

            # Integrate from the dearest detour down to d, which comes in the last round. Each round
            # adds the step from `lower_end` to `upper_end`, unless that step has no end. The tested
            # switch is no longer uncertain, so it has no round.
            integral = 0.0
            upper_end = np.inf
            all_agree = 1.0  # Π aᵢ over the detours passed so far
            for place in range(len(proof) + 1):
                if place < len(proof) and proof[place] == switch:
                    continue
                lower_end = detours[place] if place < len(proof) else least_charge
                if agrees:
                    through_switch = max(lower_end, least_through[node]) - own_charge
                    lower_end = max(min(lower_end, through_switch), 0.0)
                else:
                    lower_end = max(lower_end, least_without)
                if upper_end < np.inf:
                    integral += max(chance - all_agree, 0.0) * (upper_end - lower_end)
                upper_end = lower_end
                if place < len(proof):
                    all_agree *= agree_chances[proof[place]]
            if upper_end < np.inf:  # the part from 0 to d
                integral += max(chance, 0.0) * upper_end
            outcome = verdict if agrees else 1 - verdict
            bounds[2 * switch + outcome] = integral
    return bounds
