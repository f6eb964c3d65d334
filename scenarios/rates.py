"""Estimate each part's MTBF and MTTR from a log of tickets, by maximum likelihood.

Failures are taken as a Poisson process, so MTBF = hours in service / failures, with Garwood's exact
interval. Repair times are taken as exponential and right-censored, so MTTR = total time / repairs
that ended. The `tickets` package reads the log and groups its tickets into failures.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf, log
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from ..display import presenter
from ..networks.errors import InputError, some_of, suggestion
from ..networks.frames import data_frame
from ..networks.labelled import labels_of
from ..simulator.column_use import ColumnUse
from .column_names import ColumnNames, Columns
from .tickets.failures import Failure, count_overlaps, failures_of, longest_credible_wait
from .tickets.log import Ticket, TicketLog, read_tickets
from .tickets.tables import part_key, read_counts

if TYPE_CHECKING:
    from pandas import DataFrame

MeanTime: TypeAlias = tuple[float | None, tuple[float, float] | None]
"""A mean in hours and its 95% interval, where the log has enough to give them."""

_LOWER_TAIL = 0.025
_UPPER_TAIL = 0.975
"""The two quantiles that bound a 95% interval."""
_MOST_INSTALLED = 1e15
_SECOND = 1 / 3600
"""In hours."""


class PartRates(NamedTuple):
    """The estimates for one kind of part, in hours. An interval with no upper end has `inf`."""

    name: str
    installed: float
    failures: int
    """How many failures began in the period."""
    still_open: int
    """How many of those have no known end."""
    mtbf: float
    """Hours in service for each failure. With no failure, its lower bound at 50% confidence."""
    mtbf_ci95: tuple[float, float]
    mttr: float | None
    """The mean hands-on time if the log has one, or else `mean_downtime`. None with no repair."""
    mttr_ci95: tuple[float, float] | None
    mean_downtime: float | None
    """The mean time from a failure's opening to its closing, with any wait for a crew or a spare.
    """


@dataclass(frozen=True)
class Rates:
    """The result of `estimate`. Iterate over it, or index it by the name of a part."""

    parts: tuple[PartRates, ...]
    hours: float
    """The length of the period."""
    mttr: float | None
    """The MTTR over the tickets of all parts."""
    notes: tuple[str, ...] = ()
    columns: tuple[ColumnUse, ...] = ()
    """How the columns were taken: those of the log, and of any table of installed parts."""
    is_hands_on: bool = False
    """Whether the MTTRs come from a column of work time."""

    def __iter__(self) -> Iterator[PartRates]:
        return iter(self.parts)

    def __getitem__(self, name: str) -> PartRates:
        by_name = {part_key(part.name): part for part in self.parts}
        part = by_name.get(part_key(str(name)))
        if part is None:
            raise InputError(f"there is no part {name!r}; {suggestion(str(name), by_name)}")
        return part

    def __repr__(self) -> str:
        return presenter().rates_text(self)

    def to_frame(self) -> "DataFrame":
        """A row for each part, which `build_scenario` takes as `switches`."""
        return data_frame(self.rows(), "name")

    def rows(self) -> list[dict[str, Any]]:
        """A switch table. A part with no repair of its own has the MTTR of all."""
        return [
            {
                "name": part.name,
                "mtbf (h)": part.mtbf,
                "mttr (h)": self.mttr if part.mttr is None else part.mttr,
                "tickets": part.failures,
                "mtbf low (h)": part.mtbf_ci95[0],
                "mtbf high (h)": part.mtbf_ci95[1],
            }
            for part in self.parts
        ]


def estimate(
    log: Any,
    start: object,
    end: object,
    installed: Any,
    dates: str | None = None,
    *,
    timezone: str | None = None,
    columns: Columns | None = None,
    not_failures: str | Collection[str] = (),
) -> Rates:
    """Each part's MTBF and MTTR, with 95% intervals.

    `log` is a table's path or a data frame, with the columns part, opened and closed. `start` and
    `end` bound the period that it covers. `installed` is how many there are of every part, or of
    each: a dict, a Series or a table.

    `dates` is "dmy", "mdy" or "ymd", for dates that could be read in two ways. `timezone` is that
    of the times that state none, such as "Europe/Berlin". `columns` gives the heading of a key, as
    in {"part": "Assembly"}. `not_failures` are resolutions of your own that mean no part failed.

        estimate("tickets.csv", "2024-01-01", "2024-12-31", {"fan": 40, "card": 12})["fan"].mtbf
    """
    names = ColumnNames(columns)
    resolutions = [not_failures] if isinstance(not_failures, str) else not_failures
    zone = None if timezone is None else str(timezone)
    ticket_log = read_tickets(log, start, end, dates, zone, names, resolutions)
    timeline = ticket_log.timeline

    keys = {name: part_key(name) for name in ticket_log.parts}
    by_part = defaultdict[str, list[Ticket]](list)
    for ticket in ticket_log.tickets:
        by_part[keys[ticket.part]].append(ticket)
    counts, count_columns = _counts(installed, ticket_log.parts, names)
    uses = (ticket_log.columns, *count_columns)
    names.check_headings([heading for use in uses for heading in use.headings])
    _check_counts(counts, by_part)
    outside = sum(not timeline.holds(ticket.opened) for ticket in ticket_log.tickets)
    if not counts or 0 < outside == len(ticket_log.tickets):
        raise InputError("no ticket was opened in the period; check the log, --from and --to")

    failures = _failures_by_part(ticket_log, by_part, counts)
    parts = [_rates(name, count, failures[name], ticket_log) for name, count in counts.items()]
    counted = [each for own in failures.values() for each in own if timeline.holds(each.opened)]
    notes = list(ticket_log.notes)
    if outside:
        notes.append(f"Tickets opened outside the period are not counted: {outside:,}.")
    notes += _notes_on_overlaps(failures.values())
    notes += _notes_on_forgotten(failures.values())
    notes += _notes_on_repairs(counted, ticket_log)
    notes += _notes_on_parts(parts)
    mttr, _ = _repair_time(counted, ticket_log)
    return Rates(tuple(parts), timeline.length, mttr, tuple(notes), uses, ticket_log.has_work)


def _failures_by_part(
    ticket_log: TicketLog, tickets: Mapping[str, list[Ticket]], counts: Mapping[str, float]
) -> dict[str, list[Failure]]:
    """The failures of each part in `counts`, from its `tickets`, which are by `part_key`."""
    wait_of_all_parts = longest_credible_wait(ticket_log.tickets) or inf
    failures: dict[str, list[Failure]] = {}
    for name, count in counts.items():
        own = tickets.get(part_key(name), [])
        longest_wait = longest_credible_wait(own) or wait_of_all_parts
        failures[name] = failures_of(own, count, longest_wait, ticket_log.timeline.length)
    return failures


def _counts(
    installed: Any, parts: Sequence[str], names: ColumnNames
) -> tuple[dict[str, float], list[ColumnUse]]:
    """How many of each part are installed, and how the table that says so was read, if one does."""
    if isinstance(installed, Real):
        first_spellings = {part_key(name): name for name in reversed(parts)}
        counts = {first_spellings[key]: installed for key in sorted(first_spellings)}
        return _as_counts(counts), []
    by_name = None if hasattr(installed, "columns") else labels_of(installed)
    if by_name is not None:
        return _as_counts(by_name), []
    listed, use = read_counts(installed, names)
    return _as_counts(listed), [use]


def _as_counts(counts: Mapping[Any, Any]) -> dict[str, float]:
    for name, count in counts.items():
        if not (isinstance(count, Real) and 0 < float(count) < _MOST_INSTALLED):
            raise InputError(f"{count} of {name} are installed; give a number above 0")
    return {str(name): float(count) for name, count in counts.items()}


def _check_counts(counts: Mapping[str, float], by_part: Mapping[str, Sequence[Ticket]]) -> None:
    listed = set(map(part_key, counts))
    if missing := [tickets[0].part for key, tickets in by_part.items() if key not in listed]:
        raise InputError(f"{some_of(missing)} has tickets but is not among the installed; add it")


def _rates(
    name: str, installed: float, failures: list[Failure], ticket_log: TicketLog
) -> PartRates:
    """The estimates for one kind of part, from its `failures`, some of which may be out of period.

    With n failures in T hours of service, Garwood's interval for the MTBF runs from T / G(n + 1,
    0.975) to T / G(n, 0.025), where G is `_gamma_quantile`. With no failure the estimate is T / ln
    2, the MTBF at which no failure has the chance ½.
    """
    hours = ticket_log.timeline.length
    within = [failure for failure in failures if ticket_log.timeline.holds(failure.opened)]
    down = sum(max(min(each.closed, hours) - max(each.opened, 0), 0) for each in failures)
    service = installed * hours - down
    if service <= 0:
        raise InputError(f"{name} is never in service; check its tickets and how many there are")
    count = len(within)
    interval = (
        service / _gamma_quantile(count + 1, _UPPER_TAIL),
        service / _gamma_quantile(count, _LOWER_TAIL) if count else inf,
    )
    mttr, mttr_ci95 = _repair_time(within, ticket_log)
    return PartRates(
        name,
        installed,
        failures=count,
        still_open=sum(not failure.is_timed for failure in within),
        mtbf=service / (count or log(2)),
        mtbf_ci95=interval,
        mttr=mttr,
        mttr_ci95=mttr_ci95,
        mean_downtime=_downtime(within, hours)[0],
    )


def _repair_time(failures: list[Failure], ticket_log: TicketLog) -> MeanTime:
    """The mean hands-on time of the repairs that ended, or else the mean time down."""
    if not ticket_log.has_work:
        return _downtime(failures, ticket_log.timeline.length)
    times = [
        min(each.work, _most_work(each, ticket_log))
        for each in failures
        if each.is_timed and each.work
    ]
    return _mean_time(times, len(times))


def _most_work(failure: Failure, ticket_log: TicketLog) -> float:
    """The most hours of work that count for a failure: no more than the part was down.

    A ticket that opens and closes at one moment was written afterwards, and sets no limit.
    """
    return (failure.closed - failure.opened + ticket_log.slack) or inf


def _downtime(failures: list[Failure], hours: float) -> MeanTime:
    """The mean time down, in a period of `hours`. An open failure adds time, but no end."""
    failures = [failure for failure in failures if not failure.is_forgotten]
    # With one failure cut short at the end of the period, all must be, or quick ones would win.
    cut = hours if any(failure.closed == inf for failure in failures) else inf
    times = [min(failure.closed, cut) - failure.opened for failure in failures]
    return _mean_time(times, ended=sum(failure.closed <= cut for failure in failures))


def _mean_time(times: list[float], ended: int) -> MeanTime:
    """The mean of exponential `times`, of which only `ended` ran to their end, and its interval.

    The estimate is the total time / `ended`. Its ratio to the true mean is about Gamma(k) / k, with
    k = `ended`. Real repair times often spread wider than exponential ones, so k is divided by
    their squared coefficient of variation where that is above 1.
    """
    if not ended:
        return None, None
    mean = float(np.sum(times)) / ended
    if not mean:
        return 0.0, None
    spread = float(np.var(times, ddof=1) / np.mean(times) ** 2) if len(times) > 1 else 1
    shape = ended / max(spread, 1)
    low = mean * shape / _gamma_quantile(shape, _UPPER_TAIL)
    high = mean * shape / _gamma_quantile(shape, _LOWER_TAIL)
    return mean, (low, high)


def _notes_on_overlaps(by_part: Collection[list[Failure]]) -> list[str]:
    notes = []
    failures = [failure for own in by_part for failure in own]
    joined = sorted(ticket.row for failure in failures for ticket in failure.tickets[1:])
    if joined:
        notes.append(
            "Tickets that overlap an earlier one for the same part count with it as one failure: "
            f"{len(joined):,} (rows: {some_of(map(str, joined))})."
        )
    if apart := sum(map(count_overlaps, by_part)):
        notes.append(
            "Tickets that overlap count as failures of different parts, as several are installed: "
            f"{apart:,}. A column such as site or serial would tell which are for the same one."
        )
    return notes


def _notes_on_forgotten(by_part: Collection[list[Failure]]) -> list[str]:
    rows = sorted(each.tickets[0].row for own in by_part for each in own if each.is_forgotten)
    if not rows:
        return []
    return [
        "Tickets that are open far longer than any repair took are taken as forgotten. "
        "They are failures, but are left out of the MTTR and the time down: "
        f"{len(rows):,} (rows: {some_of(map(str, rows))})."
    ]


def _notes_on_repairs(failures: list[Failure], ticket_log: TicketLog) -> list[str]:
    ended = [failure for failure in failures if failure.is_timed]
    notes = []
    if ticket_log.has_work:
        if unbooked := sum(failure.work is None for failure in ended):
            notes.append(f"Repairs with no work time are left out of the MTTR: {unbooked:,}.")
        # The margin of a second keeps rounding from counting as an excess.
        rows = sorted(
            each.tickets[0].row
            for each in ended
            if (each.work or 0) > _most_work(each, ticket_log) + _SECOND
        )
        if rows:
            notes.append(
                "Work times that are longer than the time down are cut to it: "
                f"{len(rows):,} (rows: {some_of(map(str, rows))})."
            )
    elif ended and all((failure.closed - failure.opened) % 24 == 0 for failure in ended):
        notes.append("Every repair took whole days; with times of day the MTTR would be finer.")
    return notes


def _notes_on_parts(parts: list[PartRates]) -> list[str]:
    notes = []
    if unfailed := [part.name for part in parts if not part.failures]:
        notes.append(
            f"No failure of {some_of(unfailed)}: the MTBF given is a cautious one, "
            "at which no failure is as likely as some."
        )
    if unmended := [part.name for part in parts if part.mttr is None]:
        notes.append(
            f"No repair of {some_of(unmended)} was timed: a saved table has the MTTR of all parts."
        )
    return notes


def _gamma_quantile(shape: float, chance: float) -> float:
    """The quantile at `chance` of the gamma distribution with this `shape` and a scale of 1."""
    from scipy.special import gammaincinv

    return float(gammaincinv(shape, chance))
