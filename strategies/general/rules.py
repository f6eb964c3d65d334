"""The greedy rules for general networks, made into solutions, and the choice among them.

The searches of this package start from these rules, and fall back on them. A *proof* is a set of
switches whose outcomes give a verdict: a path for closed, or a cut for open. BY_PROOF and BY_DETOUR
(choice.py) both keep their tests to one cheap proof. BY_DETOUR also works out each switch's
*detour*, the price of the cheapest proof without it, and tests early where that is high. BY_RANK
follows a fixed order. A *surprise* is a switch that has the less likely of its two outcomes.

Each solution has a *walk*, which gives the tests that the rule makes in each of many worlds.
`Weighed` labels it with the work of one test, by which samples are sized. Those figures are rough,
and affect only how large a sample is.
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

# How many nodes of the diagram each kind of rule passes over in one unit of work.
_CHEAPEST_PROOF_NODES_PER_WORK = 50
_DETOUR_NODES_PER_WORK = 15
_OTHER_NODES_PER_WORK = 40

# The work that does not grow with the diagram.
_CHEAPEST_PROOF_TEST_WORK = 1
_CACHED_TEST_WORK = 0.5
_NEW_CHOICE_WORK = 0.5

# Rough loop steps for each node, from which a kernel tells whether it is worth compiling.
_CHEAPEST_FLIPS_STEPS = 4
_CHOOSE_STEPS = 6


def by_rule(
    network: BddNetwork,
    rule: int,
    ranks: Ints | None = None,
    book: Ints | None = None,
    tuning: GeneralTuning = DEFAULT_TUNING,
) -> Solution:
    """The solution that follows one of the rules of choice.py.

    Among switches that score alike, the one of lowest `ranks` goes first, which by default is the
    first switch. `book` holds stored choices that override the rule, as in `RuleInputs`, and is
    empty by default.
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
    # The `opening` is the text from which a saved plan is made again (book.py). Here it names the
    # rule and an empty book. It has no place for ranks, so a fixed order gets none.
    opening = "" if rule == BY_RANK else f"{rule} {NOT_IN_BOOK}"
    return Solution(partial(_choose_in_state, inputs), walk=walk, opening=opening)


def by_cheapest_proof(network: BddNetwork, tuning: GeneralTuning) -> Solution:
    """The solution for a huge diagram with no NOT (see cheapest_proof_rule.py)."""
    rule = CheapestProofRule(network, usual_outcome(network), tuning)
    # Only a surprise makes this rule pass over the diagram.
    nodes_per_test = _surprise_chance(network) * network.node_count
    work = _CHEAPEST_PROOF_TEST_WORK + nodes_per_test / _CHEAPEST_PROOF_NODES_PER_WORK
    return Solution(rule.choose, walk=Weighed(rule.walk, work))


def proving_rule(network: BddNetwork, tuning: GeneralTuning = DEFAULT_TUNING) -> int:
    """The one of BY_PROOF and BY_DETOUR that suits the network.

    Detours take a pass over the diagram for each switch of the proof, and matter only if one of
    those switches surprises. So they repay their work where the proof is short, and yet is likely
    to hold a surprise.
    """
    length = shortest_proof_length(network)
    is_short = length <= tuning.longest_proof_for_detours
    is_fragile = length * _surprise_chance(network) > tuning.least_surprises_for_detours
    return BY_DETOUR if is_short and is_fragile else BY_PROOF


def shortest_proof_length(network: BddNetwork) -> float:
    """The fewest switches in a proof of the verdict that equals the usual outcome.

    It is 0 if the network needs no test, and never more than the number of switches.
    """
    if not isinstance(network.start, Residual):
        return 0
    verdict = usual_outcome(network)
    unit_costs = np.ones(len(network.names))
    run = cheapest_flips.sized(_CHEAPEST_FLIPS_STEPS * network.node_count)
    # Start with every switch against the verdict, and count the fewest flips that give it.
    length = run(network.start.nodes, unit_costs, 1 - verdict)[verdict]
    return min(length, len(network.names))


def usual_outcome(network: BddNetwork) -> int:
    """Closed if the switches that matter have a mean p of a half or more, and otherwise open."""
    return int(network.p[network.useful_tests(network.start)].mean() >= 0.5)


def new_choice_work(network: BddNetwork, rule: int) -> float:
    """The work for a walk to make a choice that it has not cached."""
    nodes_per_work = _DETOUR_NODES_PER_WORK if rule == BY_DETOUR else _OTHER_NODES_PER_WORK
    return _NEW_CHOICE_WORK + network.node_count / nodes_per_work


def _surprise_chance(network: BddNetwork) -> float:
    """The mean chance that a switch is a surprise."""
    return float(np.minimum(network.p, network.q).sum() / max(len(network.names), 1))


def _mean_test_work(network: BddNetwork, rule: int) -> float:
    """The work of one test of a walk, whether its choice is cached or not."""
    surprises = shortest_proof_length(network) * _surprise_chance(network)
    # Incidents with more surprises have less in common, so fewer of their choices are cached. As a
    # rough model, the share of new choices rises in a straight line from 0 at 0.5 surprises to 1 at
    # 4.25, and is never below a tenth.
    new_share = float(np.clip((surprises - 0.5) / 3.75, 0.1, 1))
    return _CACHED_TEST_WORK + new_choice_work(network, rule) * new_share


def _choose_in_state(inputs: RuleInputs, state: Residual) -> int:
    nodes = state.nodes
    return choose.sized(_CHOOSE_STEPS * len(nodes))(nodes, inputs)
