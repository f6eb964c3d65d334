"""Read the number formats and the uncalculated formulas of an .xlsx sheet (ECMA-376, part 1).

The file is a zip archive of XML parts, which refer to each other through lists of relations.
"""

import io
import posixpath
import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from .markup import NO_VALUE, Address, Markup
from .number_formats import adds_meaning

_BUILT_IN = {"9": "0%", "10": "0%", **dict.fromkeys(("5", "6", "7", "8", "42", "44"), '"$"0')}
"""The formats that add meaning, of those that a file may use without spelling them out."""
_FORMULA_TAG = re.compile(rb"<(\w+:)?f[ >/]")
"""The start of a formula's element: "<f>", "<f t=...", or "<x:f>" with a prefix."""


def xlsx_markup(archive: ZipFile, sheet: str) -> Markup:
    """The markup of the sheet with that name, apart from its merged ranges."""
    book_path = _related(archive, "")["officeDocument"]
    book = ElementTree.fromstring(archive.read(book_path))
    parts = _related(archive, book_path)
    entry = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
    part = next(value for key, value in entry.items() if key.endswith("}id"))
    data = archive.read(parts[part])
    codes = _format_codes(archive.read(parts["styles"])) if "styles" in parts else {}
    markup = Markup()
    if not codes and not _FORMULA_TAG.search(data):
        return markup  # which spares a large plain sheet a second parse
    settings = book.iterfind("{*}calcPr")
    is_uncalculated = any(each.get("fullCalcOnLoad") in ("1", "true") for each in settings)
    for address, cell in _cells(data):
        if code := codes.get(cell.get("s", "0")):
            markup.formats[address] = code
        if _lacks_value(cell, is_uncalculated):
            markup.texts[address] = NO_VALUE
    return markup


def _related(archive: ZipFile, path: str) -> dict[str, str]:
    """The paths of the parts that the part at `path` refers to, by their id and by their kind."""
    folder, name = posixpath.split(path)
    listing = archive.read(posixpath.join(folder, "_rels", f"{name}.rels"))
    stored = {member.casefold(): member for member in archive.namelist()}
    paths: dict[str, str] = {}
    for relation in ElementTree.fromstring(listing):
        target = posixpath.normpath(posixpath.join(folder, relation.get("Target", "")))
        if member := stored.get(target.lstrip("/").casefold()):
            paths[relation.get("Id", "")] = member
            paths[posixpath.basename(relation.get("Type", ""))] = member
    return paths


def _format_codes(styles: bytes) -> dict[str, str]:
    """The code of each cell style whose format adds meaning, by the style's number."""
    root = ElementTree.fromstring(styles)
    codes = dict(_BUILT_IN)
    for each in root.iterfind("{*}numFmts/{*}numFmt"):
        codes[each.get("numFmtId", "")] = each.get("formatCode") or "General"
    used = (codes.get(style.get("numFmtId", "")) for style in root.iterfind("{*}cellXfs/{*}xf"))
    return {str(style): code for style, code in enumerate(used) if code and adds_meaning(code)}


def _cells(sheet: bytes) -> Iterator[tuple[Address, Element]]:
    """Each cell with its address. A row or a cell that gives no place follows the one before."""
    row = 0
    for _, element in ElementTree.iterparse(io.BytesIO(sheet)):
        if element.tag.endswith("}row"):
            row = int(element.get("r", row + 1))
            column = 0
            for cell in element:
                letters = cell.get("r", "").rstrip("0123456789")
                column = _column_number(letters) if letters else column + 1
                yield (row - 1, column - 1), cell
            element.clear()


def _column_number(letters: str) -> int:
    """The number of a column from its letters: A is 1, and AA is 27."""
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


def _lacks_value(cell: Element, is_uncalculated: bool) -> bool:
    """Whether `cell` has a formula whose value is not stored.

    Programs that write formulas without working them out store nothing. Or they store 0, and ask
    for a full calculation on loading, which `is_uncalculated` says. The cell's children are <f> for
    a formula, <v> for a value and <is> for text.
    """
    texts = {child.tag.rpartition("}")[2]: child.text or "" for child in cell}
    if "f" not in texts or "is" in texts:
        return False
    if is_uncalculated:
        return texts.get("v", "") in ("", "0")
    is_empty_text = cell.get("t") == "str" and "v" in texts
    return not texts.get("v") and not is_empty_text
