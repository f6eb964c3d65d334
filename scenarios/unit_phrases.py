"""Find units among other words, as in the heading "Years between failures" or the title "In k€".

Only words that are units beyond doubt count. "Year 2024", "second floor" and "25 years" name none.
"""

import re

_PLURAL_TIMES = r"years|yrs?|months|mths|weeks|wks|days|hours|hrs?|minutes|mins|seconds|secs"
_SINGULAR_TIMES = r"year|annum|month|week|day|hour|minute|min|second|sec|kh|[hyd]"
_SCALE = r"(?:thousand|million|billion)s?|1(?:[ ,]?000)+|['’]000s?|10\^-?\d+|1e-?\d+"
_MONEY = r"[€$£¥]|(?-i:EUR|USD|GBP|CHF)|euros?|dollars|pounds"
_LENGTHS = r"km|kilomet(?:re|er)s|met(?:re|er)s|miles|feet|ft"
_COUNT = r"\d[\d.,]*|one|two|three|four|five|six|ten|twelve|twenty|few|many|several|recent|past"
_PHRASE = re.compile(
    rf"""
    # "per year", "%/1000 h"
    (?P<rate>(?:%\s*)?(?:\bper\s+|/\s*)(?:(?:{_SCALE})\s*)?(?:{_PLURAL_TIMES}|{_SINGULAR_TIMES}))
    (?!\w)
    |(?<!\w)(?:
        # "thousands of hours", "1000 EUR"
        (?P<scaled>(?:{_SCALE})\s*(?:of\s+)?(?:{_PLURAL_TIMES}|h|{_MONEY}))
        # "25 years" is an amount. It is matched in no group, so that its unit is passed over.
        |(?:{_COUNT})[\s-]*(?:{_PLURAL_TIMES}|{_MONEY}|{_LENGTHS}|%|percent)
        # "years", "km", "FIT", "k€", "$000", "x1000"
        |(?P<plain>{_PLURAL_TIMES}|{_LENGTHS}|(?-i:FITs?)|fpmh|%|per\s?cent|ppm
            |[km]?(?:{_MONEY})(?:\s?['’]?000s?)?|thousands|millions|['’]000s?|[x×]\s?(?:{_SCALE}))
        # A short symbol counts only after a lead, as in "in min" or "unit: h"...
        |(?:in\s+|unit\s*[:=]\s*)(?P<short>min|sec|kh|[hyd]|mi|m)(?![\w-])
        # ...or alone in brackets, as in "(h)".
        |(?P<bracketed>(?<=[(\[])(?:{_SINGULAR_TIMES}|(?-i:[as])|mi|m)(?=[)\]]))
    )(?!\w)""",
    re.IGNORECASE | re.VERBOSE,
)
"""A unit within a text. The named group that matched holds the unit."""
_FOR_A_LENGTH = re.compile(
    rf"(?i)(?:\bper\s+|/\s*)(?:\d+\s*)?(?:{_LENGTHS}|kilomet(?:re|er)|met(?:re|er)|mile|mi)\b"
)
"""A division by a length, as in "per km", "/100 km" or "per mile"."""


def units_within(text: str) -> list[str]:
    """The units that `text` names, as it spells them.

    >>> units_within("MTBF in thousands of hours, and rates per year, over 25 years")
    ['thousands of hours', 'per year']
    """
    return [found[found.lastgroup] for found in _PHRASE.finditer(text) if found.lastgroup]


def is_for_a_length(text: str) -> bool:
    """Whether `text` speaks of a figure for each length of line, as "FIT/km" does."""
    return _FOR_A_LENGTH.search(text) is not None
