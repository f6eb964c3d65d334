"""Columns that are not read, though their headings suggest that they hold a figure.

"Vendor MTBF" may or may not be the mtbf. That does not matter while a row has an mtbf of its own.
Where a default would stand in, the user is asked to name the column or to ignore it.
"""

import re
from collections.abc import Collection, Mapping
from typing import TypeAlias

from ..networks.errors import InputError
from .headings import spaced
from .measures import RATE_KEYS
from .unit_names import read_unit
from .unit_phrases import is_for_a_length, units_within

PassedOver: TypeAlias = Mapping[str, str]
"""For some keys of one entry, the heading of an unread column that may hold that figure."""

LIKE_A_FIGURE = re.compile(r"#.*|(?!\d+([-/.])\d+\1\d)\W*(\w{1,3} ?)?\d.*")
"""A number with any unit, or a formula. It is not a date, nor a sentence."""

_TIME = r"\b(time|duration|h|hrs?|hours|mins?|minutes|days)\b"
_MONEY = r"\b(cost|price|fee|charge)"
_OF_A_PART = r"\b(purchas|spare|part|replac|repair|capex|list|unit|price)"
_SIGNS = {
    "false_alarm": [r"\bfalse (alarm|positive)"],
    "miss": [r"\bmiss(ed|es)?\b|\bfalse negative"],
    "success": [r"\bsuccess"],
    "mttr": [
        rf"mttr|\b(mtrr?|mdt|ttr)\b|^(repair|restore)$|^(?=.*{_TIME}).*\b(repair|restor|fix|outage|down)"
    ],
    "mtbf": [
        r"mtbf|mttf|mtfb|mbtf|\b(afr|fits?|lambda|λ|life(time)?)\b|\b(fail|fault).*\b(rate|per)"
        r"|\b(mtb[a-z]{1,3}|mut|fpmh)\b|\bbetween (fail|fault|outage|removal)"
    ],
    "p": [r"\b(un)?(avail|reliab)|\bprob|\b(up|down)time\b|\bfail|^[pq]\b|^rate$"],
    "part_cost": [_MONEY, _OF_A_PART],
    "cost": [rf"{_MONEY}|^(?=.*\b(test|check)).*(\b(eur|usd|gbp)\b|[€$£])"],
    "duration": [rf"\bduration|^(?=.*{_TIME}).*\b(test|check|diagnos)"],
    "length": [r"length|\blen\b|\bdist|\b(kms?|kilomet\w+|miles?|mileage|met(re|er)s|weight)\b"],
}
"""A heading suggests the first key of which it shows every sign."""
_NO_FIGURE = re.compile(
    r"\b(cent(re|er)|code|id|no|nr|number|ref|date|last|source|type|class|category|mode|zone|note"
    r"|comment|ospf|igp|isis|routing|metric|wavelength|district|prefix|queue|kg|probe|problem)s?\b"
)
_CHANCE_KEYS = "p", "q", "mtbf", *RATE_KEYS
_ZERO_OR_ONE_UNLESS_GIVEN = "false_alarm", "miss", "success"
_MEANINGS = {
    "p": "the chance of working",
    "q": "the chance of having failed",
    "mtbf": "the mean time between failures",
    "failure_rate": "a number of failures in a unit of time",
    "fit": "failures in 10⁹ hours",
    "afr": "the share that fails in a year",
}
_SURE_SIGNS = {
    "fit": r"\bfits?\b",
    "afr": r"\bafr\b",
    "mtbf": r"mtb|mttf|mtfb|mbtf|\b(mut|life(time)?|between)\b",
    "failure_rate": r"\b(lambda|λ|fpmh)\b|\b(fail|fault).*\brate",
    "q": r"\bun(avail|reliab)|^q\b|^(?=.*\b(p|prob\w*|chance)\b).*\b(fail|down|outage)",
    "p": r"\b(avail|reliab)",
}
"""Which of the ways to state a chance a heading uses, by the first sign that it shows."""


def suggested_key(heading: str, keys: Collection[str]) -> str | None:
    """The one of `keys` whose figure a column with this heading may hold."""
    text = _plain(heading)
    if _NO_FIGURE.search(text):
        return None
    shown = (key for key, signs in _SIGNS.items() if all(re.search(x, text) for x in signs))
    return next((key for key in shown if key in keys), None)


def refuse_stand_ins(passed_over: PassedOver, own: Collection[str], usual: Collection[str]) -> None:
    """Refuse an entry that would take a figure from its defaults, though a column may hold it.

    `own` are the keys that the entry states, and `usual` those that have defaults.
    """
    for key, heading in passed_over.items():
        alike = _CHANCE_KEYS if key in _CHANCE_KEYS else (key,)
        has_default = key in _ZERO_OR_ONE_UNLESS_GIVEN or any(each in usual for each in alike)
        if has_default and not any(each in own for each in alike):
            raise InputError(_refusal(key, heading))


def _refusal(key: str, heading: str) -> str:
    keys = _chance_keys(heading) if key in _CHANCE_KEYS else [key]
    cause = (
        f"{heading!r} may hold its {' or '.join(keys)}, but is not read, "
        "so a default would stand in"
    )
    ignore = f'--column "ignore={heading}"'
    if key != "length" and is_for_a_length(heading.replace("_", " ")):
        return (
            f"{cause}; it is a figure for a length of line, so give it under [per_km] and add "
            f"{ignore}, or give each link's whole figure in its place"
        )
    choices = [
        f'--column "{each}={heading}"'
        + (f" if it is {_MEANINGS[each]}" if each in _MEANINGS else "")
        for each in keys
    ]
    return f"{cause}; add {', '.join(choices)}, or {ignore}, or say the same under [columns]"


def _chance_keys(heading: str) -> list[str]:
    """The keys that a heading could mean, among those that say how likely a failure is."""
    text = _plain(heading)
    units = [read_unit(unit) for unit in units_within(text)]
    powers = {unit.time for unit in units if unit}
    sure = [key for key, sign in _SURE_SIGNS.items() if re.search(sign, text)]
    if -1 in powers:
        return ["failure_rate"]
    if 1 in powers:
        return ["mtbf"]
    if sure:
        return sure[:1]
    return ["failure_rate", "q"] if re.search(r"\b(fail|fault|rate)", text) else ["p", "q"]


def _plain(heading: str) -> str:
    return re.sub(r"[\s_.-]+", " ", spaced(heading).casefold())
