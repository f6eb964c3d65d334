"""Read what a table says of each link: its name, its length and the figures of its switch.

The attributes of a graph file are laid out as a table too, so that all formats read alike.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from .column_names import ColumnNames
from .directions import refuse_mirrored, refuse_one_way
from .figure_columns import FigureColumns
from .headings import NAMED_BY_USER, Vocabulary
from .measures import Measures
from .switch_table import SWITCHES
from .table import Row, Table
from .unit_columns import find_unit_columns

_NAME_HEADINGS = {
    "switch": "switch name",
    "name": "",
    "link": "id, tag",
    "label": "",
    "equipment": "part name, component name, item name, part, component, item, element, device, "
    "module, block, basic event, event, unit, lru, fru",
}
"""The headings that may name a link, surest first. They differ in what a repeated cell means."""

FIGURE_KEYS = (*SWITCHES.keys, "length")


class Span(NamedTuple):
    """A link as its file gives it. Its ends are the keys of two sites."""

    one: str
    other: str
    name: str = ""
    """Empty if the file gives it none."""
    figures: Mapping[str, Any] = {}
    """The figures of its switch, in the scenario's units."""
    km: float | None = None
    """Its stated length."""
    passed_over: Mapping[str, str] = {}
    """For some keys, the heading of an unread column that may hold that figure."""


def read_spans(
    table: Table,
    ends: list[tuple[str, str]],
    reserved: Collection[int],
    unit_row: Row | None,
    measures: Measures,
    names: ColumnNames,
    remarks: Sequence[Row] = (),
) -> tuple[list[Span], dict[int, tuple[str, str]]]:
    """A span for each row, with those `ends`; and the key and the unit of each column read.

    The columns at `reserved` describe the ends. `unit_row` may give units, and
    `remarks` are the rows that stood below the links.
    """
    vocabulary = Vocabulary(FIGURE_KEYS, names=names)
    aside = {*reserved, *find_unit_columns(table, vocabulary)}
    name_columns = _name_columns(table, aside, names)
    columns = FigureColumns(table, vocabulary, measures, {*reserved, *name_columns})
    columns.check_units(unit_row)
    columns.refuse_doubtful_units(table.rows, remarks)
    refuse_one_way(table, columns.unread)
    spans: list[Span] = []
    for at, (row, pair) in enumerate(zip(table.rows, ends, strict=True)):
        figures = columns.figures(row)
        km = figures.pop("length", None)
        name = next((cells[at] for cells in name_columns.values() if cells[at]), "")
        spans.append(Span(*pair, name, figures, km, columns.passed_over(row)))
    links = [(span.one, span.other, (span.km, repr(span.figures))) for span in spans]
    refuse_mirrored(links, [span.name for span in spans])
    return spans, columns.taken() | dict.fromkeys(name_columns, ("name", ""))


def _name_columns(table: Table, aside: set[int], names: ColumnNames) -> dict[int, list[str]]:
    """The name that each naming column gives to each row, with the surest column first.

    Links of one name are one switch. So a column whose cells repeat, as "OTN" or "10 Gb/s" would,
    names links only if its heading says so beyond doubt.
    """
    order = list(_NAME_HEADINGS)
    found = Vocabulary(order, _NAME_HEADINGS, names).ranked(table.header.cells)
    # Columns that the user has named come first, and the rest in the order of `_NAME_HEADINGS`.
    found.sort(key=lambda each: (each[1].rank != NAMED_BY_USER, order.index(each[1].key)))
    name_columns: dict[int, list[str]] = {}
    for column, heading in found:
        is_sure = heading.key in ("switch", "name") or heading.rank == NAMED_BY_USER
        if column in aside or (name_columns and not is_sure and heading.key != "label"):
            continue
        cells = [table.text(row, column) for row in table.rows]
        repeated = {cell for cell, count in Counter(cells).items() if cell and count > 1}
        if is_sure or not repeated:
            name_columns[column] = cells
        elif heading.key == "label" and set(cells) - repeated - {""}:
            name_columns[column] = ["" if cell in repeated else cell for cell in cells]
        elif heading.key == "link":
            rows = zip(table.rows, cells, strict=True)
            row, cell = next((row, cell) for row, cell in rows if cell in repeated)
            typed = table.header.cells[column]
            raise table.fault(
                row,
                column,
                f'{cell!r} stands in several rows; add --column "name={typed}" if they are one '
                f'switch, or --column "ignore={typed}" if they are not',
            )
        if column in name_columns and all(name_columns[column]):
            break  # every link has a name now
    return name_columns
