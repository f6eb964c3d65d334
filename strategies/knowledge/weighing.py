"""Weighted model counting on decision diagrams: the chance of a function, given evidence.

prior.py calls these kernels. They read two diagrams over the same variables, each an array with a
row for each node. `evidence` (evidence.py) is the set of worlds that are still possible: those
whose path from the root, its last row, ends at TRUE. `functions` (functions.py) is a shared table
of Boolean functions, such as the circuit. In both, rows 0 and 1 are the terminals FALSE and TRUE,
and children come before their parents. A row holds the LEVEL of the variable that the node asks,
and then its children IF_OPEN, IF_CLOSED and IF_TRIGGER. The *trigger* is the open switch whose
failure rang the alarm. Only evidence tells it from other open switches.

Each variable has a weight for each of those three cases. The weight of a world is the product of
those of its variables, and

    P(f is closed | evidence) = weight of the possible worlds with f closed / weight of them all.

A variable that a path skips is not the trigger, and its weights for open and closed add up to 1,
so it adds no factor. `branch_chances` turns the evidence into a Markov chain that draws a possible
world from the top level down, as the backward pass of the forward-backward algorithm does.
`function_odds` is the forward pass. Arrays of weights have a row for each level, and arrays of
branch chances one for each node. Both have the columns of a node, and leave LEVEL unused.
"""

import numpy as np

from ...networks.arrays import Floats, Ints
from ...networks.kernels import kernel
from .evidence import child_pair, skip_known, slot_for
from .functions import FALSE, IF_OPEN, IF_TRIGGER, LEVEL, TRUE

LEAST_CHANCE = 1e-150
"""The floor under the chance of anything that can happen, so that only the impossible has 0."""

# The columns of a frame of `_odds_from`.
_SLOT = 0
"""Where the frame's pair of nodes stands in the hash table of pairs."""
_NODE = 1
_FUNCTION = 2
"""The pair itself: a node of the evidence, and a node of `functions`."""
_COLUMN = 3
"""The branch that is being followed. It starts just before IF_OPEN."""


@kernel
def branch_chances(evidence: Ints, log_weights: Floats) -> Floats:
    """For each node of `evidence`, the chance of each branch, given that a world passes the node.

    With w(level, column) the weight of a branch, the worlds below a node weigh

        W(node) = Σ w(level, column) × W(child),    where W(TRUE) = 1 and W(FALSE) = 0,

    and a branch's chance is its share of that sum. `log_weights` holds the logarithms of w, and W
    is kept as a logarithm too, so that it cannot underflow. A branch to FALSE has the chance 0.
    """
    chances = np.zeros((len(evidence), 4))
    log_totals = np.zeros(len(evidence))
    for node in range(TRUE + 1, len(evidence)):
        # The node's row holds first the logarithms of the terms, then the terms over the largest.
        level = evidence[node, LEVEL]
        largest = -np.inf
        for column in range(IF_OPEN, IF_TRIGGER + 1):
            child = evidence[node, column]
            if child:
                chances[node, column] = log_weights[level, column] + log_totals[child]
                largest = max(largest, chances[node, column])
        total = 0.0
        for column in range(IF_OPEN, IF_TRIGGER + 1):
            if evidence[node, column]:
                chances[node, column] = max(np.exp(chances[node, column] - largest), LEAST_CHANCE)
                total += chances[node, column]
        for column in range(IF_OPEN, IF_TRIGGER + 1):
            chances[node, column] /= total
        log_totals[node] = largest + np.log(total)
    return chances


@kernel
def function_odds(
    evidence: Ints, branches: Floats, weights: Floats, by_level: Ints, functions: Ints,
    roots: Ints, values: Ints, capacity: int,
) -> Floats:  # fmt: skip
    """For each of `roots`, a row of the chances that it is open and closed, given `evidence`.

    `branches` comes from `branch_chances`, and `weights` serves for variables that the evidence
    skips. `by_level` lists the nodes of the evidence from the top level down, and `roots`, which
    are nodes of `functions`, must be in that order too. `values` holds OPEN, CLOSED or UNKNOWN for
    each level, and a function is read with the known values filled in. Returns no rows if the work
    needs over `capacity` pairs of nodes, which must be a power of two.

    One sweep down the evidence serves all roots. It keeps the *frontier*: the first node at or
    below the root's level on each path. Each path passes just one of those, and the function asks
    nothing above that level, so

        P(outcome) = Σ over the frontier of P(a world passes the node) × P(outcome | the node).
    """
    # Room for `_odds_from`, whose hash table is never more than half full.
    pairs = np.zeros(2 * capacity, np.int64)
    pair_odds = np.zeros((2 * capacity + 1, 2))
    frames = np.empty((len(values) + 1, _COLUMN + 1), np.int64)
    odds = np.zeros((len(roots), 2))
    reach = np.zeros(len(evidence))  # the chance that a world passes each node
    reach[len(evidence) - 1] = 1.0
    frontier = np.empty(len(evidence), np.int64)
    frontier[0] = len(evidence) - 1
    width = 1  # how many places of `frontier` are in use
    swept = 0  # how many nodes of `by_level` have passed their chance on
    for index in range(len(roots)):
        root = skip_known(functions, int(roots[index]), values)
        if root <= TRUE:
            odds[index, root] = 1.0  # FALSE is the column of open, and TRUE that of closed
            continue

        # Pass the chance of reaching each node above the root's level on to its children.
        level = functions[roots[index], LEVEL]
        while evidence[by_level[swept], LEVEL] < level:
            node = by_level[swept]
            for column in range(IF_OPEN, IF_TRIGGER + 1):
                child = evidence[node, column]
                if child:
                    if not reach[child]:
                        frontier[width] = child
                        width += 1
                    reach[child] += _product(float(reach[node]), branches[node, column])
            swept += 1

        # Take the swept nodes off the frontier, and sum over the others.
        kept = 0
        for place in range(width):
            node = frontier[place]
            if evidence[node, LEVEL] < level:
                continue
            frontier[kept] = node
            kept += 1
            slot = _odds_from(
                evidence, branches, weights, functions, values, pairs, pair_odds, frames, node, root
            )
            if slot < 0:
                return odds[:0]
            for outcome in range(2):
                odds[index, outcome] += _product(float(reach[node]), pair_odds[slot, outcome])
        width = kept
    return odds


@kernel
def _odds_from(
    evidence: Ints, branches: Floats, weights: Floats, functions: Ints, values: Ints, pairs: Ints,
    pair_odds: Floats, frames: Ints, node: int, function: int,
) -> int:  # fmt: skip
    """Work out the chances that `function` is open and closed, in the worlds that pass `node`.

        odds(node, function) = Σ over the three branches of chance × odds(the pair of children)

    The branches are those of the higher of the two variables that `node` and `function` ask. Their
    chances come from `branches` if the evidence asks that variable, and else from `weights`.

    The search is depth first, with the stack `frames` in place of recursion. Results are kept
    between calls: `pairs` is a hash table of pairs of nodes, and `pair_odds` has the two chances
    for each of its slots. One extra row at the end of `pair_odds` counts the pairs. Returns the
    slot of the answer, or -1 if the table is more than half full.
    """
    depth = -1
    while True:
        # Look the present pair up. If it is new, answer it at once or else push a frame for it.
        function = skip_known(functions, function, values)
        # A constant has the same odds from every node. Its key avoids 0, the mark of an empty slot.
        key = int(node) * len(functions) + function if function > TRUE else function + 1
        slot = slot_for(pairs, key)
        has_odds = node != FALSE  # a branch with no possible world adds nothing
        if has_odds and not pairs[slot]:
            pairs[slot] = key
            pair_odds[-1, 0] += 1
            if 2 * pair_odds[-1, 0] > len(pairs):
                return -1
            if function <= TRUE:
                pair_odds[slot, function] = 1.0
            else:
                depth += 1
                frames[depth, _SLOT] = slot
                frames[depth, _NODE] = node
                frames[depth, _FUNCTION] = function
                frames[depth, _COLUMN] = IF_OPEN - 1
                has_odds = False

        # Add the odds in `slot` to the top frame's. A frame that is finished hands its own on.
        while True:
            if depth < 0:
                return slot
            parent = frames[depth, _NODE]
            column = frames[depth, _COLUMN]
            level = min(evidence[parent, LEVEL], functions[frames[depth, _FUNCTION], LEVEL])
            if has_odds:
                is_asked = evidence[parent, LEVEL] == level
                chance = float(branches[parent, column] if is_asked else weights[level, column])
                parent_slot = frames[depth, _SLOT]
                for outcome in range(2):
                    pair_odds[parent_slot, outcome] += _product(chance, pair_odds[slot, outcome])
            if column < IF_TRIGGER:
                break
            slot = int(frames[depth, _SLOT])
            has_odds = True
            depth -= 1

        # Go down the next branch of the top frame.
        frames[depth, _COLUMN] += 1
        node, function = child_pair(
            evidence, int(parent), functions, int(frames[depth, _FUNCTION]), level, column + 1
        )


@kernel
def _product(chance: float, other: float) -> float:
    """`chance` × `other`, kept from underflow so that it is 0 only if `other` is 0."""
    return max(chance * other, LEAST_CHANCE) if other else 0.0
