"""The admissible heuristic of the best-first search: a lower bound on the cost after each event.

On average any plan pays as much in charges (see cheapest_proofs.py) as in costs, and a plan that
ends in the verdict has paid the charges of a whole proof. So it costs at least E[T] = ∫ Pr(T > x)
dx, where T is the least charge of a proof whose switches all agree, or 0 if there is none.

Let V be the chance of the verdict, d the charge of the cheapest proof, dᵢ the detour of its switch
i, and aᵢ that switch's chance to agree. A proof with a charge of at most x needs every switch i
with dᵢ > x. Hence

    Pr(T > x) = V  for x < d,    and    Pr(T > x) ≥ V − Π{aᵢ : dᵢ > x}  for x ≥ d.

The bound is the integral of this step function, where it is positive. docs/general-networks.md has
the whole argument.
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
    """The lower bound after each event. Entries of switches with no leaf are not set.

    `chances` is indexed by outcome and then by switch, and `charges` by switch. The bound comes
    from the proofs of `verdict`, with the detours of at most `most_detours` switches.

    One set of detours serves all events. If a tested switch disagrees, every proof costs at least
    that switch's detour. If it agrees, only proofs through it get cheaper, and by its charge.
    """
    closed, opened = node_chances(nodes, chances[1], chances[0])
    slopes = node_slopes(nodes, closed, opened, node_gaps(nodes, closed, opened))
    verdict_chance = closed[-1] if verdict else opened[-1]
    agree_chances = chances[verdict]
    least_charge, least_through, proof = cheapest_proof(nodes, charges, verdict)
    proof = proof[:most_detours]
    detours = detours_of(nodes, charges, verdict, proof)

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

        for agrees in range(2):
            # V after the event, as V is linear in the switch's chance.
            chance = verdict_chance + slopes[node] * (agrees - agree_chances[switch])
            chance -= ROUNDING_MARGIN * (verdict_chance + abs(slopes[node]))

            # Integrate from the dearest detour down to d, which comes in the last round.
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
