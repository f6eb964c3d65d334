"""What is really so in one circuit: which switches are open, and what changes next.

Luck depends on the circuit and the occasion, never on the draws before. So every strategy meets the
same strikes, the same lives, the same repair time for a fault, and the same wrong readings.
"""

from bisect import bisect
from collections.abc import Callable, Iterator
from hashlib import blake2b
from heapq import heappop, heappush
from itertools import repeat
from math import inf, log
from random import Random
from typing import NamedTuple

from .cures import Cures
from .hardware import Drift, Hardware
from .playbook import Stretch
from .structure import members

_WEAR, _RECOVERY, _SHOCK = range(3)
_STEADY = Drift()

Booking = Callable[[float, float, int, Stretch], bool]
"""Told an alarm's time, the end of its visit, its faults and the work done, it may refuse them."""


def luck(*occasion: object) -> float:
    """A uniform number between 0 and 1 that depends on the occasion alone, but for rounding."""
    words = [f"{each:.12g}" if isinstance(each, float) else each for each in occasion]
    digest = blake2b(repr(words).encode(), digest_size=6).digest()
    return (int.from_bytes(digest) + 0.5) / 2**48


def _strikes(hardware: Hardware, name: str, now: float) -> Iterator[tuple[float, int, float]]:
    """The time of each, its switch, and the luck that sets the time to mend it."""
    struck, rates, random = hardware.struck, hardware.cumulative_rates, Random(name).random
    while struck:
        now -= log(1 - random()) / rates[-1]
        yield now, struck[bisect(rates, random() * rates[-1])], 1 - random()
    yield from repeat((inf, 0, 1))


class Condition(NamedTuple):
    """How a circuit stands at some moment."""

    faults: int
    ages: dict[int, float]
    """Of the switches that have a clock of their own."""


class Equipment:
    """`history` and `circuit` name its luck. Shocks are the same for all circuits of a history."""

    def __init__(
        self,
        hardware: Hardware,
        history: str,
        circuit: int,
        start: float,
        condition: Condition,
        on_mended: Callable[[int, float, float], None],
    ) -> None:
        """`on_mended` is told the switch, when it failed, and the time."""
        self._on_mended = on_mended
        self.hardware, self._history, self.name = hardware, history, f"{history} {circuit}"
        self.faults = 0
        """The open switches, as bits."""
        self.failed: dict[int, tuple[float, float]] = {}
        """When each of them failed, and the luck that sets the time to mend it."""
        self._pending: list[tuple[float, int, int, int]] = [(inf, _WEAR, 0, 0)]
        """A heap of changes other than strikes: time, kind, switch or cause, and its count."""
        self._lives: dict[int, tuple[int, float]] = {}
        """For a switch with its own clock: how many were put in, and when the last was."""
        self._next_strike = _strikes(hardware, self.name, start).__next__
        self._strike, self._following = self._next_strike(), self._next_strike()
        for switch in hardware.clocked:
            self._start_life(switch, start, condition.ages.get(switch, 0))
        for switch in members(condition.faults):
            self._fail(switch, start, luck(self.name, "found", switch))
        for cause in range(len(hardware.causes)):
            self._await_shock(cause, start, 0)
        self.due = min(self._strike[0], self._pending[0][0])
        """The time of the next change."""

    def condition(self, now: float) -> Condition:
        ages = {switch: now - since for switch, (_, since) in self._lives.items()}
        return Condition(self.faults, ages)

    def run_ahead(self, limit: float, free_until: float, cures: Cures, book: Booking) -> None:
        """Make the strikes before `limit` that call nobody, or that a known visit cures.

        A crew sets out at once for such a visit. It must be over before `free_until` and before
        the next change, and `book` must take it.
        """
        failed, laws, other = self.failed, self.hardware.repairs.each, self._pending[0][0]
        limit, faults, strike = limit if limit < other else other, self.faults, self._strike
        free_until, following = free_until if free_until < limit else limit, self._following
        while strike[0] < limit:
            now, switch, survival = strike
            if not faults >> switch & 1:
                if (cure := cures[faults | 1 << switch]) is not None and not cure:
                    break
                failed[switch] = now, survival
                if cure is None:
                    faults |= 1 << switch
                else:
                    start, renewals = now + cures.travel, []
                    for each, after in cure.replaced:
                        start += laws[each].length(failed[each][1])
                        renewals.append((each, start + after))
                    end = start + cure.time
                    is_clear = following[0] > end < free_until
                    if not (is_clear and book(now, end, faults | 1 << switch, cure)):
                        del failed[switch]
                        break
                    faults = cure.left
                    for each, time in renewals:
                        self._on_mended(each, failed.pop(each)[0], time)
            strike, following = following, self._next_strike()
        self._strike, self._following, self.faults = strike, following, faults
        self.due = strike[0] if strike[0] < other else other

    def change(self) -> None:
        """Make the change that is due. A strike on an open switch does nothing."""
        now, hardware, pending = self.due, self.hardware, self._pending
        if now == self._strike[0]:
            self._fail(self._strike[1], now, self._strike[2])
            self._strike, self._following = self._following, self._next_strike()
        else:
            _, kind, which, count = heappop(pending)
            if kind == _RECOVERY:
                self.renew(which, now)
            elif kind == _SHOCK:
                for switch in hardware.causes[which][1]:
                    self._fail(switch, now, luck(self.name, now, switch))
                self._await_shock(which, now, count + 1)
            elif count == self._lives[which][0]:
                self._fail(which, now, luck(self.name, "mend", which, count))
        self.due = min(self._strike[0], pending[0][0])

    def time_to_replace(self, switch: int, occasion: float) -> float:
        fault = self.failed.get(switch)
        survival = fault[1] if fault else luck(self.name, "swap", switch, occasion)
        return self.hardware.repairs.each[switch].length(survival)

    def renew(self, switch: int, now: float) -> None:
        if fault := self.failed.pop(switch, None):
            self.faults ^= 1 << switch
            self._on_mended(switch, fault[0], now)
        if switch in self._lives:
            self._start_life(switch, now, 0)
            self.due = min(self.due, self._pending[0][0])

    def _fail(self, switch: int, now: float, survival: float) -> None:
        if switch not in self.failed:
            self.faults |= 1 << switch
            self.failed[switch] = now, survival
            if self.hardware.recovering >> switch & 1:
                back = now + self.time_to_replace(switch, now)
                heappush(self._pending, (back, _RECOVERY, switch, 0))

    def _start_life(self, switch: int, now: float, age: float) -> None:
        count = self._lives[switch][0] + 1 if switch in self._lives else 0
        self._lives[switch] = count, now - age
        law, drift = self.hardware.lives.each[switch], self.hardware.drifts.get(switch, _STEADY)
        left = law.length(max(law.survival(age) * luck(self.name, switch, count), 1e-300)) - age
        end = max(drift.time_at(drift.age_at(now) + left), now)
        heappush(self._pending, (end, _WEAR, switch, count))

    def _await_shock(self, cause: int, now: float, count: int) -> None:
        wait = -log(luck(self._history, "shock", cause, count)) * self.hardware.causes[cause][0]
        heappush(self._pending, (now + wait, _SHOCK, cause, count))
