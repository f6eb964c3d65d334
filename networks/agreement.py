"""A service-level agreement: what an incident costs apart from its steps, and when it is due."""

from dataclasses import dataclass
from math import inf
from typing import Any

from .errors import InputError

_ROUNDING = 1e-9
"""An outage that passes the deadline by less than this share is in time, as that is rounding."""


def misses_deadline(length: Any, deadline: float | None) -> Any:
    """Whether an outage of this length, or each of an array, is late. With no deadline, none is."""
    return length > (deadline or inf) * (1 + _ROUNDING)


@dataclass(frozen=True)
class Agreement:
    """A plan's expected cost is call_out + E[price of its steps] + penalty × P(it is late).

    An incident is late if call_out_time + the duration of its steps is more than the deadline.
    """

    call_out: float = 0
    """What every incident costs before its first step."""
    call_out_time: float = 0
    """How long after the alarm the first step begins."""
    deadline: float | None = None
    """The agreed time from the alarm to the end of the work."""
    penalty: float = 0
    """The price of missing the deadline."""
    alarm_rate: float | None = None
    """Incidents in a unit of time, if that is known."""

    def __post_init__(self) -> None:
        if self.deadline is not None and not 0 < self.deadline < inf:
            raise InputError(f"the deadline is {self.deadline}; give a time above 0")
        if self.penalty and self.deadline is None:
            raise InputError("a penalty is the price of missing a deadline; give the deadline too")

    def penalty_after(self, duration: Any) -> Any:
        """The penalty, or 0, for steps that take `duration` in all. That may be an array."""
        is_late = misses_deadline(self.call_out_time + duration, self.deadline)
        return self.penalty * is_late  # True counts as 1
