"""Apply a spreadsheet's number format, which may add a unit, a currency, a per cent or a scale.

The codes are those of ECMA-376, part 1, §18.8.31. A code has up to four sections, for positive
numbers, negative numbers, zero and text. Rounding is left out: the stored digits all count.
"""

import operator
import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

ODD_FORMAT = "#FORMAT!"
"""Stands for a cell whose format shows another number than the one that it stores."""

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|e[-+]|.', re.IGNORECASE | re.DOTALL)
"""One piece of a code: "text" in quotes, a bracket such as [Red], an escape, or one symbol."""
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) ?(-?\d+(?:\.\d*)?)\]")
"""The condition under which a section applies, such as "[>=1000]"."""
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "<>": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_PLACEHOLDERS = "0", "#", "?", "general", "@"
_WITHIN_A_NUMBER = *_PLACEHOLDERS, ".", ",", "e+", "e-"
_FRACTION = re.compile(r"(?<=[?#0])/[?#\d]+")
"""The denominator in a format for fractions: the "/??" of "# ??/??"."""
_SCALE_NAMES = {
    1: re.compile(r"[kK](?![a-z]{2})(?![mr])|[Tt]housand"),  # "k€" or "kh", but not "km" or "kr"
    2: re.compile(r"M(?![a-z]{2})|[Mm]io|[Mm]illion"),  # "M€", but not "Months"
    3: re.compile(r"[Bb]illion"),
}
"""For each power of 1,000, the words that tell a reader that the number is divided by it."""
_DATE_OR_TIME = re.compile(r"[ymdhs]|\[(h+|m+|s+)\]")
"""A token that shows part of a date or a time, such as "d" or the elapsed hours "[hh]"."""


class FormatSection(NamedTuple):
    """One section of a format code, as far as it changes what a number means."""

    before: str = ""
    """The text before the number, such as "€"."""
    after: str = ""
    """The text after the number, such as " years"."""
    has_number: bool = True
    """False if the section shows only text, which is then in `before`."""
    percents: int = 0
    """Each per cent sign outside quotes multiplies the number shown by 100."""
    thousands: int = 0
    """Each comma after the last digit divides the number shown by 1,000."""
    is_broken_up: bool = False
    """Whether text stands between its digits, as in 000-0000."""
    condition: tuple[str, float] | None = None
    """The comparison that a value must meet for this section, such as (">=", 1000)."""

    def shown(self, value: float) -> str:
        """`value` as this section shows it, unrounded. `ODD_FORMAT` if that would mislead."""
        words = f"{self.before} {self.after}"
        if not self.has_number:
            # Accountants show a zero as a dash, which would be read as no figure at all.
            return words.strip() if any(map(str.isalpha, words)) else plain_digits(value)
        scale_name = _SCALE_NAMES.get(self.thousands)
        hides_scale = self.thousands and not (scale_name and scale_name.search(words))
        adds_digits = self.after[:1].isdigit() or self.before[-1:].isdigit()
        if self.is_broken_up or hides_scale or adds_digits or self.percents > 1:
            return ODD_FORMAT
        scaled = Decimal(repr(value)).scaleb(2 * self.percents - 3 * self.thousands)
        return f"{self.before}{plain_digits(float(scaled))}{self.after}".strip()


def plain_digits(value: float) -> str:
    """All the digits of `value`, without the ".0" of a whole number."""
    return repr(float(value)).removesuffix(".0")


def shown_number(value: float, code: str) -> str:
    """`value` with all that its format adds to it.

    >>> shown_number(10, '0.0 "years"'), shown_number(0.005, "0%"), shown_number(5, "[$€-407]0")
    ('10 years', '0.5%', '€5')
    """
    sections = [section for section, _ in _sections(code)[:3]]
    if any(section.condition for section in sections):
        for section in sections:
            sign, bound = section.condition or ("=", value)  # with no condition, it applies
            if _COMPARISONS[sign](value, bound):
                return section.shown(value)
        return plain_digits(value)
    if value < 0 and len(sections) > 1:
        # This section writes the sign itself, as a minus or as brackets.
        negative = sections[1]
        before, after = (text.strip("()-−") for text in (negative.before, negative.after))
        return negative._replace(before=before, after=after).shown(value)
    return sections[2 if value == 0 and len(sections) > 2 else 0].shown(value)


def shown_text(text: str, code: str) -> str:
    """`text` with the words that the format's section for text puts around it."""
    section, is_for_text = _sections(code)[-1]
    return f"{section.before}{text}{section.after}" if is_for_text and text else text


def adds_meaning(code: str) -> bool:
    """Whether the format does more than round and group the digits, or show a date or a time."""
    bare = [token.casefold() for token in _TOKEN.findall(code)]
    if any(_DATE_OR_TIME.fullmatch(token) for token in bare):
        return False
    return any(section != FormatSection() for section, _ in _sections(code))


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[tuple[FormatSection, bool]]:
    """Each section, and whether it is the one for text."""
    groups: list[list[str]] = [[]]
    for token in _TOKEN.findall(_FRACTION.sub("", code)):
        if token == ";":
            groups.append([])
        else:
            groups[-1].append(token)
    return [(_section(tokens), "@" in tokens) for tokens in groups]


def _section(tokens: list[str]) -> FormatSection:
    """The section that `tokens` spell: text, then the number at `start:end`, and then more text."""
    conditions = [found for found in map(_CONDITION.fullmatch, tokens) if found]
    condition = (conditions[0][1], float(conditions[0][2])) if conditions else None
    digits = [at for at, token in enumerate(tokens) if token.casefold() in _PLACEHOLDERS]
    if not digits:
        return FormatSection(_literal(tokens), has_number=False, condition=condition)
    start, end = digits[0], digits[-1] + 1
    while start and tokens[start - 1] == ".":
        start -= 1
    thousands = 0
    while end < len(tokens) and tokens[end] in (",", "."):
        thousands += tokens[end] == ","
        end += 1
    point = tokens.index(".") if "." in tokens[start:end] else 0
    if point and point < digits[-1] and tokens[point - 1] == ",":  # as in 0,.0
        whole_part = "".join(tokens[:point])
        thousands += len(whole_part) - len(whole_part.rstrip(","))
    inner = [token for token in tokens[start:end] if token.casefold() not in _WITHIN_A_NUMBER]
    return FormatSection(
        before=_literal(tokens[:start]).lstrip(),
        after=_literal(tokens[end:]).rstrip(),
        percents=tokens.count("%"),
        thousands=thousands,
        is_broken_up=bool(_literal(inner).strip(" \u00a0,'’")),
        condition=condition,
    )


def _literal(tokens: list[str]) -> str:
    """The text that `tokens` show, without colours, locales and padding."""
    text = ""
    for token in tokens:
        if token.startswith("[$"):  # a currency and a locale, as in [$€-407]
            text += token[2:-1].partition("-")[0]
        elif token[0] == '"':
            text += token[1:].removesuffix('"')
        elif token[0] == "\\":
            text += token[1:]
        elif token[0] not in "[_*":
            text += token
    return text
