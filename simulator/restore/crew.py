"""What a crew does on a visit to one circuit: an outage first, then the faults it knows of."""

from collections import Counter
from math import inf

from ...networks.errors import LimitError
from ...networks.network import OUTCOMES
from .accounts import Bill, Interruption
from .briefing import Briefing
from .equipment import luck
from .installation import Installation
from .playbook import Move, Operation, Playbook, Stretch
from .structure import bits

MOST_ROUNDS = 500
"""Fresh starts in one incident, beyond one for each switch. Past that, faults outrun the crew."""

_MOST_STEPS = 100_000
"""Before a crew whose procedure goes in circles starts over."""


class Crew:
    def __init__(self, circuit: Installation, briefing: Briefing) -> None:
        self.circuit, self.briefing, self.routine = circuit, briefing, briefing.routine
        self.equipment, self.accounts = circuit.equipment, circuit.accounts
        self.logbook, self.settings = circuit.logbook, circuit.accounts.settings
        self.place = self._base = self.routine.problem.access.start
        self._readings = Counter[tuple[float, int]]()

    def visit(self, called: float, inspects: bool) -> None:
        """Set out now: for the incident if there is one, or else to inspect or to mend."""
        circuit, settings, set_out = self.circuit, self.settings, self.circuit.clock
        incident = circuit.incident
        bill = incident or self._open_bill(called, "inspection" if inspects else "call")
        bill.call_out, self.place = settings.call_out, self._base
        circuit.arrival = set_out + settings.travel
        if incident:
            incident.is_attended = True
        if settings.travel:
            circuit.run_to(circuit.arrival)
        if self.logbook:
            self.logbook.write(bill, circuit.clock, "start", cost=bill.call_out)
        if incident:
            self._restore(incident)
        elif inspects:
            self._inspect(bill)
        if incident or inspects:
            bill = None
        if bill or circuit.known or circuit.incident:
            self._mend(bill or self._open_bill(called, "mending"))
        circuit.arrival = inf
        if self._readings:
            self._readings.clear()
        self.accounts.tally.busy += self.accounts.within(set_out, circuit.clock)

    def _open_bill(self, called: float, event: str) -> Bill:
        self.accounts.admit(bill := Bill(called))
        if self.logbook:
            self.logbook.write(bill, self.circuit.clock if event == "mending" else called, event)
        return bill

    def _restore(self, incident: Interruption) -> None:
        """Follow the plan. If that fails, the crew starts over or else goes through every part."""
        circuit, equipment, book = (
            self.circuit,
            self.equipment,
            self.briefing.playbook(incident.time),
        )
        incident.is_attended, rounds = True, 0
        while True:
            faults = equipment.faults
            first = book.first if self.place is self._base else book.step_at(book.start, self.place)
            self._follow(book, first, incident, incident)
            if circuit.incident is incident and not self._has_seen_change(faults):
                self._last_resort(incident)
            if circuit.incident is not incident:
                return self.accounts.book_outage(incident, circuit.arrival)
            if (rounds := rounds + 1) > equipment.hardware.size + MOST_ROUNDS:
                raise self._outrun(rounds)

    def _has_seen_change(self, before: int) -> bool:
        """Whether a fault has gone or an alarm has rung. A new hidden fault cannot be seen."""
        now = self.equipment.faults
        return bool(before & ~now or now & ~before & self.equipment.hardware.monitored)

    def _last_resort(self, incident: Interruption) -> None:
        """For faults that the plan rules out, such as two that struck at once."""
        hardware, book = self.equipment.hardware, self.routine.overhaul
        if hardware.opens[self.equipment.faults & hardware.recovering]:
            self.circuit.run_to(self.equipment.due)
        else:
            self._follow(book, book.step_at(book.start, self.place), incident, incident)

    def _inspect(self, bill: Bill) -> None:
        book = self.routine.inspection
        position = book.start
        while position is not None:
            if self.circuit.incident:
                self._restore(self.circuit.incident)
            step = self._follow(
                book, book.step_at(position, self.place), bill, self.circuit.incident
            )
            position = step and step.position
        self.accounts.book_other(bill, "inspecting", bill.cost)
        if self.logbook:
            self.logbook.write(bill, self.circuit.clock, "inspected")

    def _mend(self, bill: Bill) -> None:
        """Stay while there is work. A crew that would never get away leaves, to be recalled."""
        circuit, size = self.circuit, self.equipment.hardware.size
        for _ in range(size + MOST_ROUNDS):
            if circuit.incident:
                self._restore(circuit.incident)
            elif circuit.known:
                switch = (circuit.known & -circuit.known).bit_length() - 1
                self._take(self.routine.replacement(switch, self.place), bill)
            else:
                break
        self.accounts.book_other(bill, "mending", bill.cost)

    def _follow(
        self, book: Playbook, step: Move | None, bill: Bill, incident: Interruption | None
    ) -> Move | None:
        """Take steps for as long as `incident` is the circuit's. Returns the one that is next."""
        circuit, equipment, hardware = self.circuit, self.equipment, self.equipment.hardware
        change = inf if self.logbook else -inf  # up to it, steps are taken one by one
        steps = 0
        while step and circuit.incident is incident and (steps := steps + 1) <= _MOST_STEPS:
            if step.operation.is_sure and change <= circuit.clock:
                stretch = book.stretch(step, equipment.faults, hardware.opens, hardware.clocked)
                if self._get_through(stretch, bill):
                    step = stretch.following
                    continue
                change = equipment.due
            outcome = self._take(step, bill)
            if incident and circuit.incident is not incident:
                # An outage that ended by itself in the middle of a step proves nothing.
                if step.operation.action.verb != "test" and incident.restored == circuit.clock:
                    circuit.note_faults(book.faults_left(step))
                return None
            step = book.after(step, outcome)
        return step

    def _get_through(self, stretch: Stretch, bill: Bill) -> bool:
        """Take all its steps at once, unless a switch changes before they are over."""
        circuit, equipment = self.circuit, self.equipment
        tests, test_cost, parts, access, time, replaced, _, found, place, _ = stretch
        start, renewals = circuit.clock, []
        for switch, after in replaced:
            start += equipment.time_to_replace(switch, bill.time)
            renewals.append((switch, start + after))
        if start + time >= equipment.due:
            return False
        bill.tests += tests
        bill.test_cost += test_cost
        bill.parts += parts
        bill.access += access
        circuit.clock, self.place = start + time, place
        if found:
            circuit.note_faults(found)
        if renewals:
            circuit.renew(renewals, self.briefing.evidence)
        return True

    def _take(self, step: Move, bill: Bill) -> bool:
        """Whether a test reads closed, or the circuit is closed after other work."""
        circuit, self.place = self.circuit, step.place
        for chore in step.chores:
            circuit.run_to(circuit.clock + chore.duration)
            bill.access += chore.cost
            if self.logbook:
                self.logbook.write(bill, circuit.clock, chore.verb, chore.name, cost=chore.cost)
        if step.operation.action.verb == "test":
            return self._test(step.operation, bill)
        self._repair(step.operation, bill)
        return circuit.outage is None

    def _test(self, operation: Operation, bill: Bill) -> bool:
        circuit, equipment, action = self.circuit, self.equipment, operation.action
        circuit.run_to(circuit.clock + (action.duration or 0))
        bill.tests += operation.is_effort
        bill.test_cost += action.cost
        closed = operation.reads_closed(equipment.faults)
        if operation.is_sure_test:
            circuit.note_faults(operation.shows & equipment.faults)
        else:
            occasion = bill.time, operation.number
            self._readings[occasion] += 1
            chance = action.false_alarm if closed else action.miss
            closed ^= luck(equipment.name, *occasion, self._readings[occasion]) < chance
        if self.logbook and operation.is_effort:
            self.logbook.write(
                bill, circuit.clock, "test", action.name, OUTCOMES[closed], action.cost
            )
        return closed

    def _repair(self, operation: Operation, bill: Bill) -> None:
        circuit, equipment, action = self.circuit, self.equipment, operation.action
        bill.parts += action.cost
        if action.verb == "replace":
            works, switches = True, operation.switches
            circuit.run_to(circuit.clock + equipment.time_to_replace(switches[0], bill.time))
        else:
            circuit.run_to(circuit.clock + (action.duration or 0))
            works = luck(equipment.name, bill.time, operation.number) < action.success
            mendable = equipment.faults & ~equipment.hardware.recovering
            switches = [switch for switch in operation.switches if works and mendable >> switch & 1]
            # Whether it worked cannot be seen, so these are no longer known to be open.
            circuit.known &= ~bits(operation.switches)
        if self.logbook:
            outcome = "" if works else "failed"
            self.logbook.write(bill, circuit.clock, "repair", action.name, outcome, action.cost)
        circuit.renew([(switch, circuit.clock) for switch in switches], self.briefing.evidence)

    def _outrun(self, rounds: int) -> LimitError:
        hardware = self.equipment.hardware
        load = (hardware.repairs.means / hardware.lives.means).sum()
        return LimitError(
            f"under {self.briefing.name}, a circuit was still open after {rounds:,} fresh starts: "
            "switches fail faster than a crew can find and replace them. Repairs alone are work "
            f"for {load:,.1f} crews, and a circuit gets one at a time. Give as mttr the time that "
            "a crew spends on a repair"
        )
