"""Signs that a file's links have a direction, though a switch conducts both ways."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

from ..networks.errors import InputError
from .headings import spaced
from .table import Table, first_rows

_ONE_WAY = r"(one|1) ?way|uni ?(directional|dir)?|simplex|directed"
_ONE_WAY_CELLS = {
    rf"(is )?({_ONE_WAY})": r"yes|y|true|1|x|✓",
    r"(is )?((two|2) ?way|bi ?directional|undirected)": r"no|n|false|0",
    r".*\b(dir|direction(ality)?|duplex|flow)\b.*": r"forwards?|reverse|backwards?|[=>→]*[>→]|[<←]",
    r".*": _ONE_WAY.replace("(directional|dir)?", "directional"),
    r"direction(ality)?|dir": r"uni|\w+ ?(to|>|→) ?\w+",
}
"""For some headings, the cells that say that a link conducts one way only."""


def refuse_one_way(table: Table, unread: Sequence[int]) -> None:
    """Refuse a link that one of the columns `unread` calls one-way."""
    for column in unread:
        heading = table.header.cells[column]
        signs = [
            cell for head, cell in _ONE_WAY_CELLS.items() if re.fullmatch(head, _plain(heading))
        ]
        for cell, row in first_rows(table.rows, column).items():
            if re.fullmatch("|".join(signs), _plain(cell)):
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
    between = [(link, name) for link, name in zip(links, names, strict=True) if link[0] != link[1]]
    forth = Counter(link for link, _ in between)
    back = Counter((other, one, figures) for (one, other, figures), _ in between)
    uses = Counter(name for _, name in between)
    if forth == back and not all(name and count > 1 for name, count in uses.items()):
        raise InputError(
            "every link is listed in both directions, which would make each a parallel pair; "
            "list each link once, or if they are pairs, write both rows in the same direction"
        )


def _plain(text: str) -> str:
    return re.sub(r"[\s_?-]+", " ", spaced(text).casefold()).strip()
