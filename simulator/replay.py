"""Playing an event log back against its scenario."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from ..networks.errors import InputError, located
from ..networks.problem import Problem
from ..networks.text import one_line
from .events import Event
from .restore.tapes import AfreshTape, YearsTape, tapes_for
from .scenario import Scenario


def replayed(scenario: Scenario, events: Iterable[Event]) -> dict[str, float]:
    """Each strategy's mean cost, priced by `scenario`. Refuses a log that it contradicts."""
    new_tape = (
        tapes_for(scenario)
        if scenario.settings.job == "restore"
        else partial(_Tape, scenario.posed())
    )
    tapes: dict[tuple[str, int, int], _Tape | YearsTape | AfreshTape] = defaultdict(new_tape)
    for number, event in enumerate(events, 1):
        with located(f"event {number}"):
            if not tapes[event.strategy, event.replication, event.circuit].fits(event):
                raise InputError(
                    f"this {event.event!r} does not fit; give the log of this scenario"
                )
    sums: dict[str, Any] = defaultdict(lambda: np.zeros(2))
    for (strategy, _, _), tape in tapes.items():
        sums[strategy] += tape.cost, tape.jobs
    return {strategy: float(cost / jobs) for strategy, (cost, jobs) in sums.items() if jobs}


class _Tape:
    """One circuit in one history of the check job."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.cost, self.jobs = 0.0, 0
        self.state = self.problem.start

    def fits(self, event: Event) -> bool:
        if event.event == "test":
            test = self.problem.test_named(event.switch)
            outcome = self.problem.outcome_recorded(test, event.outcome)
            # Only the log knows whether a guess was wrong.
            is_guess = test in self.problem.conclusions.values()
            self.cost += (event.cost or 0) if is_guess else self.problem.price(self.state, test)
            self.state = self.problem.after(self.state, test, outcome)
            return self.state is not None
        if event.event == "verdict":
            verdict, self.state = self.problem.verdict(self.state), self.problem.start
            self.jobs += 1
            return one_line(str(verdict)) == one_line(event.outcome)
        return event.event in ("arrival", "start")
