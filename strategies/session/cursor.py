"""A session's place in the plan that it follows, as a node of a persistent linked list.

A cursor never changes. Each outcome gives a new one that points back to the old, so `session.py`
undoes an answer by going back to an earlier cursor. `replanner.py` makes the first cursor of each
plan.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ...networks.problem import Problem
from ..core.following import Follower, Position
from ..core.policy import Solution


@dataclass(frozen=True, eq=False)
class Cursor:
    problem: Problem
    """What the plan solves. That may be only what was left of the session's problem when the plan
    was made. Its tests then have the same names, but maybe other numbers."""
    strategy: str
    """The name of the strategy that made the plan."""
    solution: Solution
    """The plan: a policy, with its flowchart if it has one."""
    crew: Follower
    """The rules for moving through that plan, from one position to the next."""
    position: Position
    """The step of the flowchart (always 0 without one), and what is known there."""
    is_scripted: bool
    """Whether the user gave the plan. It is then followed as written."""
    previous: "tuple[Cursor, int] | None" = field(default=None, repr=False)
    """The cursor before the last test, and that test's outcome. None at the start of the plan."""
    reach: float = 1
    """The chance of the outcomes since the start of the plan."""

    @classmethod
    def at_start(
        cls, problem: Problem, strategy: str, solution: Solution, is_scripted: bool = False
    ) -> "Cursor":
        """The cursor before the first action of `solution`, which `strategy` made for `problem`."""
        crew = Follower(problem, solution.diagram or solution)
        return cls(problem, strategy, solution, crew, Position(0, problem.start), is_scripted)

    @cached_property
    def test(self) -> int:
        """The action that the plan takes here, by its number in `problem`."""
        return self.crew.test_at(self.position)

    @property
    def test_name(self) -> str:
        return self.problem.names[self.test]

    @cached_property
    def chances(self) -> Sequence[float]:
        """The chance of each outcome of `test`."""
        return self.crew.chances(self.position, self.test)

    def after(self, outcome: int) -> "Cursor | None":
        """The cursor once `test` has had `outcome`. None if the plan ends, or rules that out."""
        place = self.crew.after(self.position, self.test, outcome)
        if not isinstance(place, Position):
            return None
        reach = self.reach * self.chances[outcome]
        return replace(self, position=place, previous=(self, outcome), reach=reach)

    def steps_taken(self) -> Iterator[tuple[int, int]]:
        """Each test since the start of the plan with its outcome, the latest first."""
        cursor = self
        while cursor.previous is not None:
            cursor, outcome = cursor.previous
            yield cursor.test, outcome
