"""Read timestamps, which are dates stored as numbers: a spreadsheet's day numbers, and Unix times.

The kinds differ so much in size that the size of a number tells its kind.
"""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from .cells import Cells
from .clock_times import DAY
from .dates import REAL_YEARS, Moment

_DAYS_IN_A_YEAR = 365.2425


class TimestampKind(NamedTuple):
    """A way to count time from an epoch."""

    name: str
    epoch: datetime
    seconds: float
    """The seconds in each unit that it counts."""
    zone: str
    """"utc" for Unix times, and "" for local ones."""
    least: float
    most: float
    """Real dates lie between `least` and this. No two kinds overlap."""

    def holds(self, number: float) -> bool:
        return self.least < number < self.most

    def is_placeholder(self, number: float) -> bool:
        """Whether `number` stands for "no date": about the epoch, or a far year such as 9999."""
        year = self.epoch.year + number * self.seconds / DAY / _DAYS_IN_A_YEAR
        return number <= 2 or REAL_YEARS.stop < year < 10_001


_UNIX = datetime(1970, 1, 1)
_KINDS = (
    TimestampKind("a spreadsheet's day numbers", datetime(1899, 12, 30), DAY, "", 20_000, 80_000),
    TimestampKind("Unix seconds", _UNIX, 1, "utc", 3e8, 5e9),
    TimestampKind("Unix milliseconds", _UNIX, 1e-3, "utc", 3e11, 5e12),
    TimestampKind("Unix microseconds", _UNIX, 1e-6, "utc", 3e14, 5e15),
    TimestampKind("Unix nanoseconds", _UNIX, 1e-9, "utc", 3e17, 5e18),
)


def usual_timestamp_kind(numbers: Mapping[str, float]) -> TimestampKind:
    """The kind of stamp that most of `numbers` are. With none of any kind, it is the first."""
    kinds = Counter(kind for number in numbers.values() for kind in _KINDS if kind.holds(number))
    return kinds.most_common(1)[0][0] if kinds else _KINDS[0]


def stamp_moments(
    cells: Cells, numbers: Mapping[str, float], kind: TimestampKind
) -> list[Moment | None]:
    """The moment in each cell, given the number in each text. A placeholder has None."""
    moments = {}
    for cell, number in numbers.items():
        if kind.holds(number):
            elapsed = timedelta(seconds=round(number * kind.seconds))
            moments[cell] = Moment(kind.epoch + elapsed, kind.zone)
        elif not kind.is_placeholder(number):
            cause = f"{cell} is no date in a column of {kind.name}; write the whole column one way"
            raise cells.fault_at(cell, cause)
    return [moments.get(cell) for cell in cells.texts]
