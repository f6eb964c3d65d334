"""A table of the visits that go alike whenever the same faults ring an alarm.

Most incidents are of this routine kind, and `Equipment.run_ahead` books each in one step.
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
        self._hardware = hardware
        self._playbook = playbook
        self.travel = travel
        """The time from the alarm until the first step."""

    def _work_out(self, faults: int) -> Stretch | Literal[False] | None:
        hardware, playbook = self._hardware, self._playbook
        if faults & (hardware.monitored | hardware.recovering):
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
        if visit.known_faults or hardware.opens[visit.faults_after]:
            return False
        return visit
