"""Criticality importance for one outage: which parts are to blame for it.

A *fault* is an open switch, and a set of switches is an integer with bit i for switch i.
`accounts.py` looks up the faults of each outage here.
"""

from .lazy_table import LazyTable
from .structure import StructureFunction, members


class Culprits(LazyTable[list[int]]):
    """For the faults at the start of an outage, the switches that share the blame equally.

    They are the critical ones, in the sense of criticality importance: mending any one of them
    would close the circuit. Where a crew is needed, a switch that recovers by itself is not to
    blame: a cut of the mains that meets a dead battery is the battery's outage. Where no single
    repair would do, the culprits are a set that has to be mended together.
    """

    def __init__(self, opens: StructureFunction, recovering: int) -> None:
        """`opens[faults]` says if the circuit is open. `recovering` come back without a crew."""
        self._opens = opens
        self._recovering = recovering

    def _work_out(self, faults: int) -> list[int]:
        opens = self._opens
        transient = faults & self._recovering
        if transient and opens[transient]:  # no crew could end this outage
            faults = suspects = transient
        else:
            suspects = faults & ~transient
        critical = opens.critical(faults) & suspects
        if critical:
            return members(critical)
        # Go through the suspects, and leave each unmended if the circuit can bear that. More faults
        # never close a circuit, so none of the others can be left either: they are a minimal set.
        must_mend: list[int] = []
        unmended = faults & ~suspects
        for switch in members(suspects):
            if opens[unmended | 1 << switch]:
                must_mend.append(switch)
            else:
                unmended |= 1 << switch
        return must_mend
