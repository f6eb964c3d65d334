"""A memo of the crew's visits that go alike whenever the same faults ring an alarm.

A *fault* is an open switch, and a set of switches is an integer with bit i for switch i. If a
plan's tests never err and its replacements all mend faults, the whole visit follows from the faults
at the alarm, but for the repair times. Such a visit is *routine*, and a `Stretch` holds its totals
(`playbook.py`). Most incidents are of this kind, and `Equipment.run_ahead` books each in one step.
"""

from typing import Literal

from .hardware import Hardware
from .lazy_table import LazyTable
from .playbook import Playbook, Stretch


class RoutineVisits(LazyTable[Stretch | Literal[False] | None]):
    """`visits[faults]` says what follows when a circuit comes to have these faults.

    - None: the circuit stays closed, and nobody is called.
    - A `Stretch`: the whole of the crew's visit, which closes the circuit and leaves no work.
    - False: the visit must be simulated step by step, as all must if there is no `playbook`.
    """

    def __init__(self, hardware: Hardware, playbook: Playbook | None, travel: float) -> None:
        """`playbook` gives the steps of the plan. It is None if no visit may count as routine."""
        self._hardware = hardware
        self._playbook = playbook
        self.travel = travel
        """The time from the alarm until the first step."""

    def _work_out(self, faults: int) -> Stretch | Literal[False] | None:
        hardware = self._hardware
        playbook = self._playbook
        if faults & (hardware.monitored | hardware.recovering):  # these call a crew, or recover
            return False
        if not hardware.opens[faults]:
            return None
        if playbook is None or playbook.first is None:
            return False
        visit = playbook.stretch(playbook.first, faults, hardware.opens, hardware.clocked)
        for switch, _ in visit.replaced:
            # Swapping a sound part, or starting a new life, needs a random draw of its own.
            if not faults >> switch & 1 or switch in hardware.clocked:
                return False
        # Work remains if the crew knows of another fault, or has not closed the circuit.
        if visit.known_faults or hardware.opens[visit.faults_after]:
            return False
        return visit
