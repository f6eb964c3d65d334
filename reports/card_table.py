"""A plan as a CSV table, which people can edit and which loads again as a procedure."""

import csv
from pathlib import Path

from ..networks.errors import LimitError
from ..networks.outcomes import reading
from ..networks.verdict import Verdict
from ..scenarios.files import written
from ..strategies import Plan
from ..strategies.steps import Branch, Step
from .card import instruction
from .cells import inert

_CIRCUIT_STATES = {"restored": "closed", "still open": "open"}
"""The outcomes of a replacement share the columns of a test, as the state of the circuit."""

_NOTE_COLUMNS = "first", "instructions"
"""These come last, and only if some step fills them."""


def write_card_table(plan: Plan, path: Path | str) -> None:
    """Write a row for each step, with a column "if OUTCOME" for where each outcome leads."""
    if plan.diagram is None:
        raise LimitError(f"{path}: this plan is too large to write out; add --max-steps")
    rows = [_row(step) for step in plan]
    columns = dict.fromkeys(["step", "action"])
    for row in rows:
        columns |= dict.fromkeys(row)
    header = sorted(columns, key=lambda column: column in _NOTE_COLUMNS)

    with written(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(inert, header))
        for row in rows:
            writer.writerow(inert(row.get(column, "")) for column in header)


def _row(step: Step) -> dict[str, str]:
    """The cells that a step fills, by their headings."""
    row = {"step": str(step.number), "action": instruction(step.action)}
    for branch in step.branches:
        outcome = _CIRCUIT_STATES.get(branch.outcome, branch.outcome)
        row[f"if {outcome}"] = _target(branch)
    if preparation := ", ".join(step.preparation):
        row["first"] = preparation
    if instructions := _instructions(step):
        row["instructions"] = instructions
    return row


def _instructions(step: Step) -> str:
    """The action's instructions, and what its own words mean, such as "tone is closed"."""
    remarks = [step.action.instructions] if step.action.instructions else []
    for outcome in dict.fromkeys(branch.outcome for branch in step.branches):
        word = reading(step.action, outcome)
        if word != outcome:
            remarks.append(f"{word} is {outcome}")
    return "; ".join(remarks)


def _target(branch: Branch) -> str:
    if not isinstance(branch.to, Verdict):
        return str(branch.to)
    return "done" if branch.to.label in ("done", "restored") else f"verdict: {branch.to}"
