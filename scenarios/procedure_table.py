"""A procedure as a table: a row for each step, and a column for each outcome."""

import re
from pathlib import Path
from unicodedata import normalize

from ..networks.errors import InputError, located
from ..strategies.generic.procedure import Instruction, Procedure
from .table import Row, Table, heading_key, read_table_under

_STEP = (
    "step",
    "steps",
    "no",
    "no.",
    "nr",
    "#",
    "number",
    "step_no",
    "step_no.",
    "step_number",
    "id",
)
_ACTION = "action", "actions", "do", "test", "what_to_do", "task", "instruction"
_OUTCOME = re.compile(r"(?:if|on|when)[\s_:-]+(.+?):?|(closed|open|pass|fail|ok|good|bad)", re.I)
_GO_TO = re.compile(r"(?:->|→|go\s*to|step|#|\s)*(.*?)(?:[.,]0*)?", re.I)
_ENDINGS = "done", "end", "stop", "finish", "finished", "fixed", "restored"


def read_procedure(path: Path | str) -> Procedure:
    """The flowchart in a CSV file or a workbook. It starts at its first row."""
    path = Path(path)
    with located(path):
        table = read_table_under(path, _lacking, "step,action,if closed,if open")
        keys, outcomes = list(map(heading_key, table.header.cells)), _outcomes(table.header.cells)
        step, action = _column(keys, _STEP), _column(keys, _ACTION)
        table.check_cells(table.rows, [step, action, *outcomes.values()])
        rows = _step_rows(table, step, action)
        numbers: dict[str, int] = {}
        for number, row in enumerate(rows):
            if numbers.setdefault(_label(row.cells[step]), number) != number:
                raise table.fault(row, step, f"step {row.cells[step]} is there twice; renumber it")
    steps = []
    for row in rows:
        cells = {word: _plain(row.cells[column]) for word, column in outcomes.items()}
        following = {
            word: numbers.get(_label(cell), "done" if _label(cell) in _ENDINGS else cell)
            for word, cell in cells.items()
            if cell
        }
        steps.append(Instruction(_plain(row.cells[action]), following, row.cells[step]))
    return Procedure(path.name, tuple(steps))


def _lacking(cells: list[str]) -> str | None:
    keys = list(map(heading_key, cells))
    has = {"step": _column(keys, _STEP) >= 0, "action": _column(keys, _ACTION) >= 0}
    has["if closed"] = bool(_outcomes(cells))
    missing = [name for name in has if not has[name]]
    return "" if not missing else f"add the column {missing[0]!r}" if len(missing) == 1 else None


def _column(keys: list[str], names: tuple[str, ...]) -> int:
    return next((keys.index(name) for name in names if name in keys), -1)


def _outcomes(headings: list[str]) -> dict[str, int]:
    matches = enumerate(map(_OUTCOME.fullmatch, headings))
    return {match[1] or match[2]: column for column, match in matches if match}


def _step_rows(table: Table, step: int, action: int) -> list[Row]:
    """Whole rows, less repeated headers and notes."""
    rows = []
    for number, cells in table.rows:
        row = Row(number, cells + [""] * (len(table.header.cells) - len(cells)))
        if len(set(cells) - {""}) > 1 and row.cells != table.header.cells:
            for column in (column for column in (step, action) if not row.cells[column]):
                raise table.fault(row, column, "it is empty; fill it in")
            rows.append(row)
    if not rows:
        raise InputError("it has no steps; add a row like 1,test light,3,2")
    return rows


def _label(cell: str) -> str:
    """ "Go to step 03." is "3"."""
    match = _GO_TO.fullmatch(normalize("NFKC", cell).casefold())
    return (match[1] if match else cell).lstrip("0") or "0"


def _plain(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking it for a formula."""
    return cell.removeprefix("'")
