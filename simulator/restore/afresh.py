"""Plain Monte Carlo for the restore job, where some part has a chance of failure but no rate.

Without rates there are no years to simulate. Each *incident*, an outage that a crew is called to,
is drawn afresh from the problem, and none waits for a crew. This needs only what any `Problem` can
tell. `sizing.py` builds the experiment, and `../comparing.py` has it run.

An *entrant* is a strategy with its plan (`../lineup.py`). A *tally* holds one entrant's totals in
one replication, and its `Sums` are its tallies of all replications (`../tally.py`). A *path* is the
list of actions that a plan takes in one world.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...networks.action import Action
from ...networks.arrays import Floats, Worlds
from ...networks.paths import Paths
from ...networks.problem import Problem
from ..events import Event, Log
from ..experiment import Axis, Experiment
from ..lineup import Entrant
from ..results import Upkeep
from ..statistics import Ratio
from ..tally import CURVE_POINTS, Sums, Tally
from .accounts import RestoreTally
from .upkeep import upkeep_of, yearly_cost

_MOST_BATCH_CELLS = 2_000_000
"""The most incidents times actions in one batch, which bounds its memory."""


@dataclass(frozen=True, eq=False)
class AfreshExperiment(Experiment):
    """Independent incidents, the same ones for every entrant."""

    truth: Problem
    """The problem under the true figures, from which incidents are drawn."""

    @cached_property
    def actions(self) -> list[Action]:
        return list(self.truth.actions)

    def run(self, block: range, log: Log | None = None) -> list[list[Tally]]:
        return [self._replicate(number, log) for number in block]

    def _replicate(self, replication: int, log: Log | None) -> list[Tally]:
        """Each entrant's tally of one replication's incidents, which are drawn in batches."""
        count = self.quota(replication) or 0
        rng = self.rng(replication)
        tallies = [RestoreTally() for _ in self.entrants]
        batch = _MOST_BATCH_CELLS // len(self.actions) + 1
        for first in range(0, count, batch):
            worlds = self.truth.draw(rng, min(batch, count - first))
            # For the curve of the cost so far, the incidents are split evenly into periods.
            periods = np.arange(first, first + len(worlds)) * CURVE_POINTS // count
            for entrant, tally in zip(self.entrants, tallies, strict=True):
                paths = entrant.walk(worlds)
                self._book(tally, paths, periods.astype(float))
                if log:
                    self._write(log, (entrant.name, replication + 1, 1), first, worlds, paths)
        if rate := self.truth.agreement.alarm_rate:
            for tally in tallies:
                # Some switches have rates, so yearly figures can be given. They take the span of
                # time in which this many incidents are expected.
                tally.span = count / rate / self.scenario.settings.circuits
                tally.down = tally.restoring
        return list(tallies)

    def _book(self, tally: RestoreTally, paths: Paths, periods: Floats) -> None:
        """Add an incident for each path, and blame the part whose repair ended it.

        `paths.tests` has the actions of all paths end to end, and path i starts at
        `paths.starts[i]`. `paths.total` sums a figure of each action along every path.
        """
        settings, actions = self.scenario.settings, self.actions
        is_test = np.array([action.verb == "test" for action in actions])
        costs = np.array([action.cost for action in actions], float)
        spent = paths.spent(self.truth.costs)
        elapsed = paths.elapsed(np.array([action.duration or 0 for action in actions], float))
        test_cost = paths.total(costs * is_test)
        parts = paths.total(costs * ~is_test)
        # The problem's prices include downtime and access, so access is the remainder.
        access = spent - test_cost - parts - settings.downtime_cost * elapsed
        access[access < 1e-9 * spent] = 0  # mere rounding
        travel = np.full(len(spent), settings.travel)
        call_out = np.full(len(spent), settings.call_out)
        tests = paths.total(is_test.astype(float))
        # The wait for a crew is its travel alone.
        restoring = travel + elapsed
        columns = periods, tests, travel, restoring, test_cost, parts, call_out, access
        tally.add_incidents(np.column_stack(columns), settings)
        path_ends = paths.starts[1:][paths.lengths > 0]  # each is one past a path's last action
        last_actions = paths.tests[path_ends - 1]
        ended = np.bincount(last_actions)
        for action in np.flatnonzero(ended).tolist():
            tally.blamed[actions[action].name] += int(ended[action])

    def _write(
        self, log: Log, source: tuple[str, int, int], first: int, worlds: Worlds, paths: Paths
    ) -> None:
        """Log a batch that follows `first` earlier incidents. Times count from each alarm.

        `source` is the strategy, the replication and the circuit of every event.
        """
        problem, settings = self.truth, self.scenario.settings
        for at, world in enumerate(worlds):
            job = first + at + 1
            state = problem.start
            observe = problem.sampler.observer(world)
            time = settings.travel
            log(Event(*source, job, 0.0, "alarm"))
            log(Event(*source, job, time, "start", cost=problem.agreement.call_out))
            for action in paths.tests[paths.starts[at] : paths.starts[at + 1]].tolist():
                outcome = observe(state, action)
                price = problem.price(state, action)
                time += problem.duration(state, action)
                reading = problem.outcomes(action)[outcome]
                log(Event(*source, job, time, "step", problem.names[action], reading, price))
                state = problem.after(state, action, outcome)
            penalty = settings.penalty * settings.is_late(time)
            log(Event(*source, job, time, "restored", cost=penalty))

    def score(self, sums: Sums) -> Ratio | None:
        """Entrants are ranked by their yearly cost, or if there is none by an incident's cost."""
        return yearly_cost(sums, self.scenario.settings.year) or sums.ratio("cost", "jobs")

    def upkeep(self, entrant: Entrant, everyone: Mapping[str, Sums]) -> Upkeep:
        return upkeep_of(self, entrant, everyone)

    def theory(self, entrant: Entrant) -> float | None:
        """The plan's own expected cost, if that is exact and was found under the true figures."""
        is_known = entrant.problem is self.truth
        return entrant.plan.expected_cost if is_known and entrant.plan.exact else None

    def exact_score(self, entrant: Entrant) -> float | None:
        """The value that `score` tends to, where `theory` is known."""
        settings = self.scenario.settings
        cost = self.theory(entrant)
        rate = self.truth.agreement.alarm_rate
        if cost is None or not rate:
            return cost
        return cost * (rate * settings.circuits * settings.year)

    def is_swamped(self, sums: Sums) -> bool:
        return False

    @property
    def axis(self) -> Axis:
        return Axis("incidents", (self.jobs or 0) / self.replications)

    @property
    def longest_outage(self) -> float | None:
        """The time to take every action once. None if there are no yearly figures."""
        if not self.truth.agreement.alarm_rate:
            return None
        return sum(each.duration or 0 for each in self.actions)
