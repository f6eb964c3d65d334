"""Lower bounds for the check job with section tests, by a relaxation to Banks's problem.

Each switch gets a price so low that no test costs less than working out its reading from its
switches. A plan for the job can then be acted out in Banks's problem for no more than it costs. So
any bound for Banks's problem at those prices is a bound for the job.
"""

from functools import cached_property
from math import inf

import numpy as np

from ....networks.arrays import Bools, Floats
from ...memo import Memo
from ..floors import UsualFloors
from ..job import Job, Relaxation
from ..model import ROOM
from ..plain import chance_of_hinging
from ..situation import Situation
from .model import SectionModel


class SectionFloors(UsualFloors[SectionModel]):
    def __init__(self, job: Job[SectionModel]) -> None:
        super().__init__(job)
        self._inference = job.model.inference
        self._wrong_cost = job.goal.wrong_verdict_cost
        self._certificates = Memo(ROOM)
        self._opens = np.zeros(self._inference.depth)
        """Each switch's chance of being open, by level."""
        self._opens[self._inference.levels] = job.model.plain.q

    def plain_relaxation(self) -> Relaxation | None:
        if self.job.start.facts or self.job.conclusions:
            return None
        return Relaxation(self.model.plain.with_costs(self._prices[self._inference.levels]), 0.0)

    def chance_of_any(self, actions: Bools) -> float:
        """One must be made whenever the circuit hinges on switches that no other test reads."""
        unread = np.ones(self._inference.size, np.bool_)
        for test in np.flatnonzero(~actions):
            unread[self._inference.switches_of[test]] = False
        return chance_of_hinging(self.model.plain, unread)

    def without_errands(self, state: Situation) -> float:
        """The sum over both verdicts of its chance times the cost of its cheapest certificate.

        A plan that errs with chance ε can move that much to the cheaper verdict, and save ε times
        the difference d. But it pays ε times the cost W of a wrong verdict, so it saves at most the
        share d / W of what it pays. Hence the division by 1 + d / W.
        """
        read = tuple(test for test, _ in state.known.readings)
        costs = self._certificates.of(self._certificate_costs, state.known.circuit, read)
        share_saved = abs(costs[0] - costs[1]) / (self._wrong_cost or inf)
        return float(self.model.odds(state) @ costs) / (1 + share_saved)

    def _certificate_costs(self, circuit: int, read: tuple[int, ...]) -> list[float]:
        """The switches of the tests that have been `read` count as paid for."""
        inference = self._inference
        prices = self._prices.copy()
        for test in read:
            prices[inference.levels[inference.switches_of[test]]] = 0
        wrong_cost = inf if self._wrong_cost is None else self._wrong_cost
        return self.model.cofactors.cheapest_certificates(
            circuit, prices.tolist(), self._opens.tolist(), wrong_cost
        )

    def at_start(self) -> float:
        job = self.job
        if job.conclusions and not (job.start.facts or self.model.plain.formula.has_negated_switch):
            return self._influence_bound()
        return super().at_start()

    def _influence_bound(self) -> float:
        """The inequality of O'Donnell, Saks, Schramm and Servedio, for plans that may guess:

            Σ P(switch i is tested) pᵢ qᵢ Hᵢ + P(wrong verdict) max(P, Q) ≥ P Q.

        The cheapest way to meet it is a fractional knapsack: buy each term by its price per gain.
        """
        network = self.model.plain
        costs = self.job.costs[: self.job.first_guess].copy()
        for price, actions in self.errands():  # each is shared among the tests that it serves
            costs[actions] += price / max(actions.sum(), 1)
        closed, opened, birnbaum = network.odds
        gains = np.append(network.p * network.q * birnbaum, max(closed, opened))
        prices = np.append(self._level_prices(costs)[self._inference.levels], self._wrong_cost or 0)
        prices, gains = prices[gains > 0], gains[gains > 0]
        order = (prices / gains).argsort()
        still_wanted = closed * opened - np.append(0, gains[order].cumsum()[:-1])
        shares_bought = (still_wanted / gains[order]).clip(0, 1)
        return float(prices[order] @ shares_bought)

    @cached_property
    def _prices(self) -> Floats:
        return self._level_prices(self.job.costs)

    def _level_prices(self, costs: Floats) -> Floats:
        """The price of each switch in the relaxation, by level, where the tests have `costs`."""
        inference = self._inference
        prohibitive = 1e3 * costs.sum() + (self._wrong_cost or 0)  # for a switch that no test reads
        prices = np.full(inference.depth, prohibitive)
        levels_of = [inference.levels[switches] for switches in inference.switches_of]
        for test, levels in enumerate(levels_of):
            prices[levels] = prices[levels].clip(max=costs[test])
        for test in sorted(self.model.sections, key=lambda at: costs[at] / len(levels_of[at])):
            section = inference.reads[test]
            price = self.model.cofactors.evaluation_price(section, prices, self._opens)
            if price > costs[test]:
                prices[levels_of[test]] *= costs[test] / price
        return prices
