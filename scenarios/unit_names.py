"""Units as engineers spell them: yrs, k€, 1/h, FIT, per million hours, %/1000 h, EUR/h."""

import re
from functools import lru_cache, reduce
from math import prod
from typing import NamedTuple
from unicodedata import normalize

from ..networks.units import HOURS


class Unit(NamedTuple):
    scale: float = 1
    """Its size, with time in hours."""
    time: int = 0
    """The power of time: -1 in a rate."""
    currency: str | None = None
    is_share: bool = False
    """Whether it holds a per cent, or the like."""

    def times(self, other: "Unit", power: int = 1) -> "Unit":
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
_CODES = """AED ARS AUD BDT BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK
JPY KES KRW MAD MXN MYR NGN NOK NZD PEN PHP PKR PLN QAR RON RSD RUB SAR SEK SGD THB TRY TWD UAH USD
VND ZAR"""
_SCALES = {
    1: "x f failure failures fail fails fault faults of in man person operating test visit "
    "each unit fraction probability ratio",
    1e3: "k thousand thousands",
    1e6: "million millions mio mill",
    1e9: "billion",
}
_WORDS = {
    **{word: Unit(HOURS[symbol], 1) for symbol, words in _TIMES.items() for word in words.split()},
    **{code.casefold(): Unit(currency=code) for code in _CODES.split()},
    **{word: Unit(currency=code) for code, words in _CURRENCIES.items() for word in words.split()},
    **{word: Unit(scale) for scale, words in _SCALES.items() for word in words.split()},
    **dict.fromkeys(("%", "percent", "pct"), Unit(1e-2, is_share=True)),
    **dict.fromkeys(("fit", "fits"), Unit(1e-9, -1)),
    "‰": Unit(1e-3, is_share=True),
    "ppm": Unit(1e-6, is_share=True),
    "fpmh": Unit(1e-6, -1),
    "ms": Unit(HOURS["s"] / 1000, 1),
}
_NO_UNIT = re.compile(r"[-–—]?|0 ?(-|–|\.\.+|to) ?1")
_DIVIDER = re.compile(r"(?i)/|\bper\b|(?<=failures) in\b")
_SHARE = re.compile(r"(?i)[%‰]|\b(percent|pct|ppm)\b")
_SUPERSCRIPTS = re.compile("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_TOKEN = re.compile(
    r"[ *·().\[\]-]*(?:10(?:\^|\*\*|(?=-))(?P<power>[-+]?\d\d?)|(?P<exponent>(?:10?)?e[-+]?\d\d?)"
    r"|(?P<thousands>['’]?000s?(?!\d))"
    r"|(?P<number>1(?:[ ,]?000)*(?!\d)|100?)|(?P<word>[^\W\d]*[$€£¥₹]|[^\W\d]+|[%‰])"
    r"(?P<inverse>\^?-1(?!\d))?)[ ().\[\]]*",
    re.IGNORECASE,
)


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
    text = normalize("NFKC", _SUPERSCRIPTS.sub(r"^\g<0>", text)).replace("−", "-").replace("×", "x")
    text = " ".join(text.replace("_", " ").split())
    return re.sub(r"(?i)\bper cent\b", "%", text)


def _product(text: str) -> Unit | None:
    factors = _factors(text)
    if factors is None or sum(factor.currency is not None for factor in factors) > 1:
        return None
    if sum(factor.is_share for factor in factors) > 1:
        return None
    return reduce(Unit.times, factors, Unit())


def _factors(text: str) -> list[Unit] | None:
    text = text.strip(" ()[]")
    factors: list[Unit] = []
    at = 0
    while at < len(text):
        if not (token := _TOKEN.match(text, at)):
            return None
        if token["word"]:
            found = _named(token["word"])
        elif token["thousands"]:
            found = [Unit(1e3)]
        elif token["number"]:
            found = [Unit(float(re.sub("[ ,]", "", token["number"])))]
        elif (token["exponent"] or "").startswith("10"):
            # People write 10E6 for a million, and computers read ten million.
            return None
        else:
            found = [Unit(float("1e" + (token["power"] or token["exponent"].lstrip("1")[1:])))]
        if not found:
            return None
        factors += [Unit().times(factor, -1 if token["inverse"] else 1) for factor in found]
        at = token.end()
    return factors


def _named(word: str) -> list[Unit]:
    """The unit that a word names, after its prefix if it has one. Empty for an unknown word."""
    if (unit := _WORDS.get(word.casefold())) is not None:
        return [unit]
    unit = _WORDS.get(word[1:].casefold())
    if word[0] in "kKM" and unit and (unit.currency or unit == Unit(1, 1)):
        return [Unit(1e6 if word[0] == "M" else 1e3), unit]
    return []
