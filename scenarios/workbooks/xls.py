"""Read the number formats and the uncalculated formulas of an .xls sheet, by means of xlrd."""

import io

from ...networks.errors import InputError
from .markup import NO_VALUE, Markup
from .number_formats import adds_meaning


def xls_markup(data: bytes, sheet: str) -> Markup:
    """The markup of the sheet with that name, in the file whose content is `data`."""
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO()
        )
        cells = book.sheet_by_name(sheet)
        used = [book.format_map[style.format_key].format_str or "General" for style in book.xf_list]
    except Exception as error:  # xlrd reports a damaged file with errors of every kind
        cause = f"its number formats cannot be read ({error})"
        raise InputError(f"{cause}; save it again as .xlsx") from None
    codes = {style: code for style, code in enumerate(used) if adds_meaning(code)}
    markup = Markup()
    for row in range(cells.nrows):
        for column, cell in enumerate(cells.row(row)):
            # A formula that was never worked out stores empty text, and so does one that gives "".
            if cell.ctype == xlrd.XL_CELL_TEXT and cell.value == "":
                markup.texts[row, column] = NO_VALUE
            elif cell.xf_index in codes:
                markup.formats[row, column] = codes[cell.xf_index]
    return markup
