"""The greedy rules on a decision diagram, as one kernel that chooses the next test.

rules.py makes them into solutions. They are heuristics, and claim no optimum. A switch has the test
cost C and the Birnbaum importance H, which is the slope of P in its p. Banks's *merit* p·q·|H|/C is
half the mean change in P that its test makes, per unit cost.

| Rule | Tests next |
|---|---|
| BY_RANK | the first switch of a fixed order that still matters |
| BY_MERIT | the switch of largest merit |
| BY_PROOF | the same, among the switches of one cheap and likely proof of the likelier verdict |
| BY_DETOUR | the same, on the proof of least charge, with each switch's regret added to abs(H) |

A verdict is 0 for open or 1 for closed, and a switch *agrees* with it if its outcome is the same. A
*proof* is a set of switches whose agreement gives the verdict: a path or a cut. Its *charge* is the
sum of C / (chance to agree) over them. A switch's *detour* is the least charge of a proof without
it (cheapest_proofs.py), and its *regret* says how much dearer that is (`_add_regrets`).

`nodes` is the diagram of the present state (networks/general/bdd.py). Rows 0 and 1 are the
verdicts, children come before parents, and the root is last. Each switch that matters has one
*leaf*, with `~switch` in its column ASKS. Any other node goes on to LOW if the node ASKS is open,
and to HIGH if it is closed.
"""

from typing import NamedTuple

import numpy as np

from ...networks.arrays import Bools, Floats, Ints
from ...networks.general.bdd import ASKS, FIRST_NODE, HIGH, LOW, node_chances
from ...networks.general.importance import node_gaps, node_slopes
from ...networks.kernels import kernel
from ..ties import TOLERANCE
from .cheapest_proofs import charge_of, cheapest_proof, detours_of
from .fingerprints import key_of, node_fingerprints

BY_RANK, BY_MERIT, BY_PROOF, BY_DETOUR = range(4)
"""Saved plans hold these numbers."""

NOT_IN_BOOK = -1
"""In place of the test for a state that an opening book (book.py) leaves to the rule."""

BOOK_KEYS, BOOK_TESTS = 0, 1
"""The rows of `RuleInputs.book`."""


class RuleInputs(NamedTuple):
    """A rule, and all that it goes by."""

    rule: int
    p: Floats
    q: Floats
    costs: Floats
    ranks: Ints
    """Among switches that the rule scores alike, the lowest rank goes first."""
    book: Ints
    """Stored choices that override the rule: a row of states' keys in rising order, and a row of
    their tests. A *key* is a hash of a state's Boolean function (fingerprints.py)."""
    points: Ints
    """The random numbers from which those keys are worked out."""
    most_detours: int
    """This field and the next are those of `GeneralTuning`."""
    least_regret: float


@kernel
def choose(nodes: Ints, inputs: RuleInputs) -> int:
    """The test for the state `nodes`: the book's, or else the best scored switch of least rank."""
    book_test = _look_up(nodes, inputs) if inputs.book.shape[1] else NOT_IN_BOOK
    if book_test != NOT_IN_BOOK:
        return int(book_test)
    scores = np.zeros(len(nodes)) if inputs.rule == BY_RANK else _scores(nodes, inputs)
    best_score = 0.0
    for node in range(FIRST_NODE, len(nodes)):
        if nodes[node, ASKS] < 0:
            best_score = max(best_score, scores[node])
    chosen = -1
    for node in range(FIRST_NODE, len(nodes)):
        switch = ~int(nodes[node, ASKS])  # negative unless the node is a leaf
        ties_with_best = switch >= 0 and scores[node] >= best_score * (1 - TOLERANCE)
        if ties_with_best and (chosen < 0 or inputs.ranks[switch] < inputs.ranks[chosen]):
            chosen = switch
    return chosen


@kernel
def _look_up(nodes: Ints, inputs: RuleInputs) -> int:
    """The book's test for this state, by binary search, or NOT_IN_BOOK. The book is not empty."""
    key = key_of(node_fingerprints(nodes, inputs.points), len(nodes) - 1)
    low = 0
    high = inputs.book.shape[1]
    while low + 1 < high:
        middle = (low + high) // 2
        if inputs.book[BOOK_KEYS, middle] <= key:
            low = middle
        else:
            high = middle
    return inputs.book[BOOK_TESTS, low] if inputs.book[BOOK_KEYS, low] == key else NOT_IN_BOOK


@kernel
def _scores(nodes: Ints, inputs: RuleInputs) -> Floats:
    """The rule's score at each leaf. Entries of other nodes mean nothing.

    A switch that the rule does not allow scores 0, unless it is free. A free test scores infinity.
    """
    closed, opened = node_chances(nodes, inputs.p, inputs.q)  # the P and Q of each node
    # The slope at a leaf is its switch's H. The last loop turns it into the score.
    scores = node_slopes(nodes, closed, opened, node_gaps(nodes, closed, opened))
    likelier_verdict = 1 if closed[-1] >= opened[-1] else 0
    if inputs.rule == BY_DETOUR:
        _add_regrets(nodes, inputs, likelier_verdict, scores)
    if inputs.rule == BY_PROOF:
        is_allowed = _promising_proof(nodes, inputs, likelier_verdict)
    else:
        is_allowed = np.ones(len(nodes), np.bool_)
    for node in range(FIRST_NODE, len(nodes)):
        if nodes[node, ASKS] < 0:
            gain = closed[node] * opened[node] * abs(scores[node]) if is_allowed[node] else 0.0
            cost = inputs.costs[~nodes[node, ASKS]]
            # A cost so small that the quotient could overflow counts as free.
            scores[node] = gain / cost if cost > gain * 1e-300 else np.inf
    return scores


@kernel
def _add_regrets(nodes: Ints, inputs: RuleInputs, verdict: int, slopes: Floats) -> None:
    """Change `slopes` to |H| + regret on the cheapest proof of `verdict`, and to 0 off it.

    A switch's *regret* is the share by which its detour is dearer than that proof, up to 1, plus
    `least_regret`. So a long path is tested first where a failure would lead furthest from it.
    Only the first `most_detours` switches count as on the proof. Nothing changes if the cheapest
    proof is free, or if there is none.
    """
    agree_chances = inputs.p if verdict else inputs.q
    charges = np.empty(len(inputs.costs))
    for switch in range(len(charges)):
        charges[switch] = charge_of(inputs.costs[switch], agree_chances[switch])
    least_charge, _, proof = cheapest_proof(nodes, charges, verdict)
    if not 0 < least_charge < np.inf:
        return
    proof = proof[: inputs.most_detours]
    detours = detours_of(nodes, charges, verdict, proof)
    regrets = np.zeros(len(charges))
    for place in range(len(proof)):
        regrets[proof[place]] = min(detours[place] / least_charge - 1, 1.0) + inputs.least_regret
    for node in range(FIRST_NODE, len(nodes)):
        if nodes[node, ASKS] < 0:
            regret = regrets[~nodes[node, ASKS]]
            slopes[node] = abs(slopes[node]) + regret if regret else 0.0


@kernel
def _promising_proof(nodes: Ints, inputs: RuleInputs, verdict: int) -> Bools:
    """Marks the nodes of a proof of `verdict` that has a low cost for its chance to succeed.

    From the leaves up, each node either relies on what it asks to agree with the verdict, or does
    without it, whichever has the lower ratio Σ cost / Π chance. The choice is greedy, so another
    proof may have a lower ratio still.
    """
    agreeing_side = LOW + verdict
    other_side = HIGH - verdict
    cost = np.zeros(len(nodes))
    chance = np.zeros(len(nodes))
    relies = np.ones(len(nodes), np.bool_)
    chance[verdict] = 1.0
    for node in range(FIRST_NODE, len(nodes)):
        asks = nodes[node, ASKS]
        if asks < 0:
            cost[node] = inputs.costs[~asks]
            chance[node] = inputs.p[~asks] if verdict else inputs.q[~asks]
            continue
        agreeing, other = nodes[node, agreeing_side], nodes[node, other_side]
        cost[node] = cost[asks] + cost[agreeing]
        chance[node] = chance[asks] * chance[agreeing]
        # The two ratios are compared by cross-multiplying, as a chance may be 0.
        if chance[other] > 0 and cost[other] * chance[node] <= cost[node] * chance[other]:
            relies[node] = False
            cost[node] = cost[other]
            chance[node] = chance[other]

    # From the root down, follow the way that each node chose.
    is_on_proof = np.zeros(len(nodes), np.bool_)
    is_on_proof[-1] = True
    for node in range(len(nodes) - 1, FIRST_NODE - 1, -1):
        if is_on_proof[node] and nodes[node, ASKS] >= 0:
            is_on_proof[nodes[node, ASKS]] |= relies[node]
            is_on_proof[nodes[node, agreeing_side if relies[node] else other_side]] = True
    return is_on_proof
