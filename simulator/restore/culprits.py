"""The parts to blame for an outage."""

from .structure import Structure, members

_MOST_REMEMBERED = 50_000


class Culprits(dict[int, list[int]]):
    """For the faults at the start of an outage, the switches that share the blame equally.

    They are the critical ones, in the sense of criticality importance: mending any one of them
    would close the circuit. Where a crew is needed, a switch that recovers by itself is not to
    blame: a cut of the mains that meets a dead battery is the battery's outage. Where no single
    repair would do, the culprits are a set that has to be mended together.
    """

    def __init__(self, opens: Structure, recovering: int) -> None:
        self._opens, self._recovering = opens, recovering

    def __missing__(self, faults: int) -> list[int]:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        self[faults] = self._blamed(faults)
        return self[faults]

    def _blamed(self, faults: int) -> list[int]:
        opens, passing = self._opens, faults & self._recovering
        if passing and opens[passing]:
            faults = suspects = passing
        else:
            suspects = faults & ~passing
        critical = opens.cures(faults) & suspects
        if critical:
            return members(critical)
        needed, left = list[int](), faults & ~suspects
        for switch in members(suspects):
            if opens[left | 1 << switch]:
                needed.append(switch)
            else:
                left |= 1 << switch
        return needed
