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

PassedOver: TypeAlias = Mapping[str, str]
"""For some keys of one entry, the heading of an unread column that may hold that figure."""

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


def suggested_key(heading: str, keys: Collection[str]) -> str | None:
    """The one of `keys` whose figure a column with this heading may hold."""
    text = re.sub(r"[\s_.-]+", " ", spaced(heading).casefold())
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
            raise InputError(
                f"{heading!r} may hold its {key}, but is not read, so a default would stand in; "
                f'add --column "{key}={heading}" or --column "ignore={heading}", or say the same '
                "under [columns]"
            )
