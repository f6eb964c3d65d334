"""Numbers as spreadsheets write them: 0,8 and 80%, 1.234,5 and 1,234.5."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal

from ..networks.errors import InputError

_PLAIN = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,4})?")
_GROUPED = re.compile(
    r"[-+]?[1-9]\d{0,2}(?P<group>[ .,'’])\d{3}((?P=group)\d{3})*(?P<rest>[.,]\d*)?"
)
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}")
_UNIT = re.compile(r"(?<=\d) ?[A-Za-z]+$")
_TIDY = str.maketrans("−\u00a0\u202f．，％", "-  .,%")
_DECORATION = " %$€£¥'"


def read_number(text: str, decimal_mark: Callable[[], str | None]) -> float:
    """`decimal_mark` is asked only about a number that could be read two ways, such as 1,234."""
    signed = text.translate(_TIDY).strip(" '")
    digits = signed.removesuffix("%").rstrip()
    if either := _EITHER.fullmatch(digits):
        whole, fraction = digits.split(either["mark"])
        if (mark := decimal_mark()) is None:
            raise InputError(
                f"{text!r} could have decimals or thousands; write {whole}{fraction} or {digits}0"
            )
        digits = digits if mark == either["mark"] else whole + fraction
    elif (grouped := _GROUPED.fullmatch(digits)) and grouped["group"] not in (
        grouped["rest"] or ""
    ):
        digits = digits.replace(grouped["group"], "")
    if not _PLAIN.fullmatch(digits):
        raise InputError(f"{text!r} is not a number; write one like 0.8, 0,8 or 80%")
    digits = digits.replace(",", ".")
    return float(Decimal(digits) / 100 if signed.endswith("%") else digits)


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that these cells use beyond doubt."""
    marks: set[str] = set()
    for cell in set(cells):
        digits = _UNIT.sub("", cell.translate(_TIDY)).strip(_DECORATION)
        if _EITHER.fullmatch(digits):
            continue
        if _PLAIN.fullmatch(digits):
            marks.update(mark for mark in ".," if mark in digits)
        elif (grouped := _GROUPED.fullmatch(digits)) and grouped["rest"]:
            marks.add(grouped["rest"][0])
    return marks
