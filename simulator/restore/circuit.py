"""The life of one circuit, as a simpy process: wait, call a crew, test and replace."""

from collections.abc import Callable, Generator
from math import floor, inf
from typing import Any, NamedTuple

import simpy

from ...networks.errors import LimitError
from ...networks.network import CLOSED, OPEN
from ...strategies.restore import RestoreProblem
from ..settings import Settings
from .equipment import Equipment
from .ledger import Bill, Ledger
from .planner import Planner

MOST_REPAIRS = 500
"""In one incident, beyond one for each switch. Past that, faults come faster than repairs."""

MOST_QUIET_INSPECTIONS = 20_000
"""In a row, in a run that waits for a number of incidents."""


class Work(NamedTuple):
    """What each switch takes, in lists, which are quicker than arrays one item at a time."""

    settings: Settings
    problem: RestoreProblem
    costs: list[float]
    durations: list[float]
    part_costs: list[float]
    inspected: list[int]
    """The switches that can fail unseen, in the listed order."""


class Circuit:
    """A crew on site keeps its own `clock`, and simpy holds it there until the visit has ended."""

    def __init__(
        self,
        work: Work,
        equipment: Equipment,
        planner: Planner,
        ledger: Ledger,
        write: Callable[..., None] | None,
    ) -> None:
        self.work, self.equipment, self.planner, self.ledger = work, equipment, planner, ledger
        self.write = write
        self.clock = -work.settings.warm_up
        self._logged = [-inf] * len(work.costs)

    def live(
        self, env: simpy.Environment, crews: simpy.Resource, phase: float
    ) -> Generator[simpy.Event, Any, None]:
        """`phase` staggers the inspections of several circuits."""
        settings, ledger, quiet = self.work.settings, self.ledger, 0
        inspection = self._next_inspection(phase)
        while True:
            inspection = max(inspection, self.clock)  # one that fell due in an incident follows it
            if ledger.is_over(called := min(self.equipment.opens_at, inspection)):
                break
            yield env.timeout(max(called - env.now, 0))
            if ledger.is_over(called):
                break
            is_alarm = self.equipment.opens_at <= inspection
            bill = ledger.open_bill(called, is_alarm)
            self._log(bill, called, "alarm" if is_alarm else "inspection")
            with crews.request() as turn:
                is_free = turn.triggered
                yield turn
                set_out = settings.next_working_time(called if is_free else max(env.now, called))
                self.clock, bill.call_out = set_out + settings.travel, settings.call_out
                self._log(bill, self.clock, "start", cost=bill.call_out)
                if is_alarm:
                    self._restore(bill)
                else:
                    self._inspect(bill)
                    inspection = self._next_inspection(phase)
                ledger.tally.busy += ledger.within(set_out, self.clock)
                yield env.timeout(max(self.clock - env.now, 0))
            quiet = 0 if is_alarm else quiet + 1
            if ledger.quota and quiet > MOST_QUIET_INSPECTIONS:
                raise LimitError("alarms are too rare to wait for; give a horizon, not a count")

    def close(self) -> None:
        """Count what is still open at the end."""
        ledger = self.ledger
        ledger.tally.hidden += sum(ledger.within(time, inf) for time in self.equipment.fails_at)
        ledger.tally.down += ledger.within(self.equipment.opens_at, inf)
        self._log_failures(ledger.end)

    def _next_inspection(self, phase: float) -> float:
        """They keep to the calendar. Those that fall due during an inspection are left out."""
        every = self.work.settings.inspect_every
        if every is None or not self.work.inspected:
            return inf
        return (floor(self.clock / every - phase + 1e-9) + 1 + phase) * every

    def _restore(self, bill: Bill, alarm: float | None = None) -> None:
        """Follow the strategy. If a new fault contradicts what the crew knows, it starts over."""
        problem, size, equipment = self.work.problem, len(self.work.costs), self.equipment
        alarm, began = equipment.opens_at if alarm is None else alarm, self.clock
        policy, repairs = self.planner.policy_at(alarm), 0
        state: Any = problem.start
        after = problem.wiring.after
        while equipment.opens_at <= self.clock:
            if state is None:
                state, policy = problem.start, self.planner.policy_at(self.clock)
            step = policy(state)
            if step < size:
                state = after(state, step, self._test(bill, step))
                continue
            self._replace(bill, step - size, state)
            if equipment.opens_at <= self.clock:
                state = after(state, step, OPEN)
            if (repairs := repairs + 1) > size + MOST_REPAIRS:
                raise self._outrun(repairs)
        self.ledger.incident(bill, alarm, began, self.clock)
        downtime = self.work.settings.downtime_cost * (self.clock - alarm)
        self._log(bill, self.clock, "restored", cost=downtime)

    def _outrun(self, repairs: int) -> LimitError:
        hardware = self.equipment.hardware
        load = (hardware.repairs.means / hardware.lives.means).sum()
        return LimitError(
            f"under {self.planner.method.entrant.name}, a circuit was still open after "
            f"{repairs:,} repairs: switches fail faster than a crew can find and replace them. "
            f"Repairs alone are work for {load:,.1f} crews, and a circuit gets one at a time. "
            "Give as mttr the time that a crew spends on a repair, and each test a duration"
        )

    def _inspect(self, bill: Bill) -> None:
        """An alarm comes first, and needs no call-out as the crew is there."""
        for switch in self.work.inspected:
            self._answer(self.equipment.opens_at)
            if self._test(bill, switch) == OPEN:
                alarm = self.equipment.opens_at  # which this very repair may end
                self._replace(bill, switch)
                self._answer(alarm)
        self._answer(self.equipment.opens_at)
        self.ledger.inspection(bill)
        self._log(bill, self.clock, "inspected")

    def _answer(self, alarm: float) -> None:
        if alarm <= self.clock:
            bill = self.ledger.open_bill(alarm, True)
            self._log(bill, alarm, "alarm")
            self._restore(bill, alarm)

    def _test(self, bill: Bill, switch: int) -> int:
        self.clock += self.work.durations[switch]
        bill.tests += 1
        bill.test_cost += self.work.costs[switch]
        outcome = CLOSED if self.equipment.fails_at[switch] > self.clock else OPEN
        if outcome == CLOSED:
            self.planner.saw_good(switch, self.clock)
        if self.write:
            found = self.work.problem.outcomes(switch)[outcome]
            self._log(bill, self.clock, "test", switch, found, self.work.costs[switch])
        return outcome

    def _replace(self, bill: Bill, switch: int, state: Any = None) -> None:
        began, failed = self.clock, self.equipment.fails_at[switch]
        self._log_failures(began)
        self.clock = self.equipment.replace(switch, began)
        self.planner.replaced(switch, began, self.clock, state)
        self.ledger.tally.hidden += self.ledger.within(min(failed, began), self.clock)
        bill.parts += self.work.part_costs[switch]
        self._log(bill, self.clock, "repair", switch, cost=self.work.part_costs[switch])

    def _log(
        self,
        bill: Bill,
        time: float,
        event: str,
        switch: int | None = None,
        outcome: str = "",
        cost: float = 0.0,
    ) -> None:
        if self.write:
            self._log_failures(time)
            name = "" if switch is None else self.work.problem.names[switch]
            self.write(bill.number, time, event, name, outcome, cost)

    def _log_failures(self, until: float) -> None:
        if self.write:
            for time, switch in sorted((t, s) for s, t in enumerate(self.equipment.fails_at)):
                if self._logged[switch] < time <= until:
                    self._logged[switch] = time
                    self.write(None, time, "failure", self.work.problem.names[switch])
