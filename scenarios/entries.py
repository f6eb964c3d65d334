"""Named entries, such as switches or tests: one to a line of TOML, or to a row of a table."""

from collections.abc import Mapping
from functools import partial
from math import isclose
from pathlib import Path
from typing import Any, NamedTuple

from ..networks.errors import InputError, located
from ..simulator.column_use import ColumnUse
from .column_names import ColumnNames
from .figure_columns import FigureColumns
from .headings import Vocabulary
from .lookalikes import PassedOver, refuse_stand_ins
from .measures import DIMENSIONS, RATE_KEYS, Measures
from .table import Row, Table, frame_table, read_table_under

_TOTALS = "", "sum", "total", "totals"
_SUMMED = "cost", "duration", "part_cost", *RATE_KEYS


class EntryKind(NamedTuple):
    """One kind of entry."""

    noun: str
    keys: tuple[str, ...]
    example: str
    """A header that would do."""


class Entries(NamedTuple):
    figures: dict[str, Any]
    """Each entry's keys in the scenario's units, in the user's order. They are not yet checked."""
    path: Path | None = None
    rows: Mapping[str, int] = {}
    columns: tuple[ColumnUse, ...] = ()
    """How the columns of their table were taken, if they came from one."""
    passed_over: Mapping[str, PassedOver] = {}

    def place(self, noun: str, name: str) -> str:
        row = f": row {self.rows[name]}" if name in self.rows else ""
        return f"{f'{self.path}: ' if self.path and row else ''}{noun} {name}{row}"

    def refuse_stand_ins(self, noun: str, usual: Mapping[str, Any]) -> None:
        """Refuse an entry that would take a figure from `usual`, though a column may hold it."""
        for name, passed_over in self.passed_over.items():
            with located(self.place(noun, name)):
                refuse_stand_ins(passed_over, self.figures[name], usual)


def read_entries(
    source: Any, layout: EntryKind, measures: Measures, names: ColumnNames | None = None
) -> Entries:
    """`source` is a TOML table, the path of a table, or a data frame."""
    if isinstance(source, Mapping):
        return Entries({str(name): _typed(name, source[name], layout, measures) for name in source})
    vocabulary = Vocabulary(("name", *layout.keys), names=names)
    if isinstance(source, Path):
        with located(source):
            table = read_table_under(source, partial(_lacking, vocabulary, layout), layout.example)
            entries = _from_table(table, source.name, vocabulary, layout, measures)
        entries = entries._replace(path=source)
    elif hasattr(source, "columns"):
        title = "the data frame"
        with located(title):
            entries = _from_table(frame_table(source), title, vocabulary, layout, measures)
    else:
        raise InputError(f"give each {layout.noun} its figures, or name a table of them")
    entries.refuse_stand_ins(layout.noun, {})
    return entries


def _typed(name: str, said: Any, layout: EntryKind, measures: Measures) -> Any:
    dotted = name
    while isinstance(inner := said, Mapping) and said:
        if not (keys := [key for key in inner if isinstance(inner[key], Mapping)]):
            break
        dotted, said = f"{dotted}.{keys[0]}", inner[keys[0]]
    if dotted != name and dotted.rpartition(".")[2] not in layout.keys:
        raise InputError(f'{layout.noun} {dotted}: a name with a dot needs quotes, as "{dotted}"')
    try:
        return measures.figures(said)
    except InputError as error:
        raise InputError(f"{layout.noun} {name}: {error}") from None


def _lacking(vocabulary: Vocabulary, layout: EntryKind, cells: list[str]) -> str | None:
    keys = vocabulary.columns(cells)
    if not keys:
        return None
    if "name" not in keys:
        return _no_names(layout)
    mend = f"head them like {layout.example}, or add --column KEY=HEADING"
    return "" if len(keys) > 1 else f"no column gives figures; {mend}"


def _no_names(layout: EntryKind) -> str:
    return f"no column names each {layout.noun}; head one 'name', or add --column name=HEADING"


def _from_table(
    table: Table, title: str, vocabulary: Vocabulary, layout: EntryKind, measures: Measures
) -> Entries:
    found = FigureColumns(table, vocabulary, measures)
    if "name" not in found.columns:
        raise InputError(_no_names(layout))
    name_column, _ = found.columns.pop("name")
    rows = _entry_rows(table, name_column, found)
    figures: dict[str, Any] = {}
    passed_over: dict[str, PassedOver] = {}
    for row in rows:
        name = table.text(row, name_column)
        try:
            if not name or name in figures:
                cause = "is used twice; keep one row" if name else "is missing; add it"
                raise InputError(f"{table.place(row, name_column)}: the name {cause}")
            figures[name] = found.figures(row)
        except InputError as error:
            raise InputError(f"{layout.noun} {name or '?'}: {error}") from None
        if unread := found.passed_over(row):
            passed_over[name] = unread
    header = table.header.cells
    taken = found.taken() | {name_column: ("name", "")}
    use = ColumnUse.of(title, header, taken, vocabulary.names.ignored(header))
    numbers = {row.cells[name_column]: row.number for row in rows}
    return Entries(figures, None, numbers, (use,), passed_over)


def _entry_rows(table: Table, name_column: int, found: FigureColumns) -> list[Row]:
    """Whole rows, less repeated headers, notes, a last row of totals, and one that gives units."""
    figures = [column for key, (column, _) in found.columns.items() if key in DIMENSIONS]
    places = found.places
    rows: list[Row] = []
    skipped: list[Row] = []
    under: Row | None = None
    for number, cells in table.rows:
        row = Row(number, cells + [""] * (len(table.header.cells) - len(cells)))
        name = table.text(row, name_column)
        is_repeat = row.cells in (table.header.cells, under and under.cells)
        is_banner = name and not name.isdigit() and set(cells) <= {name, ""}  # merged across
        has_figures = any(row.cells[at] for at in places) or (name and found.passed_over(row))
        if not rows and table.gives_units(row, name_column, figures):
            under = row
        elif has_figures and not (is_repeat or is_banner):
            rows.append(row)
        elif not is_repeat:
            skipped.append(row)
    found.check_units(under)
    found.refuse_doubtful_units(rows, skipped)
    return rows[:-1] if _ends_in_totals(rows, name_column, found) else rows


def _ends_in_totals(rows: list[Row], name_column: int, found: FigureColumns) -> bool:
    if len(rows) < 3 or rows[-1].cells[name_column].casefold() not in _TOTALS:
        return False
    for key in (key for key in _SUMMED if key in found.columns):
        *each, total = (found.value(row, key) or 0 for row in rows)
        if total and isclose(sum(each), total, rel_tol=1e-3):
            return True
    return False
