"""A plan as a numbered test card, for a technician to follow on paper."""

from typing import NamedTuple

from ..networks import Verdict
from ..strategies import Plan
from .wording import one_line


class Step(NamedTuple):
    number: int
    test: str
    cost: float
    branches: list[tuple[str, int | Verdict]]
    """Each outcome, with the number of the next step or the verdict. 0 is a step left out."""


def card_steps(plan: Plan, most: int | None = None) -> list[Step]:
    """The steps of the card, or its first `most`. Every step leads on to a later one."""
    problem, diagram = plan.problem, plan.diagram
    if diagram is None:
        return []
    return [
        Step(
            node + 1,
            problem.names[test],
            problem.costs[test],
            [
                (problem.outcomes(test)[outcome], child + 1 if isinstance(child, int) else child)
                for outcome, child in diagram.branches(node)
            ],
        )
        for node, test in enumerate(diagram.tests[:most].tolist())
    ]


def card_lines(plan: Plan, most: int | None = None) -> list[str]:
    """A line a step, such as "3. Test marker: closed, go to 5; open, go to 4"."""
    return [
        f"{step.number}. Test {one_line(step.test)}: "
        + "; ".join(
            f"{outcome}, " + (f"go to {to}" if isinstance(to, int) else one_line(to.label))
            for outcome, to in step.branches
        )
        for step in card_steps(plan, most)
    ]
