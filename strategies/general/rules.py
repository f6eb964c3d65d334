"""The fast rules for general networks, made into solutions, and the choice among them.

Each solution has a walk, weighed with the work of one test, by which samples are sized. A
*surprise* is a switch that has the less likely of its two outcomes.
"""

from functools import partial

import numpy as np

from ...networks.arrays import Ints
from ...networks.general import BddNetwork
from ...networks.general.bdd import cheapest_flips
from ...networks.general.bdd_network import Residual
from ..core.policy import Solution
from ..effort.work import Weighed
from .cached_walk import CachedWalk
from .cheapest_proof_rule import CheapestProofRule
from .choice import BY_DETOUR, BY_PROOF, BY_RANK, NOT_IN_BOOK, RuleInputs, choose
from .fingerprints import random_points
from .tuning import DEFAULT_TUNING, GeneralTuning


def by_rule(
    network: BddNetwork,
    rule: int,
    ranks: Ints | None = None,
    book: Ints | None = None,
    tuning: GeneralTuning = DEFAULT_TUNING,
) -> Solution:
    """The solution that follows one of the rules of choice.py.

    `ranks` and `book` are as in `RuleInputs`. By default ties go to the first switch, and there is
    no book.
    """
    if ranks is None:
        ranks = np.arange(len(network.names))
    if book is None:
        book = np.zeros((2, 0), np.int64)
    # The network's own arrays may be read-only, for which numba would compile the kernels again.
    p, q, costs = (figures.copy() for figures in network.figures)
    inputs = RuleInputs(
        rule=rule,
        p=p,
        q=q,
        costs=costs,
        ranks=ranks,
        book=book,
        points=random_points(len(ranks) if book.size else 0),
        most_detours=tuning.most_detours,
        least_regret=tuning.least_regret,
    )
    walk = Weighed(CachedWalk(network, inputs, tuning), _mean_test_work(network, rule))
    # An opening (book.py) has no place for ranks. For the other rules it is an empty book.
    opening = "" if rule == BY_RANK else f"{rule} {NOT_IN_BOOK}"
    return Solution(partial(_choose_in_state, inputs), walk=walk, opening=opening)


def by_cheapest_proof(network: BddNetwork, tuning: GeneralTuning) -> Solution:
    """The solution for a huge diagram with no NOT (see cheapest_proof_rule.py)."""
    rule = CheapestProofRule(network, usual_outcome(network), tuning)
    # Each surprise takes a pass over the diagram, at about 50 nodes a microsecond.
    work = 1 + _surprise_chance(network) * network.node_count / 50
    return Solution(rule.choose, walk=Weighed(rule.walk, work))


def proving_rule(network: BddNetwork, tuning: GeneralTuning = DEFAULT_TUNING) -> int:
    """The better of the two rules that keep to one proof.

    Detours repay their work where the proof is short, and yet is likely to hold a surprise.
    """
    length = shortest_proof_length(network)
    is_short = length <= tuning.longest_proof_for_detours
    is_fragile = length * _surprise_chance(network) > tuning.least_surprises_for_detours
    return BY_DETOUR if is_short and is_fragile else BY_PROOF


def shortest_proof_length(network: BddNetwork) -> float:
    """The fewest switches in a proof of the verdict that agrees with the usual outcome."""
    if not isinstance(network.start, Residual):
        return 0
    verdict = usual_outcome(network)
    unit_costs = np.ones(len(network.names))
    run = cheapest_flips.sized(4 * network.node_count)
    length = run(network.start.nodes, unit_costs, 1 - verdict)[verdict]
    return min(length, len(network.names))


def usual_outcome(network: BddNetwork) -> int:
    """Closed if the switches that matter have a mean p of a half or more, and otherwise open."""
    return int(network.p[network.useful_tests(network.start)].mean() >= 0.5)


def new_choice_work(network: BddNetwork, rule: int) -> float:
    """The work for a walk to make a choice that it has not cached."""
    nodes_per_microsecond = 15 if rule == BY_DETOUR else 40
    return 0.5 + network.node_count / nodes_per_microsecond


def _surprise_chance(network: BddNetwork) -> float:
    """The mean chance that a switch is a surprise."""
    return float(np.minimum(network.p, network.q).sum() / max(len(network.names), 1))


def _mean_test_work(network: BddNetwork, rule: int) -> float:
    """The work of one test of a walk, whether its choice is cached or not."""
    surprises = shortest_proof_length(network) * _surprise_chance(network)
    # A rough model: the share of new choices grows with the surprises in an incident, from a tenth
    # at about one surprise to all of them at about four.
    new_share = float(np.clip((surprises - 0.5) / 3.75, 0.1, 1))
    return 0.5 + new_choice_work(network, rule) * new_share


def _choose_in_state(inputs: RuleInputs, state: Residual) -> int:
    nodes = state.nodes
    return choose.sized(6 * len(nodes))(nodes, inputs)
