"""Replaying an event log of the restore job: each row is checked, and priced again.

`../replay.py` gives a replayer the rows of one circuit in one history, in order. The replayer sums
the `cost` of the *incidents*, the outages that a crew was called to, and counts them in `jobs`. A
row's `job` is the number of the incident or other call that it belongs to, or None.

There are two kinds of log. If every part has a failure rate, it tells a history in time. Otherwise
each incident was *drawn afresh*, independently of the others (`afresh.py`).
"""

from collections.abc import Callable
from functools import partial
from math import inf

from ...networks.network import OUTCOMES
from ...networks.problem import Problem
from ...strategies.jobs.outage.restoring import RestoreJob
from ..events import Event
from ..scenario_data import ScenarioData
from ..settings import Settings
from .incident import is_drawn_afresh, posed_without_odds, restore_problem
from .playbook import Operation, operations_of
from .structure import StructureFunction, bits

_UNCHECKED_EVENTS = "inspection", "inspected", "call", "mending", "go to", "set up"
"""These rows change nothing. Journeys and set-ups are priced with the action that needs them."""


class HistoryReplayer:
    """Follows the faults of a circuit whose switches fail in time."""

    def __init__(
        self,
        problem: RestoreJob,
        settings: Settings,
        opens: StructureFunction,
        operations: list[Operation],
    ) -> None:
        """`opens[faults]` says whether the circuit is open. `operations` go by action number."""
        self.problem = problem
        self.settings = settings
        self.opens = opens
        self.operations = operations
        self.cost = 0.0
        self.jobs = 0
        self.faults = 0
        """The open switches, with bit i set for switch i."""
        self.place = problem.tariff.access.start
        """The crew's site and the set-ups that it has made, which decide what it must do first."""
        self.repaired_at = -inf
        """The time of the latest repair."""
        self.alarms: dict[int | None, float] = {}
        """When each incident began, by its number."""

    def fits(self, event: Event) -> bool:
        """Take in the next row. Returns whether it agrees with the circuit as it then stands."""
        problem, settings = self.problem, self.settings
        price = 0.0
        fits = True
        if event.event == "failure":
            self.faults |= 1 << problem.model.plain.test_named(event.switch)
        elif event.event == "recovery":
            self.faults &= ~(1 << problem.model.plain.test_named(event.switch))
        elif event.event == "alarm":
            # A log may list an alarm that rang during an inspection's repair after that repair.
            self.alarms[event.job] = event.time
            fits = event.time < self.repaired_at or self.opens[self.faults]
        elif event.event == "start":
            price = settings.call_out
            self.place = problem.tariff.access.start
        elif event.event in ("test", "repair"):
            price, fits = self._act(event)
        elif event.event == "restored" and event.job in self.alarms:
            price = settings.price_of_outage(event.time - self.alarms[event.job])
            if event.job is not None:  # an incident of the warm-up has no number
                self.jobs += 1
            fits = not self.opens[self.faults]
        else:
            fits = event.event in _UNCHECKED_EVENTS
        # Inspections and other calls have numbers too, but only an incident has an alarm.
        if event.job is not None and event.job in self.alarms:
            self.cost += price
        return fits

    def _act(self, event: Event) -> tuple[float, bool]:
        """Make a test or a repair. Returns its price with its errand, and whether it fits."""
        problem = self.problem
        fits = True
        number = problem.test_named(event.switch)
        # The log names a replacement by its switch, which is also the name of that switch's test.
        if event.event == "repair" and problem.model.numbering.is_own_test(number):
            number = problem.model.numbering.replacement_of(number)
        operation = self.operations[number]
        if event.event == "test":
            reading = OUTCOMES[problem.actions.outcome_recorded(number, event.outcome)]
            fits = operation.action.errs or reading == OUTCOMES[operation.reads_closed(self.faults)]
        elif event.outcome != "failed":
            mended = (
                at for at in operation.switches if problem.names[at] not in problem.model.recovers
            )
            self.faults &= ~bits(mended)
            self.repaired_at = event.time
        chores = problem.tariff.access.chores(self.place, operation.action)
        self.place = self.place.after(chores)
        return operation.action.cost + sum(chore.cost for chore in chores), fits


class AfreshReplayer:
    """Follows the problem's state through incidents that were each drawn afresh."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem = problem
        self.settings = settings
        self.cost = 0.0
        self.jobs = 0
        self.state = problem.start

    def fits(self, event: Event) -> bool:
        """Take in the next row. Returns whether it agrees with the rows before."""
        problem, settings = self.problem, self.settings
        if event.event == "step":
            action = problem.test_named(event.switch)
            self.cost += problem.price(self.state, action)
            outcome = problem.actions.outcome_recorded(action, event.outcome)
            self.state = problem.after(self.state, action, outcome)
            return self.state is not None
        if event.event == "restored":
            # In such a log, time counts from each incident's alarm.
            penalty = settings.penalty * settings.is_late(event.time)
            self.cost += problem.agreement.call_out + penalty
            self.jobs += 1
            verdict = problem.verdict(self.state)
            self.state = problem.start
            return verdict is not None
        return event.event in ("alarm", "start")


def restore_replayers(scenario: ScenarioData) -> Callable[[], HistoryReplayer | AfreshReplayer]:
    """A function that makes a new replayer, of the kind that the scenario needs."""
    if is_drawn_afresh(scenario):
        return partial(AfreshReplayer, restore_problem(scenario), scenario.settings)
    problem = posed_without_odds(scenario)
    opens = StructureFunction(problem.model.plain.formula, problem.model.plain.names)
    operations = operations_of(problem, monitored=0)
    return partial(HistoryReplayer, problem, scenario.settings, opens, operations)
