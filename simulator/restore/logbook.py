"""One circuit's rows of the event log."""

from collections.abc import Sequence
from math import inf

from ..events import Event, Log
from .equipment import Equipment
from .ledger import Bill


class Logbook:
    """`place` is the strategy, replication and circuit, with which every row begins."""

    def __init__(
        self, log: Log, place: tuple[str, int, int], names: Sequence[str], equipment: Equipment
    ) -> None:
        self.log, self.place, self.names, self.equipment = log, place, names, equipment
        self._logged = [-inf] * len(names)

    def write(
        self,
        bill: Bill,
        time: float,
        event: str,
        switch: int | None = None,
        outcome: str = "",
        cost: float = 0.0,
    ) -> None:
        self.write_failures(time)
        name = "" if switch is None else self.names[switch]
        self.log(Event(*self.place, bill.number, time, event, name, outcome, cost))

    def write_failures(self, until: float) -> None:
        for time, switch in sorted((t, s) for s, t in enumerate(self.equipment.fails_at)):
            if self._logged[switch] < time <= until:
                self._logged[switch] = time
                self.log(Event(*self.place, None, time, "failure", self.names[switch]))
