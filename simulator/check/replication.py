"""One history of the check job, met by every strategy."""

from collections.abc import Callable
from itertools import count

import numpy as np

from ...networks.arrays import Floats, Ints
from ..events import Event, Log
from ..experiment import Entrant, Experiment
from ..spread import Spread
from ..tally import CURVE_POINTS, Tally
from .arrivals import arrivals, mean_gap
from .batch import Batch, batch_of, total
from .depot import Check, Depot
from .scene import CELLS, Plant, Scene, Window

_WINDOW_CHECKS, _WINDOW_CHANGES = 50_000, 20_000


def queued_checks(plant: Plant, replications: int) -> float:
    """How many checks of each history go through the crews.

    Without clocks, what a check finds does not depend on when it begins. So the crews are followed
    for long enough to measure them, and later checks are only walked in batches.
    """
    if not plant.model.settings.has_crews:
        return 0
    return np.inf if plant.has_clocks else max(100_000 // replications, 1000)


def run_checks(
    experiment: Experiment, plant: Plant, replication: int, log: Log | None = None
) -> list[Tally]:
    model, rng = experiment.model, experiment.rng(replication)
    scene = Scene(plant, rng)
    desks = [_Desk(experiment, entrant, replication, log) for entrant in experiment.entrants]
    slow = any(entrant.diagram is None for entrant in experiment.entrants)
    to_queue = queued_checks(plant, experiment.replications)
    changes_per_check = max(plant.changes_per_time * mean_gap(model.settings), 1e-9)
    cells_per_check = max(len(model.problem.names), 1) * max(changes_per_check, 1)
    fitting = min(_WINDOW_CHECKS, _WINDOW_CHANGES / changes_per_check, CELLS / cells_per_check)

    def most() -> int:
        return max(int(min(fitting, to_queue) if to_queue > 0 else fitting), 1)

    span = down = 0.0
    quota = experiment.quota(replication)
    for arrived in arrivals(model.settings, experiment.horizon, quota, most, rng):
        window = scene.advance(arrived)
        batch = batch_of(window.worlds, slow)
        if to_queue > 0:
            for desk in desks:
                desk.queue(window, batch)
        elif arrived.start >= 0:
            periods = desks[0].periods(arrived.times)
            for desk in desks:
                desk.walk(window, batch, periods)
        if arrived.start >= 0:
            span, to_queue = arrived.end, to_queue - len(arrived.times)
            down += window.downtime(rng) if plant.has_clocks else 0
    return [desk.close(span, down) for desk in desks]


class _Desk:
    """Where one strategy's checks are made and counted."""

    def __init__(
        self, experiment: Experiment, entrant: Entrant, replication: int, log: Log | None
    ) -> None:
        self.model, self.horizon, self.entrant = experiment.model, experiment.horizon, entrant
        self.tally = Tally()
        self.on_start = _logger(experiment, entrant, replication, log) if log else None
        self.depot: Depot | None = None
        self.overhang = np.empty((2, 0))

    def periods(self, times: Floats) -> Ints:
        return np.minimum((times * (CURVE_POINTS / self.horizon)).astype(np.intp), CURVE_POINTS - 1)

    def walk(self, window: Window, batch: Batch, periods: Ints) -> None:
        """Make checks at the moment that they arrive."""
        paths = self.entrant.walk(batch.worlds)
        costs = paths.total(self.model.problem.costs)
        spread = Spread.of(costs, batch.counts)
        self._count(periods, costs[batch.which], total(paths.lengths, batch.counts), spread)
        if self.on_start:
            for row, (time, circuit) in enumerate(zip(*window.arrivals[2:], strict=True)):
                self.on_start(Check(time, np.inf, circuit, 0, 0, 0, window.worlds, row), time)

    def queue(self, window: Window, batch: Batch) -> None:
        """Hand checks to the crews."""
        self.depot = self.depot or Depot(self.model, self.entrant.walk, self.on_start)
        paths = self.entrant.walk(batch.worlds)
        figures = paths.total(self.model.problem.costs), paths.total(self.model.durations)
        self.depot.serve(window, *(each[batch.which] for each in (*figures, paths.lengths)))
        self.tally.crew_span = max(window.arrivals.end, 0)
        self._count_begun(self.depot)

    def close(self, span: float, down: float) -> Tally:
        tally = self.tally
        if self.depot:
            if self.depot.queue or self.depot.env.peek() < np.inf:
                self.depot.finish()
                self._count_begun(self.depot)
            set_out, done = self.overhang
            tally.busy -= float((done - np.maximum(set_out, tally.crew_span)).sum())
            tally.unfinished = len(done) if tally.crew_span == span else 0
        tally.span, tally.down = span, down
        return tally

    def _count_begun(self, depot: Depot) -> None:
        begun = depot.take_begun()
        shifts = np.maximum(begun[[3, 5]], 0)
        self.tally.busy += float((shifts[1] - shifts[0]).sum())
        shifts = np.concatenate((self.overhang, shifts), axis=1)
        self.overhang = shifts[:, shifts[1] > self.tally.crew_span]
        arrived, costs, tests, _, began, _ = begun[:, begun[0] >= 0]
        self.tally.queued += len(arrived)
        self.tally.waited += float((began - arrived).sum())
        self._count(self.periods(arrived), costs, float(tests.sum()), Spread.of(costs))

    def _count(self, periods: Ints, costs: Floats, tests: float, spread: Spread) -> None:
        tally = self.tally
        tally.jobs += len(costs)
        tally.cost += float(costs.sum())
        tally.tests += tests
        tally.costs = Spread.pooled([tally.costs, spread])
        tally.jobs_by_period += np.bincount(periods, minlength=CURVE_POINTS)
        tally.cost_by_period += np.bincount(periods, costs, CURVE_POINTS)


def _logger(
    experiment: Experiment, entrant: Entrant, replication: int, log: Log
) -> Callable[[Check, float], None]:
    problem, durations, numbers = experiment.model.problem, experiment.model.durations, count(1)

    def write(check: Check, time: float) -> None:
        if check.arrived < 0:
            return
        place = entrant.name, replication + 1, int(check.circuit) + 1, next(numbers)
        log(Event(*place, float(check.arrived), "arrival"))
        log(Event(*place, float(time), "start"))
        world, state = check.worlds[check.row], problem.start
        for test in entrant.walk(world[None]).tests.tolist():
            time += durations[test]
            state = problem.after(state, test, int(world[test]))
            found = problem.names[test], problem.outcomes(test)[world[test]]
            log(Event(*place, float(time), "test", *found, float(problem.costs[test])))
        log(Event(*place, float(time), "verdict", "", str(problem.verdict(state))))

    return write
