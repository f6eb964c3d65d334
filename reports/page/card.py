"""The test card as a page to print."""

from pathlib import Path
from typing import NamedTuple

from ...networks import Problem, Verdict
from ...networks.outcomes import reading
from ...strategies import Plan
from ...strategies.steps import Step
from ..card import card_note, cost_claim, instruction, length_remark, next_move
from ..wording import with_unit
from .rendering import write_page


class CardBranch(NamedTuple):
    """An outcome of a step, and what to do after it."""

    outcome: str
    next_move: str
    link: int | None
    """The number of the next step, if that step is on the card."""
    is_verdict: bool


class CardRow(NamedTuple):
    step: Step
    instruction: str
    branches: list[CardBranch]


class Card(NamedTuple):
    """What the `steps` macro of parts.html shows."""

    claim: str
    """The strategy and its expected cost."""
    rows: list[CardRow]
    note: str
    """What is left out, if anything."""
    cost_heading: str


def card_of(plan: Plan, most: int | None = None) -> Card:
    """The card of all of a plan's steps, or of the `most` likeliest."""
    steps = plan.steps(most)
    shown = {step.number for step in steps}
    return Card(
        claim=f"{plan.strategy}: {cost_claim(plan)}",
        rows=[_row(plan.problem, step, shown) for step in steps],
        note=card_note(plan, len(steps)),
        cost_heading=with_unit("Cost", plan.problem.actions.units.cost),
    )


def _row(problem: Problem, step: Step, shown: set[int]) -> CardRow:
    branches = [
        CardBranch(
            outcome=reading(step.action, branch.outcome),
            next_move=next_move(problem, branch),
            link=branch.to if isinstance(branch.to, int) and branch.to in shown else None,
            is_verdict=isinstance(branch.to, Verdict),
        )
        for branch in step.branches
    ]
    return CardRow(step, instruction(step.action), branches)


def write_card(plan: Plan, path: Path | str, title: str = "Test card") -> None:
    """Write every step of `plan` to an HTML file."""
    remark = length_remark(plan)
    write_page(path, "card.html", title=title, card=card_of(plan), remark=remark)
