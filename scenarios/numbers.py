"""Read numbers as spreadsheets write them in any locale: 0,8 and 80%, 1.234,5 and 1,234.5.

A point and a comma may each be a decimal mark or separate thousands. Only a number such as 1,234
can be read both ways, and the other numbers of its table then decide.
"""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal

from ..networks.errors import InputError

_PLAIN = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,4})?")
"""A number without groups of thousands: "12", "0,8", ".5" or "1e-9"."""
_GROUPED = re.compile(
    r"[-+]?[1-9]\d{0,2}(?P<group>[ .,'’])\d{3}((?P=group)\d{3})*(?P<rest>[.,]\d*)?"
)
"""A number with groups of thousands: "1 234", "1'234'567" or "1.234,5", whose `rest` is ",5"."""
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}")
"""A number whose one mark may be decimal or may separate thousands: "1,234" or "12.500"."""
_TRAILING_UNIT = re.compile(r"(?<=\d) ?[A-Za-z]+$")
"""The " min" of "1,5 min"."""
_TO_ASCII = str.maketrans("−\u00a0\u202f．，％", "-  .,%")
_DECORATION = " %$€£¥'"


def read_number(text: str, decimal_mark: Callable[[], str | None]) -> float:
    """The value of `text`, which may end in a per cent sign.

    `decimal_mark` is called only for a number that could be read two ways, such as 1,234. It gives
    "." or ",", or None to have the number refused.
    """
    tidied = text.translate(_TO_ASCII).strip(" '")
    digits = tidied.removesuffix("%").rstrip()
    if ambiguous := _AMBIGUOUS.fullmatch(digits):
        whole, fraction = digits.split(ambiguous["mark"])
        mark = decimal_mark()
        if mark is None:
            raise InputError(
                f"{text!r} could have decimals or thousands; write {whole}{fraction} or {digits}0"
            )
        if mark != ambiguous["mark"]:
            digits = whole + fraction
    elif grouped := _GROUPED.fullmatch(digits):
        # One mark cannot be both a separator and a decimal mark: "1.234.5" is refused below.
        decimals = grouped["rest"] or ""
        if grouped["group"] not in decimals:
            digits = digits.replace(grouped["group"], "")
    if not _PLAIN.fullmatch(digits):
        raise InputError(f"{text!r} is not a number; write one like 0.8, 0,8 or 80%")
    digits = digits.replace(",", ".")
    # Dividing in decimal makes 99.9% the very float that 0.999 is.
    return float(Decimal(digits) / 100 if tidied.endswith("%") else digits)


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that these cells use beyond doubt."""
    marks: set[str] = set()
    for cell in set(cells):
        digits = _TRAILING_UNIT.sub("", cell.translate(_TO_ASCII)).strip(_DECORATION)
        if _AMBIGUOUS.fullmatch(digits):
            continue
        if _PLAIN.fullmatch(digits):
            marks.update(mark for mark in ".," if mark in digits)
            continue
        grouped = _GROUPED.fullmatch(digits)
        if grouped and grouped["rest"]:
            marks.add(grouped["rest"][0])
    return marks
