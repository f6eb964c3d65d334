"""The merged ranges, number formats, errors and uncalculated formulas of an .ods sheet."""

from itertools import product
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from .markup import NO_VALUE, Markup
from .number_formats import adds_meaning

_MOST_COLUMNS = 2**14
_NUMBER_STYLES = "number-style", "currency-style", "percentage-style", "text-style"


def ods_markup(archive: ZipFile, sheet: str, height: int) -> Markup:
    """`height` counts the rows that hold values. The last row may repeat a million times."""
    content = ElementTree.fromstring(archive.read("content.xml"))
    roots = [content]
    if "styles.xml" in archive.namelist():
        roots.insert(0, ElementTree.fromstring(archive.read("styles.xml")))
    codes = _format_codes(roots)
    table = next(each for each in content.iterfind(".//{*}table") if _said(each, "name") == sheet)
    column_styles: list[str] = []
    for column in table.iterfind(".//{*}table-column"):
        repeats = min(_count(column, "columns-repeated"), _MOST_COLUMNS - len(column_styles))
        column_styles += [_said(column, "default-cell-style-name")] * repeats
    column_styles += [""] * (_MOST_COLUMNS - len(column_styles))

    markup = Markup()
    top = 0
    for row in table.iterfind(".//{*}table-row"):
        below = top + _count(row, "rows-repeated")
        rows = range(top, min(below, max(height, top + 1)))
        left = 0
        for cell in row:
            right = min(left + _count(cell, "columns-repeated"), _MOST_COLUMNS)
            down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if down * across > 1:
                markup.merged.append(((top, left), (top + down - 1, left + across - 1)))
            if text := _stand_in(cell):
                markup.texts |= dict.fromkeys(product(rows, range(left, right)), text)
            elif _said(cell, "value-type"):
                style = _said(cell, "style-name") or _said(row, "default-cell-style-name")
                for column in range(left, right):
                    if code := codes.get(style or column_styles[column]) or _implied_code(cell):
                        markup.formats |= dict.fromkeys(product(rows, [column]), code)
            left = right
        top = below
    return markup


def _said(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith("}" + name)), "")


def _count(element: Element, name: str) -> int:
    return int(_said(element, f"number-{name}") or 1)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _stand_in(cell: Element) -> str:
    """The text of an error, or the mark of a formula with no value."""
    kinds = {value for key, value in cell.items() if key.endswith("}value-type")}
    if "error" in kinds:
        return "".join(cell.itertext())
    stored = (key for key in cell.attrib if key.endswith(("}value", "-value")))
    has_value = any(stored) or (len(cell) > 0 and kinds <= {"string"})
    return NO_VALUE if _said(cell, "formula") and not has_value else ""


def _implied_code(cell: Element) -> str:
    """A cell with no style may still say that it is a per cent or a sum of money."""
    if _said(cell, "value-type") == "percentage":
        return "0%"
    currency = _said(cell, "currency")
    return f'0 "{currency}"' if currency else ""


def _format_codes(roots: list[Element]) -> dict[str, str]:
    """The format of each cell style that adds meaning, in the codes of an .xlsx file."""
    elements = [element for root in roots for group in root for element in group]
    numbers = {_said(each, "name"): each for each in elements if _tag(each) in _NUMBER_STYLES}
    styles = {_said(each, "name"): each for each in elements if _tag(each) == "style"}
    codes: dict[str, str] = {}
    for name, style in styles.items():
        for _ in styles:  # bounded, as a damaged file may make a style its own parent
            parent = styles.get(_said(style, "parent-style-name"))
            if _said(style, "data-style-name") or parent is None:
                break
            style = parent
        number_style = numbers.get(_said(style, "data-style-name"))
        if number_style is not None and adds_meaning(code := _code(number_style, numbers)):
            codes[name] = code
    return codes


def _code(style: Element, styles: dict[str, Element]) -> str:
    """A style hands the values that meet a condition to another, and shows the rest itself."""
    sections: list[str] = []
    for rule in style.iterfind("{*}map"):
        if (other := styles.get(_said(rule, "apply-style-name"))) is not None:
            condition = _said(rule, "condition").removeprefix("value()").replace("!=", "<>")
            sections.append(f"[{condition}]{_section(other)}")
    return ";".join([*sections, _section(style)])


def _section(style: Element) -> str:
    code = ""
    for part in style:
        text = (part.text or "").replace('"', "")
        if _tag(part) in ("number", "scientific-number", "fraction"):
            factor = _said(part, "display-factor").partition(".")[0]
            code += "0" + "," * (len(factor) // 3)
            code += "".join(f'"{inner.text}"0' for inner in part if inner.text)
        elif _tag(part) == "text-content":
            code += "@"
        elif _tag(part) in ("text", "currency-symbol"):
            is_scaled = _tag(style) == "percentage-style"
            code += '"' + (text.replace("%", '"%"') if is_scaled else text) + '"'
    return code
