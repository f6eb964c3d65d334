"""The crews of the check job, as simpy processes that take checks first come, first served."""

from collections import deque
from collections.abc import Callable, Iterator
from math import inf
from typing import NamedTuple

import numpy as np
import simpy

from ...networks.arrays import Floats, Ints, Worlds
from ...strategies.paths import Walk
from ..experiment import Model
from .scene import Window


class Check(NamedTuple):
    """A check, with what it would take if it began as it arrives."""

    arrived: float
    stale_at: float
    circuit: int
    cost: float
    duration: float
    tests: int
    worlds: Worlds
    row: int
    """It finds `worlds[row]`."""


class Depot:
    """One strategy's crews in one replication."""

    def __init__(
        self, model: Model, walk: Walk, on_start: Callable[[Check, float], None] | None = None
    ) -> None:
        self.model, self.walk, self.on_start = model, walk, on_start
        self.env = simpy.Environment(-model.settings.warm_up)
        self.queue: deque[Check] = deque()
        self.refilled = self.env.event()
        self.window: Window | None = None
        self.begun: list[tuple[float, float, int, float, float, float]] = []
        for _ in range(model.settings.crews or 1):
            self.env.process(self._crew())

    def serve(self, window: Window, costs: Floats, durations: Floats, tests: Ints) -> None:
        """Queue the checks of a window, and let time run to its end."""
        _, end, times, circuits = window.arrivals
        columns = times, window.stale_at, circuits, costs, durations, tests
        rows = zip(*(column.tolist() for column in columns), strict=True)
        self.queue += (Check(*row, window.worlds, at) for at, row in enumerate(rows))
        self.window = window
        self.refilled.succeed()
        self.refilled = self.env.event()
        self.env.run(end)

    def finish(self) -> None:
        """Work off the queue. The history has ended, so these checks find what they arrived to."""
        self.window = None
        self.env.run()

    def take_begun(self) -> Floats:
        """The checks begun since the last call, as rows: the time of arrival, cost, number of
        tests, and the times at which the crew set out, was on site and was done."""
        begun, self.begun = np.array(self.begun).reshape(-1, 6).T, []
        return begun

    def _crew(self) -> Iterator[simpy.Event]:
        env, queue, settings = self.env, self.queue, self.model.settings
        while True:
            while not queue:
                yield self.refilled
            check = queue.popleft()
            set_out = settings.next_working_time(max(env.now, check.arrived))
            began = set_out + settings.travel
            if began >= check.stale_at:
                yield env.timeout(began - env.now)
                check = self._as_it_stands(check, began)
            done = began + check.duration
            self.begun.append((check.arrived, check.cost, check.tests, set_out, began, done))
            if self.on_start:
                self.on_start(check, began)
            yield env.timeout(max(done - env.now, 0))

    def _as_it_stands(self, check: Check, now: float) -> Check:
        if self.window is None:
            return check
        world = self.window.seen(check.circuit, np.array([now]), check.worlds[check.row, None])
        tests = self.walk(world).tests
        cost, duration = self.model.problem.costs[tests].sum(), self.model.durations[tests].sum()
        return Check(check.arrived, inf, check.circuit, cost, duration, len(tests), world, 0)
