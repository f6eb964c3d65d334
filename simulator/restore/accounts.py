"""The accounts of one strategy in one replication of the restore job."""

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
"""Of the cost of an incident. `access` is set-ups, and journeys between sites."""

_SLACK = 1 + 1e-12
"""Rounding must not push a call past the horizon."""

_BUFFER = 20_000


@dataclass(slots=True)
class RestoreTally(Tally):
    shares: Floats = field(default_factory=lambda: np.zeros(len(SHARES)))
    inspecting: float = 0
    mending: float = 0
    """What was spent on faults while the circuit worked, outside inspections."""
    passing: float = 0
    """The price of the outages that no crew could shorten."""
    other_by_period: Floats = field(default_factory=lambda: np.zeros(CURVE_POINTS))
    """Those three together."""
    hidden: float = 0
    """The time that switches were open, summed over switches and circuits."""
    fortune: float = 0
    """The price of the hidden faults that were due at their rates, less that of those mended.

    Its mean is 0 in the steady state. Added to the costs, it takes most of their luck out.
    """
    queueing: float = 0
    """The time that calls of any kind waited for a shared crew."""
    restoring: float = 0
    in_time: int = 0
    restoration_times: Spread = field(default_factory=Spread)
    blamed: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    """Outages, by the part to blame. Several culprits share one equally."""

    def add_incidents(self, rows: Floats, settings: Settings) -> None:
        """Each row: period, tests made, wait, time to restore, and the first four `SHARES`."""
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
    """Of the call. All its costs belong to that moment."""
    number: int | None = None
    """None if it is not counted, as in the warm-up."""
    period: int = 0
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
    """It is an incident once a crew could shorten it."""

    faults: int = 0
    """The switches that were open as it began."""
    is_incident: bool = False
    is_attended: bool = False
    restored: float = inf


class Accounts:
    """A history counts the calls made after time 0 and up to its `end`, however long they take.

    Lengths of time are cut to that span. With a `quota` of incidents, it ends as the last one does.
    """

    def __init__(
        self, settings: Settings, hardware: Hardware, horizon: float, quota: int | None
    ) -> None:
        self.settings, self.quota, self.tally = settings, quota, RestoreTally()
        self.end = horizon * _SLACK if quota is None else inf
        self._horizon, self._admitted, self._booked, self._bills = horizon, 0, 0, 0
        self._last_restored, self._last = 0.0, inf if quota is None else quota - 1
        self._rows: list[float] = []
        self._names, self._spares = hardware.names, hardware.spares if quota is None else {}
        self._culprits = hardware.culprits

    def admit(self, bill: Bill, is_incident: bool = False) -> None:
        """Count a bill if its call falls within the history."""
        bill.number = None
        if 0 < bill.time <= self.end and not (is_incident and self._admitted == self.quota):
            share = self._admitted / self.quota if self.quota else bill.time / self.end
            self._admitted += is_incident
            bill.number = self._bills = self._bills + 1
            bill.period = int(share * CURVE_POINTS) if share < 1 else CURVE_POINTS - 1

    def period_end(self, time: float) -> float:
        """Calls from `time` up to this moment are all counted alike."""
        if time <= 0 or self.quota:
            return 0 if time <= 0 else self.end
        return min(time * CURVE_POINTS // self.end + 1, CURVE_POINTS) * self.end / CURVE_POINTS

    def within(self, start: float, stop: float) -> float:
        length = (stop if stop < self.end else self.end) - (start if start > 0 else 0)
        return length if length > 0 else 0

    def book_outage(self, outage: Interruption, arrival: float) -> None:
        """`arrival` is when a crew was, or is, on site."""
        alarm, restored = outage.time, outage.restored
        tally = self.tally
        tally.down += self.within(alarm, restored)
        if outage.number is None:
            return
        self._blame(outage.faults)
        if not outage.is_incident:
            self.book_other(outage, "passing", self.settings.price_of_outage(restored - alarm))
            return
        wait = 0 if arrival < alarm else (arrival if arrival < restored else restored) - alarm
        self._rows += outage.period, outage.tests, wait, restored - alarm
        self._rows += outage.test_cost, outage.parts, outage.call_out, outage.access
        tally.unfinished += restored > self.end
        if self.quota:
            self._booked, self._last_restored = self._booked + 1, max(self._last_restored, restored)
            self.end = self._last_restored if self._booked == self.quota else inf
        if len(self._rows) >= _BUFFER:
            self._flush()

    def book_cure(self, alarm: float, restored: float, faults: int, cure: Stretch) -> bool:
        """A whole visit that began at its alarm. False at either end of a history."""
        if alarm <= 0 or restored > self.end or self._admitted >= self._last:
            return restored <= 0
        tally, settings, length = self.tally, self.settings, restored - alarm
        share = self._admitted / self.quota if self.quota else alarm / self.end
        self._admitted += 1
        self._booked += 1
        tally.down += length
        tally.busy += length
        self._blame(faults)
        self._rows += share * CURVE_POINTS, cure.tests, alarm + settings.travel - alarm, length
        self._rows += cure.test_cost, cure.parts, settings.call_out, cure.access
        if len(self._rows) >= _BUFFER:
            self._flush()
        return True

    def book_fault(self, switch: int, since: float, until: float) -> None:
        end, tally = self.end, self.tally
        if until > 0 and since < end:
            tally.hidden += (length := (until if until < end else end) - (since > 0 and since))
            if switch in self._spares:
                price, rate = self._spares[switch]
                tally.fortune -= price * (rate * length + (until <= end))

    def book_other(self, bill: Bill, purpose: str, cost: float) -> None:
        """`purpose` is "inspecting", "mending" or "passing"."""
        if bill.number is not None:
            setattr(self.tally, purpose, getattr(self.tally, purpose) + cost)
            self.tally.other_by_period[bill.period] += cost

    def close(self, histories: int) -> RestoreTally:
        self._flush()
        tally = self.tally
        tally.queued = tally.jobs
        tally.span = tally.crew_span = self.end if self.quota else self._horizon * histories
        due = sum(price * rate for price, rate in self._spares.values())
        tally.fortune += due * tally.span * self.settings.circuits
        return tally

    def _blame(self, faults: int) -> None:
        culprits = self._culprits[faults]
        for switch in culprits:
            self.tally.blamed[self._names[switch]] += 1 / len(culprits)

    def _flush(self) -> None:
        if self._rows:
            self.tally.add_incidents(np.fromiter(self._rows, float).reshape(-1, 8), self.settings)
            self._rows = []
