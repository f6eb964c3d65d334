"""Group tickets into failures by merging intervals, since one failure often has several tickets.

Tickets are swept in order of opening, and each joins a failure that is still under way on the same
installed part. A ticket is forgotten if nobody closed it after the repair, which is assumed once it
has been open far longer than any repair took.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, inf
from operator import attrgetter

from ...networks.errors import InputError
from .log import Ticket

_FORGOTTEN_AFTER = 10
"""A ticket that is open for this many times the longest repair has been forgotten."""
_LEAST_WAIT = 24
"""The hours for which a ticket may be open in any case."""


@dataclass
class Failure:
    """A spell in which one installed part is down. Times are in hours, as those of tickets are."""

    tickets: list[Ticket]
    """In order of opening."""
    opened: float
    closed: float
    """Infinite while it is open."""
    longest_wait: float
    """How long it can stay open before its ticket counts as forgotten."""
    is_forgotten: bool = False
    """Whether its ticket was left open after the repair. It then has no time down."""

    @property
    def is_timed(self) -> bool:
        """Whether it is known when it ended."""
        return self.closed < inf and not self.is_forgotten

    @property
    def work(self) -> float | None:
        """The hands-on time of all its tickets, or None. A row that is repeated counts once."""
        booked = {(each.opened, each.closed, each.work) for each in self.tickets}
        return sum(work or 0 for _, _, work in booked) or None

    def covers(self, moment: float) -> bool:
        """Whether it has yet to end at a `moment` that is not before its start."""
        if self.closed == inf:
            return moment <= self.opened + self.longest_wait
        return moment < self.closed or moment == self.opened

    def absorb(self, other: "Failure") -> None:
        """Take in a failure that began during this one.

        A later ticket that is closed shows that the part was back. So it ends a failure whose own
        ticket was never closed, which would otherwise swallow all that follow.
        """
        self.tickets += other.tickets
        self.closed = other.closed if self.closed == inf else max(self.closed, other.closed)

    def settle(self, end: float) -> None:
        """End it, if it has been open for too long at the `end` of the period.

        It ends with the last of its tickets that did close. If none did, it is forgotten.
        """
        if self.closed == inf and not self.covers(end):
            closings = [ticket.closed for ticket in self.tickets if ticket.closed < inf]
            self.is_forgotten = not closings
            self.closed = max(closings, default=self.opened)


def longest_credible_wait(tickets: Iterable[Ticket]) -> float | None:
    """The hours after which an open ticket is forgotten, judged by the closed ones, if any are.

    It is at least a day, as tickets that close on the day of opening may show no time at all.
    """
    repairs = [ticket.closed - ticket.opened for ticket in tickets if ticket.closed < inf]
    return max(_FORGOTTEN_AFTER * max(repairs), _LEAST_WAIT) if repairs else None


def failures_of(
    tickets: Iterable[Ticket], installed: float, longest_wait: float, end: float
) -> list[Failure]:
    """The failures of one kind of part, in order of time, in a period that lasts until `end`.

    Tickets that overlap are one failure if they are for the same asset, or have the same number.
    Others may be for different parts of the kind, but no more can be down than are installed.
    """
    failures: list[Failure] = []
    latest: dict[tuple[str, str], Failure] = {}
    for ticket in sorted(tickets, key=attrgetter("opened", "closed")):
        failure = Failure([ticket], ticket.opened, ticket.closed, longest_wait)
        identity = ("asset", ticket.asset) if ticket.asset else ("number", ticket.number)
        earlier = latest.get(identity)
        if earlier is not None and earlier.covers(ticket.opened):
            earlier.absorb(failure)
            continue
        failures.append(failure)
        if ticket.asset or ticket.number:
            latest[identity] = failure
    failures = _within_installed(failures, installed)
    for failure in failures:
        failure.settle(end)
    return failures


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
            _failure_to_join(failure, down, installed).absorb(failure)
    return kept


def _failure_to_join(failure: Failure, down: list[Failure], installed: float) -> Failure:
    """The latest of the failures under way that may be of the same asset as `failure`."""
    ticket = failure.tickets[0]
    for candidate in reversed(down):
        if not (ticket.asset and candidate.tickets[0].asset):
            return candidate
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
        if failure.opened < busy_until and not failure.tickets[0].asset:
            count += 1
        busy_until = max(busy_until, failure.closed)
    return count
