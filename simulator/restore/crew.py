"""What a crew does on a visit to one circuit: an incident first, then the faults that it knows of.

`dispatch.py` calls `Crew.visit`. A *fault* is an open switch, and a set of switches is an integer
with bit i for switch i. An *outage* lasts while the circuit is open, and it is an *incident* if a
crew can end it. A `Bill` gathers the costs of one call, and an `Interruption` is the bill of an
outage. To *book* a bill is to add it to the totals (`accounts.py`).

The crew gets its plans from a `Briefing`, each as a `Playbook` that gives one step after another. A
step is an action with its *chores*, the journeys and set-ups before it. It is *sure* if its outcome
follows from the faults alone: it is a replacement, or a test that never errs.

Switches go on failing while the crew works. It takes a run of sure steps in one go (a `Stretch`) if
nothing changes in that time, and otherwise takes them one by one. Both give the same result,
because each random draw depends on its occasion (`luck`), and not on the order of the draws.
"""

from collections import Counter
from math import inf

from ...networks.errors import LimitError
from ...networks.network import OUTCOMES
from .accounts import Bill, Interruption
from .briefing import Briefing
from .equipment import luck
from .installation import Installation
from .playbook import CrewStep, Operation, Playbook, Stretch
from .structure import bits

MOST_FRESH_STARTS = 500
"""How often a crew may start its plan over in one incident, beyond once for each switch.

Past that, faults are taken to come faster than it can mend them.
"""

_MOST_STEPS_IN_ONE_START = 100_000
"""After this many steps, a crew takes its procedure to be going in circles."""


class Crew:
    """The work that is done at one circuit, by whichever crew the dispatcher sends."""

    def __init__(self, circuit: Installation, briefing: Briefing) -> None:
        self.circuit = circuit
        self.briefing = briefing
        self.routine = briefing.routine
        self.equipment = circuit.equipment
        self.accounts = circuit.accounts
        self.logbook = circuit.logbook
        self.settings = circuit.accounts.settings
        self._base = self.routine.problem.tariff.access.start
        self.place = self._base
        self._readings = Counter[tuple[float, int]]()
        """How often each erring test was read on this visit, by time of call and action."""

    def visit(self, called: float, inspects: bool) -> None:
        """Set out now: for the incident if there is one, or else to inspect or to mend.

        `called` is the time of the call, and `inspects` says whether it is for an inspection. The
        circuit's clock is left at the end of the visit.
        """
        circuit, settings = self.circuit, self.settings
        set_out = circuit.clock
        incident = circuit.incident
        bill = incident or self._open_bill(called, "inspection" if inspects else "call")
        bill.call_out = settings.call_out
        self.place = self._base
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
        else:
            self._mend(bill)
        # What is left to mend goes on a bill of its own, with no second call-out.
        if (incident or inspects) and (circuit.known or circuit.incident):
            self._mend(self._open_bill(called, "mending"))
        circuit.arrival = inf
        if self._readings:
            self._readings.clear()
        self.accounts.tally.busy += self.accounts.within(set_out, circuit.clock)

    def _open_bill(self, called: float, event: str) -> Bill:
        """A new bill for work that is no incident. `event` is its first row in the log."""
        bill = Bill(called)
        self.accounts.admit(bill)
        if self.logbook:
            self.logbook.write(bill, self.circuit.clock if event == "mending" else called, event)
        return bill

    def _restore(self, incident: Interruption) -> None:
        """Follow the plan until the incident is over, and book it.

        A plan can run out with the circuit still open, as when a switch fails after its test. A
        crew that has seen a change then starts the plan over. Any other would only see the same
        again, so it first goes through every part.
        """
        circuit, equipment = self.circuit, self.equipment
        playbook = self.briefing.playbook(incident.time)
        incident.is_attended = True
        starts = 0
        while True:
            faults = equipment.faults
            if self.place is self._base:
                first = playbook.first
            else:
                first = playbook.step_at(playbook.start, self.place)
            self._follow(playbook, first, incident, incident)
            if circuit.incident is incident and not self._has_seen_change(faults):
                self._last_resort(incident)
            if circuit.incident is not incident:
                self.accounts.book_outage(incident, circuit.arrival)
                return
            starts += 1
            if starts > equipment.hardware.size + MOST_FRESH_STARTS:
                raise self._outrun_error(starts)

    def _has_seen_change(self, before: int) -> bool:
        """Whether a fault has gone or an alarm has rung. A new hidden fault cannot be seen."""
        now = self.equipment.faults
        gone = before & ~now
        new = now & ~before
        return bool(gone or new & self.equipment.hardware.monitored)

    def _last_resort(self, incident: Interruption) -> None:
        """Go through every part, for faults that the plan rules out, such as two at one moment."""
        hardware = self.equipment.hardware
        overhaul = self.routine.overhaul
        if hardware.opens[self.equipment.faults & hardware.recovering]:
            self.circuit.run_to(self.equipment.due)  # no repair can help, so wait for a change
        else:
            self._follow(overhaul, overhaul.step_at(overhaul.start, self.place), incident, incident)

    def _inspect(self, bill: Bill) -> None:
        """Make an inspection. An incident interrupts it, and it goes on where it left off."""
        playbook = self.routine.inspection
        position = playbook.start
        while position is not None:
            if self.circuit.incident:
                self._restore(self.circuit.incident)
            first = playbook.step_at(position, self.place)
            left_off = self._follow(playbook, first, bill, self.circuit.incident)
            position = left_off.position if left_off else None
        self.accounts.book_other(bill, "inspecting", bill.cost)
        if self.logbook:
            self.logbook.write(bill, self.circuit.clock, "inspected")

    def _mend(self, bill: Bill) -> None:
        """Replace the known faults, and deal first with any incident that comes meanwhile.

        The number of turns is limited, in case faults come as fast as they are mended. The crew
        then leaves, and is called again for the rest.
        """
        circuit, size = self.circuit, self.equipment.hardware.size
        for _ in range(size + MOST_FRESH_STARTS):
            if circuit.incident:
                self._restore(circuit.incident)
            elif circuit.known:
                switch = (circuit.known & -circuit.known).bit_length() - 1  # the lowest bit
                self._take(self.routine.replacement(switch, self.place), bill)
            else:
                break
        self.accounts.book_other(bill, "mending", bill.cost)

    def _follow(
        self, playbook: Playbook, step: CrewStep | None, bill: Bill, incident: Interruption | None
    ) -> CrewStep | None:
        """Take steps from `step` on, for as long as the circuit's incident is `incident`.

        With None for `incident`, that is until one begins. The work goes on `bill`. Returns the
        step that would be next, or None if the plan is over.
        """
        circuit, equipment, hardware = self.circuit, self.equipment, self.equipment.hardware
        # Until this time no stretch is tried. After one is refused, that is the change that did it.
        one_by_one_until = inf if self.logbook else -inf  # a log needs every step
        steps = 0
        while step and circuit.incident is incident and steps < _MOST_STEPS_IN_ONE_START:
            steps += 1
            if step.operation.is_sure and one_by_one_until <= circuit.clock:
                stretch = playbook.stretch(step, equipment.faults, hardware.opens, hardware.clocked)
                if self._take_stretch(stretch, bill):
                    step = stretch.following
                    continue
                one_by_one_until = equipment.due
            outcome = self._take(step, bill)
            if incident and circuit.incident is not incident:
                # An outage that ended by itself in the middle of a step proves nothing.
                if step.operation.action.verb != "test" and incident.restored == circuit.clock:
                    circuit.note_faults(playbook.faults_left(step))
                return None
            step = playbook.after(step, outcome)
        return step

    def _take_stretch(self, stretch: Stretch, bill: Bill) -> bool:
        """Take all its steps at once, unless a switch changes first. Returns whether it did.

        The stretch's `time` leaves out the replacements, whose times are drawn here.
        """
        circuit, equipment = self.circuit, self.equipment
        # Unpacking is faster than reading the fields by name.
        tests, test_cost, parts, access, time, replaced, _, known_faults, place, _ = stretch
        start = circuit.clock  # each replacement delays the rest, as if it had started later
        renewals = []
        for switch, time_before in replaced:
            start += equipment.time_to_replace(switch, bill.time)
            renewals.append((switch, start + time_before))
        if start + time >= equipment.due:
            return False
        bill.tests += tests
        bill.test_cost += test_cost
        bill.parts += parts
        bill.access += access
        circuit.clock = start + time
        self.place = place
        if known_faults:
            circuit.note_faults(known_faults)
        if renewals:
            circuit.renew(renewals, self.briefing.estimator)
        return True

    def _take(self, step: CrewStep, bill: Bill) -> bool:
        """Take one step. Returns whether a test reads closed, or a repair closes the circuit."""
        circuit = self.circuit
        self.place = step.place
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
        """Make a test, and return whether it reads closed. Only a sure test makes a fault known."""
        circuit, equipment, action = self.circuit, self.equipment, operation.action
        circuit.run_to(circuit.clock + (action.duration or 0))
        bill.tests += operation.is_counted  # True counts as 1
        bill.test_cost += action.cost
        closed = operation.reads_closed(equipment.faults)
        if operation.is_sure_test:
            circuit.note_faults(operation.shows & equipment.faults)
        else:
            # The n-th reading of a test on one call has the same luck under every strategy.
            occasion = bill.time, operation.number
            self._readings[occasion] += 1
            chance = action.false_alarm if closed else action.miss
            misreads = luck(equipment.name, *occasion, self._readings[occasion]) < chance
            closed ^= misreads
        if self.logbook and operation.is_counted:
            self.logbook.write(
                bill, circuit.clock, "test", action.name, OUTCOMES[closed], action.cost
            )
        return closed

    def _repair(self, operation: Operation, bill: Bill) -> None:
        """Replace one switch, which always works; or try a repair, which may mend several."""
        circuit, equipment, action = self.circuit, self.equipment, operation.action
        bill.parts += action.cost
        if action.verb == "replace":
            works = True
            switches = operation.switches
            circuit.run_to(circuit.clock + equipment.time_to_replace(switches[0], bill.time))
        else:
            circuit.run_to(circuit.clock + (action.duration or 0))
            # The draw is the same all through one call, so a repair that has failed fails again.
            works = luck(equipment.name, bill.time, operation.number) < action.success
            mendable = equipment.faults & ~equipment.hardware.recovering
            switches = [switch for switch in operation.switches if works and mendable >> switch & 1]
            # Whether it worked cannot be seen, so these are no longer known to be open.
            circuit.known &= ~bits(operation.switches)
        if self.logbook:
            outcome = "" if works else "failed"
            self.logbook.write(bill, circuit.clock, "repair", action.name, outcome, action.cost)
        circuit.renew([(switch, circuit.clock) for switch in switches], self.briefing.estimator)

    def _outrun_error(self, starts: int) -> LimitError:
        """The error for a circuit whose switches fail faster than its crew can mend them."""
        hardware = self.equipment.hardware
        # Each switch keeps a crew busy for the share mttr / mtbf of the time.
        load = (hardware.repairs.means / hardware.lives.means).sum()
        return LimitError(
            f"under {self.briefing.name}, a circuit was still open after {starts:,} fresh starts: "
            "switches fail faster than a crew can find and replace them. Repairs alone are work "
            f"for {load:,.1f} crews, and a circuit gets one at a time. Give as mttr the time that "
            "a crew spends on a repair"
        )
