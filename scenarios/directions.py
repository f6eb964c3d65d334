"""Refuse a table of links that seem to have a direction, since a switch conducts both ways."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

from ..networks.errors import InputError
from .heading_words import plain_words, split_camel_case
from .table import Table, first_rows

_ONE_WAY = r"(one|1) ?way|uni ?(directional|dir)?|simplex|directed"
_ONE_WAY_CELLS = {
    # "One way?" with "yes"
    rf"(is )?({_ONE_WAY})": r"yes|y|true|1|x|✓",
    # "Bidirectional" with "no"
    r"(is )?((two|2) ?way|bi ?directional|undirected)": r"no|n|false|0",
    # "Traffic flow" with "forward" or "->"
    r".*\b(dir|direction(ality)?|duplex|flow)\b.*": r"forwards?|reverse|backwards?|[=>→]*[>→]|[<←]",
    # Any heading with "simplex" or "unidirectional"
    r".*": r"(one|1) ?way|uni ?directional|simplex|directed",
    # "Direction" with "uni" or "A to B"
    r"direction(ality)?|dir": r"uni|\w+ ?(to|>|→) ?\w+",
}
"""For each pattern of a heading, the pattern of the cells under it that mean "one way only"."""


def refuse_one_way(table: Table, unread: Sequence[int]) -> None:
    """Refuse a link that one of the columns `unread` calls one-way."""
    for column in unread:
        heading = table.header.cells[column]
        words = _words_without_question_marks(heading)
        signs = [
            cells for headings, cells in _ONE_WAY_CELLS.items() if re.fullmatch(headings, words)
        ]
        for cell, row in first_rows(table.rows, column).items():
            if re.fullmatch("|".join(signs), _words_without_question_marks(cell)):
                raise table.fault(
                    row,
                    column,
                    f"{cell!r} makes the link directed, and a switch conducts both ways; if that "
                    f'does no harm here, add --column "ignore={heading}"',
                )


def refuse_mirrored(links: Sequence[tuple[str, str, Hashable]], names: Sequence[str]) -> None:
    """Refuse links that are all listed from both ends, as in a table of neighbours.

    A link is its two ends and its figures. Rows of one name are one switch, and do no harm.
    """
    # A loop is its own mirror image, and so says nothing.
    joining = [(link, name) for link, name in zip(links, names, strict=True) if link[0] != link[1]]
    forward = Counter(link for link, _ in joining)
    backward = Counter((other, one, figures) for (one, other, figures), _ in joining)
    uses = Counter(name for _, name in joining)
    if forward == backward and not all(name and count > 1 for name, count in uses.items()):
        raise InputError(
            "every link is listed in both directions, which would make each a parallel pair; "
            "list each link once, or if they are pairs, write both rows in the same direction"
        )


def _words_without_question_marks(text: str) -> str:
    return plain_words(split_camel_case(text), also_between="?").strip()
