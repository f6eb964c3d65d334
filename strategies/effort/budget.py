"""The limits of an anytime search: the `Budget` that a user states, and the `Meter` that spends it.

A search counts its own work on a meter, and asks the meter whether to stop. *Effort* is that
counted work, in units of about a second. It does not depend on the clock, so a search that is
limited only by effort gives the same result on every machine. Every meter also stops at the
*cutoff*: the moment at which an enclosing time limit runs out, or Ctrl-C is pressed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from time import perf_counter
from typing import Literal, NamedTuple, TypeAlias

from ...networks.errors import InputError
from ...networks.stopping import WINDING_UP, cutoff_cause, seconds_left

GIGABYTE = 1 << 30

Stop: TypeAlias = Literal["budget", "time limit", "memory limit", "interrupt"]
"""What ended a search early. "budget" means that its effort was used up."""

BY_THE_CLOCK = "time limit", "interrupt"
"""The stops after which all further work must hurry."""


class Progress(NamedTuple):
    """What a running search reports to `Budget.on_progress`."""

    fraction: float
    """The share of the budget that is spent."""
    best_cost: float | None
    lower_bound: float | None


@dataclass(frozen=True)
class Budget:
    """Limits on a search. With no `effort` and no `time_limit`, the strategy's effort holds."""

    effort: float | None = None
    """Counted work, in units of about a second. The result is the same on every machine."""
    time_limit: float | None = None
    """Seconds on the clock."""
    memory: int = 4 * GIGABYTE
    """Bytes for the search's tables."""
    on_progress: Callable[[Progress], None] | None = None
    """Is called each time that the search counts some work."""

    def __post_init__(self) -> None:
        limits = {"effort": self.effort, "time limit": self.time_limit, "memory limit": self.memory}
        for label, limit in limits.items():
            if limit is not None and not limit >= 0:  # which refuses NaN too
                raise InputError(f"the {label} is {limit}; give a number of 0 or more")

    def start(self, default_effort: float) -> "Meter":
        """A meter for one search. It has `default_effort` if no effort or time limit is stated."""
        effort = self.effort
        if effort is None:
            effort = default_effort if self.time_limit is None else inf
        own_seconds = inf if self.time_limit is None else self.time_limit
        seconds_to_cutoff = max(seconds_left(), 0)
        return Meter(self, effort, min(own_seconds, seconds_to_cutoff))


class Meter:
    """A budget that is being spent, or a share of one.

    It allows `effort` and `seconds` in all. A share is cut from the meter `whole`: what it spends
    counts there too, and it stops whenever that one does.
    """

    def __init__(
        self, budget: Budget, effort: float, seconds: float, whole: "Meter | None" = None
    ) -> None:
        self.budget = budget
        self.effort = effort
        self.seconds = seconds
        self.spent = 0.0
        self.slack = whole.slack if whole else 0.0
        """Seconds for which it runs on after a time limit or Ctrl-C."""
        self._whole = whole
        self._started = perf_counter()

    def spend(
        self, effort: float, best_cost: float | None = None, lower_bound: float | None = None
    ) -> None:
        """Count work done, and report it with the best cost and bound so far to `on_progress`."""
        self.spent += effort
        if self._whole:
            self._whole.spend(effort, best_cost, lower_bound)
        elif self.budget.on_progress and not self.stop:
            fraction = max(self.spent / self.effort, self._elapsed() / self.seconds)
            self.budget.on_progress(Progress(fraction, best_cost, lower_bound))

    @property
    def stop(self) -> Stop | None:
        """Why the search must stop now, or None if it may go on.

        A search should ask at least ten times a second, so that a time limit or Ctrl-C acts
        promptly.
        """
        outer_stop = self._whole.stop if self._whole else cutoff_cause(self.slack)
        if outer_stop:
            return outer_stop
        if self.spent >= self.effort:
            return "budget"
        return "time limit" if perf_counter() - self._started >= self.seconds else None

    @property
    def left(self) -> float:
        """The effort that remains, or the seconds that remain if those are fewer."""
        return min(self._effort_left(), self._seconds_left())

    def share(self, fraction: float, most: float = inf) -> "Meter":
        """A meter for one stage of the work: `fraction` of what is left, up to `most` effort."""
        effort = min(self._effort_left() * fraction, most)
        return Meter(self.budget, effort, self._seconds_left() * fraction, self)

    def _elapsed(self) -> float:
        return perf_counter() - self._started

    def _effort_left(self) -> float:
        return max(self.effort - self.spent, 0)

    def _seconds_left(self) -> float:
        return max(self.seconds - self._elapsed(), 0)


def timer(seconds: float = inf) -> Meter:
    """A meter for writing out and costing a plan. Only the clock and Ctrl-C can stop it.

    That work follows a search, so it may run on for `WINDING_UP` seconds after the cutoff.
    """
    seconds_to_end = max(seconds_left() + WINDING_UP, 0)
    meter = Meter(Budget(), inf, min(seconds, seconds_to_end))
    meter.slack = WINDING_UP
    return meter
