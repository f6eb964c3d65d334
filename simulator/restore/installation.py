"""One circuit as it is seen from outside: its outages, and the faults that are known.

A *fault* is an open switch, and a set of switches is an integer with bit i for switch i. An
*outage* lasts while the circuit is open, and it is an *incident* if a crew can end it. It is no
incident while switches that recover by themselves are enough to keep the circuit open.

The `Equipment` holds the true faults. After each change of them, the `Installation` begins or ends
an outage as need be. It records each as an `Interruption`, which `Accounts` sums and the `Logbook`,
if there is one, logs. `dispatch.py` and `crew.py` move its time forward.
"""

from math import inf

from .accounts import Accounts, Interruption
from .briefing import RateEstimator
from .equipment import Equipment
from .logbook import Logbook
from .structure import members


class Installation:
    """A circuit in service. It keeps its own `clock`, so that a whole visit is one simpy event."""

    def __init__(
        self, equipment: Equipment, accounts: Accounts, logbook: Logbook | None, start: float
    ) -> None:
        self.equipment = equipment
        self.accounts = accounts
        self.logbook = logbook
        self.clock = start
        self.known = 0
        """The switches that wait to be replaced: those whose alarm is on, or that a crew believes
        to be open. Only what can be seen changes this, so a wrong deduction stands."""
        self.outage: Interruption | None = None
        """The present outage, if the circuit is open."""
        self.incident: Interruption | None = None
        """The same as `outage` if a crew can end it, and otherwise None."""
        self.arrival = inf
        """When the crew that has set out for this circuit is on site. Infinite if none has."""
        if equipment.faults:
            self._notice(start, 0)

    def run_to(self, time: float) -> None:
        """Make every change up to `time`, and set the clock to it."""
        equipment = self.equipment
        while (now := equipment.due) <= time:
            before = equipment.faults
            equipment.change()
            if equipment.faults != before:
                self._notice(now, before)
        self.clock = time

    def note_faults(self, switches: int) -> None:
        """A crew has found these open. Those that have an alarm, or that recover, need no note."""
        hardware = self.equipment.hardware
        self.known |= switches & ~(hardware.monitored | hardware.recovering)

    def renew(self, renewals: list[tuple[int, float]], estimator: RateEstimator | None) -> None:
        """Make each switch of the pairs (switch, time) as good as new at its time.

        The circuit is looked at only once, at the `clock`. So only the last renewal may close it.
        `estimator` is told of each, if the strategy learns failure rates.
        """
        equipment = self.equipment
        before = equipment.faults
        for switch, time in renewals:
            if estimator:
                estimator.add(equipment, switch, time)
            equipment.renew(switch, time)
            self.known &= ~(1 << switch)
        self._notice(self.clock, before)

    def close(self) -> None:
        """End the history: book the time for which the remaining faults have been open."""
        for switch, (since, _) in self.equipment.failed.items():
            self.accounts.book_fault(switch, since, inf)

    def _notice(self, now: float, before: int) -> None:
        """React to a change of the faults from `before`: log it, and open or end an outage."""
        accounts = self.accounts
        hardware = self.equipment.hardware
        faults = self.equipment.faults
        # A monitored switch has an alarm of its own, so it is known just while it is open.
        self.known = (self.known & ~hardware.monitored) | (faults & hardware.monitored)
        if self.logbook:
            for switch in members(faults & ~before):
                self.logbook.write(None, now, "failure", hardware.names[switch])
            for switch in members(before & ~faults & hardware.recovering):
                self.logbook.write(None, now, "recovery", hardware.names[switch])
        if hardware.opens[faults]:
            if self.incident is None:
                self._sound_alarm(now)
        elif outage := self.outage:
            outage.restored = now
            self.outage = self.incident = None
            if self.logbook and outage.is_incident:
                price = accounts.settings.price_of_outage(now - outage.time)
                self.logbook.write(outage, now, "restored", cost=price)
            if not outage.is_attended:  # otherwise its crew books it, with the cost of its work
                accounts.book_outage(outage, self.arrival)

    def _sound_alarm(self, now: float) -> None:
        """Open an outage, or turn one that needed no crew into an incident.

        No crew is called while switches that recover by themselves keep the circuit open.
        """
        hardware = self.equipment.hardware
        transient = self.equipment.faults & hardware.recovering
        is_incident = not (transient and hardware.opens[transient])
        if self.outage and is_incident:  # what is left of it now needs a crew
            self.outage.restored = now
            self.accounts.book_outage(self.outage, arrival=inf)
        elif self.outage:
            return
        self.outage = outage = Interruption(now)
        outage.faults = self.equipment.faults
        outage.is_incident = is_incident
        self.accounts.admit(outage, is_incident)
        if is_incident:
            self.incident = outage
            if self.logbook:
                self.logbook.write(outage, now, "alarm")
