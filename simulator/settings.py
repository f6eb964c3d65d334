"""The `[simulation]` table of a scenario, with its validation and the crews' calendar.

`scenarios` decodes it from a user's file. The *job* is what crews are sent to do: "check" finds out
whether the circuit is closed, and "restore" mends it when it opens. All times are in the scenario's
one unit of time, except `working_hours`, which are hours of the day.
"""

from collections.abc import Iterable
from typing import Any, Literal

import msgspec

from ..networks.agreement import misses_deadline
from ..networks.errors import InputError
from .parts import check_positive, check_range

MOST_REPLICATIONS = 20_000

HOURS_A_WEEK = 168


class CommonCause(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A shock, such as a power surge, that opens several switches at once in every circuit."""

    switches: tuple[str, ...]
    mtbf: float
    """The mean time between shocks."""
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
    """The number of independent runs, whose spread gives the 95% intervals."""
    precision: float | None = None
    """Add replications until every interval is within this share of its mean."""

    check_every: float | None = None
    """The time between the checks of one circuit: a day if left out."""
    arrivals: Literal["periodic", "random"] = "periodic"
    """Whether checks come at even intervals, or as a Poisson stream."""

    circuits: int = 1
    """Copies of the circuit that share the crews."""
    crews: int | None = None
    """The number of crews, which is one if left out."""
    travel: float = 0
    """The time from a crew's setting out until its first step."""
    working_hours: tuple[float, float] | None = None
    """The hours of the day between which a crew sets out. It finishes what it has begun."""
    working_days: int = 7
    """The days of each week on which crews work, counted from Monday."""
    common_causes: tuple[CommonCause, ...] = ()

    call_out: float = 0
    """The price of each visit."""
    downtime_cost: float = 0
    """The price of each unit of time for which a circuit is open."""
    deadline: float | None = None
    """The agreed time from an alarm until the circuit is restored."""
    penalty: float = 0
    """The price of missing the deadline."""
    wrong_verdict_cost: float | None = None
    """The price of a wrong verdict, where tests err in the check job or in isolation."""
    inspect_every: float | None = None
    """The time between inspections, at which a crew finds and mends a circuit's hidden faults."""
    memory: float | None = None
    """The time over which the strategy `learning` forgets. If left out, it never does."""
    year: float = 8760
    """The length of a year in the scenario's time unit. The default is a year in hours."""
    hour: float = 1
    """The length of an hour in that unit. It follows from `time_unit`, and is no key of a file."""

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
        limits = {
            "replications": MOST_REPLICATIONS,
            "circuits": 10_000,
            "crews": 10_000,
            "working_days": 7,
        }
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
        """`check_every`, or a day if that is left out."""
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
        """The mean wait from a random moment until crews are on duty.

        It is found by the midpoint rule, over the quarter hours of one week.
        """
        if not self.keeps_hours:
            return 0.0
        quarters = 4 * HOURS_A_WEEK
        moments = [(quarter + 0.5) * self.hour / 4 for quarter in range(quarters)]
        return sum(self.next_working_time(time) - time for time in moments) / quarters

    def is_late(self, length: Any) -> Any:
        """Whether an outage of this length, or each of an array, misses the deadline."""
        return misses_deadline(length, self.deadline)

    def price_of_outage(self, length: float) -> float:
        return self.downtime_cost * length + self.penalty * self.is_late(length)  # True counts as 1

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
        # Days are counted from the start of a shift, so a night shift belongs to its first day.
        day, into_shift = divmod(time / self.hour - first, 24)
        if into_shift < length and day % 7 < self.working_days:
            return time
        day += 1
        if day % 7 >= self.working_days:
            day = day + 7 - day % 7  # the next Monday
        return (day * 24 + first) * self.hour
