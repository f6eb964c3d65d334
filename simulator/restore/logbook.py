"""One circuit's rows of the event log, which `installation.py` and `crew.py` write."""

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
        """Log an event, under the number of the call or outage whose `bill` it belongs to, if any.

        `subject` names the switch, action, site or set-up, and `outcome` is what the action showed.
        """
        source = self.strategy, self.replication, self.circuit
        job = bill.number if bill else None
        self.log(Event(*source, job, time, event, subject, outcome, float(cost)))
