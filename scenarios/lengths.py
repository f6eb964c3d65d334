"""The length of a link: as a file states it, or from the coordinates of its ends."""

from math import asin, cos, radians, sin, sqrt

from .heading_words import LENGTH_HEADING

_EARTH_RADIUS_KM = 6371.0
_WORDS_BY_KM = {
    1: "km kms kilometre kilometer kilometres kilometers",
    1e-3: "m metre meter metres meters",
    1.609344: "mi mile miles",
    0.0003048: "ft foot feet",
}
_KM_IN = {word: km for km, words in _WORDS_BY_KM.items() for word in words.split()}


def km_in(unit: str) -> float | None:
    """The kilometres in one `unit`, or None if it is no unit of length."""
    return _KM_IN.get(unit.strip(" ()[].").casefold())


def length_unit(heading: str) -> str | None:
    """The unit in a heading such as "Length (m)": "" if it has none, None if it is no length."""
    text = heading.casefold().replace("_", " ")
    found = LENGTH_HEADING.fullmatch(text)
    if not found:
        return None
    rest = found["rest"].strip()
    unit = rest.strip(" ()[],/")
    is_set_off = found["word"] and rest[:1] in ("", "(", "[", ",", "/")
    # A unit alone, as in "km", is a heading too, but one letter such as "m" is not enough.
    return unit if is_set_off or (km_in(unit) and len(text) > 1) else None


def great_circle(start: tuple[float, float], end: tuple[float, float]) -> float:
    """The distance in km between two places, each a latitude φ and a longitude λ in degrees.

    By the haversine formula it is 2 R asin √(sin²(Δφ/2) + cos φ₁ cos φ₂ sin²(Δλ/2)).
    """
    north, east, other_north, other_east = map(radians, (*start, *end))
    across = cos(north) * cos(other_north) * sin((east - other_east) / 2) ** 2
    haversine = sin((north - other_north) / 2) ** 2 + across
    return 2 * _EARTH_RADIUS_KM * asin(min(sqrt(haversine), 1))


def read_degrees(latitude: str, longitude: str) -> tuple[float, float] | None:
    """The latitude and the longitude as numbers, or None unless both are valid degrees.

    That is no error, since coordinates matter only if a link's length is needed.
    """
    try:
        north, east = (float(x.replace(",", ".").replace("−", "-")) for x in (latitude, longitude))
    except ValueError:
        return None
    return (north, east) if abs(north) <= 90 and abs(east) <= 360 else None
