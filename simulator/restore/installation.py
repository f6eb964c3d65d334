"""One circuit as time passes: its outages, and the faults that are known."""

from math import inf

from .accounts import Accounts, Interruption
from .briefing import Evidence
from .equipment import Equipment
from .logbook import Logbook
from .structure import members


class Installation:
    """It keeps its own `clock`, so that a whole visit is one wait in simpy."""

    def __init__(
        self, equipment: Equipment, accounts: Accounts, logbook: Logbook | None, start: float
    ) -> None:
        self.equipment, self.accounts, self.logbook = equipment, accounts, logbook
        self.clock = start
        self.known = 0
        """The switches that wait for a crew: those that raise an alarm, and those that it holds
        to be open. Only what can be seen changes this, so a wrong deduction stands."""
        self.outage: Interruption | None = None
        self.incident: Interruption | None = None
        """The outage, if a crew can end it."""
        self.arrival = inf
        """When the crew that has set out for it is on site."""
        if equipment.faults:
            self._notice(start, 0)

    def run_to(self, time: float) -> None:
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

    def renew(self, renewals: list[tuple[int, float]], evidence: Evidence | None) -> None:
        """Each switch at its time. Only the last may close the circuit, and that one now."""
        equipment, before = self.equipment, self.equipment.faults
        for switch, time in renewals:
            if evidence:
                evidence.add(equipment, switch, time)
            equipment.renew(switch, time)
            self.known &= ~(1 << switch)
        self._notice(self.clock, before)

    def close(self) -> None:
        """Count the faults that are still there at the end."""
        for switch, (since, _) in self.equipment.failed.items():
            self.accounts.book_fault(switch, since, inf)

    def _notice(self, now: float, before: int) -> None:
        accounts, hardware, faults = self.accounts, self.equipment.hardware, self.equipment.faults
        self.known = (self.known & ~hardware.monitored) | (faults & hardware.monitored)
        if self.logbook:
            for event, switches in (
                ("failure", faults & ~before),
                ("recovery", before & ~faults & hardware.recovering),
            ):
                for switch in members(switches):
                    self.logbook.write(None, now, event, hardware.names[switch])
        if hardware.opens[faults]:
            if self.incident is None:
                self._sound_alarm(now)
        elif outage := self.outage:
            outage.restored, self.outage, self.incident = now, None, None
            if self.logbook and outage.is_incident:
                price = accounts.settings.price_of_outage(now - outage.time)
                self.logbook.write(outage, now, "restored", cost=price)
            if not outage.is_attended:
                accounts.book_outage(outage, self.arrival)

    def _sound_alarm(self, now: float) -> None:
        """No crew is called while switches that recover by themselves keep the circuit open."""
        hardware = self.equipment.hardware
        passing = self.equipment.faults & hardware.recovering
        is_incident = not (passing and hardware.opens[passing])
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
