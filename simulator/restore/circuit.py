"""The life of one circuit, as a simpy process: wait, call a crew, test and replace."""

from collections.abc import Generator, Iterable
from math import floor, inf
from operator import length_hint
from typing import Any, NamedTuple

import simpy

from ...networks.errors import LimitError
from ...strategies.restore import RestoreProblem
from ...strategies.restore.wiring import Known
from ..settings import Settings
from .equipment import Equipment
from .ledger import Bill, Ledger
from .logbook import Logbook
from .planner import Move, Planner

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
    inspected: list[Move]
    """The switches that can fail unseen, in the listed order."""


class Circuit:
    """A crew on site keeps its own `clock`, so that a whole visit is one wait in simpy."""

    def __init__(
        self,
        work: Work,
        equipment: Equipment,
        planner: Planner,
        ledger: Ledger,
        logbook: Logbook | None,
    ) -> None:
        self.work, self.equipment, self.planner, self.ledger = work, equipment, planner, ledger
        self.logbook = logbook
        self.clock = -work.settings.warm_up

    def live(
        self, env: simpy.Environment, crews: simpy.Resource | None, phase: float
    ) -> Generator[simpy.Event, Any, None]:
        """`crews` is None if each circuit has its own. `phase` staggers their inspections."""
        ledger, equipment, quiet = self.ledger, self.equipment, 0
        inspection = self._next_inspection(phase)
        while True:
            if inspection < self.clock:  # one that fell due in an incident follows it
                inspection = self.clock
            is_alarm = equipment.opens_at <= inspection
            if (called := equipment.opens_at if is_alarm else inspection) >= ledger.end:
                break
            yield _until(env, called)
            if ledger.is_over(called):
                break
            bill = self._call(called, is_alarm)
            if crews is None:
                self._visit(bill, called, is_alarm)
            else:
                with crews.request() as turn:
                    is_free = turn.triggered
                    yield turn
                    self._visit(bill, called if is_free else max(env.now, called), is_alarm)
                    yield _until(env, self.clock)
            if is_alarm:
                quiet = 0
                continue
            inspection, quiet = self._next_inspection(phase), quiet + 1
            if ledger.quota and quiet > MOST_QUIET_INSPECTIONS:
                raise LimitError("alarms are too rare to wait for; give a horizon, not a count")

    def close(self) -> None:
        """Count what is still open at the end."""
        ledger = self.ledger
        ledger.tally.hidden += sum(ledger.within(time, inf) for time in self.equipment.fails_at)
        ledger.tally.down += ledger.within(self.equipment.opens_at, inf)
        if self.logbook:
            self.logbook.write_failures(ledger.end)

    def _next_inspection(self, phase: float) -> float:
        """They keep to the calendar. Those that fall due during an inspection are left out."""
        every = self.work.settings.inspect_every
        if every is None or not self.work.inspected:
            return inf
        return (floor(self.clock / every - phase + 1e-9) + 1 + phase) * every

    def _call(self, time: float, is_alarm: bool) -> Bill:
        bill = self.ledger.open_bill(time, is_alarm)
        if self.logbook:
            self.logbook.write(bill, time, "alarm" if is_alarm else "inspection")
        return bill

    def _visit(self, bill: Bill, crew_is_free: float, is_alarm: bool) -> None:
        settings, ledger = self.work.settings, self.ledger
        set_out = settings.next_working_time(crew_is_free)
        self.clock, bill.call_out = set_out + settings.travel, settings.call_out
        if self.logbook:
            self.logbook.write(bill, self.clock, "start", cost=bill.call_out)
        if is_alarm:
            self._restore(bill, self.equipment.opens_at)
        else:
            self._inspect(bill)
        ledger.tally.busy += ledger.within(set_out, self.clock)

    def _restore(self, bill: Bill, alarm: float) -> None:
        """Follow the strategy. If a new fault contradicts what the crew knows, it starts over."""
        wiring, equipment, began = self.work.problem.wiring, self.equipment, self.clock
        route, repairs = self.planner.route_at(alarm), 0
        while equipment.opens_at <= self.clock:
            state = None
            if fault := self._search(bill, route):
                switch, known = fault[0] % wiring.size, fault[1]
                self._replace(bill, switch, known)
                if (repairs := repairs + 1) > wiring.size + MOST_REPAIRS:
                    raise self._outrun(repairs)
                if equipment.opens_at > self.clock:
                    break
                state = known and wiring.still_open_after(known, switch)
            route = self.planner.route_from(state) if state else self.planner.route_at(self.clock)
        self.ledger.incident(bill, alarm, began, self.clock)
        if self.logbook:
            downtime = self.work.settings.downtime_cost * (self.clock - alarm)
            self.logbook.write(bill, self.clock, "restored", cost=downtime)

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
        equipment, untested = self.equipment, iter(self.work.inspected)
        self._answer(equipment.opens_at)
        while length_hint(untested):
            if fault := self._search(bill, untested, equipment.opens_at):
                alarm = equipment.opens_at  # which this very repair may end
                self._replace(bill, fault[0])
                self._answer(alarm)
            self._answer(equipment.opens_at)
        self.ledger.inspection(bill)
        if self.logbook:
            self.logbook.write(bill, self.clock, "inspected")

    def _answer(self, alarm: float) -> None:
        if alarm <= self.clock:
            self._restore(self._call(alarm, True), alarm)

    def _search(self, bill: Bill, route: Iterable[Move], until: float = inf) -> Move | None:
        """Test along a route, up to the first switch to replace. Break off once past `until`."""
        costs, durations, logbook = self.work.costs, self.work.durations, self.logbook
        fails_at, saw_good, size = self.equipment.fails_at, self.planner.saw_good, len(costs)
        keeps_records = self.planner.keeps_records
        for move in route:
            if (switch := move[0]) >= size:
                return move
            self.clock = now = self.clock + durations[switch]
            bill.tests += 1
            bill.test_cost += costs[switch]
            if logbook:
                found = self.work.problem.outcomes(switch)[fails_at[switch] > now]
                logbook.write(bill, now, "test", switch, found, costs[switch])
            if fails_at[switch] <= now:
                return move
            if keeps_records:
                saw_good(switch, now)
            if now >= until:
                break
        return None

    def _replace(self, bill: Bill, switch: int, state: Known | None = None) -> None:
        began, failed = self.clock, self.equipment.fails_at[switch]
        if self.logbook:
            self.logbook.write_failures(began)
        self.clock = self.equipment.replace(switch, began)
        if self.planner.keeps_records:
            self.planner.replaced(switch, began, self.clock, state)
        self.ledger.tally.hidden += self.ledger.within(
            failed if failed < began else began, self.clock
        )
        bill.parts += self.work.part_costs[switch]
        if self.logbook:
            self.logbook.write(
                bill, self.clock, "repair", switch, cost=self.work.part_costs[switch]
            )


def _until(env: simpy.Environment, time: float) -> simpy.Event:
    wait = time - env.now
    return env.timeout(wait if wait > 0 else 0)
