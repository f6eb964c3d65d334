"""Read named entries, such as switches or tests, from a TOML table, a table file or a data frame.

An entry is a name with some figures, and a figure is the value of one key, such as `mtbf`. In TOML
an entry is a line, and in a table a row. Whatever the source, the result is the same: `Entries`,
with every figure in the scenario's units.
"""

from collections.abc import Mapping
from functools import partial
from math import isclose
from pathlib import Path
from typing import Any, NamedTuple

from ..networks.errors import InputError, located
from ..simulator.column_use import ColumnUse
from .column_names import ColumnNames
from .figure_columns import FigureColumns
from .heading_words import TOTAL_LABELS
from .headings import Vocabulary
from .lookalikes import PassedOver, refuse_stand_ins
from .measures import DIMENSIONS, RATE_KEYS, Measures
from .table import Row, Table, frame_table, read_table_under

_SUMMED_KEYS = "cost", "duration", "part_cost", *RATE_KEYS
"""The figures that a row of totals may add up."""
_TOTAL_TOLERANCE = 1e-3
"""The share by which a total may differ from the sum, as it is often rounded."""


class EntryKind(NamedTuple):
    """One kind of entry, such as a switch or a repair."""

    noun: str
    """What a message calls one entry."""
    keys: tuple[str, ...]
    """The keys that an entry may have, besides its name."""
    example: str
    """A valid header, to show in messages."""


class Entries(NamedTuple):
    """The entries of one source, and where each came from."""

    figures: dict[str, Any]
    """Each entry's keys in the scenario's units, in the user's order. They are not yet checked."""
    path: Path | None = None
    """The file of their table, if they came from one."""
    rows: Mapping[str, int] = {}
    """The number of each entry's row, if they came from a table."""
    columns: tuple[ColumnUse, ...] = ()
    """How the columns of their table were taken, if they came from one."""
    passed_over: Mapping[str, PassedOver] = {}
    """For each entry, the unread columns that look as if they held one of its figures."""

    def place(self, noun: str, name: str) -> str:
        """Where an entry stands, for a message: "parts.csv: switch card: row 3"."""
        if name not in self.rows:
            return f"{noun} {name}"
        in_table = f"{noun} {name}: row {self.rows[name]}"
        return f"{self.path}: {in_table}" if self.path else in_table

    def refuse_stand_ins(self, noun: str, usual: Mapping[str, Any]) -> None:
        """Refuse an entry that would take a figure from `usual`, though a column may hold it."""
        for name, passed_over in self.passed_over.items():
            with located(self.place(noun, name)):
                refuse_stand_ins(passed_over, self.figures[name], usual)


def read_entries(
    source: Any, kind: EntryKind, measures: Measures, names: ColumnNames | None = None
) -> Entries:
    """The entries of `source`, which is a TOML table, the path of a table, or a data frame.

    `names` says what the user's own headings mean.
    """
    if isinstance(source, Mapping):
        return Entries(
            {str(name): _from_toml(name, source[name], kind, measures) for name in source}
        )
    vocabulary = Vocabulary(("name", *kind.keys), names=names)
    if isinstance(source, Path):
        with located(source):
            table = read_table_under(source, partial(_header_lacks, vocabulary, kind), kind.example)
            entries = _from_table(table, source.name, vocabulary, kind, measures)
        entries = entries._replace(path=source)
    elif hasattr(source, "columns"):
        title = "the data frame"
        with located(title):
            entries = _from_table(frame_table(source), title, vocabulary, kind, measures)
    else:
        raise InputError(f"give each {kind.noun} its figures, or name a table of them")
    entries.refuse_stand_ins(kind.noun, {})
    return entries


def _from_toml(name: str, stated: Any, kind: EntryKind, measures: Measures) -> Any:
    """The figures of one entry of a TOML table.

    TOML reads an unquoted `a.b = { p = 0.9 }` as a table "b" within the entry "a". The nested names
    are joined again, to tell the user which name needs quotes.
    """
    dotted = name
    while isinstance(stated, Mapping):
        nested = [key for key, value in stated.items() if isinstance(value, Mapping)]
        if not nested:
            break
        dotted = f"{dotted}.{nested[0]}"
        stated = stated[nested[0]]
    if dotted != name and dotted.rpartition(".")[2] not in kind.keys:
        raise InputError(f'{kind.noun} {dotted}: a name with a dot needs quotes, as "{dotted}"')
    try:
        return measures.figures(stated)
    except InputError as error:
        raise InputError(f"{kind.noun} {name}: {error}") from None


def _header_lacks(vocabulary: Vocabulary, kind: EntryKind, cells: list[str]) -> str | None:
    """What `cells` lack as a header: "" if nothing, and None if no cell is a known heading."""
    keys = vocabulary.columns(cells)
    if not keys:
        return None
    if "name" not in keys:
        return _no_names(kind)
    mend = f"head them like {kind.example}, or add --column KEY=HEADING"
    return "" if len(keys) > 1 else f"no column gives figures; {mend}"


def _no_names(kind: EntryKind) -> str:
    return f"no column names each {kind.noun}; head one 'name', or add --column name=HEADING"


def _from_table(
    table: Table, title: str, vocabulary: Vocabulary, kind: EntryKind, measures: Measures
) -> Entries:
    """The entry in each row of `table`. `title` names the table in the notes on its columns."""
    figure_columns = FigureColumns(table, vocabulary, measures)
    if "name" not in figure_columns.columns:
        raise InputError(_no_names(kind))
    name_column, _ = figure_columns.columns.pop("name")
    rows = _entry_rows(table, name_column, figure_columns)
    figures: dict[str, Any] = {}
    passed_over: dict[str, PassedOver] = {}
    for row in rows:
        name = table.text(row, name_column)
        try:
            if not name or name in figures:
                cause = "is used twice; keep one row" if name else "is missing; add it"
                raise InputError(f"{table.place(row, name_column)}: the name {cause}")
            figures[name] = figure_columns.figures(row)
        except InputError as error:
            raise InputError(f"{kind.noun} {name or '?'}: {error}") from None
        if unread := figure_columns.passed_over(row):
            passed_over[name] = unread
    header = table.header.cells
    taken = figure_columns.taken() | {name_column: ("name", "")}
    use = ColumnUse.of(title, header, taken, vocabulary.names.ignored(header))
    numbers = {row.cells[name_column]: row.number for row in rows}
    return Entries(figures, None, numbers, (use,), passed_over)


def _entry_rows(table: Table, name_column: int, figure_columns: FigureColumns) -> list[Row]:
    """The rows that hold entries, padded to the header's width.

    Repeated headers, notes, a row of units and a last row of totals are left out. The units of
    `figure_columns` are settled here too, because those other rows may state them or cast doubt on
    them.
    """
    numeric_columns = [
        column for key, (column, _) in figure_columns.columns.items() if key in DIMENSIONS
    ]
    read_columns = figure_columns.places
    rows: list[Row] = []
    skipped: list[Row] = []
    unit_row: Row | None = None
    for row in map(table.padded, table.rows):
        name = table.text(row, name_column)
        if not rows and table.gives_units(row, name_column, numeric_columns):
            unit_row = row
            continue
        if row.cells == table.header.cells or (unit_row and row.cells == unit_row.cells):
            continue
        # A title that is merged across the table arrives as the same text in each cell.
        is_title = name and not name.isdigit() and set(row.cells) <= {name, ""}
        is_filled = any(row.cells[column] for column in read_columns)
        has_figures = is_filled or (name and figure_columns.passed_over(row))
        if has_figures and not is_title:
            rows.append(row)
        else:
            skipped.append(row)
    figure_columns.check_units(unit_row)
    figure_columns.refuse_doubtful_units(rows, skipped)
    return rows[:-1] if _ends_in_totals(rows, name_column, figure_columns) else rows


def _ends_in_totals(rows: list[Row], name_column: int, figure_columns: FigureColumns) -> bool:
    """Whether the last row is unnamed or named like a total, and sums two or more rows above."""
    if len(rows) < 3 or rows[-1].cells[name_column].casefold() not in ("", *TOTAL_LABELS):
        return False
    for key in _SUMMED_KEYS:
        if key in figure_columns.columns:
            *terms, total = (figure_columns.value(row, key) or 0 for row in rows)
            if total and isclose(sum(terms), total, rel_tol=_TOTAL_TOLERANCE):
                return True
    return False
