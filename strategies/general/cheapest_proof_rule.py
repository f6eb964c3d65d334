"""A greedy rule for a network with no NOT, whose BDD is too large to pass over after every test.

rules.py makes it into a solution. Here a *diagram* is that binary decision diagram.

The rule aims at one verdict, and a switch *agrees* if its outcome is that verdict. A *proof* is a
set of switches whose agreement gives the verdict: a path for closed, or a cut for open. A switch's
*charge* is its cost over its chance to agree, which is the mean spent on such tests for each one
that agrees. The charge of a proof is the sum over its switches (cheapest_proofs.py).

The rule tests the switches of the proof of least charge. It takes them in one fixed order, by
Banks's merit p·q·H/C at the start, where H is the Birnbaum importance and C the cost. A small
constant is added to H, because a switch that hardly matters at the start may matter later. Equal
merits go by the order of the switches.

A switch that agrees takes its charge off this proof, and no more off any other, so the proof stays
the cheapest. Hence the diagram need be passed over again only after a switch has disagreed.
"""

import numpy as np

from ...networks.arrays import Bools, Floats, Ints, Worlds
from ...networks.general import BddNetwork
from ...networks.general.bdd_network import Residual
from ...networks.paths import Paths
from ..ties import per_cost
from .cheapest_proofs import charge_of, cheapest_proof
from .tuning import GeneralTuning

MEDIAN_GRADE, TOP_GRADE = 1 << 10, 1 << 20
"""Charges are scaled so that their median is MEDIAN_GRADE, capped at TOP_GRADE, and rounded up to
whole *grades*."""

TIE_BREAKS = 1 << 22
"""Each grade is divided into this many steps, of which a switch gets a random number. The largest
charge is then about 2⁴², so that a float holds the sum of 2,000 such charges exactly."""


class CheapestProofRule:
    """The rule that tries to prove `verdict`, which is 0 for open or 1 for closed.

    `choose` gives the test in one state, and `walk` gives all the tests in each of many worlds.
    """

    def __init__(self, network: BddNetwork, verdict: int, tuning: GeneralTuning) -> None:
        assert isinstance(network.start, Residual)
        self._start = network.start
        self._verdict = verdict
        self._charges = _whole_charges(network, verdict)
        gains = network.p * network.q * (network.odds.birnbaum + tuning.least_importance)
        by_merit = np.argsort(-per_cost(gains, network.costs), kind="stable")
        self._ranks = np.argsort(by_merit)  # each switch's place in that order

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
        """The untested switches of the cheapest proof, in order. The list is empty at a verdict.

        Without a NOT, no proof is left only if the opposite verdict is certain.
        """
        run = cheapest_proof.sized(3 * len(nodes))  # about three loop steps a node
        least_charge, _, proof = run(nodes, charges, self._verdict)
        if least_charge == np.inf:
            return []
        untested = proof[charges[proof] > 0]
        return sorted(untested.tolist(), key=self._ranks.item)


def _whole_charges(network: BddNetwork, verdict: int) -> Floats:
    """The charges as whole numbers above 0, with random last digits.

    `choose` and `walk` must find the same proof on different diagrams. Whole numbers add up exactly
    in any order, and the random digits keep proofs from tying. A charge of 0 is kept to mark a
    switch that has agreed.
    """
    agree_chances = network.p if verdict else network.q
    charges = np.array(list(map(charge_of, network.costs, agree_chances)))
    median = np.median(charges) or 1
    grades = np.ceil(np.minimum(charges / median * MEDIAN_GRADE, TOP_GRADE))
    tie_breaks = np.random.default_rng(0).integers(1, TIE_BREAKS, len(charges))
    return np.array(grades * TIE_BREAKS + tie_breaks, float)
