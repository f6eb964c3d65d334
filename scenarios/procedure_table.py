"""Read a written procedure, which is a flowchart, from a table with a row for each step.

A row gives the step's label, its action, and for each outcome the step to go to:

    step,action,if closed,if open
    1,test light,3,2
"""

import re
from pathlib import Path
from unicodedata import normalize

from ..networks.errors import InputError, located
from ..strategies.procedures.procedure import Instruction, Procedure
from .heading_words import OUTCOME_HEADING, PROCEDURE_HEADINGS, bare_heading, headings_of
from .table import Row, Table, read_table_under

_GO_TO = re.compile(r"(?:->|→|go\s*to|step|#|\s)*(.*?)(?:[.,]0*)?", re.I)
"""A reference to a step, such as "go to step 3.", "→ #3" or "3.0". Group 1 is the label, "3"."""
_ENDINGS = "done", "end", "stop", "finish", "finished", "fixed", "restored"


def read_procedure(path: Path | str) -> Procedure:
    """The flowchart in a CSV file or a workbook. It starts at its first row."""
    path = Path(path)
    with located(path):
        table = read_table_under(path, _header_lacks, "step,action,if closed,if open")
        step_column = _column_of("step", table.header.cells)
        action_column = _column_of("action", table.header.cells)
        assert step_column is not None and action_column is not None  # the header lacks nothing
        outcome_columns = _outcome_columns(table.header.cells)
        table.check_cells(table.rows, [step_column, action_column, *outcome_columns.values()])
        rows = _step_rows(table, step_column, action_column)
        positions = _positions_by_label(table, rows, step_column)
    steps: list[Instruction] = []
    for row in rows:
        following: dict[str, int | str] = {}
        for outcome, column in outcome_columns.items():
            if cell := _without_apostrophe(row.cells[column]):
                following[outcome] = _destination(cell, positions)
        action = _without_apostrophe(row.cells[action_column])
        steps.append(Instruction(action, following, row.cells[step_column]))
    return Procedure(path.name, tuple(steps))


def _header_lacks(cells: list[str]) -> str | None:
    """What `cells` lack as a header: "" if nothing, and None if more than one column."""
    missing = [key for key in ("step", "action") if _column_of(key, cells) is None]
    if not _outcome_columns(cells):
        missing.append("if closed")
    if len(missing) > 1:
        return None
    return f"add the column {missing[0]!r}" if missing else ""


def _column_of(key: str, header: list[str]) -> int | None:
    """The column with the surest heading for `key`, which is "step" or "action"."""
    present = [bare_heading(cell) for cell in header]
    for heading in headings_of(key, PROCEDURE_HEADINGS):
        if heading in present:
            return present.index(heading)
    return None


def _outcome_columns(header: list[str]) -> dict[str, int]:
    """The column of each outcome, by the outcome's name."""
    matches = enumerate(map(OUTCOME_HEADING.fullmatch, header))
    return {match[1] or match[2]: column for column, match in matches if match}


def _step_rows(table: Table, step_column: int, action_column: int) -> list[Row]:
    """The rows of the steps, padded to the header's width, without repeated headers or notes."""
    rows: list[Row] = []
    for row in map(table.padded, table.rows):
        is_note = len(set(row.cells) - {""}) <= 1
        if is_note or row.cells == table.header.cells:
            continue
        for column in step_column, action_column:
            if not row.cells[column]:
                raise table.fault(row, column, "it is empty; fill it in")
        rows.append(row)
    if not rows:
        raise InputError("it has no steps; add a row like 1,test light,3,2")
    return rows


def _positions_by_label(table: Table, rows: list[Row], step_column: int) -> dict[str, int]:
    """The index in `rows` of each step, by its label."""
    positions: dict[str, int] = {}
    for position, row in enumerate(rows):
        cell = row.cells[step_column]
        label = _label(cell)
        if label in positions:
            raise table.fault(row, step_column, f"step {cell} is there twice; renumber it")
        positions[label] = position
    return positions


def _destination(cell: str, positions: dict[str, int]) -> int | str:
    """Where an outcome leads: the index of a step, "done", or else the cell's own words."""
    label = _label(cell)
    if label in positions:
        return positions[label]
    return "done" if label in _ENDINGS else cell


def _label(cell: str) -> str:
    """The label of the step that a cell names: "Go to step 03." gives "3"."""
    match = _GO_TO.fullmatch(normalize("NFKC", cell).casefold())
    return (match[1] if match else cell).lstrip("0") or "0"


def _without_apostrophe(cell: str) -> str:
    """`cell` without the apostrophe that keeps a spreadsheet from taking it for a formula."""
    return cell.removeprefix("'")
