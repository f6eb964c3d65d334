"""The crews of the check job: a first-come, first-served queue with several servers, in simpy.

`experiment.py` gives each strategy a `Depot`, and feeds it one *window* after another: an interval
of time, with its checks and the failures and repairs in it (`fleet.py`). Several histories run side
by side, and a *lane* is one circuit in one of them.

A check's *figures* are its cost, its number of tests and its duration. They depend on the switches
as they stand when work begins. They are first worked out in a batch, as if each check began on
arrival, which holds until the check goes *stale*: until its circuit next changes, or its window
ends. Only a check that begins later than that is worked out again, by the strategy's `Checker`.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from itertools import islice, repeat
from typing import TypeAlias

import numpy as np
import simpy

from ...networks.arrays import Floats, Worlds
from ..settings import Settings
from .batch import Checker
from .fleet import Window

OnStart: TypeAlias = Callable[[float, float, int, Worlds], None]
"""A callback that is given a check's arrival, its start, its lane and the world that it found."""


@dataclass(slots=True)
class QueuedChecks:
    """One window's checks, which the crews fill in as they come to each."""

    window: Window
    figures: Floats
    """Rows of costs, numbers of tests and durations, with a column for each check."""
    set_out: list[float]
    """When a crew set out for each check."""
    not_begun: int
    """How many of the checks still wait."""


_Queue: TypeAlias = deque[tuple[float, float, float, int, QueuedChecks]]
"""The checks that no crew has taken yet, in order of arrival.

Each is (arrival, when it goes stale, duration, its index in its `QueuedChecks`, that object). They
are plain tuples because a run makes millions of them."""


class Depot:
    """One strategy's crews in some histories, each of which has crews and a queue of its own."""

    def __init__(
        self, settings: Settings, checker: Checker, histories: int, on_start: OnStart | None
    ) -> None:
        self.settings = settings
        self.checker = checker
        self.on_start = on_start
        self.env = simpy.Environment(-(settings.warm_up or 0))
        self.unsettled: deque[QueuedChecks] = deque()
        """The windows whose checks have not been handed over yet."""
        self._queues: list[_Queue] = [deque() for _ in range(histories)]
        self._refilled = self.env.event()
        """Idle crews wait for this event, which comes with each new window."""
        self._present: Window | None = None
        """The window in which simpy's clock stands. None once the history has ended."""
        for queue in self._queues:
            for _ in range(settings.crews or 1):
                self.env.process(self._crew(queue))

    def serve(self, window: Window, figures: Floats) -> None:
        """Queue a window's checks, and let time run to its end. `figures` may be overwritten."""
        _, end, times, histories, _ = window.arrivals
        checks = QueuedChecks(window, figures, set_out=[0.0] * len(times), not_begun=len(times))
        self.unsettled.append(checks)
        # Arrivals are in order of history, so each queue takes the next `count` of the entries.
        columns = times.tolist(), window.stale_at.tolist(), figures[2].tolist()
        entries = zip(*columns, range(len(times)), repeat(checks))
        for history, count in enumerate(np.bincount(histories).tolist()):
            self._queues[history] += islice(entries, count)
        self._present = window
        self._refilled.succeed()
        self._refilled = self.env.event()
        if end > self.env.now:
            self.env.run(end)

    def finish(self) -> None:
        """Work off the queue once the history has ended.

        No later failures are drawn, so these checks find the circuit as it was when they arrived.
        """
        self._present = None
        self.env.run()

    def take_begun(self) -> Iterator[QueuedChecks]:
        """Hand over each window's checks, in order, once all have begun and so are final."""
        while self.unsettled and not self.unsettled[0].not_begun:
            yield self.unsettled.popleft()

    def _crew(self, queue: _Queue) -> Generator[simpy.Event, None, None]:
        """One crew, which takes the next check of its history whenever it is free.

        A whole window is queued at once, so a crew may take a check that has yet to arrive. It sets
        out at the later of that arrival and the time at which it is free, and sleeps until the
        check is done. Crews thus take checks in the order in which they come free, as in a real
        queue.
        """
        env, settings = self.env, self.settings
        travel, keeps_hours = settings.travel, settings.keeps_hours
        free = env.now  # when this crew can next set out, by its own clock
        while True:
            while not queue:
                yield self._refilled
            arrived, stale_at, duration, row, checks = queue.popleft()
            set_out = arrived if arrived > free else free
            if keeps_hours:
                set_out = settings.next_working_time(set_out)
            checks.set_out[row] = set_out
            began = set_out + travel
            world = None
            if began >= stale_at:  # wait for the window that holds `began`, and look at it
                yield env.timeout(max(began - env.now, 0))
                world = self._look_again(checks, row, began)
                duration = float(checks.figures[2, row])
            checks.not_begun -= 1
            if self.on_start:
                found = checks.window.worlds[row] if world is None else world
                self.on_start(arrived, began, int(checks.window.arrivals.lanes[row]), found)
            free = began + duration
            left = free - env.now
            yield env.timeout(left if left > 0 else 0)

    def _look_again(self, checks: QueuedChecks, row: int, now: float) -> Worlds | None:
        """Work out the stale check `row` again, with the switches as they stand `now`.

        This overwrites its figures, and returns its new world. After the history's end it does
        nothing, and returns None.
        """
        if self._present is None:
            return None
        window = checks.window
        world = self._present.seen(int(window.arrivals.lanes[row]), now, window.conditions[row])
        checks.figures[:, row] = self.checker.walk(world, timed=True)[:, 0]
        return world[0]
