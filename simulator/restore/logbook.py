"""One circuit's rows of the event log."""

from typing import NamedTuple

from ..events import Event, Log
from .accounts import Bill


class Logbook(NamedTuple):
    """Writes events under one strategy, replication and circuit."""

    log: Log
    strategy: str
    replication: int
    circuit: int

    def write(
        self,
        bill: Bill | None,
        time: float,
        event: str,
        subject: str = "",
        outcome: str = "",
        cost: float = 0.0,
    ) -> None:
        """Log an event as part of the job that `bill` is for, if any."""
        source = self.strategy, self.replication, self.circuit
        job = bill.number if bill else None
        self.log(Event(*source, job, time, event, subject, outcome, float(cost)))
