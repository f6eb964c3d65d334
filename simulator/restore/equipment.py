"""The failure process of one circuit: which switches are open, and what changes next.

A *fault* is an open switch, and a set of switches is an integer with bit i for switch i.
`installation.py` has the changes made as time passes, and `crew.py` tests and mends the switches.
There are three sources of faults:

- Switches of constant rate share one Poisson stream of *strikes*, at the sum of their rates. Each
  strike picks a switch in proportion to its rate, and does nothing if that one is open already.
  This is thinning. It is exact because such a switch has no memory of when it was renewed.
- Any other switch has a *clock of its own*: its next failure is drawn whenever it is renewed.
- A common cause comes as a Poisson stream of *shocks*, each of which opens several switches.

The draws are common random numbers. The strikes come from a generator of their own, which takes
three numbers for each, whether or not it opens anything. Every other draw is a hash of its occasion
(`luck`). So every strategy meets the same strikes, shocks and lives, and the same repair time for a
fault. Crews that are called at the same moment also get the same wrong readings. A uniform draw u
becomes the length of time whose chance of being outlasted is u, so it is called a `survival`.
"""

from bisect import bisect
from collections.abc import Callable, Iterator
from hashlib import blake2b
from heapq import heappop, heappush
from itertools import repeat
from math import inf, log
from random import Random
from typing import NamedTuple

from .hardware import Drift, Hardware
from .playbook import Stretch
from .routine_visits import RoutineVisits
from .structure import members

_WEAR, _RECOVERY, _SHOCK = range(3)
"""The other kinds of change: a switch's own clock runs out, it recovers, or a shock comes."""

_STEADY = Drift()
"""For a switch whose failure rate does not drift."""

Booking = Callable[[float, float, int, Stretch], bool]
"""Books a routine visit, or returns False to refuse it.

Its arguments are the times of the alarm and of the end, the faults at the alarm, and the work done.
"""


def luck(*occasion: object) -> float:
    """A uniform number between 0 and 1, made from a 48-bit hash of the `occasion`.

    Floats are cut to 12 digits first, so that two ways of summing to one time give the same number.
    """
    words = [f"{each:.12g}" if isinstance(each, float) else each for each in occasion]
    digest = blake2b(repr(words).encode(), digest_size=6).digest()
    return (int.from_bytes(digest) + 0.5) / 2**48


def _strikes(hardware: Hardware, name: str, now: float) -> Iterator[tuple[float, int, float]]:
    """Each strike after `now`: its time, its switch, and the survival of its repair time.

    `name` is the seed. A survival is 1 − random(), which is never 0 and so has a logarithm.
    """
    struck, cumulative_rates = hardware.struck, hardware.cumulative_rates
    random = Random(name).random
    while struck:
        now -= log(1 - random()) / cumulative_rates[-1]
        switch = struck[bisect(cumulative_rates, random() * cumulative_rates[-1])]
        yield now, switch, 1 - random()
    yield from repeat((inf, 0, 1))  # with no switch to strike, no strike ever falls due


class Condition(NamedTuple):
    """How a circuit stands at some moment."""

    faults: int
    ages: dict[int, float]
    """The age of each switch that has a clock of its own."""


class Equipment:
    """The true state of one circuit's switches, of which crews see only a part."""

    def __init__(
        self,
        hardware: Hardware,
        history: str,
        circuit: int,
        start: float,
        condition: Condition,
        on_mended: Callable[[int, float, float], None],
    ) -> None:
        """The circuit stands in `condition` at the time `start`.

        `history` and `circuit` seed its draws; shocks are the same for all circuits of a history.
        `on_mended` is told of each fault that ends: the switch, when it failed, and the time.
        """
        self.hardware = hardware
        self.name = f"{history} {circuit}"
        self._history = history
        self._on_mended = on_mended
        self.faults = 0
        """The open switches, as bits."""
        self.failed: dict[int, tuple[float, float]] = {}
        """For each open switch: when it failed, and the survival of its repair time."""
        self._pending: list[tuple[float, int, int, int]] = [(inf, _WEAR, 0, 0)]
        """A heap of the changes other than strikes, each as (time, kind, which, count).

        `which` is the switch or the common cause, and `count` numbers its lives or shocks from 0.
        One entry never falls due, so that the heap is never empty.
        """
        self._lives: dict[int, tuple[int, float]] = {}
        """For a switch with its own clock: the number of its present life, and when that began."""
        self._next_strike = _strikes(hardware, self.name, start).__next__
        self._strike = self._next_strike()
        """The next strike, as `_strikes` gives it."""
        self._following = self._next_strike()
        """The strike after the next, which shows whether a visit would be disturbed."""
        for switch in hardware.clocked:
            self._start_life(switch, start, condition.ages.get(switch, 0))
        for switch in members(condition.faults):
            self._fail(switch, start, luck(self.name, "found", switch))
        for cause in range(len(hardware.causes)):
            self._await_shock(cause, start, 0)
        self.due = min(self._strike[0], self._pending[0][0])
        """The time of the next change."""

    def condition(self, now: float) -> Condition:
        """The faults and ages at `now`, from which another history can begin.

        It is asked for in the run that settles a circuit before time 0. No rate drifts there, so an
        age is just the time since the last renewal.
        """
        ages = {switch: now - since for switch, (_, since) in self._lives.items()}
        return Condition(self.faults, ages)

    def run_ahead(
        self, limit: float, free_until: float, visits: RoutineVisits, book: Booking
    ) -> None:
        """Make the strikes before `limit` that call nobody, or that a routine visit deals with.

        This is the fast path of the simulation, and it stops before any other strike or change. The
        circuit must be closed when it is called. A visit is *routine* if all that the crew does
        follows from the faults at the alarm, so that `visits` can give its totals as a `Stretch`.

        Those totals hold only if a crew sets out at once, and nothing changes while it works. So
        the visit must end before the next change, and before `free_until`, up to which a crew is
        sure to be free. `book` must also accept it.

        A visit's `time` is that of its tests and errands. It leaves out the replacements, and the
        `travel` from the alarm to the first step. `replaced` pairs each switch that the visit
        replaces with the part of `time` that passes first. So a switch is renewed at: the alarm +
        the travel + that part + the replacement times up to its own.

        The loop does without `_fail` and `renew`, whose other duties are recoveries and clocks.
        `visits` gives False for any faults that include a switch that recovers, and for any visit
        that would replace a sound switch, or one with a clock of its own.
        """
        failed = self.failed
        faults = self.faults
        strike, following = self._strike, self._following
        repair_laws = self.hardware.repairs.each
        other_change = self._pending[0][0]
        if other_change < limit:
            limit = other_change
        if limit < free_until:
            free_until = limit
        while strike[0] < limit:
            now, switch, survival = strike
            if not faults >> switch & 1:
                visit = visits[faults | 1 << switch]
                if visit is False:  # it must be simulated step by step
                    break
                failed[switch] = now, survival
                if visit is None:  # the circuit stays closed, and the fault lies hidden
                    faults |= 1 << switch
                else:
                    start = now + visits.travel  # each replacement delays the rest of the visit
                    renewals = []
                    for replaced, time_before in visit.replaced:
                        # This is `time_to_replace` for an open switch, the only kind that a routine
                        # visit replaces. It is written out to save a call in this hot loop.
                        start += repair_laws[replaced].length(failed[replaced][1])
                        renewals.append((replaced, start + time_before))
                    end = start + visit.time
                    is_undisturbed = end < following[0] and end < free_until
                    if not (is_undisturbed and book(now, end, faults | 1 << switch, visit)):
                        del failed[switch]  # `change` will make this strike
                        break
                    faults = visit.faults_after
                    for replaced, time in renewals:
                        self._on_mended(replaced, failed.pop(replaced)[0], time)
            strike, following = following, self._next_strike()
        self._strike, self._following = strike, following
        self.faults = faults
        self.due = strike[0] if strike[0] < other_change else other_change

    def change(self) -> None:
        """Make the change that is due. A strike on an open switch does nothing."""
        now = self.due
        pending = self._pending
        if now == self._strike[0]:
            self._fail(self._strike[1], now, self._strike[2])
            self._strike, self._following = self._following, self._next_strike()
        else:
            _, kind, which, count = heappop(pending)
            if kind == _RECOVERY:  # no crew mends such a switch, so it is still open
                self.renew(which, now)
            elif kind == _SHOCK:
                for switch in self.hardware.causes[which].switches:
                    self._fail(switch, now, luck(self.name, now, switch))
                self._await_shock(which, now, count + 1)
            elif count == self._lives[which][0]:  # or else that part has been replaced since
                self._fail(which, now, luck(self.name, "mend", which, count))
        self.due = min(self._strike[0], pending[0][0])

    def time_to_replace(self, switch: int, occasion: float) -> float:
        """How long it takes to replace `switch`.

        An open switch's draw was made when it failed. That of a sound one depends on `occasion`,
        the time at which the crew was called. `run_ahead` has a copy of the first case, for speed,
        and the two must agree.
        """
        fault = self.failed.get(switch)
        survival = fault[1] if fault else luck(self.name, "swap", switch, occasion)
        return self.hardware.repairs.each[switch].length(survival)

    def renew(self, switch: int, now: float) -> None:
        """Make a switch as good as new, whether or not it was open."""
        if fault := self.failed.pop(switch, None):
            self.faults ^= 1 << switch
            self._on_mended(switch, fault[0], now)
        if switch in self._lives:
            self._start_life(switch, now, 0)
            self.due = min(self.due, self._pending[0][0])

    def _fail(self, switch: int, now: float, survival: float) -> None:
        """Open `switch` if it is closed. One that recovers does so after its repair time."""
        if switch not in self.failed:
            self.faults |= 1 << switch
            self.failed[switch] = now, survival
            if self.hardware.recovering >> switch & 1:
                back = now + self.time_to_replace(switch, now)
                heappush(self._pending, (back, _RECOVERY, switch, 0))

    def _start_life(self, switch: int, now: float, age: float) -> None:
        """Schedule the failure of a switch that has already lasted for `age`.

        Given that age, a life outlasts t with chance S(t) / S(age), where S is the survival
        function. So with a uniform u, the whole life is S⁻¹(u × S(age)). If the switch's rate
        drifts, what is left of the life passes on the time scale of its `Drift`, whose `age_at`
        turns a time into the wear so far, and whose `time_at` is the inverse.
        """
        count = self._lives[switch][0] + 1 if switch in self._lives else 0
        self._lives[switch] = count, now - age
        law = self.hardware.lives.each[switch]
        drift = self.hardware.drifts.get(switch, _STEADY)
        survival = max(law.survival(age) * luck(self.name, switch, count), 1e-300)  # never 0
        left = law.length(survival) - age
        end = max(drift.time_at(drift.age_at(now) + left), now)
        heappush(self._pending, (end, _WEAR, switch, count))

    def _await_shock(self, cause: int, now: float, count: int) -> None:
        """Schedule the shock numbered `count` of a common cause, after an exponential wait."""
        wait = -log(luck(self._history, "shock", cause, count)) * self.hardware.causes[cause].mtbf
        heappush(self._pending, (now + wait, _SHOCK, cause, count))
