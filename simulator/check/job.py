"""Histories of the check job, each met by every strategy."""

from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from ...networks.arrays import Floats, Worlds
from ...networks.problem import Problem
from ...strategies.evaluate import expected_cost
from ...strategies.planning import plan
from ...strategies.sampling import estimate
from ..events import Log
from ..experiment import Axis, Experiment
from ..lineup import Entrant
from ..results import Measure, StrategyResult
from ..spread import Spread
from ..statistics import Ratio, measured
from ..tally import Sums, Tally
from .account import Account, Periods
from .arrivals import arrivals, mean_gap
from .batch import Batch, Checker
from .depot import Depot
from .fleet import CELLS, Circuits, Fleet, Window
from .logbook import check_logger
from .rare import RareFaults

FEW_MISTAKES = 30


@dataclass(frozen=True, eq=False)
class CheckJob(Experiment):
    fleet: Fleet
    truth: Problem
    """The job's problem under the true figures."""
    checkers: tuple[Checker, ...]
    together: int
    """The most histories in a block."""
    window: float
    """The most checks in a window, over all the histories of a block."""
    queued: float
    """How many checks of each history go through the crews."""
    rare: RareFaults | None
    rare_draws: int
    """For each history."""
    availability: Measure | None
    """The exact one, where the run would meet too few separate outages to measure it well."""

    def blocks(self, numbers: range) -> list[range]:
        runs = (list(run) for _, run in groupby(numbers, self.quota))
        return [
            range(first, min(first + self.together, run[-1] + 1))
            for run in runs
            for first in run[:: self.together]
        ]

    def run(self, block: range, log: Log | None = None) -> list[list[Tally]]:
        settings, count, rng = self.scenario.settings, len(block), self.rng(block.start)
        quota, gap = self.quota(block.start), mean_gap(settings)
        span = self.horizon if quota is None else quota * gap
        followed = min(self.queued * gap, span)
        loggers = [
            check_logger(log, checker, block.start, settings.circuits) if log else None
            for checker in self.checkers
        ]
        accounts = [Account(count, self.horizon, followed, settings.travel) for _ in loggers]
        depots = [
            Depot(settings, checker, count, logger)
            for checker, logger in zip(self.checkers, loggers, strict=True)
            if followed
        ]
        circuits, down = Circuits(self.fleet, count, rng), np.zeros(count)
        marks = -(settings.warm_up or 0), 0.0, followed, span
        for arrived in arrivals(settings, count, marks, quota, max(self.window / count, 1), rng):
            window = circuits.advance(arrived)
            batch = Batch(window.worlds)
            if followed and arrived.end <= followed:
                for depot, account in zip(depots, accounts, strict=True):
                    depot.serve(window, depot.checker.figures(batch, timed=True))
                    if arrived.end == followed:
                        depot.finish()
                    for docket in depot.take_begun():
                        account.add_docket(docket)
            elif arrived.start >= 0:
                self._check_at_once(batch, Periods(arrived, count, self.horizon), accounts)
                for logger in filter(None, loggers):
                    for time, lane, world in zip(
                        arrived.times, arrived.lanes, batch.worlds, strict=True
                    ):
                        logger(float(time), float(time), int(lane), world)
            if arrived.start >= 0 and self.rare:
                self._take_out(self.rare, window, Periods(arrived, count, self.horizon), accounts)
            if arrived.start >= 0 and self.fleet.has_clocks and not self.availability:
                down += window.downtime(rng).reshape(count, -1).sum(axis=1)
        if self.rare:
            self._put_in(self.rare, count, rng, accounts)
        columns = (account.tallies(span, down) for account in accounts)
        return list(map(list, zip(*columns, strict=True)))

    def _check_at_once(self, batch: Batch, periods: Periods, accounts: list[Account]) -> None:
        for checker, account in zip(self.checkers, accounts, strict=True):
            figures = checker.figures(batch)
            if batch.is_coded:
                spread = Spread.of(checker.by_code[0, batch.met[0]], batch.met[1])
            else:
                spread = Spread.of(figures[0])
            account.add(periods, figures, spread)

    def _extras(self, rare: RareFaults, conditions: Worlds) -> list[Floats]:
        """For each strategy, what the rare faults add to the cost and the tests of each check."""
        rows, extras = rare.among(conditions), list[Floats]()
        met = conditions[rows]
        found, mended = (Batch(self.fleet.worlds(each)) for each in (met, rare.mended(met)))
        for checker in self.checkers:
            extras.append(np.zeros((2, len(conditions))))
            extras[-1][:, rows] = checker.figures(found) - checker.figures(mended)
        return extras

    def _take_out(
        self, rare: RareFaults, window: Window, periods: Periods, accounts: list[Account]
    ) -> None:
        """The extras that the histories happened to meet."""
        for account, extras in zip(accounts, self._extras(rare, window.conditions), strict=True):
            account.figures -= periods.totals(extras)

    def _put_in(
        self, rare: RareFaults, count: int, rng: np.random.Generator, accounts: list[Account]
    ) -> None:
        """The mean extra, from a sample of each history's own."""
        most = max(CELLS // self.fleet.width // count, 1)
        for done in range(0, self.rare_draws, most):
            conditions, weights = rare.draw(rng, count * min(most, self.rare_draws - done))
            for account, extras in zip(accounts, self._extras(rare, conditions), strict=True):
                totals = (extras * weights).reshape(2, count, -1).sum(axis=2)
                account.add_to_each(totals / self.rare_draws)

    def score(self, sums: Sums) -> Ratio | None:
        return sums.ratio("cost", "jobs")

    def theory(self, entrant: Entrant) -> float | None:
        plan = entrant.plan
        if self.scenario.struck:
            return None
        if not self.scenario.is_misjudged:
            return plan.expected_cost if plan.exact else None
        return None if plan.diagram is None else expected_cost(plan.diagram, self.truth)

    def exact_score(self, entrant: Entrant) -> float | None:
        return self.theory(entrant)

    def completed(self, result: StrategyResult, entrant: Entrant, sums: Sums) -> StrategyResult:
        score, exact = self.score(sums), result.expected_cost
        mean_cost = measured(score, unseen=self._dearest_surprise(score.value if score else 0))
        wrong, checks = self._wrong_verdict(entrant), max(result.checks, 1)
        if wrong and mean_cost and mean_cost.ci95 and 0 < wrong.value * checks < FEW_MISTAKES:
            # The run may have met none of them by luck: allow for Poisson's upper limit on that.
            unseen = min(3.7 / checks, wrong.value) * (
                self.scenario.settings.wrong_verdict_cost or 0
            )
            mean_cost = mean_cost._replace(ci95=(mean_cost.ci95[0], mean_cost.ci95[1] + unseen))
        if score and exact is not None and not self.fleet.is_new and len(sums.tallies) > 1:
            usual = np.median(sums["cost"] / np.maximum(sums["jobs"], 1))
            if score.rests_on_few(sums["cost"] - usual * sums["jobs"]):
                mean_cost = Measure.exactly(exact, exact)
        return replace(
            result,
            mean_cost=mean_cost,
            wrong_verdict=wrong,
            availability=self.availability or result.availability,
            unfinished=result.unfinished if sums["crew_span"][0] == sums["span"][0] else 0,
        )

    def _wrong_verdict(self, entrant: Entrant) -> Measure | None:
        if not self.truth.conclusions:
            return None
        found = entrant.plan
        if self.scenario.struck or (self.scenario.is_misjudged and found.diagram is None):
            count = 20_000 if found.diagram else 300
            worlds = self.fleet.worlds(self.fleet.draw(self.rng(), count))
            mistakes = self.truth.mistakes(entrant.walk(worlds), worlds)
            return Measure(*estimate(mistakes.astype(float)))
        if self.scenario.is_misjudged:
            found = plan(self.truth, found)
        value, ci95 = found.service.wrong_verdict or (0.0, None)
        return Measure(value, ci95) if ci95 else Measure.exactly(value, value)

    def _dearest_surprise(self, mean: float) -> float:
        """The most that one fault could add to the costs, over all the checks that meet it."""
        checks_met = max(self.scenario.longest_repair / self.scenario.settings.check_interval, 1)
        return max(float(self.truth.costs.sum()) - mean, 0) * checks_met

    def is_swamped(self, sums: Sums) -> bool:
        settings = self.scenario.settings
        crews = (settings.crews or 1) * len(sums.tallies)
        if settings.keeps_hours:  # a week's checks may be waiting for a shift, and no more
            week = 168 * settings.hour / mean_gap(settings) * len(sums.tallies)
            return bool(sums["unfinished"].sum() > crews + week)
        capacity = sums["crew_span"].mean() * crews
        return bool(sums["demand"].sum() > capacity * 1.001 and sums["unfinished"].sum() > crews)

    @property
    def axis(self) -> Axis:
        if self.fleet.has_clocks or self.scenario.has_crews:
            return Axis("time", self.horizon)
        return Axis("checks", self.horizon / mean_gap(self.scenario.settings))

    @property
    def longest_outage(self) -> float | None:
        return self.scenario.longest_repair if self.fleet.has_clocks else None

    @property
    def setup_work(self) -> float:
        """A plan with no diagram cannot travel, and is made again."""
        return 3e6 * sum(entrant.diagram is None for entrant in self.entrants)
