"""A plan as a table, which people can edit and which loads again as a procedure."""

import csv
from pathlib import Path

from ..networks.errors import LimitError
from ..networks.problem import Verdict
from ..scenarios.files import written
from ..strategies import Plan
from ..strategies.steps import Branch
from .card import instruction, reading
from .cells import inert

_COLUMNS = {"restored": "closed", "still open": "open"}
"""After a replacement, the columns are the state of the circuit."""


def write_card_table(plan: Plan, path: Path | str) -> None:
    if plan.diagram is None:
        raise LimitError(f"{path}: this plan is too large to write out; add --max-steps")
    rows: list[dict[str, str]] = []
    for step in plan:
        row = {"step": str(step.number), "action": instruction(step.action)}
        row |= {f"if {_COLUMNS.get(way.outcome, way.outcome)}": _cell(way) for way in step.branches}
        words = {way.outcome: reading(step.action, way.outcome) for way in step.branches}
        meanings = (f"{word} is {outcome}" for outcome, word in words.items() if word != outcome)
        remarks = "; ".join(filter(None, [step.action.instructions, *meanings]))
        notes = {"first": ", ".join(step.preparation), "instructions": remarks}
        rows.append(row | {column: note for column, note in notes.items() if note})
    columns = dict.fromkeys(["step", "action", *(column for row in rows for column in row)])
    header = sorted(columns, key=lambda column: column in ("first", "instructions"))
    with written(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        lines = [header, *([row.get(column, "") for column in header] for row in rows)]
        csv.writer(file).writerows(map(inert, line) for line in lines)


def _cell(branch: Branch) -> str:
    if not isinstance(branch.to, Verdict):
        return str(branch.to)
    return "done" if branch.to.label in ("done", "restored") else f"verdict: {branch.to}"
