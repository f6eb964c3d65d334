"""One circuit as it is seen from outside: its outages, and the faults that are known.

After every change of the `Equipment`, the installation opens or ends an outage as need be.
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
        """The outage, if a crew can end it."""
        self.arrival = inf
        """When the crew that has set out for it is on site."""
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
        """A crew has found these open. Some need no note: they have an alarm, or recover."""
        hardware = self.equipment.hardware
        self.known |= switches & ~(hardware.monitored | hardware.recovering)

    def renew(self, renewals: list[tuple[int, float]], estimator: RateEstimator | None) -> None:
        """Renew each switch at its time. Only the last may close the circuit, at the `clock`."""
        equipment, before = self.equipment, self.equipment.faults
        for switch, time in renewals:
            if estimator:
                estimator.add(equipment, switch, time)
            equipment.renew(switch, time)
            self.known &= ~(1 << switch)
        self._notice(self.clock, before)

    def close(self) -> None:
        """Count the faults that are still there at the end."""
        for switch, (since, _) in self.equipment.failed.items():
            self.accounts.book_fault(switch, since, inf)

    def _notice(self, now: float, before: int) -> None:
        """React to a change of the faults from `before`: log it, and open or end an outage."""
        accounts, hardware, faults = self.accounts, self.equipment.hardware, self.equipment.faults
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
            if not outage.is_attended:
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
            self.accounts.book_outage(self.outage, inf)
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
