"""How much a search may spend, and the meter that counts it."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from time import perf_counter
from typing import Literal, NamedTuple, TypeAlias

from ...networks.errors import InputError
from ...networks.stopping import WINDING_UP, cutoff_cause, seconds_left

GIGABYTE = 1 << 30

Stop: TypeAlias = Literal["budget", "time limit", "memory limit", "interrupt"]

BY_THE_CLOCK = "time limit", "interrupt"
"""The stops after which all further work must hurry."""


class Progress(NamedTuple):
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

    def __post_init__(self) -> None:
        limits = {"effort": self.effort, "time limit": self.time_limit, "memory limit": self.memory}
        for label, limit in limits.items():
            if limit is not None and not limit >= 0:
                raise InputError(f"the {label} is {limit}; give a number of 0 or more")

    def start(self, default_effort: float) -> "Meter":
        unstated = default_effort if self.time_limit is None else inf
        seconds = inf if self.time_limit is None else self.time_limit
        seconds = min(seconds, max(seconds_left(), 0))
        return Meter(self, unstated if self.effort is None else self.effort, seconds)


class Meter:
    """A budget that is being spent, or a share of one."""

    def __init__(
        self, budget: Budget, effort: float, seconds: float, whole: "Meter | None" = None
    ) -> None:
        self.budget, self.effort, self.seconds, self._whole = budget, effort, seconds, whole
        self.spent = 0.0
        self.slack = whole.slack if whole else 0.0
        """Seconds for which it runs on after a time limit or Ctrl-C."""
        self._started = perf_counter()

    def spend(
        self, effort: float, best_cost: float | None = None, lower_bound: float | None = None
    ) -> None:
        """Count work done, and tell whoever watches."""
        self.spent += effort
        if self._whole:
            self._whole.spend(effort, best_cost, lower_bound)
        elif self.budget.on_progress and not self.stop:
            fraction = max(
                self.spent / self.effort, (perf_counter() - self._started) / self.seconds
            )
            self.budget.on_progress(Progress(fraction, best_cost, lower_bound))

    @property
    def stop(self) -> Stop | None:
        """Why the search must stop now, if it must. Look at least ten times a second."""
        if stop := self._whole.stop if self._whole else cutoff_cause(self.slack):
            return stop
        if self.spent >= self.effort:
            return "budget"
        return "time limit" if perf_counter() - self._started >= self.seconds else None

    @property
    def left(self) -> float:
        """The effort that remains, with a second on the clock counted as one unit."""
        return max(
            min(self.effort - self.spent, self.seconds - (perf_counter() - self._started)), 0
        )

    def share(self, fraction: float, most: float = inf) -> "Meter":
        """For one stage of the work: that fraction of what is left, up to `most` effort."""
        effort = max(self.effort - self.spent, 0) * fraction
        seconds = max(self.seconds - (perf_counter() - self._started), 0) * fraction
        return Meter(self.budget, min(effort, most), seconds, self)


def timer(seconds: float = inf) -> Meter:
    """A meter for writing out and costing a plan. Only the clock and Ctrl-C can stop it."""
    meter = Meter(Budget(), inf, min(seconds, max(seconds_left() + WINDING_UP, 0)))
    meter.slack = WINDING_UP
    return meter
