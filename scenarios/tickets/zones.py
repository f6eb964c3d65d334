"""Read time zones: offsets like GMT+1, abbreviations like CEST, and names like Europe/Oslo."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from ...networks.errors import InputError

ZONE = (
    # +01:00, gmt+1 or +0100 (cet)
    r"(?:(?:utc|gmt) ?)?[-+]\d\d?(?::?\d\d)?(?: ?\([a-z ]+\)|\[[-+\w/]+\]| [a-z]{3,4})?"
    # europe/oslo, z or (cest), but not the "on" of "14:30 on 31 jan 2024"
    r"|[(\[]?(?:[a-z]+/[-+\w/]+|(?!on\b)[a-z]{1,4})[)\]]?"
)
"""The pattern of a zone in lower case. A name may follow an offset, which then decides."""

_OFFSET = re.compile(r"(?:(?:utc|gmt) ?)?([-+])(\d\d?)(?::?(00|30|45))?(?![\d:])")
"""The sign, the hours and the minutes of an offset such as "+05:30" or "gmt-3"."""
_LARGEST_OFFSET = 14
"""No zone is more hours from UTC."""
_HOURS_EAST = {
    -10: "hst",
    -9: "akst",
    -8: "pst akdt",
    -7: "mst pdt",
    -6: "cst mdt",
    -5: "est cdt",
    -4: "ast edt",
    -3: "adt brt",
    0: "z ut utc gmt wet",
    1: "cet mez bst west wat",
    2: "cest mesz eet sast cat",
    3: "eest msk eat",
    5: "pkt",
    5.5: "ist",
    7: "wib ict",
    8: "sgt hkt awst myt pht",
    9: "jst kst",
    9.5: "acst",
    10: "aest",
    10.5: "acdt",
    11: "aedt",
    12: "nzst",
    13: "nzdt",
}
_ABBREVIATIONS = {name: hours for hours, names in _HOURS_EAST.items() for name in names.split()}
_AMBIGUOUS = {
    "ist": "India, Ireland and Israel",
    "cst": "America and China",
    "ast": "Canada and Arabia",
}
"""The abbreviations that several places use for different offsets."""


def read_zone(text: str) -> tzinfo | None:
    """The zone that `text` names, or None if it names none.

    >>> read_zone("GMT+1")
    datetime.timezone(datetime.timedelta(seconds=3600))
    """
    name = text.casefold().strip("()[] ")
    if not re.fullmatch(ZONE, text.casefold().strip()):
        return None
    if offset := _OFFSET.match(name):
        sign, hours, minutes = offset.groups("0")
        east = timedelta(hours=int(hours), minutes=int(minutes))
        if int(hours) > _LARGEST_OFFSET:
            return None
        return timezone(-east if sign == "-" else east)
    if name in _ABBREVIATIONS:
        return timezone(timedelta(hours=_ABBREVIATIONS[name]))
    if "/" in name and name in _regions():
        return ZoneInfo(_regions()[name])
    return None


class Zones:
    """Brings the times of one log to UTC.

    `named` are the zones that its times state, and `local` is the zone of those that state none.
    """

    def __init__(self, named: set[str], local: tzinfo | None) -> None:
        self._zones = {name: read_zone(name) for name in named if name}
        self._zones[""] = local
        self.is_zoned = any(self._zones.values())
        """Whether any zone is known. If none is, times are compared as they stand."""

    def offset(self, name: str, clock: datetime) -> timedelta:
        """How far the zone `name` is ahead of UTC when its clocks show `clock`."""
        zone = self._zones[name]
        if zone is None:
            raise InputError(
                "it has no time zone, but other times have one; add its zone, "
                "or give the log's own, as in --timezone Europe/Berlin"
            )
        if name.strip("()[]") in _AMBIGUOUS:
            return self._ambiguous_offset(name.strip("()[]"), clock)
        # The two folds of a time differ only in the hour that summer time repeats or skips.
        earlier = zone.utcoffset(clock)
        if earlier is None or earlier != zone.utcoffset(clock.replace(fold=1)):
            raise InputError(
                f"the clocks of {zone} change then, and show {clock:%H:%M} twice or never; "
                "add its offset, as in +01:00"
            )
        return earlier

    def _ambiguous_offset(self, name: str, clock: datetime) -> timedelta:
        """The offset of an abbreviation such as IST, if the log's own zone or others settle it."""
        local = self._zones[""]
        for moment in clock.replace(tzinfo=local), clock.replace(tzinfo=local, fold=1):
            if (moment.tzname() or "").casefold() == name:
                return moment.utcoffset() or timedelta()
        # With no other zone in the log, its offset cancels out of every span of time. Its own
        # summer time beside it, as CDT beside CST, shows that it is the American one.
        others = {other.strip("()[]") for other in self._zones} - {name, ""}
        if name.replace("st", "dt") in others - {"idt"} or not (others or local):
            return timedelta(hours=_ABBREVIATIONS[name])
        raise InputError(
            f"{name.upper()} names different zones in {_AMBIGUOUS[name]}; write its offset, "
            "or give the log's zone, as in --timezone Asia/Kolkata"
        )


@cache
def _regions() -> dict[str, str]:
    """The names of the IANA time zone database, by their lower case."""
    return {name.casefold(): name for name in available_timezones()}
