"""The rows of one circuit's history in an event log, checked and priced again."""

from collections.abc import Callable
from functools import partial
from math import inf

from ...networks.network import OUTCOMES
from ...networks.problem import Problem
from ...strategies.restore import RestoreProblem
from ..events import Event
from ..scenario import Scenario
from ..settings import Settings
from .incident import is_drawn_afresh, posed_without_odds, restore_problem
from .playbook import Operation, operations_of
from .structure import Structure, bits

_REMARKS = "inspection", "inspected", "call", "mending", "go to", "set up"


class YearsTape:
    """Where switches fail in time."""

    def __init__(
        self,
        problem: RestoreProblem,
        settings: Settings,
        opens: Structure,
        operations: list[Operation],
    ) -> None:
        self.problem, self.settings, self.opens, self.operations = (
            problem,
            settings,
            opens,
            operations,
        )
        self.cost, self.jobs, self.faults = 0.0, 0, 0
        self.place, self.repaired_at = problem.access.start, -inf
        self.alarms: dict[int | None, float] = {}

    def fits(self, event: Event) -> bool:
        problem, settings, price, fits = self.problem, self.settings, 0.0, True
        if event.event in ("failure", "recovery"):
            switch = 1 << problem.network.test_named(event.switch)
            self.faults = (
                self.faults | switch if event.event == "failure" else self.faults & ~switch
            )
        elif event.event == "alarm":
            # Older logs have one that rang during an inspection's repair after that repair.
            self.alarms[event.job] = event.time
            fits = event.time < self.repaired_at or self.opens[self.faults]
        elif event.event == "start":
            price, self.place = settings.call_out, problem.access.start
        elif event.event in ("test", "repair"):
            price, fits = self._act(event)
        elif event.event == "restored" and event.job in self.alarms:
            price = settings.price_of_outage(event.time - self.alarms[event.job])
            self.jobs += event.job is not None
            fits = not self.opens[self.faults]
        else:
            fits = event.event in _REMARKS
        if event.job is not None and event.job in self.alarms:
            self.cost += price
        return fits

    def _act(self, event: Event) -> tuple[float, bool]:
        problem, fits = self.problem, True
        number = problem.test_named(event.switch)
        number += problem.size * (event.event == "repair" and number < problem.size)
        operation = self.operations[number]
        if event.event == "test":
            reading = OUTCOMES[problem.outcome_recorded(number, event.outcome)]
            fits = operation.action.errs or reading == OUTCOMES[operation.reads_closed(self.faults)]
        elif event.outcome != "failed":
            mended = (at for at in operation.switches if problem.names[at] not in problem.recovers)
            self.faults, self.repaired_at = self.faults & ~bits(mended), event.time
        chores = problem.access.chores(self.place, operation.action)
        self.place = self.place.after(chores)
        return operation.action.cost + sum(chore.cost for chore in chores), fits


class AfreshTape:
    """Where each incident is drawn afresh."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem, self.settings = problem, settings
        self.cost, self.jobs = 0.0, 0
        self.state = problem.start

    def fits(self, event: Event) -> bool:
        problem = self.problem
        if event.event == "step":
            action = problem.test_named(event.switch)
            self.cost += problem.price(self.state, action)
            outcome = problem.outcome_recorded(action, event.outcome)
            self.state = problem.after(self.state, action, outcome)
            return self.state is not None
        if event.event == "restored":
            self.cost += problem.call_out + self.settings.penalty * self.settings.is_late(
                event.time
            )
            verdict, self.state, self.jobs = (
                problem.verdict(self.state),
                problem.start,
                self.jobs + 1,
            )
            return verdict is not None
        return event.event in ("alarm", "start")


def tapes_for(scenario: Scenario) -> Callable[[], YearsTape | AfreshTape]:
    if is_drawn_afresh(scenario):
        return partial(AfreshTape, restore_problem(scenario), scenario.settings)
    problem = posed_without_odds(scenario)
    opens = Structure(problem.network.formula, problem.network.names)
    return partial(YearsTape, problem, scenario.settings, opens, operations_of(problem, 0))
