"""The length of a link: as a file states it, or from the coordinates of its ends."""

import re
from math import asin, cos, radians, sin, sqrt

_EARTH_KM = 6371.0
_LENGTH_WORDS = {
    1: "km kms kilometre kilometer kilometres kilometers",
    1e-3: "m metre meter metres meters",
    1.609344: "mi mile miles",
    0.0003048: "ft foot feet",
}
_KM_IN = {word: km for km, words in _LENGTH_WORDS.items() for word in words.split()}
_HEADING = re.compile(
    r"(?:(?:link|route|fib(?:re|er)|cable|span|edge)\W*)?"
    r"(?P<word>length|len|distance|dist)?(?: in\b)?(?P<rest>.*)"
)


def km_in(unit: str) -> float | None:
    """The kilometres in one `unit`, or None if it is no unit of length."""
    return _KM_IN.get(unit.strip(" ()[].").casefold())


def length_unit(heading: str) -> str | None:
    """The unit in a heading such as "Length (m)": "" if it has none, None if it is no length."""
    text = heading.casefold().replace("_", " ")
    found = _HEADING.fullmatch(text)
    if not found:
        return None
    rest = found["rest"].strip()
    unit = rest.strip(" ()[],/")
    is_set_off = found["word"] and rest[:1] in ("", "(", "[", ",", "/")
    return unit if is_set_off or (km_in(unit) and len(text) > 1) else None


def great_circle(start: tuple[float, float], end: tuple[float, float]) -> float:
    """In km, between two places given by latitude and longitude."""
    north, east, other_north, other_east = map(radians, (*start, *end))
    across = cos(north) * cos(other_north) * sin((east - other_east) / 2) ** 2
    return 2 * _EARTH_KM * asin(min(sqrt(sin((north - other_north) / 2) ** 2 + across), 1))


def read_degrees(latitude: str, longitude: str) -> tuple[float, float] | None:
    """None unless both are degrees. Whatever then needs a length asks for one."""
    try:
        north, east = (float(x.replace(",", ".").replace("−", "-")) for x in (latitude, longitude))
    except ValueError:
        return None
    return (north, east) if abs(north) <= 90 and abs(east) <= 360 else None
