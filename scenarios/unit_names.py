"""Parse units as engineers spell them: yrs, k€, 1/h, FIT, per million hours, %/1000 h, EUR/h.

This is dimensional analysis with two dimensions, time and money. A unit is a product of factors,
divided by any further products that follow a "/" or a "per". A factor is a known word or a power of
ten. Lengths are in `lengths.py`.
"""

import re
from functools import lru_cache, reduce
from math import prod
from typing import NamedTuple
from unicodedata import normalize

from ..networks.units import HOURS


class Unit(NamedTuple):
    """The unit `scale` × hours ** `time` × `currency`. `Unit()` is the number 1."""

    scale: float = 1
    """Its size, with time in hours."""
    time: int = 0
    """The power of time: -1 in a rate."""
    currency: str | None = None
    """The code or sign of its currency, if it is money."""
    is_share: bool = False
    """Whether it holds a per cent, or the like."""

    def times(self, other: "Unit", power: int = 1) -> "Unit":
        """The product of this unit and `other` ** `power`."""
        return Unit(
            self.scale * other.scale**power,
            self.time + power * other.time,
            self.currency or other.currency,
            self.is_share or other.is_share,
        )


_TIMES = {
    "s": "s sec secs second seconds",
    "min": "min mins minute minutes mn",
    "h": "h hr hrs hour hours std manhour manhours",
    "d": "d day days",
    "wk": "w wk wks week weeks",
    "mo": "mo mos mth mths month months",
    "y": "y yr yrs year years a annum",
}
_CURRENCIES = {
    "EUR": "€ euro euros",
    "$": "$ dollar dollars",
    "USD": "us$",
    "GBP": "£ pound pounds",
    "¥": "¥",
    "JPY": "yen",
    "CNY": "rmb yuan",
    "INR": "₹ rupees",
    "PLN": "zł",
    "BRL": "r$",
    "kr": "kr",
}
_CURRENCY_CODES = """
AED ARS AUD BDT BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KES KRW
MAD MXN MYR NGN NOK NZD PEN PHP PKR PLN QAR RON RSD RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR
"""
_SCALES = {
    1: "x f failure failures fail fails fault faults of in man person operating test visit "
    "each unit fraction probability ratio",
    1e3: "k thousand thousands",
    1e6: "million millions mio mill",
    1e9: "billion",
}
"""Words that are plain numbers. Those worth 1 only say what is counted, as in "failures/h"."""
_WORDS = {
    **{word: Unit(HOURS[symbol], 1) for symbol, words in _TIMES.items() for word in words.split()},
    **{code.casefold(): Unit(currency=code) for code in _CURRENCY_CODES.split()},
    **{word: Unit(currency=code) for code, words in _CURRENCIES.items() for word in words.split()},
    **{word: Unit(scale) for scale, words in _SCALES.items() for word in words.split()},
    **dict.fromkeys(("%", "percent", "pct"), Unit(1e-2, is_share=True)),
    **dict.fromkeys(("fit", "fits"), Unit(1e-9, -1)),
    "‰": Unit(1e-3, is_share=True),
    "ppm": Unit(1e-6, is_share=True),
    "fpmh": Unit(1e-6, -1),
    "ms": Unit(HOURS["s"] / 1000, 1),
}
"""The unit that each known word stands for, in lower case."""
_NO_UNIT = re.compile(r"[-–—]?|0 ?(-|–|\.\.+|to) ?1")
"""The ways to say that a number has no unit: nothing, a dash, or a range such as "0..1"."""
_DIVIDER = re.compile(r"(?i)/|\bper\b|(?<=failures) in\b")
"""What divides a unit: "/", "per", or the "in" of "failures in 10^9 h"."""
_SHARE = re.compile(r"(?i)[%‰]|\b(percent|pct|ppm)\b")
_SUPERSCRIPTS = re.compile("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_TOKEN = re.compile(
    r"""[ *·().\[\]-]*(?:
        10(?:\^|\*\*|(?=-))(?P<power>[-+]?\d\d?)     # 10^6, 10**6, 10-6
        |(?P<exponent>(?:10?)?e[-+]?\d\d?)           # 1e-6, E6, 10E6
        |(?P<thousands>['’]?000s?(?!\d))             # the 000 of $000, '000s
        |(?P<number>1(?:[ ,]?000)*(?!\d)|100?)       # 1, 10, 100, 1,000,000
        |(?P<word>[^\W\d]*[$€£¥₹]|[^\W\d]+|[%‰])     # k€, hours, %
         (?P<inverse>\^?-1(?!\d))?                   # the power in h^-1
    )[ ().\[\]]*""",
    re.IGNORECASE | re.VERBOSE,
)
"""One factor of a unit, with the punctuation around it."""


@lru_cache(maxsize=1024)
def read_unit(text: str) -> Unit | None:
    """The unit that `text` spells, or None if it is not understood.

    >>> read_unit("failures per million hours")
    Unit(scale=1e-06, time=-1, currency=None, is_share=False)
    """
    text = _tidied(text)
    if _NO_UNIT.fullmatch(text):
        return Unit()
    above, *below = map(_product, _DIVIDER.split(text))
    for divisor in below:
        if above is None or divisor is None or divisor.currency:
            return None
        above = above.times(divisor, -1)
    return above


def is_unit(text: str) -> bool:
    """Whether `text` is a unit that says something. An empty text and "1" do not."""
    return read_unit(text) not in (None, Unit())


def time_symbol(unit: Unit | None) -> str:
    """The symbol of a plain unit of time, such as "min", or else ""."""
    return next((symbol for symbol, hours in HOURS.items() if unit == Unit(hours, 1)), "")


def is_quotient(text: str) -> bool:
    return _DIVIDER.search(_tidied(text)) is not None


def multiplier(text: str) -> float:
    """The number that the unit counts in: 1,000 for k€, 10⁻⁶ for 10⁻⁶/h, and 1 for €."""
    factors = _factors(_DIVIDER.split(_tidied(text))[0]) or []
    return prod(factor.scale for factor in factors if factor == Unit(factor.scale))


def without_share(text: str) -> str:
    """The unit less its per cent or ppm: "%/y" is "/y"."""
    return _SHARE.sub("", _tidied(text)).strip()


def _tidied(text: str) -> str:
    """`text` with "10⁻⁶" as "10^-6", "per cent" as "%", and plain signs and spaces."""
    text = normalize("NFKC", _SUPERSCRIPTS.sub(r"^\g<0>", text)).replace("−", "-").replace("×", "x")
    text = " ".join(text.replace("_", " ").split())
    return re.sub(r"(?i)\bper cent\b", "%", text)


def _product(text: str) -> Unit | None:
    """The product of the factors in `text`. None if one is unknown, or for "€ $" or "% ppm"."""
    factors = _factors(text)
    if factors is None or sum(factor.currency is not None for factor in factors) > 1:
        return None
    if sum(factor.is_share for factor in factors) > 1:
        return None
    return reduce(Unit.times, factors, Unit())


def _factors(text: str) -> list[Unit] | None:
    """The factors of a unit with no divider. None unless every character is understood."""
    text = text.strip(" ()[]")
    factors: list[Unit] = []
    position = 0
    while position < len(text):
        token = _TOKEN.match(text, position)
        found = _factors_of_token(token) if token else []
        if not token or not found:
            return None
        power = -1 if token["inverse"] else 1
        factors += [Unit().times(factor, power) for factor in found]
        position = token.end()
    return factors


def _factors_of_token(token: re.Match[str]) -> list[Unit]:
    """The factors that one match of `_TOKEN` stands for. Empty if it is not understood."""
    if token["word"]:
        return _factors_of_word(token["word"])
    if token["thousands"]:
        return [Unit(1e3)]
    if token["number"]:
        return [Unit(float(re.sub("[ ,]", "", token["number"])))]
    if token["power"]:
        return [Unit(float(f"1e{token['power']}"))]
    if token["exponent"].startswith("10"):
        # People write 10E6 for a million, and computers read ten million.
        return []
    return [Unit(float("1" + token["exponent"].removeprefix("1")))]


def _factors_of_word(word: str) -> list[Unit]:
    """The unit that a word names, after its prefix if it has one. Empty for an unknown word."""
    if word.casefold() in _WORDS:
        return [_WORDS[word.casefold()]]
    # Only money and hours take a prefix, as in kEUR and Mh.
    unit = _WORDS.get(word[1:].casefold())
    if word[0] in "kKM" and unit and (unit.currency or unit == Unit(1, 1)):
        return [Unit(1e6 if word[0] == "M" else 1e3), unit]
    return []
