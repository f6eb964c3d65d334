"""Read columns of numbers, and of amounts of time such as 3.5 under "opened (days)"."""

import re
from collections.abc import Callable
from contextlib import suppress

from ...networks.errors import InputError
from ..measures import Measures
from .cells import Cells
from .clock_times import plain_cell
from .dates import ALL_ZEROS

_AMOUNT = re.compile(r"[-+]?(\d*|\d{1,3}([ ’',.]\d{3})+)([.,]\d+)?(?<=\d)(e[-+]?\d+)?( ?[^\W\d]+)?")
"""A number in any locale, with one word after it or none: "3.5", "1 234,5", "2e3" or "90 min"."""
_PACKED_DATE = re.compile(r"(19|20)\d\d[01]\d[0-3]\d(\d{4}(\d\d)?)?|99991231\d*")
"""A date with no separators, such as "20240131" or "202401311430", or the placeholder "99991231".
"""


def is_amount(cell: str) -> bool:
    """Whether `cell` is a number, with or without a unit, and is no date such as 20240131."""
    text = plain_cell(cell)
    return bool(_AMOUNT.fullmatch(text)) and not _PACKED_DATE.fullmatch(text)


def is_numeric(cells: Cells) -> bool:
    """Whether a column holds numbers. Zeros say nothing, as they also stand for "no date"."""
    first = next((cell for cell in cells.texts if cell and not ALL_ZEROS.fullmatch(cell)), None)
    if first is None:
        return any(float(cell) == 0 for cell in cells.distinct() if cell.isdecimal())
    return is_amount(first)


def has_bare_numbers(cells: Cells) -> bool:
    """Whether some cell has no unit of its own."""
    return any(cell[-1].isdigit() for cell in cells.distinct())


def time_unit(text: str) -> str:
    """The symbol of the unit of time that `text` spells, or "" for other text, such as "UTC"."""
    with suppress(InputError):
        return Measures(time_unit=text).time
    return ""


def read_numbers(cells: Cells) -> dict[str, float]:
    """The number in each text of a column that holds nothing else."""
    for cell in cells.distinct():
        if not _AMOUNT.fullmatch(plain_cell(cell)):
            cause = f"{cell!r} is no number, as others here are; write the whole column one way"
            raise cells.fault_at(cell, cause)
    return _read_each(cells, cells.number)


def read_hours(cells: Cells, unit: str) -> list[float | None]:
    """The amount of time in each cell, in hours. A bare number is in `unit`."""
    measures = Measures()
    hours = _read_each(cells, lambda cell: measures.figure("duration", cell, unit, cells.number))
    return [hours.get(cell) for cell in cells.texts]


def _read_each(cells: Cells, read: Callable[[str], float]) -> dict[str, float]:
    """The result of `read` for each distinct text. An error names the first cell with that text."""
    numbers = {}
    for cell in cells.distinct():
        try:
            numbers[cell] = read(cell)
        except InputError as error:
            raise cells.fault_at(cell, error) from None
    return numbers
