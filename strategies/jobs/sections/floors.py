"""Lower bounds for the check job with section tests, by a relaxation to Banks's problem.

In Banks's problem each switch has a sure test of its own, and there are no others. Each switch gets
a price so low that no test of the job costs less than working out its reading from its switches. A
plan for the job can then be acted out in Banks's problem for no more than it costs. So any bound
for Banks's problem at those prices is a bound for the job.

These bounds leave out errands, which `UsualFloors` adds. If `job.conclusions` is not empty, a plan
may guess its verdict, and pays `wrong_verdict_cost` if it is wrong. `job.start.facts` lists the
outcomes that were given before the start.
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
        """Banks's problem at the lowered prices. It knows no given outcomes and cannot guess."""
        if self.job.start.facts or self.job.conclusions:
            return None
        return Relaxation(self.model.plain.with_costs(self._prices[self._inference.levels]), 0.0)

    def chance_of_any(self, actions: Bools) -> float:
        """A lower bound on the chance that a plan which cannot guess makes one of these tests.

        It must make one whenever the circuit's state hinges on switches that no other test reads.
        """
        unread = np.ones(self._inference.size, np.bool_)
        for test in np.flatnonzero(~actions):
            unread[self._inference.switches_of[test]] = False
        return chance_of_hinging(self.model.plain, unread)

    def without_errands(self, state: Situation) -> float:
        """A bound on the cost to come, from the cheapest certificate of each verdict.

        A certificate is a set of switch values that justifies a verdict. Let c(v) be the least that
        it can cost to end with verdict v. A plan that never errs pays at least B = Σ P(v) c(v).

        A plan that errs with chance ε can move that much chance to the cheaper verdict, so its cost
        C is at least B − ε d, where d = |c(open) − c(closed)|. But C is also at least ε W, where W
        is the cost of a wrong verdict. Together these give C ≥ B / (1 + d / W).
        """
        read = tuple(test for test, _ in state.known.readings)
        costs = self._certificates.of(self._certificate_costs, state.known.circuit, read)
        share_saved = abs(costs[0] - costs[1]) / (self._wrong_cost or inf)
        return float(self.model.odds(state) @ costs) / (1 + share_saved)

    def _certificate_costs(self, circuit: int, read: tuple[int, ...]) -> list[float]:
        """c(open) and c(closed) for `circuit`, the function that the known switches have left.

        The tests in `read` have told something of their switches, so those count as paid for.
        """
        inference = self._inference
        prices = self._prices.copy()
        for test in read:
            prices[inference.levels[inference.switches_of[test]]] = 0
        wrong_cost = inf if self._wrong_cost is None else self._wrong_cost
        return self.model.cofactors.cheapest_certificates(
            circuit, prices.tolist(), self._opens.tolist(), wrong_cost
        )

    def at_start(self) -> float:
        """A bound from the start. The influence bound needs independent switches and no NOT."""
        job = self.job
        if job.conclusions and not (job.start.facts or self.model.plain.formula.has_negated_switch):
            return self._influence_bound()
        return super().at_start()

    def _influence_bound(self) -> float:
        """A bound for plans that may guess, by O'Donnell, Saks, Schramm and Servedio's inequality.

        Let Hᵢ be the Birnbaum importance of switch i. By that inequality, the covariance of a
        plan's verdict with the circuit is at most Σ P(switch i is tested) pᵢ qᵢ Hᵢ. That covariance
        falls short of the circuit's variance P Q by at most P(wrong verdict) max(P, Q). So every
        plan has

            Σ P(switch i is tested) pᵢ qᵢ Hᵢ + P(wrong verdict) max(P, Q) ≥ P Q.

        Each of those chances lies between 0 and 1, and costs its price in proportion. The cheapest
        way to meet the inequality is a fractional knapsack: buy the terms in order of price per
        gain, until the gains add up to P Q.
        """
        network = self.model.plain
        costs = self.job.costs[: self.job.first_guess].copy()
        # A set-up or a site is paid for once, so each test that needs it bears an even share.
        for price, actions in self.errands():
            costs[actions] += price / max(actions.sum(), 1)
        closed, opened, birnbaum = network.odds
        # There is one term for each switch, and a last one for the wrong verdict.
        gains = np.append(network.p * network.q * birnbaum, max(closed, opened))
        prices = np.append(self._level_prices(costs)[self._inference.levels], self._wrong_cost or 0)
        prices, gains = prices[gains > 0], gains[gains > 0]
        order = (prices / gains).argsort()
        still_wanted = closed * opened - np.append(0, gains[order].cumsum()[:-1])
        shares_bought = (still_wanted / gains[order]).clip(0, 1)
        return float(prices[order] @ shares_bought)

    @cached_property
    def _prices(self) -> Floats:
        """The price of each switch in the relaxation, by level."""
        return self._level_prices(self.job.costs)

    def _level_prices(self, costs: Floats) -> Floats:
        """The price of each switch in the relaxation, by level, where the tests have `costs`.

        A switch starts at the cost of the cheapest test that reads it. Then each section's switches
        are scaled down, if need be, until working the section out from them costs no more than its
        test. Prices only fall, so a section that has been dealt with stays cheap enough. Any order
        gives a valid bound, and the sections with the least cost per switch go first.
        """
        inference = self._inference
        # No plan learns a switch that no test reads, so any price is valid. A high one is best.
        prohibitive = 1e3 * costs.sum() + (self._wrong_cost or 0)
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
