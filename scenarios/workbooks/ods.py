"""Read the merged ranges, number formats, errors and uncalculated formulas of an .ods sheet.

OpenDocument writes a run of equal rows or cells once, with a count of repeats. Its number styles
are XML, and are translated here into the format codes of .xlsx.
"""

from itertools import product
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from .markup import NO_VALUE, Markup
from .number_formats import adds_meaning

_MOST_COLUMNS = 2**14
_NUMBER_STYLES = "number-style", "currency-style", "percentage-style", "text-style"


def ods_markup(archive: ZipFile, sheet: str, height: int) -> Markup:
    """The markup of the sheet with that name.

    `height` counts the rows that hold values. The last row may repeat a million times, and its
    repeats below that height are left out.
    """
    content = ElementTree.fromstring(archive.read("content.xml"))
    roots = [content]
    if "styles.xml" in archive.namelist():
        roots.insert(0, ElementTree.fromstring(archive.read("styles.xml")))
    codes = _format_codes(roots)
    tables = content.iterfind(".//{*}table")
    table = next(each for each in tables if _attribute(each, "name") == sheet)
    column_styles = _column_styles(table)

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
            if text := _replacement_text(cell):
                markup.texts |= dict.fromkeys(product(rows, range(left, right)), text)
            elif _attribute(cell, "value-type"):
                style = _attribute(cell, "style-name") or _attribute(row, "default-cell-style-name")
                for column in range(left, right):
                    code = codes.get(style or column_styles[column]) or _implied_code(cell)
                    if code:
                        markup.formats |= dict.fromkeys(product(rows, [column]), code)
            left = right
        top = below
    return markup


def _column_styles(table: Element) -> list[str]:
    """The name of the default cell style of each possible column, or "" if it has none."""
    styles: list[str] = []
    for column in table.iterfind(".//{*}table-column"):
        repeats = min(_count(column, "columns-repeated"), _MOST_COLUMNS - len(styles))
        styles += [_attribute(column, "default-cell-style-name")] * repeats
    return styles + [""] * (_MOST_COLUMNS - len(styles))


def _attribute(element: Element, name: str) -> str:
    """The value of the attribute `name` in any namespace, or "" if there is none."""
    return next((value for key, value in element.items() if key.endswith("}" + name)), "")


def _count(element: Element, name: str) -> int:
    return int(_attribute(element, f"number-{name}") or 1)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _replacement_text(cell: Element) -> str:
    """The text of an error, or the mark of a formula with no value."""
    kinds = {value for key, value in cell.items() if key.endswith("}value-type")}
    if "error" in kinds:
        return "".join(cell.itertext())
    stored = (key for key in cell.attrib if key.endswith(("}value", "-value")))
    has_value = any(stored) or (len(cell) > 0 and kinds <= {"string"})
    return NO_VALUE if _attribute(cell, "formula") and not has_value else ""


def _implied_code(cell: Element) -> str:
    """A cell with no style may still say that it is a per cent or a sum of money."""
    if _attribute(cell, "value-type") == "percentage":
        return "0%"
    currency = _attribute(cell, "currency")
    return f'0 "{currency}"' if currency else ""


def _format_codes(roots: list[Element]) -> dict[str, str]:
    """The format of each cell style that adds meaning, in the codes of an .xlsx file."""
    elements = [element for root in roots for group in root for element in group]
    numbers = {_attribute(each, "name"): each for each in elements if _tag(each) in _NUMBER_STYLES}
    styles = {_attribute(each, "name"): each for each in elements if _tag(each) == "style"}
    codes: dict[str, str] = {}
    for name, style in styles.items():
        # Climb to the nearest ancestor that has a number style.
        for _ in styles:  # bounded, as a damaged file may make a style its own parent
            parent = styles.get(_attribute(style, "parent-style-name"))
            if _attribute(style, "data-style-name") or parent is None:
                break
            style = parent
        number_style = numbers.get(_attribute(style, "data-style-name"))
        if number_style is None:
            continue
        code = _code(number_style, numbers)
        if adds_meaning(code):
            codes[name] = code
    return codes


def _code(style: Element, styles: dict[str, Element]) -> str:
    """The format code of a number style, given all number `styles` by name.

    A style hands the values that meet a condition to another style, and shows the rest itself.
    """
    sections: list[str] = []
    for rule in style.iterfind("{*}map"):
        other = styles.get(_attribute(rule, "apply-style-name"))
        if other is not None:
            condition = _attribute(rule, "condition").removeprefix("value()").replace("!=", "<>")
            sections.append(f"[{condition}]{_section(other)}")
    return ";".join([*sections, _section(style)])


def _section(style: Element) -> str:
    """The section of a format code that shows values as `style` itself does."""
    code = ""
    for part in style:
        text = (part.text or "").replace('"', "")
        if _tag(part) in ("number", "scientific-number", "fraction"):
            factor = _attribute(part, "display-factor").partition(".")[0]
            code += "0" + "," * (len(factor) // 3)  # one comma for each 000 in the factor
            code += "".join(f'"{inner.text}"0' for inner in part if inner.text)
        elif _tag(part) == "text-content":
            code += "@"
        elif _tag(part) in ("text", "currency-symbol"):
            is_scaled = _tag(style) == "percentage-style"
            code += '"' + (text.replace("%", '"%"') if is_scaled else text) + '"'
    return code
