"""Units among other words, as in the heading "Years between failures" or the title "In k€".

Only words that are units beyond doubt count. "Year 2024", "second floor" and "25 years" name none.
"""

import re

_TIMES = r"years|yrs?|months|mths|weeks|wks|days|hours|hrs?|minutes|mins|seconds|secs"
_ONE_TIME = r"year|annum|month|week|day|hour|minute|min|second|sec|kh|[hyd]"
_SCALE = r"(?:thousand|million|billion)s?|1(?:[ ,]?000)+|['’]000s?|10\^-?\d+|1e-?\d+"
_MONEY = r"[€$£¥]|(?-i:EUR|USD|GBP|CHF)|euros?|dollars|pounds"
_LENGTHS = r"km|kilomet(?:re|er)s|met(?:re|er)s|miles|feet|ft"
_COUNT = r"\d[\d.,]*|one|two|three|four|five|six|ten|twelve|twenty|few|many|several|recent|past"
_PHRASE = re.compile(
    rf"""(?P<rate>(?:%\s*)?(?:\bper\s+|/\s*)(?:(?:{_SCALE})\s*)?(?:{_TIMES}|{_ONE_TIME}))(?!\w)
    |(?<!\w)(?:
        (?P<scaled>(?:{_SCALE})\s*(?:of\s+)?(?:{_TIMES}|h|{_MONEY}))
        |(?:{_COUNT})[\s-]*(?:{_TIMES}|{_MONEY}|{_LENGTHS}|%|percent)
        |(?P<plain>{_TIMES}|{_LENGTHS}|(?-i:FITs?)|fpmh|%|per\s?cent|ppm
            |[km]?(?:{_MONEY})(?:\s?['’]?000s?)?|thousands|millions|['’]000s?|[x×]\s?(?:{_SCALE}))
        |(?:in\s+|unit\s*[:=]\s*)(?P<short>min|sec|kh|[hyd]|mi|m)(?![\w-])
        |(?P<bracketed>(?<=[(\[])(?:{_ONE_TIME}|(?-i:[as])|mi|m)(?=[)\]]))
    )(?!\w)""",
    re.IGNORECASE | re.VERBOSE,
)
_FOR_A_LENGTH = re.compile(
    rf"(?i)(?:\bper\s+|/\s*)(?:\d+\s*)?(?:{_LENGTHS}|kilomet(?:re|er)|met(?:re|er)|mile|mi)\b"
)


def units_within(text: str) -> list[str]:
    """The units that `text` names, as it spells them.

    >>> units_within("MTBF in thousands of hours, and rates per year, over 25 years")
    ['thousands of hours', 'per year']
    """
    return [found[found.lastgroup] for found in _PHRASE.finditer(text) if found.lastgroup]


def is_for_a_length(text: str) -> bool:
    """Whether `text` speaks of a figure for each length of line, as "FIT/km" does."""
    return _FOR_A_LENGTH.search(text) is not None
