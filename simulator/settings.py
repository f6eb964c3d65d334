"""The `[simulation]` table of a scenario. One time unit holds throughout."""

from collections.abc import Iterable
from math import inf
from typing import Any, Literal

import msgspec

from ..networks.errors import InputError
from .parts import check_positive, check_range

MOST_REPLICATIONS = 20_000

HOURS_A_WEEK = 168


class CommonCause(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A shock, such as a power surge, that opens several switches at once in every circuit."""

    switches: tuple[str, ...]
    mtbf: float
    mttr: float | None = None
    """How long they stay open in the check job. In the restore job a crew repairs each."""

    def __post_init__(self) -> None:
        if not self.switches:
            raise InputError("it names no switches; list those that it opens")
        check_positive("mtbf", self.mtbf)
        check_range("mttr", self.mttr or 0)


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Each field is a key of the table. docs/simulator.md describes them all."""

    job: Literal["check", "restore"] = "check"
    horizon: float | None = None
    """The length of one history. If left out, it is fitted to the size of the problem."""
    warm_up: float | None = None
    """Simulated from new, and not counted. If left out, histories start in the steady state."""
    replications: int = 30
    precision: float | None = None
    """Add replications until every interval is within this share of its mean."""

    check_every: float | None = None
    """The time between the checks of one circuit: a day if left out."""
    arrivals: Literal["periodic", "random"] = "periodic"

    circuits: int = 1
    """Copies of the circuit that share the crews."""
    crews: int | None = None
    """One, if left out."""
    travel: float = 0
    working_hours: tuple[float, float] | None = None
    """The hours of the day in which a crew sets out. It finishes the job that it has begun."""
    working_days: int = 7
    common_causes: tuple[CommonCause, ...] = ()

    call_out: float = 0
    """The price of each visit."""
    downtime_cost: float = 0
    """For each unit of time that a circuit is open."""
    deadline: float | None = None
    """The agreed time from an alarm until the circuit is restored."""
    penalty: float = 0
    """The price of missing the deadline."""
    wrong_verdict_cost: float | None = None
    """The price of a wrong verdict, where tests err in the check job or in isolation."""
    inspect_every: float | None = None
    memory: float | None = None
    """The time over which `learning` forgets what it saw. If left out, it never does."""
    year: float = 8760
    """The length of a year in the scenario's time unit."""
    hour: float = 1
    """The length of an hour in it. It follows from `time_unit`, and is no key of a file."""

    def __post_init__(self) -> None:
        for key in "horizon", "check_every", "inspect_every", "memory", "year", "deadline":
            if (value := getattr(self, key)) is not None:
                check_positive(key, value)
        for key in (
            "warm_up",
            "travel",
            "call_out",
            "downtime_cost",
            "penalty",
            "wrong_verdict_cost",
        ):
            check_range(key, getattr(self, key) or 0)
        if self.penalty and self.deadline is None:
            raise InputError(
                "penalty is the price of missing the deadline, and there is none; add one, "
                'as deadline = "8 h", or leave out the penalty'
            )
        limits = {"replications": MOST_REPLICATIONS, "circuits": 10_000, "crews": 10_000}
        limits["working_days"] = 7
        for key, most in limits.items():
            if (value := getattr(self, key)) is not None and not 1 <= value <= most:
                raise InputError(f"{key} = {value}; write a whole number from 1 to {most}")
        if self.precision is not None and not 0 < self.precision < 1:
            raise InputError(f"precision = {self.precision:g}; write a share, such as 0.01 for 1%")
        if self.working_hours is not None:
            first, last = self.working_hours
            if not (0 <= first < 24 and 0 <= last <= 24 and first != last):
                raise InputError("working_hours needs two different hours of the day, as [8, 17]")

    @property
    def check_interval(self) -> float:
        return self.check_every or 24 * self.hour

    @property
    def keeps_hours(self) -> bool:
        """Whether crews are ever off duty."""
        return self.working_hours is not None or self.working_days < 7

    @property
    def shares_crews(self) -> bool:
        """Whether a call may have to wait for a crew that is at another circuit."""
        return self.circuits > (self.crews or 1)

    @property
    def mean_wait(self) -> float:
        """The mean wait for working hours from a random moment, over a week's quarter hours."""
        if not self.keeps_hours:
            return 0.0
        quarters = 4 * HOURS_A_WEEK
        moments = [(quarter + 0.5) * self.hour / 4 for quarter in range(quarters)]
        return sum(self.next_working_time(time) - time for time in moments) / quarters

    def is_late(self, length: Any) -> Any:
        """Whether an outage of this length, or each of an array, misses the deadline."""
        return length > (self.deadline or inf) * (1 + 1e-9)  # rounding must not make it late

    def price_of_outage(self, length: float) -> float:
        return self.downtime_cost * length + self.penalty * self.is_late(length)

    def stated(self, keys: Iterable[str]) -> list[str]:
        """Those of `keys` whose values are not the default."""
        defaults = Settings()
        return [key for key in keys if getattr(self, key) != getattr(defaults, key)]

    def unused_keys(self) -> list[str]:
        """The stated keys that belong to the other job."""
        if self.job == "check":
            return self.stated(("call_out", "downtime_cost", "inspect_every", "memory", "penalty"))
        return self.stated(("check_every", "arrivals", "wrong_verdict_cost"))

    def next_working_time(self, time: float) -> float:
        """The first moment from `time` on at which a crew sets out. Time 0 is Monday, 00:00."""
        if not self.keeps_hours:
            return time
        first, last = self.working_hours or (0, 24)
        length = last - first if last > first else last - first + 24  # a shift may span midnight
        day, into_shift = divmod(time / self.hour - first, 24)
        if into_shift < length and day % 7 < self.working_days:
            return time
        day += 1
        if day % 7 >= self.working_days:
            day = day + 7 - day % 7  # the next Monday
        return (day * 24 + first) * self.hour
