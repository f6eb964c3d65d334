"""The accounts of one strategy in one history of the restore job."""

from dataclasses import dataclass
from math import inf

import numpy as np

from ..settings import Settings
from ..spread import Spread
from ..tally import CURVE_POINTS, Tally

_BUFFER = 2000


@dataclass(slots=True)
class Bill:
    """What one incident or inspection has run up."""

    number: int | None
    """None if it is not counted, as in the warm-up."""
    period: int
    call_out: float = 0
    tests: int = 0
    test_cost: float = 0
    parts: float = 0


class Ledger:
    """Costs belong to the moment of the call. Lengths of time are cut to the history's span."""

    def __init__(self, settings: Settings, horizon: float, quota: int | None) -> None:
        self.settings, self.quota, self.tally = settings, quota, Tally()
        self.end = horizon if quota is None else inf
        self.alarms = self._bills = 0
        self._last_restored = 0.0
        self._periods: list[int] = []
        self._costs: list[float] = []
        self._times: list[float] = []

    def is_over(self, time: float) -> bool:
        return time >= self.end or self.alarms == self.quota

    def open_bill(self, time: float, is_alarm: bool) -> Bill:
        if time < 0 or self.is_over(time):
            return Bill(None, 0)
        share = self.alarms / self.quota if self.quota else time / self.end
        self.alarms += is_alarm
        self._bills += 1
        return Bill(self._bills, int(share * CURVE_POINTS) if share < 1 else CURVE_POINTS - 1)

    def within(self, start: float, stop: float) -> float:
        length = (stop if stop < self.end else self.end) - (start if start > 0 else 0)
        return length if length > 0 else 0

    def incident(self, bill: Bill, alarm: float, began: float, restored: float) -> None:
        tally = self.tally
        tally.down += self.within(alarm, restored)
        if bill.number is None:
            return
        downtime = self.settings.downtime_cost * (restored - alarm)
        cost = bill.test_cost + bill.parts + bill.call_out + downtime
        tally.jobs += 1
        tally.waited += began - alarm
        tally.unfinished += restored > self.end
        tally.tests += bill.tests
        tally.test_cost += bill.test_cost
        tally.parts += bill.parts
        tally.call_out += bill.call_out
        tally.downtime += downtime
        if restored > self._last_restored:
            self._last_restored = restored
        if tally.jobs == self.quota:
            self.end = self._last_restored
        self._periods.append(bill.period)
        self._costs.append(cost)
        self._times.append(restored - alarm)
        if len(self._costs) == _BUFFER:
            self._flush()

    def inspection(self, bill: Bill) -> None:
        if bill.number is not None:
            cost = bill.test_cost + bill.parts + bill.call_out
            self.tally.inspection_by_period[bill.period] += cost

    def close(self) -> Tally:
        self._flush()
        self.tally.queued = self.tally.jobs
        self.tally.span = self.tally.crew_span = self.end
        return self.tally

    def _flush(self) -> None:
        tally, costs, times = self.tally, np.array(self._costs), np.array(self._times)
        tally.add_costs(np.array(self._periods, np.intp), costs, Spread.of(costs))
        tally.restoring += sum(self._times)
        tally.restoration_times = Spread.pooled([tally.restoration_times, Spread.of(times)])
        self._periods, self._costs, self._times = [], [], []
