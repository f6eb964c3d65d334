"""The sheets of a workbook, with each cell as its user sees it."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, timedelta
from math import isnan
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from ...networks.errors import InputError, LimitError
from ..files import MAX_FILE_BYTES, read_bytes
from ..names import Spellings
from .markup import Markup
from .number_formats import plain_digits, shown_number, shown_text
from .ods import ods_markup
from .xls import xls_markup
from .xlsx import xlsx_markup

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_CELLS = 50_000_000
_MOST_UNPACKED_BYTES = 10 * MAX_FILE_BYTES

_WITH_SHEET = re.compile(
    rf"(.*(?:{'|'.join(map(re.escape, WORKBOOK_SUFFIXES))})):([^:/\\]+)", re.IGNORECASE
)
"""The path of a workbook and the name of a sheet, as in "plant.xlsx:Parts"."""


def without_sheet(path: Path) -> tuple[Path, str | None]:
    """Split "plant.xlsx:Parts", which names one sheet of a workbook."""
    found = _WITH_SHEET.fullmatch(str(path))
    return (Path(found[1]), found[2]) if found else (path, None)


def read_sheets(path: Path) -> Iterator[tuple[None, str, Iterator[list[str]]]]:
    """The rows of each sheet, or of the one that `path` names. A merged cell fills its range.

    Each sheet comes as None, its name and its rows. The None stands where a CSV file has its
    separator, so that `table.py` can treat both alike.
    """
    from python_calamine import CalamineError, CalamineWorkbook

    file, wanted = without_sheet(path)
    data = read_bytes(file)
    try:
        archive = _archive(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = workbook.sheet_names
        if wanted:
            names = [Spellings(names).known(wanted, "sheet")]
        for name in names:
            lines, markup = _sheet(workbook, archive, data, name)
            _mark_up(lines, markup)
            yield None, name, ([as_text(cell) for cell in line] for line in lines)
    except InputError:
        raise
    except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, KeyError, ValueError) as e:
        raise InputError(f"it is not a workbook ({e}); save it again as .xlsx") from None


def _archive(data: bytes) -> zipfile.ZipFile | None:
    """The zip archive of an .xlsx or .ods file. None for .xls, though that may embed a zip."""
    if not data.startswith(b"PK"):
        return None
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED_BYTES:
        raise LimitError("it unpacks to over the limit of 1 GB; save the table as CSV")
    return archive


def _sheet(
    workbook: Any, archive: zipfile.ZipFile | None, data: bytes, name: str
) -> tuple[list[list[Any]], Markup]:
    """The stored values of one sheet, as a full rectangle, and its markup."""
    is_open_document = archive is not None and "content.xml" in archive.namelist()
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=not is_open_document)
    _check_size(name, sheet.total_height, sheet.total_width)
    lines = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    if archive is not None and is_open_document:
        markup = ods_markup(archive, name, len(lines))
    else:
        markup = xls_markup(data, name) if archive is None else xlsx_markup(archive, name)
        markup.merged = sheet.merged_cell_ranges or []
    # A formula with no value may lie beyond the last cell that has one.
    height = max([len(lines), *(row + 1 for row, _ in markup.texts)])
    width = max([0, *map(len, lines), *(column + 1 for _, column in markup.texts)])
    _check_size(name, height, width)
    lines += [[] for _ in range(height - len(lines))]
    for line in lines:
        line += [""] * (width - len(line))
    return lines, markup


def _check_size(sheet: str, height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        raise LimitError(f"the sheet {sheet!r} is over the limit of {MAX_CELLS:,} cells")


def _mark_up(lines: list[list[Any]], markup: Markup) -> None:
    """Change the stored values in `lines` into what the user sees, in place."""
    for (row, column), code in markup.formats.items():
        if row < len(lines) and column < len(lines[row]):
            value = lines[row][column]
            if type(value) in (int, float):
                lines[row][column] = shown_number(value, code)
            elif isinstance(value, str):
                lines[row][column] = shown_text(value, code)
    for (row, column), text in markup.texts.items():
        lines[row][column] = text
    for (top, left), (bottom, right) in markup.merged:
        if top < len(lines) and left < len(lines[top]):
            for line in lines[top : bottom + 1]:
                line[left : right + 1] = [lines[top][left]] * len(line[left : right + 1])


def as_text(cell: Any) -> str:
    """The text of a cell of a workbook or a data frame. Dates are in the order of ISO 8601.

    Each way to mark a missing value (None, NaN, and pandas's NA and NaT) gives "".
    """
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return "" if isnan(cell) else plain_digits(cell)
    if isinstance(cell, date):
        return str(cell).removeprefix("NaT")
    if isinstance(cell, timedelta):
        return f"{cell.total_seconds():.15g} s"
    if isinstance(cell, list | tuple):
        return "; ".join(f'"{name}"' for name in cell)
    text = str(getattr(cell, "value", cell))  # an error cell holds its text, such as #N/A
    return "" if cell is None or str(cell) in ("<NA>", "NaT") else text
