"""A greedy rule for diagrams that are too large to pass over after every test. It allows no NOT.

The rule tests the switches of the proof of least charge (see cheapest_proofs.py), in one fixed
order of merit. That proof stays the cheapest while its switches agree with the verdict, so a walk
passes over the diagram only after a switch has disagreed.
"""

import numpy as np

from ...networks.arrays import Bools, Floats, Ints, Worlds
from ...networks.general import BddNetwork
from ...networks.general.bdd_network import Residual
from ...networks.paths import Paths
from ..ties import per_cost
from .cheapest_proofs import charge_of, cheapest_proof
from .tuning import GeneralTuning

MEDIAN_LEVEL, TOP_LEVEL = 1 << 10, 1 << 20
"""Charges are rounded up to whole levels, on a scale with these two marks."""

TIE_BREAKS = 1 << 22
"""Each level is divided into this many steps, of which a switch gets a random number."""


class CheapestProofRule:
    """The rule that tries to prove `verdict`, both as a policy and as a walk."""

    def __init__(self, network: BddNetwork, verdict: int, tuning: GeneralTuning) -> None:
        assert isinstance(network.start, Residual)
        self._start = network.start
        self._verdict = verdict
        self._charges = _whole_charges(network, verdict)
        gains = network.p * network.q * (network.odds.birnbaum + tuning.least_importance)
        by_merit = np.argsort(-per_cost(gains, network.costs), kind="stable")
        self._ranks = np.argsort(by_merit)

    def choose(self, state: Residual) -> int:
        return self._tests_needed(state.nodes, self._charges)[0]

    def walk(self, worlds: Worlds) -> Paths:
        nodes = self._start.nodes
        first_proof = self._tests_needed(nodes, self._charges)
        tests: list[int] = []
        starts = [0]
        for agrees in worlds == self._verdict:
            tests += self._tests_made(nodes, first_proof, agrees)
            starts.append(len(tests))
        return Paths(np.array(tests, np.int32), np.array(starts))

    def _tests_made(self, nodes: Ints, proof: list[int], agrees: Bools) -> list[int]:
        """The tests of one incident, starting with `proof`. `agrees` is indexed by switch.

        The diagram is never cut down. In its place, a tested switch gets the charge 0 if it has
        agreed, and an infinite one if not.
        """
        charges = self._charges.copy()
        made: list[int] = []
        while True:
            for test in proof:
                made.append(test)
                if not agrees[test]:
                    charges[test] = np.inf
                    break
                charges[test] = 0
            else:
                return made
            proof = self._tests_needed(nodes, charges)

    def _tests_needed(self, nodes: Ints, charges: Floats) -> list[int]:
        """The untested switches of the cheapest proof, in order. A verdict leaves none."""
        least_charge, _, proof = cheapest_proof.sized(3 * len(nodes))(nodes, charges, self._verdict)
        if least_charge == np.inf:
            return []
        untested = proof[charges[proof] > 0]
        return sorted(untested.tolist(), key=self._ranks.item)


def _whole_charges(network: BddNetwork, verdict: int) -> Floats:
    """The charges as whole numbers above 0, with random last digits.

    The policy and the walk must find the same proof on different diagrams. Whole numbers add up
    exactly in any order, and the random digits keep proofs from tying.
    """
    agree_chances = network.p if verdict else network.q
    charges = np.array(list(map(charge_of, network.costs, agree_chances)))
    median = np.median(charges) or 1
    levels = np.ceil(np.minimum(charges / median * MEDIAN_LEVEL, TOP_LEVEL))
    tie_breaks = np.random.default_rng(0).integers(1, TIE_BREAKS, len(charges))
    return np.array(levels * TIE_BREAKS + tie_breaks, float)
