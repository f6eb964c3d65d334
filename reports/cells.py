"""Users' text in a file that a spreadsheet may open."""

from ..networks.text import one_line

_FORMULA_STARTS = "=", "+", "-", "@", "'"


def inert(text: str) -> str:
    """`text` as a cell with no control codes, which a spreadsheet will not take for a formula.

    A spreadsheet takes a cell that starts with an apostrophe as text.
    """
    text = one_line(text)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
