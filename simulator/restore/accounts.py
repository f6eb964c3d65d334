"""The bookkeeping of one strategy in one replication of the restore job.

An *outage* lasts while the circuit is open, and it is an *incident* if a crew can end it. A *fault*
is an open switch, and a set of switches is an integer with bit i for switch i.

Each call of a crew, and each outage, runs up a `Bill`. When it begins, `Accounts` *admits* it if it
falls within the history. When it is over, `crew.py` or `installation.py` *books* it, which adds it
to the totals in a `RestoreTally`. For the *curve* of the cost so far, a history is cut into
`CURVE_POINTS` equal *periods*, by time or else by the number of incidents.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from math import inf

import numpy as np

from ...networks.arrays import Floats
from ..settings import Settings
from ..spread import Spread
from ..tally import CURVE_POINTS, Tally
from .hardware import Hardware
from .playbook import Stretch

SHARES = "tests", "parts", "call_out", "access", "downtime", "penalty"
"""The parts of the cost of an incident. `access` is set-ups, and journeys between sites."""

_HORIZON_SLACK = 1 + 1e-12
"""The horizon is stretched by this factor, so that rounding cannot push a call past it."""

_INCIDENT_COLUMNS = 8
"""The width of a row of `RestoreTally.add_incidents`."""

_MOST_BUFFERED_FIGURES = 20_000
"""Incidents are gathered in a flat list, and summed by numpy once it is this long."""


@dataclass(slots=True)
class RestoreTally(Tally):
    """The sums of one replication. Its inherited `jobs` and `cost` count incidents alone."""

    shares: Floats = field(default_factory=lambda: np.zeros(len(SHARES)))
    """The cost of the incidents, split by `SHARES`."""
    inspecting: float = 0
    """What was spent on inspections, with the replacements that they made."""
    mending: float = 0
    """What was spent on faults while the circuit worked, outside inspections."""
    transient: float = 0
    """The price of the outages that no crew could shorten."""
    other_by_period: Floats = field(default_factory=lambda: np.zeros(CURVE_POINTS))
    """The sum of `inspecting`, `mending` and `transient` in each period of the curve."""
    hidden: float = 0
    """The time that switches were open, summed over switches and circuits."""
    control_variate: float = 0
    """The sum over `Hardware.spares` of price × (rate × time spent closed − faults mended).

    Those are redundant switches of constant rate, so rate × time spent closed is the expected
    number of failures. In the steady state faults are mended as fast as they come, so the mean of
    the sum is 0. It is low just when many parts happened to be bought, so adding it to the costs
    removes most of their variance.
    """
    queueing: float = 0
    """The time that calls of any kind waited for a shared crew."""
    restoring: float = 0
    """The time from alarm to restoration, summed over incidents."""
    in_time: int = 0
    """The incidents that met the deadline."""
    restoration_times: Spread = field(default_factory=Spread)
    blamed: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    """Outages, by the part to blame. Several culprits share one equally."""

    def add_incidents(self, rows: Floats, settings: Settings) -> None:
        """Add a row for each incident.

        Its columns are the period of the curve, the number of tests, the wait for a crew, the time
        to restore, and the first four of `SHARES`. The last two shares follow from the time.
        """
        times = rows[:, 3].copy()
        late = settings.is_late(times)
        shares = np.column_stack(
            (rows[:, 4:], settings.downtime_cost * times, settings.penalty * late)
        )
        costs = shares.sum(axis=1)
        _, tests, waited, restoring = rows[:, :4].sum(axis=0).tolist()
        self.add_costs(rows[:, 0].astype(np.intp), costs, Spread.of(costs))
        self.shares += shares.sum(axis=0)
        self.jobs += len(rows)
        self.tests += tests
        self.waited += waited
        self.restoring += restoring
        self.in_time += len(rows) - int(np.count_nonzero(late))
        self.restoration_times = Spread.pooled([self.restoration_times, Spread.of(times)])


@dataclass(slots=True)
class Bill:
    """What the work on one call has run up."""

    time: float
    """When the call was made. All its costs belong to that moment."""
    number: int | None = None
    """Its number in the event log. None if it is not counted, as in the warm-up."""
    period: int = 0
    """The period of the curve in which it falls."""
    call_out: float = 0
    tests: int = 0
    test_cost: float = 0
    parts: float = 0
    access: float = 0

    @property
    def cost(self) -> float:
        return self.call_out + self.test_cost + self.parts + self.access


@dataclass(slots=True)
class Interruption(Bill):
    """The bill of an outage, whose `time` is when the circuit opened."""

    faults: int = 0
    """The switches that were open as it began."""
    is_incident: bool = False
    """Whether a crew could end it."""
    is_attended: bool = False
    """Whether a crew has taken it on. That crew then books it."""
    restored: float = inf
    """When the circuit closed again."""


class Accounts:
    """A history counts the calls made after time 0 and up to its `end`, however long they take.

    Lengths of time are cut to that span. The end is the `horizon`, unless there is a `quota` of
    incidents. The history then ends when that many are over, and `end` is infinite until then.
    """

    def __init__(
        self, settings: Settings, hardware: Hardware, horizon: float, quota: int | None
    ) -> None:
        self.settings = settings
        self.quota = quota
        self.tally = RestoreTally()
        self.end = horizon * _HORIZON_SLACK if quota is None else inf
        self._horizon = horizon
        self._bills = 0
        """The counted bills of any kind so far, which numbers them."""
        self._admitted = 0
        """The counted incidents that have begun."""
        self._booked = 0
        """The counted incidents that are over. Only a quota needs this."""
        self._last_restored = 0.0
        """The latest time at which one of those ended."""
        self._most_routine = inf if quota is None else quota - 1
        """`book_routine_visit` refuses once this many have begun, since the last incident of a
        quota must go through `book_outage`, which sets the `end`."""
        self._rows: list[float] = []
        """The rows for `RestoreTally.add_incidents` that wait to be summed, end to end."""
        self._names = hardware.names
        self._culprits = hardware.culprits
        # The control variate's mean is 0 only over a span that was fixed in advance.
        self._spares = hardware.spares if quota is None else {}

    def admit(self, bill: Bill, is_incident: bool = False) -> None:
        """Give a bill its number and period, if its call falls within the history."""
        bill.number = None
        if 0 < bill.time <= self.end and not (is_incident and self._admitted == self.quota):
            progress = self._admitted / self.quota if self.quota else bill.time / self.end
            self._admitted += is_incident  # True counts as 1
            self._bills += 1
            bill.number = self._bills
            bill.period = int(progress * CURVE_POINTS) if progress < 1 else CURVE_POINTS - 1

    def period_end(self, time: float) -> float:
        """The moment up to which calls fall in the same period as one at `time`.

        The warm-up counts as a period that ends at 0. With a quota, the period changes only with an
        incident, so time alone sets no limit.
        """
        if time <= 0:
            return 0
        if self.quota:
            return self.end
        return min(time * CURVE_POINTS // self.end + 1, CURVE_POINTS) * self.end / CURVE_POINTS

    def within(self, start: float, stop: float) -> float:
        """How much of the time from `start` to `stop` lies between 0 and `end`."""
        # Here and below, a conditional stands for min or max because it is faster.
        first = start if start > 0 else 0
        last = stop if stop < self.end else self.end
        return last - first if last > first else 0

    def book_outage(self, outage: Interruption, arrival: float) -> None:
        """Add an outage that is over. `arrival` is when a crew was, or will be, on site."""
        alarm, restored = outage.time, outage.restored
        tally = self.tally
        tally.down += self.within(alarm, restored)
        if outage.number is None:
            return
        self._blame(outage.faults)
        if not outage.is_incident:
            self.book_other(outage, "transient", self.settings.price_of_outage(restored - alarm))
            return
        waited_until = arrival if arrival < restored else restored
        # A crew that was on site before the alarm kept nobody waiting.
        wait = 0 if arrival < alarm else waited_until - alarm
        self._rows += outage.period, outage.tests, wait, restored - alarm
        self._rows += outage.test_cost, outage.parts, outage.call_out, outage.access
        tally.unfinished += restored > self.end  # True counts as 1
        if self.quota:
            self._booked += 1
            self._last_restored = max(self._last_restored, restored)
            self.end = self._last_restored if self._booked == self.quota else inf
        if len(self._rows) >= _MOST_BUFFERED_FIGURES:
            self._flush()

    def book_routine_visit(
        self, alarm: float, restored: float, faults: int, visit: Stretch
    ) -> bool:
        """Admit and book in one go an incident whose crew set out at the alarm.

        `faults` are those at the alarm, and `visit` has the totals of the crew's work. Returns
        whether the incident is dealt with. One wholly within the warm-up is, as it needs no
        booking. One that straddles time 0, ends after the history, or is the last of a quota is
        not. It must be simulated step by step.
        """
        if alarm <= 0 or restored > self.end or self._admitted >= self._most_routine:
            return restored <= 0
        tally, settings = self.tally, self.settings
        length = restored - alarm
        progress = self._admitted / self.quota if self.quota else alarm / self.end
        self._admitted += 1
        self._booked += 1
        tally.down += length
        tally.busy += length
        self._blame(faults)
        wait = alarm + settings.travel - alarm  # rounded just as in `book_outage`
        # The period is rounded down when the rows are summed.
        self._rows += progress * CURVE_POINTS, visit.tests, wait, length
        self._rows += visit.test_cost, visit.parts, settings.call_out, visit.access
        if len(self._rows) >= _MOST_BUFFERED_FIGURES:
            self._flush()
        return True

    def book_fault(self, switch: int, since: float, until: float) -> None:
        """Add the time for which a switch was open. `until` is infinite if it never was mended."""
        end, tally = self.end, self.tally
        if until > 0 and since < end:
            length = (until if until < end else end) - (since if since > 0 else 0)
            tally.hidden += length
            if switch in self._spares:
                # `close` adds price × rate for the whole span. An open switch cannot fail.
                price, rate = self._spares[switch]
                is_mended = until <= end  # True counts as one fault mended
                tally.control_variate -= price * (rate * length + is_mended)

    def book_other(self, bill: Bill, purpose: str, cost: float) -> None:
        """Add a cost that is no incident's. `purpose` is "inspecting", "mending" or "transient"."""
        if bill.number is not None:
            setattr(self.tally, purpose, getattr(self.tally, purpose) + cost)
            self.tally.other_by_period[bill.period] += cost

    def close(self, histories: int) -> RestoreTally:
        """The finished tally, once this many histories have been booked."""
        self._flush()
        tally = self.tally
        tally.queued = tally.jobs
        tally.span = tally.crew_span = self.end if self.quota else self._horizon * histories
        spend_rate = sum(price * rate for price, rate in self._spares.values())
        tally.control_variate += spend_rate * tally.span * self.settings.circuits
        return tally

    def _blame(self, faults: int) -> None:
        """Share one outage equally among the switches that are to blame for it."""
        culprits = self._culprits[faults]
        for switch in culprits:
            self.tally.blamed[self._names[switch]] += 1 / len(culprits)

    def _flush(self) -> None:
        if self._rows:
            rows = np.fromiter(self._rows, float).reshape(-1, _INCIDENT_COLUMNS)
            self.tally.add_incidents(rows, self.settings)
            self._rows = []
