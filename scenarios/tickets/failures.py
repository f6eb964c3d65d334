"""From tickets to failures: one failure often has several tickets."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, inf
from operator import attrgetter

from ...networks.errors import InputError
from .log import Ticket


@dataclass
class Failure:
    """A spell in which one installed part is down. Times are in hours, as those of tickets are."""

    tickets: list[Ticket]
    """In order of opening."""
    opened: float
    closed: float

    @property
    def work(self) -> float | None:
        """The hands-on time of all its tickets, or None. A row that is repeated counts once."""
        booked = {(each.opened, each.closed, each.work) for each in self.tickets}
        return sum(work or 0 for _, _, work in booked) or None

    def covers(self, moment: float) -> bool:
        """Whether it has yet to end at a `moment` that is not before its start."""
        return moment < self.closed or moment == self.opened

    def absorb(self, other: "Failure") -> None:
        """Take in a failure that began during this one.

        A later ticket that is closed shows that the part was back. So it ends a failure whose own
        ticket was never closed, which would otherwise swallow all that follow.
        """
        self.tickets += other.tickets
        self.closed = other.closed if self.closed == inf else max(self.closed, other.closed)


def failures_of(tickets: Iterable[Ticket], installed: float) -> list[Failure]:
    """The failures of one kind of part, in order of time.

    Tickets that overlap are one failure if they are for the same asset, or have the same number.
    Others may be for different parts of the kind, but no more can be down than are installed.
    """
    failures: list[Failure] = []
    latest: dict[tuple[str, str], Failure] = {}
    for ticket in sorted(tickets, key=attrgetter("opened", "closed")):
        failure = Failure([ticket], ticket.opened, ticket.closed)
        identity = ("asset", ticket.asset) if ticket.asset else ("number", ticket.number)
        earlier = latest.get(identity)
        if earlier is not None and earlier.covers(ticket.opened):
            earlier.absorb(failure)
            continue
        failures.append(failure)
        if ticket.asset or ticket.number:
            latest[identity] = failure
    return _within_installed(failures, installed)


def _within_installed(failures: list[Failure], installed: float) -> list[Failure]:
    """Join each failure that begins while all parts are down to the latest of those under way."""
    kept: list[Failure] = []
    down: list[Failure] = []
    for failure in failures:
        # Sifting only a full list keeps a large fleet fast.
        if len(down) >= ceil(installed):
            down = [each for each in down if each.covers(failure.opened)]
        if len(down) < ceil(installed):
            kept.append(failure)
            down.append(failure)
        else:
            _host(failure, down, installed).absorb(failure)
    return kept


def _host(failure: Failure, down: list[Failure], installed: float) -> Failure:
    """The latest of the failures under way that may be of the same asset as `failure`."""
    ticket = failure.tickets[0]
    for host in reversed(down):
        if not (ticket.asset and host.tickets[0].asset):
            return host
    other = down[-1].tickets[0]
    raise InputError(
        f"rows {other.row} and {ticket.row} have {ticket.part} down at once at {other.asset!r} and "
        f"{ticket.asset!r}, which makes more than the {installed:g} installed; "
        "give --installed the number at all places together"
    )


def count_overlaps(failures: list[Failure]) -> int:
    """How many failures began during another, with no asset to show that it was another part."""
    count = 0
    busy_until = -inf
    for failure in failures:
        count += failure.opened < busy_until and not failure.tickets[0].asset
        busy_until = max(busy_until, failure.closed)
    return count
