"""Playing an event log back against its scenario, to check it and to price it again.

`scenarios.experiment.replay` calls this. The rows of different circuits and histories may be mixed
in a log, so each circuit of each history has a *replayer* of its own. That follows the state of the
problem from row to row, and notices a row that could not have happened.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import Protocol

from ..networks.errors import InputError, located
from ..networks.problem import Problem
from ..networks.text import one_line
from .events import Event
from .restore.replay import restore_replayers
from .scenario import Scenario


class _Replayer(Protocol):
    """Takes the rows of one circuit in one history, in order."""

    cost: float
    """The total cost so far, at the scenario's prices."""
    jobs: int
    """The number of checks or incidents so far."""

    def fits(self, event: Event) -> bool:
        """Take in the next row. Returns whether it agrees with the scenario and the rows before."""
        ...


def replayed(scenario: Scenario, events: Iterable[Event]) -> dict[str, float]:
    """Each strategy's mean cost for a check or incident in the log, at the prices of `scenario`.

    Raises `InputError` at the first event that contradicts the scenario.
    """
    new_replayer: Callable[[], _Replayer]
    if scenario.settings.job == "restore":
        new_replayer = restore_replayers(scenario)
    else:
        new_replayer = partial(_CheckReplayer, scenario.posed())
    # There is one replayer for each (strategy, replication, circuit).
    replayers = defaultdict[tuple[str, int, int], _Replayer](new_replayer)
    for number, event in enumerate(events, 1):
        with located(f"event {number}"):
            if not replayers[event.strategy, event.replication, event.circuit].fits(event):
                raise InputError(
                    f"this {event.event!r} does not fit; give the log of this scenario"
                )
    costs = defaultdict[str, float](float)
    jobs = defaultdict[str, int](int)
    for (strategy, _, _), replayer in replayers.items():
        costs[strategy] += replayer.cost
        jobs[strategy] += replayer.jobs
    return {name: float(costs[name] / count) for name, count in jobs.items() if count}


class _CheckReplayer:
    """The replayer for checks, each of which is logged as arrival, start, tests and verdict."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.cost = 0.0
        self.jobs = 0
        self.state = self.problem.start
        self.duration = 0.0
        """How long the tests of the present check have taken."""

    def fits(self, event: Event) -> bool:
        """A test fits if its outcome is still possible, and a verdict if the tests lead to it."""
        if event.event == "test":
            test = self.problem.test_named(event.switch)
            outcome = self.problem.actions.outcome_recorded(test, event.outcome)
            # A guess at the verdict is logged as a test. What it costs depends on whether it was
            # wrong, which only the log knows, so it keeps its logged cost.
            is_guess = test in self.problem.conclusions.values()
            self.cost += (event.cost or 0) if is_guess else self.problem.price(self.state, test)
            self.duration += self.problem.duration(self.state, test)
            self.state = self.problem.after(self.state, test, outcome)
            return self.state is not None
        if event.event == "verdict":
            verdict = self.problem.verdict(self.state)
            agreement = self.problem.agreement
            self.cost += agreement.call_out + agreement.penalty_after(self.duration)
            self.state = self.problem.start
            self.duration = 0.0
            self.jobs += 1
            return one_line(str(verdict)) == one_line(event.outcome)
        return event.event in ("arrival", "start")
