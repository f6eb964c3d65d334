"""Guard against lookalikes: unread columns whose headings suggest that they hold a figure.

"Vendor MTBF" may or may not be the mtbf. That does not matter while a row has an mtbf of its own.
Where a default would stand in, the user is asked to name the column or to ignore it.
"""

import re
from collections.abc import Collection, Mapping
from typing import TypeAlias

from ..networks.errors import InputError
from .heading_words import plain_words, split_camel_case
from .measures import RATE_KEYS
from .unit_names import read_unit
from .unit_phrases import is_for_a_length, units_within

PassedOver: TypeAlias = Mapping[str, str]
"""For some keys of one entry, the heading of an unread column that may hold that figure."""

LIKE_A_FIGURE = re.compile(r"#.*|(?!\d+([-/.])\d+\1\d)\W*(\w{1,3} ?)?\d.*")
"""A number with any unit, as "12 y" or "EUR 5", or a formula's error, as "#REF!".

A date such as "2024-01-05" does not match, nor does a sentence with a number in it.
"""

_TIME = r"\b(time|duration|h|hrs?|hours|mins?|minutes|days)\b"
_MONEY = r"\b(cost|price|fee|charge)"
_OF_A_PART = r"\b(purchas|spare|part|replac|repair|capex|list|unit|price)"
_SIGNS = {
    "false_alarm": [r"\bfalse (alarm|positive)"],
    "miss": [r"\bmiss(ed|es)?\b|\bfalse negative"],
    "success": [r"\bsuccess"],
    # "Vendor MTTR", the slip "MTRR", "Repair" alone, or "Outage hours"
    "mttr": [
        rf"mttr|\b(mtrr?|mdt|ttr)\b|^(repair|restore)$|^(?=.*{_TIME}).*\b(repair|restor|fix|outage|down)"
    ],
    # "Vendor MTBF", the slip "MBTF", "Design life", "Faults per year" or "Years between outages"
    "mtbf": [
        r"mtbf|mttf|mtfb|mbtf|\b(afr|fits?|lambda|λ|life(time)?)\b|\b(fail|fault).*\b(rate|per)"
        r"|\b(mtb[a-z]{1,3}|mut|fpmh)\b|\bbetween (fail|fault|outage|removal)"
    ],
    # "Target availability", "Prob", "Uptime" or "P est"
    "p": [r"\b(un)?(avail|reliab)|\bprob|\b(up|down)time\b|\bfail|^[pq]\b|^rate$"],
    # "Purchase cost"
    "part_cost": [_MONEY, _OF_A_PART],
    # "Labour charge" or "Test EUR"
    "cost": [rf"{_MONEY}|^(?=.*\b(test|check)).*(\b(eur|usd|gbp)\b|[€$£])"],
    # "Typical duration" or "Minutes to diagnose"
    "duration": [rf"\bduration|^(?=.*{_TIME}).*\b(test|check|diagnos)"],
    # "Duct length", "Road miles", or the "weight" of an edge in a graph file
    "length": [r"length|\blen\b|\bdist|\b(kms?|kilomet\w+|miles?|mileage|met(re|er)s|weight)\b"],
}
"""The patterns that suggest each key. A heading suggests the first key whose patterns all match."""
_SIGN_OF_NO_FIGURE = re.compile(
    r"\b(cent(re|er)|code|id|no|nr|number|ref|date|last|source|type|class|category|mode|zone|note"
    r"|comment|ospf|igp|isis|routing|metric|wavelength|district|prefix|queue|kg|probe|problem)s?\b"
)
"""A word that clears a heading of suspicion, as in "Cost centre", "Failure mode" or "Weight kg"."""
_CHANCE_KEYS = "p", "q", "mtbf", *RATE_KEYS
_ZERO_OR_ONE_UNLESS_GIVEN = "false_alarm", "miss", "success"
"""The keys that have a default even if the scenario gives none."""
_MEANINGS = {
    "p": "the chance of working",
    "q": "the chance of having failed",
    "mtbf": "the mean time between failures",
    "failure_rate": "a number of failures in a unit of time",
    "fit": "failures in 10⁹ hours",
    "afr": "the share that fails in a year",
}
_SIGNS_OF_CHANCES = {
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
    text = _words_without_dots(heading)
    if _SIGN_OF_NO_FIGURE.search(text):
        return None
    for key, signs in _SIGNS.items():
        if key in keys and all(re.search(sign, text) for sign in signs):
            return key
    return None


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
    """The message for a column that may hold `key`, with each option that settles the doubt."""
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
    choices: list[str] = []
    for each in keys:
        condition = f" if it is {_MEANINGS[each]}" if each in _MEANINGS else ""
        choices.append(f'--column "{each}={heading}"{condition}')
    return f"{cause}; add {', '.join(choices)}, or {ignore}, or say the same under [columns]"


def _chance_keys(heading: str) -> list[str]:
    """The keys that a heading could mean, among those that say how likely a failure is."""
    text = _words_without_dots(heading)
    units = [read_unit(unit) for unit in units_within(text)]
    powers_of_time = {unit.time for unit in units if unit}
    sure = [key for key, sign in _SIGNS_OF_CHANCES.items() if re.search(sign, text)]
    if -1 in powers_of_time:  # a unit such as "per year"
        return ["failure_rate"]
    if 1 in powers_of_time:  # a unit such as "years"
        return ["mtbf"]
    if sure:
        return sure[:1]
    return ["failure_rate", "q"] if re.search(r"\b(fail|fault|rate)", text) else ["p", "q"]


def _words_without_dots(heading: str) -> str:
    return plain_words(split_camel_case(heading), also_between=".")
