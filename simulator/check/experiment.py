"""Monte Carlo simulation of the check job, in which every strategy meets the same checks.

`sizing.py` makes a `CheckExperiment`, and `comparing.py` runs it. `simulator/experiment.py` says
what each overridden method is for. The words:

- An *entrant* is a strategy that takes part. A *tally* holds its totals in one history, and its
  *sums* are its tallies from all histories. In those, "jobs" is the number of checks.
- A *block* is some histories that are simulated together, and a *lane* is one circuit in one of
  them. A history's *quota* is its number of checks, where that is fixed in place of its length.
- A *window* is an interval of time whose checks, in all lanes, are handled as one *batch*.
- The *fleet* holds the odds of the circuits. A *common cause* is a shock that opens several
  switches, and a *condition* is a world before common causes act on it. A switch with a *clock*
  fails and is repaired in time, and any other is drawn afresh for each check (`fleet.py`).
- A *checker* gives the *figures* of one entrant's checks, which are rows of costs, of numbers of
  tests and of durations (`batch.py`). A *depot* queues those checks for crews (`depot.py`).
- A check's *extra* is what rare faults add to its figures (`rare.py`).
- A scenario is *misjudged* if its true odds differ from those that the plans were made for.

With no clocks, a check finds the same whenever it begins. The crews are then simulated only for
long enough to measure their queue, and later checks are just costed.
"""

from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from ...networks.arrays import Floats, Worlds
from ...networks.problem import Problem
from ...strategies.core.evaluate import expected_cost
from ...strategies.core.sampling import estimate
from ...strategies.planning import plan
from ..events import Log
from ..experiment import Axis, Experiment
from ..lineup import Entrant
from ..results import Measure, StrategyResult
from ..settings import HOURS_A_WEEK
from ..spread import Spread
from ..statistics import Ratio, measured
from ..tally import Sums, Tally
from .arrivals import arrivals, mean_gap
from .batch import Batch, Checker
from .depot import Depot, OnStart
from .fleet import Circuits, Fleet, Window
from .logbook import check_logger
from .rare import RareFaults
from .totals import CheckTotals, Periods
from .tuning import CheckTuning

_POISSON_LIMIT = 3.7
"""The upper end of the 95% interval for a Poisson mean, when the count is 0."""

_REPLANNING_WORK = 3e6
"""Counted microseconds for another process to make a plan again."""


@dataclass(frozen=True, eq=False)
class CheckExperiment(Experiment):
    """Checks of circuits that fail and are repaired whatever the checks find."""

    fleet: Fleet
    truth: Problem
    """The job's problem under the true figures."""
    checkers: tuple[Checker, ...]
    """One for each entrant."""
    together: int
    """The most histories in a block."""
    window: float
    """The most checks in a window, over all the histories of a block."""
    queued: float
    """How many checks of each history go through the crews: 0 for none, or infinite for all."""
    rare: RareFaults | None
    """The faults that are measured by importance sampling, if any."""
    rare_draws: int
    """The size of that sample, for each history."""
    availability: Measure | None
    """The exact one, where the run would meet too few separate outages to measure it well."""
    tuning: CheckTuning

    def blocks(self, numbers: range) -> list[range]:
        """Blocks of up to `together` consecutive histories, which all have the same quota."""
        blocks: list[range] = []
        for _, group in groupby(numbers, self.quota):
            alike = list(group)
            for first in alike[:: self.together]:
                blocks.append(range(first, min(first + self.together, alike[-1] + 1)))
        return blocks

    def run(self, block: range, log: Log | None = None) -> list[list[Tally]]:
        """Simulate one block, a window at a time. `[r][e]` is entrant e's tally in history r.

        Where faults are rare, the extras that the run happens to meet are too few to trust. They
        are taken out, and a precise estimate of the mean extra is added to every check instead.
        Both have the same expectation, so the mean stays unbiased.
        """
        settings = self.scenario.settings
        count = len(block)
        rng = self.rng(block.start)
        quota = self.quota(block.start)
        gap = mean_gap(settings)
        span = self.horizon if quota is None else quota * gap
        followed = min(self.queued * gap, span)  # crews are simulated until this time
        loggers = [
            check_logger(log, checker, block.start, settings.circuits) if log else None
            for checker in self.checkers
        ]
        accounts = [CheckTotals(count, self.horizon, followed, settings.travel) for _ in loggers]
        depots = [
            Depot(settings, checker, count, logger)
            for checker, logger in zip(self.checkers, loggers, strict=True)
            if followed
        ]
        circuits = Circuits(self.fleet, count, rng)
        down = np.zeros(count)  # the downtime of each history, over all its circuits
        # No window spans one of these times, so all the checks of a window are treated alike.
        marks = -(settings.warm_up or 0), 0.0, followed, span
        checks_each = max(self.window / count, 1)
        for arrived in arrivals(settings, count, marks, quota, checks_each, rng):
            window = circuits.advance(arrived)
            batch = Batch(window.worlds)
            is_counted = arrived.start >= 0  # earlier windows are the warm-up
            if followed and arrived.end <= followed:
                _queue_for_crews(window, batch, depots, accounts, is_last=arrived.end == followed)
            elif is_counted:
                self._check_at_once(batch, Periods(arrived, count, self.horizon), accounts)
                _log_on_arrival(window, loggers)
            if is_counted and self.rare:
                periods = Periods(arrived, count, self.horizon)
                self._subtract_met_extras(self.rare, window, periods, accounts)
            if is_counted and self.fleet.has_clocks and not self.availability:
                down_by_lane = window.downtime(rng, self.tuning.window_cells)
                down += down_by_lane.reshape(count, -1).sum(axis=1)
        if self.rare:
            self._add_mean_extras(self.rare, count, rng, accounts)
        by_entrant = [account.tallies(span, down) for account in accounts]
        return [list(row) for row in zip(*by_entrant, strict=True)]

    def _check_at_once(self, batch: Batch, periods: Periods, accounts: list[CheckTotals]) -> None:
        """Add a batch of checks to each strategy's totals, without the crews."""
        for checker, account in zip(self.checkers, accounts, strict=True):
            figures = checker.figures(batch)
            if batch.is_coded:  # each distinct world's cost and count are at hand, which is quicker
                codes, counts = batch.met
                spread = Spread.of(checker.by_code[0, codes], counts)
            else:
                spread = Spread.of(figures[0])
            account.add(periods, figures, spread)

    def _extras(self, rare: RareFaults, conditions: Worlds) -> list[Floats]:
        """For each entrant, the figures of each check less its figures without the rare faults.

        Each array has a row for cost and a row for tests, and a column for each of `conditions`.
        """
        rows = rare.among(conditions)
        met = conditions[rows]
        found = Batch(self.fleet.worlds(met))
        mended = Batch(self.fleet.worlds(rare.mended(met)))
        extras: list[Floats] = []
        for checker in self.checkers:
            extra = np.zeros((2, len(conditions)))
            extra[:, rows] = checker.figures(found) - checker.figures(mended)
            extras.append(extra)
        return extras

    def _subtract_met_extras(
        self, rare: RareFaults, window: Window, periods: Periods, accounts: list[CheckTotals]
    ) -> None:
        """Take out of the totals what rare faults happened to add in this window."""
        for account, extras in zip(accounts, self._extras(rare, window.conditions), strict=True):
            account.figures -= periods.totals(extras)

    def _add_mean_extras(
        self, rare: RareFaults, count: int, rng: np.random.Generator, accounts: list[CheckTotals]
    ) -> None:
        """Estimate the mean extra by importance sampling, and add it to every check.

        Each of the `count` histories has a sample of its own. So they stay independent, and the
        error of this estimate shows in their spread.
        """
        # The draws are made in rounds of at most `most` for each history, to bound the memory.
        most = max(self.tuning.window_cells // self.fleet.width // count, 1)
        for done in range(0, self.rare_draws, most):
            conditions, weights = rare.draw(rng, count * min(most, self.rare_draws - done))
            for account, extras in zip(accounts, self._extras(rare, conditions), strict=True):
                totals = (extras * weights).reshape(2, count, -1).sum(axis=2)
                account.add_to_each(totals / self.rare_draws)

    def score(self, sums: Sums) -> Ratio | None:
        return sums.ratio("cost", "jobs")

    def theory(self, entrant: Entrant) -> float | None:
        """The plan's exact expected cost under the true odds, or None if that is not known.

        Common causes make switches dependent, which the pricing of plans does not allow for. In a
        misjudged scenario the plan must be priced anew, which needs its diagram.
        """
        plan = entrant.plan
        if self.scenario.struck:
            return None
        if not self.scenario.is_misjudged:
            return plan.expected_cost if plan.exact else None
        return None if plan.diagram is None else expected_cost(plan.diagram, self.truth)

    def exact_score(self, entrant: Entrant) -> float | None:
        return self.theory(entrant)

    def completed(self, result: StrategyResult, entrant: Entrant, sums: Sums) -> StrategyResult:
        """Add the chance of a wrong verdict, and the corrections for rare events.

        If the crews were simulated for only part of a history, the checks that were unfinished at
        that time say nothing of its end, so none is reported.
        """
        wrong = self._wrong_verdict(entrant)
        crews_ran_throughout = sums["crew_span"][0] == sums["span"][0]
        return replace(
            result,
            mean_cost=self._mean_cost(result, sums, wrong),
            wrong_verdict=wrong,
            availability=self.availability or result.availability,
            unfinished=result.unfinished if crews_ran_throughout else 0,
        )

    def _mean_cost(
        self, result: StrategyResult, sums: Sums, wrong: Measure | None
    ) -> Measure | None:
        """The mean cost of a check, with room in its interval for rare events.

        `wrong` is the chance of a wrong verdict. If only a few histories differ from the median, no
        interval is reliable, so the exact cost stands in where it is known. That is the cost in the
        steady state, and does not apply to equipment that starts new.
        """
        score = self.score(sums)
        exact = result.expected_cost
        if score and exact is not None and not self.fleet.is_new and len(sums.tallies) > 1:
            usual = np.median(sums["cost"] / np.maximum(sums["jobs"], 1))
            if score.rests_on_few(sums["cost"] - usual * sums["jobs"]):
                return Measure.exactly(exact, exact)
        mean_cost = measured(score, unseen=self._dearest_surprise(score.value if score else 0))
        checks = max(result.checks, 1)
        few_mistakes = self.tuning.few_mistakes
        if wrong and mean_cost and mean_cost.ci95 and 0 < wrong.value * checks < few_mistakes:
            # The run may have met no wrong verdict by luck. Leave room for as many as the upper
            # limit of a Poisson count of 0, but for no more than are expected.
            price = self.scenario.settings.wrong_verdict_cost or 0
            unseen = min(_POISSON_LIMIT / checks, wrong.value) * price
            low, high = mean_cost.ci95
            return Measure(mean_cost.value, (low, high + unseen))
        return mean_cost

    def _wrong_verdict(self, entrant: Entrant) -> Measure | None:
        """The chance of a wrong verdict under the true figures, where plans may guess.

        It is sampled where theory cannot give it: under common causes, or with no flowchart.
        """
        if not self.truth.conclusions:
            return None
        found = entrant.plan
        if self.scenario.struck or (self.scenario.is_misjudged and found.diagram is None):
            count = self.tuning.sampled_verdicts
            if not found.diagram:
                count = self.tuning.sampled_verdicts_without_diagram
            worlds = self.fleet.worlds(self.fleet.draw(self.rng(), count))
            mistakes = self.truth.sampler.mistakes(entrant.walk(worlds), worlds)
            return Measure(*estimate(mistakes.astype(float)))
        if self.scenario.is_misjudged:
            found = plan(self.truth, found)  # the same steps, priced under the true figures
        value, ci95 = found.service.wrong_verdict or (0.0, None)
        return Measure(value, ci95) if ci95 else Measure.exactly(value, value)

    def _dearest_surprise(self, mean: float) -> float:
        """About the most that one fault could add to the total cost, where checks cost `mean`.

        At worst each check that meets it makes every test, and it lasts for the longest repair.
        """
        checks_met = max(self.scenario.longest_repair / self.scenario.settings.check_interval, 1)
        return max(float(self.truth.costs.sum()) - mean, 0) * checks_met

    def is_swamped(self, sums: Sums) -> bool:
        """Whether the crews cannot keep up, judged by all the histories together.

        Crews that keep up may each still have one check in hand when a history ends. If they keep
        working hours, up to a week's checks may also be waiting for a shift. So more than that must
        be unfinished. Crews that are always on duty must also have had more work than time.
        """
        settings = self.scenario.settings
        crews = (settings.crews or 1) * len(sums.tallies)
        if settings.keeps_hours:
            week = HOURS_A_WEEK * settings.hour / mean_gap(settings) * len(sums.tallies)
            return bool(sums["unfinished"].sum() > crews + week)
        capacity = sums["crew_span"].mean() * crews
        is_overloaded = sums["demand"].sum() > capacity * self.tuning.overload
        return bool(is_overloaded and sums["unfinished"].sum() > crews)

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
        """The work to make again each plan that has no diagram, as only diagrams are pickled."""
        return _REPLANNING_WORK * sum(entrant.diagram is None for entrant in self.entrants)


def _queue_for_crews(
    window: Window, batch: Batch, depots: list[Depot], accounts: list[CheckTotals], is_last: bool
) -> None:
    """Take a window's checks through each entrant's crews, and add up those that have begun.

    `is_last` says that the crews get no further window, and so must work off their queue.
    """
    for depot, account in zip(depots, accounts, strict=True):
        depot.serve(window, depot.checker.figures(batch, timed=True))
        if is_last:
            depot.finish()
        for checks in depot.take_begun():
            account.add_queued(checks)


def _log_on_arrival(window: Window, loggers: list[OnStart | None]) -> None:
    """Log a window's checks as if each began when it arrived."""
    arrived = window.arrivals
    for logger in filter(None, loggers):
        for time, lane, world in zip(arrived.times, arrived.lanes, window.worlds, strict=True):
            logger(float(time), float(time), int(lane), world)
