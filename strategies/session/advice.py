"""What a session says of its next action: its price, where it may lead, and the cost to go.

`Session.advice` calls this. The *cost to go* is the expected cost of all the steps that are left. A
*cursor* is the session's place in the plan that it follows (`cursor.py`). That plan may have been
made for only what was left of the session's problem, so its action is looked up by name.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...networks.problem import Problem
from ...networks.verdict import Verdict
from ...networks.wording import Belief
from .cost_to_go import CostToGo, cost_to_go
from .cursor import Cursor
from .tuning import SessionTuning


class Prospect(NamedTuple):
    """Where one outcome of an action would lead."""

    outcome: str
    chance: float
    verdict: Verdict | None
    """None if work would go on."""
    odds: list[Belief]
    """The chance of each verdict or fault after that outcome."""


class Advice(NamedTuple):
    """The next action of a session, with all that a person may want to know before taking it."""

    test: str
    """The name of the action, which may also be a replacement or a repair."""
    cost: float
    """The price of the action, with any set-up, travel and downtime."""
    prospects: list[Prospect]
    cost_to_go: CostToGo | None
    """This action is included. None if the problem is too large to work it out at once."""
    strategy: str
    proven_optimal: bool
    """Whether it is proven that no other way to go on from here is expected to cost less."""
    aim: Verdict | None
    """Set if the plan and its cost cover only the attempt to show this verdict."""
    preparation: list[str]
    """Where to go and what to open first."""


def advice_at(problem: Problem, state: Any, cursor: Cursor, tuning: SessionTuning) -> Advice:
    """The advice to take the action at `cursor`. `problem` and `state` are the session's own."""
    test = problem.test_named(cursor.test_name)
    # A written procedure may repeat a test, and only its cursor recalls what that showed.
    chances = cursor.chances if cursor.is_scripted else problem.chances(state, test)
    return Advice(
        test=problem.names[test],
        cost=problem.price(state, test),
        prospects=_prospects(problem, state, test, chances),
        cost_to_go=cost_to_go(cursor, tuning),
        strategy=cursor.strategy,
        proven_optimal=cursor.solution.proven_optimal,
        aim=cursor.problem.wording.aim,
        preparation=problem.wording.preparation(state, test),
    )


def _prospects(problem: Problem, state: Any, test: int, chances: Sequence[float]) -> list[Prospect]:
    """A prospect for each outcome that can occur. `chances` has the chance of each outcome.

    The odds may say that a mend is sure to end the outage, but a real one can fail all the same. So
    that outcome is kept too, if the problem has a state from which to go on after it.
    """
    labels = problem.actions.outcome_words(test).labels
    prospects = []
    for outcome, (label, chance) in enumerate(zip(labels, chances, strict=True)):
        after = problem.after(state, test, outcome)
        if after is None and problem.actions[test].mends:
            after = problem.guidance.after_contradiction(state, test, outcome)
        if after is not None:
            odds = problem.wording.beliefs(after)
            prospects.append(Prospect(label, float(chance), problem.verdict(after), odds))
    return prospects
