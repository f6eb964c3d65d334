"""The calls of one circuit, as a simpy process: wait for one, queue for a crew, be visited.

`experiment.py` starts a `Dispatcher` for each circuit. A *call* for a crew has one of three causes:
an *incident*, which is an outage that a crew can end; a *known* fault, which is an open switch that
waits to be replaced; or an inspection that is due. The history is counted up to `accounts.end`. If
it has a *quota*, that is when a given number of incidents are over.

A circuit has a clock of its own, and runs ahead of simpy's for as long as no other circuit can be
affected. This is the look-ahead of conservative parallel simulation. `env.peek()` is the time of
the next event of any other circuit, so nothing else happens before then. That spares most of
simpy's events, and changes no result.
"""

from collections.abc import Generator
from math import floor, inf
from typing import Any, TypeVar, cast

import simpy
from simpy.resources.resource import PriorityRequest

from ..settings import HOURS_A_WEEK
from .accounts import Bill
from .crew import Crew

Result = TypeVar("Result")
SimpyGenerator = Generator[simpy.Event, Any, Result]
"""A function that simpy runs. It yields the events that it waits for, and returns a `Result`."""

_OUTAGE, _OTHER = 0, 1
"""The priorities of calls. The lower goes first."""

_CALENDAR_SLACK = 1e-6
"""A time within this share of an interval before an inspection counts as that inspection's.

Otherwise rounding could make the same inspection fall due twice.
"""


class Dispatcher:
    """Sends crews to one circuit, for its incidents, its known faults and its inspections."""

    def __init__(
        self, env: simpy.Environment, crews: simpy.PriorityResource | None, crew: Crew, phase: float
    ) -> None:
        """`crews` is the shared pool, or None if the circuit has a crew of its own.

        Inspections fall at (k + `phase`) × `inspect_every`, which staggers those of the circuits.
        """
        self.env = env
        self.crews = crews
        self.crew = crew
        self.phase = phase
        self.circuit = crew.circuit
        self.settings = crew.settings
        has_hidden_switches = crew.routine.inspection.start is not None
        self.interval = (self.settings.inspect_every or 0) if has_hidden_switches else 0
        """The time between inspections, or 0 if there are none."""
        self.inspection = self._inspection_after(self.circuit.clock)
        """When the next inspection is due."""
        self.pause = inf
        """When the circuit's condition will next be sampled, if ever. `run_ahead` stops there."""

    def run(self) -> SimpyGenerator[None]:
        """Serve every call of the history. The loop is hot, so it is written out in one piece.

        Each turn goes on to the next call, gets a crew, and has it make its visit. `equipment.due`
        is the time at which a switch next fails or recovers. `equipment.run_ahead` is a fast path
        through the failures that call nobody, and those whose whole visit is in the table `visits`.
        """
        env, circuit, settings, crews = self.env, self.circuit, self.settings, self.crews
        accounts, equipment = circuit.accounts, circuit.equipment
        keeps_hours = settings.keeps_hours
        visits = self.crew.briefing.visits
        # With a quota, the end of the history depends on the order of all circuits' incidents.
        is_independent = crews is None and not accounts.quota
        # No time is waited for twice, in case rounding leaves simpy's clock just short of it.
        last_wake = -inf
        while True:
            if self.inspection < equipment.due and not (circuit.incident or circuit.known):
                self._pass_quiet_inspections()
            called = circuit.incident.time if circuit.incident else circuit.clock

            # With no call yet, go on to the next change or inspection, and see if that makes one.
            if not (circuit.incident or circuit.known or self.inspection <= called):
                if not (circuit.outage or circuit.logbook):
                    # Take the fast path. A crew is sure to be free until `free_until`.
                    if is_independent:
                        free_until = inf
                    elif self._has_crew():
                        free_until = env.peek()
                    else:
                        free_until = -inf
                    limit = min(self.inspection, self.pause, accounts.end)
                    equipment.run_ahead(limit, free_until, visits, accounts.book_routine_visit)
                wake = equipment.due if equipment.due < self.inspection else self.inspection
                if env.peek() < wake < inf and wake > last_wake:  # another circuit comes first
                    last_wake = wake
                    yield _until(env, wake)
                    continue
                # An outage that began within the history is followed to its end.
                if (circuit.outage.time if circuit.outage else wake) > accounts.end:
                    return
                circuit.run_to(wake)
                if not (circuit.incident or circuit.known or self.inspection <= wake):
                    continue
                called = wake
            if called > accounts.end and self.inspection > accounts.end:
                return

            # A crew of the circuit's own waits only for working hours.
            if crews is None:
                if keeps_hours:
                    circuit.run_to(settings.next_working_time(circuit.clock))
                self._send(called)
                continue

            # A shared crew is held in simpy until the visit is over. If one is free and no other
            # circuit can ask first, the visit is made at once and the crew is claimed afterwards.
            is_off = keeps_hours and settings.next_working_time(circuit.clock) > circuit.clock
            if self._has_crew() and not is_off and env.peek() >= circuit.clock:
                self._send(called)
                if env.peek() >= circuit.clock:  # no other circuit acts while the crew is away
                    continue
                turn = crews.request()
            else:
                since = min(called, self.inspection)
                turn = yield from self._queue(crews, since)
                accounts.tally.queueing += accounts.within(since, circuit.clock)
                self._send(called)
            yield _until(env, circuit.clock)
            turn.cancel()
            crews.release(turn)

    def _has_crew(self) -> bool:
        """Whether a crew is free, with no other call waiting for it."""
        crews = self.crews
        return crews is None or (len(crews.users) < crews.capacity and not crews.queue)

    def _send(self, called: float) -> None:
        """Make the visit that is most urgent now, if any is still needed."""
        circuit = self.circuit
        if circuit.incident:
            self.crew.visit(circuit.incident.time, False)
        elif circuit.known:
            self.crew.visit(called, False)
        elif self.inspection <= circuit.clock:
            self.crew.visit(self.inspection, True)
            self.inspection = self._inspection_after(circuit.clock)

    def _queue(
        self, crews: simpy.PriorityResource, called: float
    ) -> SimpyGenerator[PriorityRequest]:
        """Wait for a crew in working hours, or until the circuit has no more need of one.

        `called` is the time of the call. Returns the request for a crew, which the caller must
        release.
        """
        env, circuit = self.env, self.circuit

        def rank() -> int:
            """Outages first, and then first come, first served. simpy needs only an order."""
            incident = circuit.incident
            return cast(int, (_OUTAGE, incident.time) if incident else (_OTHER, called))

        if env.now < circuit.clock:
            yield _until(env, circuit.clock)
        turn = crews.request(rank())
        while circuit.incident or circuit.known or self.inspection <= circuit.clock:
            if not turn.triggered:
                # A change of a switch may end the call, or make it more urgent.
                due = circuit.equipment.due
                yield turn | _until(env, due)
                circuit.run_to(max(env.now, circuit.clock) if turn.triggered else due)
                if turn.triggered or turn.priority == rank():
                    continue
            else:
                morning = self.settings.next_working_time(circuit.clock)
                if morning <= circuit.clock:
                    break
                yield _until(env, morning)
                circuit.run_to(morning)
            # Queue anew before letting go, so that the most urgent call gets the crew.
            old, turn = turn, crews.request(rank())
            old.cancel()
            crews.release(old)
        return turn

    def _inspection_after(self, time: float) -> float:
        """When the first inspection after `time` is due. Infinite if there are no inspections.

        It is asked once an inspection is over, so those that fell due meanwhile are left out.
        """
        if not self.interval:
            return inf
        latest = floor(time / self.interval - self.phase + _CALENDAR_SLACK)
        return (latest + 1 + self.phase) * self.interval

    def _pass_quiet_inspections(self) -> None:
        """Book in one go the inspections that are sure to find nothing and keep nobody waiting.

        That needs a crew of the circuit's own, tests that never err, and no fault among the
        inspected switches. Every inspection until the next change of a switch then costs the same.
        Costs are also summed by periods of the history, so one batch must end within its period.
        """
        circuit, settings, accounts = self.circuit, self.settings, self.circuit.accounts
        first = self.inspection
        quiet = self.crew.routine.quiet_inspection  # the totals of one that finds nothing
        if self.crews or circuit.logbook or quiet is None:
            return
        if circuit.equipment.faults & self.crew.routine.inspected or first <= circuit.clock:
            return
        length = settings.travel + quiet.time
        until = min(circuit.equipment.due, accounts.period_end(first))
        if accounts.quota or first <= 0:  # the end may come, or the circuit be looked at, any time
            until = min(until, self.env.peek())
        longest_wait = HOURS_A_WEEK * settings.hour if settings.keeps_hours else 0
        # Each inspection must be over before the next is due, or some would be left out.
        if length + longest_wait >= self.interval or until == inf:
            return
        count = floor((until - first) / self.interval) - 1  # one is left as a margin
        if count <= 0:
            return
        bill = Bill(first)
        accounts.admit(bill)
        cost = settings.call_out + quiet.test_cost + quiet.access
        accounts.book_other(bill, "inspecting", count * cost)
        if bill.number is not None:
            accounts.tally.busy += count * length
        # This time lies halfway between the last one that was booked and the next.
        self.inspection = self._inspection_after(first + (count - 0.5) * self.interval)


def _until(env: simpy.Environment, time: float) -> simpy.Event:
    """The event that comes at `time`, or at once if that is past."""
    return env.timeout(time - env.now if time > env.now else 0)
