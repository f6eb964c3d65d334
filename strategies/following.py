"""The rules by which a crew follows a plan. They are the same in every job.

A crew does as the flowchart says. It takes each step and pays for it, though the step be pointless
or made before, and it stops only at an ending of the flowchart or when the job is over of itself.
A flowchart is defeated if it can come to a step that may not be taken, end before the verdict is
known, end with another verdict, or go round for ever.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from ..networks.errors import InputError
from ..networks.problem import Problem, Verdict, Way
from .diagram import RULED_OUT, Diagram

DONE = Verdict("done")
"""The end of a written procedure that does not say what it has shown."""

MOST_TOLD = 40
"""Steps of the way to a defeat."""


class DefeatError(InputError):
    """Some incident defeats a plan."""


class Position(NamedTuple):
    """A place in a plan. Equal positions have equal futures."""

    step: int
    state: Hashable
    recalled: frozenset[tuple[int, int]] = frozenset()
    """The outcomes of tests that may be made again, where they would be the same."""
    forgotten: Hashable = None
    """What equal states may differ in, where a pointless step can bring that out."""


class Ending(NamedTuple):
    """Where a crew stops."""

    state: Hashable
    claim: Verdict | None
    """What the plan says there. None if it says nothing."""


class Follower:
    """A crew that follows `plan`, which is a policy or a diagram that is fitted to `problem`.

    With `forgets`, positions leave out what `Problem.forgotten` tells. Far more of them are then
    equal, which is sound so long as `Problem.may_forget` holds at no step.
    """

    def __init__(
        self, problem: Problem, plan: Diagram | Callable[[Any], int], forgets: bool = False
    ) -> None:
        self.problem, self.plan, self.forgets = problem, plan, forgets
        self.diagram = plan if isinstance(plan, Diagram) else None
        self.is_written = self.diagram is not None and not self.diagram.is_unfolded
        """Whether nobody vouches that its steps are of use, and that it ends at the verdict."""

    def begin(self, position: Position | None = None) -> Position | Ending:
        """At `position`, or else at the start."""
        position = position or Position(0, self.problem.start)
        has_steps = self.diagram is None or len(self.diagram) > 0
        if has_steps and not self._stops_in(position.state):
            return position
        return Ending(position.state, DONE)

    def test_at(self, position: Position) -> int:
        if isinstance(self.plan, Diagram):
            return self.plan.tests.item(position.step)
        return self.plan(position.state)

    def chances(self, position: Position, test: int) -> Sequence[float]:
        chances = self.problem.chances(position.state, test)
        shown = self._shown(position, test)
        if shown is None:
            return chances
        return [float(outcome == shown) for outcome in range(len(chances))]

    def after(self, position: Position, test: int, outcome: int) -> Position | Ending | None:
        """Where an outcome of the step at `position` leads. None if it cannot occur."""
        problem, diagram, recalled = self.problem, self.diagram, position.recalled
        if self._shown(position, test) not in (None, outcome):
            return None
        state = problem.after(position.state, test, outcome)
        if state is None:
            return None
        step = 0 if diagram is None else diagram.children.item(position.step, outcome)
        if diagram is not None and step < 0:
            return Ending(state, None if step == RULED_OUT else diagram.verdicts[~step])
        if self._stops_in(state):
            return Ending(state, DONE)
        if not self.is_written:
            return Position(step, state if diagram is None else problem.essence(state))
        ahead = self._ahead[step]
        if problem.repeats_outcomes:
            seen = *recalled, (test, outcome)
            recalled = frozenset(pair for pair in seen if ahead >> pair[0] & 1)
        forgotten = None if self.forgets else problem.forgotten(state, ahead)
        return Position(step, state, recalled, forgotten)

    def objection_to_step(self, position: Position, test: int) -> str | None:
        """Why the crew may not take this step, if it may not."""
        problem = self.problem
        if not self.is_written or problem.allows(position.state, test):
            return None
        cause = f"it comes to {problem.names[test]}, which may not be done then"
        if problem.action(test).needs_proof:
            return f"{cause}, as it needs proof or else a part_cost with swaps allowed"
        return cause

    def objection_to_ending(self, ending: Ending, last_test: int | None) -> str | None:
        """Why the crew may not stop here, if it may not."""
        problem, (state, claim) = self.problem, ending
        verdict = problem.verdict(state)
        if verdict is None:
            if claim is None:
                return "it does not say what to do next"
            if str(claim).isdigit():
                return f"it goes to step {claim}, which is not there"
            return f"it ends with {str(claim)!r} before the work is done"
        if claim in (None, DONE, verdict) or problem.bears_out(state, str(claim)):
            return None
        if last_test is not None and problem.action(last_test).mends:  # any words will do
            return None
        return f"it ends with {str(claim)!r}, where {problem.conclusion(verdict)}"

    def defeat(self, cause: str, way: Way, place: Position | Ending) -> DefeatError:
        """The refusal of a plan that comes to `place` by this way, with a fault that does so."""
        problem, state = self.problem, place.state
        seen = [f"{problem.names[test]}: {problem.outcomes(test)[to]}" for _, test, to in way]
        if isinstance(place, Ending) and place.claim and self._tests_can_belie:
            way = list(way)
            while problem.verdict(state) is None:
                way.append(_belying(problem, state, place.claim))
                state = problem.after(*way[-1])
        return refusal(problem.example(state, way), cause, seen)

    def _shown(self, position: Position, test: int) -> int | None:
        """The outcome that `test` had before and must have again, if there is one."""
        for outcome in range(len(self.problem.outcomes(test))) if position.recalled else ():
            if (test, outcome) in position.recalled:
                return outcome
        return None

    def _stops_in(self, state: Hashable) -> bool:
        if self.is_written:
            return self.problem.is_over(state)
        return self.problem.verdict(state) is not None

    @cached_property
    def _tests_can_belie(self) -> bool:
        """Whether more tests are sure to lead to a verdict, and leave the fault as it is."""
        problem = self.problem
        is_sure = all(each.verb == "test" and not each.errs for each in problem.details.values())
        return problem.repeats_outcomes or (problem.simplest.repeats_outcomes and is_sure)

    @cached_property
    def _ahead(self) -> list[int]:
        """For each step, a bit for each test that may be made at it or later."""
        assert self.diagram is not None
        ahead = [1 << test for test in self.diagram.tests.tolist()]
        backwards = list(enumerate(self.diagram.children.tolist()))[::-1]
        while True:
            before = ahead.copy()
            for step, children in backwards:
                for child in children:
                    if child >= 0:
                        ahead[step] |= ahead[child]
            if not self.diagram.has_loops or ahead == before:
                return ahead


def round_from(problem: Problem, test: int) -> str:
    """The cause of a defeat by a loop."""
    return f"it goes round for ever from {problem.names[test]}"


def refusal(fault: str, cause: str, seen: Sequence[str]) -> DefeatError:
    """`seen` has each step on the way to the defeat, with its outcome."""
    told = seen if len(seen) <= MOST_TOLD else [*seen[: MOST_TOLD - 5], "…", *seen[-4:]]
    lead = f"with {fault}, " if fault else ""
    trail = f" (after {'; '.join(told)})" if told else ""
    return DefeatError(f"{lead}{cause}{trail}; mend that step")


def _belying(problem: Problem, state: Hashable, claim: Verdict) -> tuple[Hashable, int, int]:
    """One more test, and its likeliest outcome that does not bear `claim` out."""
    test, ways = problem.useful_tests(state)[0], []
    for outcome, chance in enumerate(problem.chances(state, test)):
        if (after := problem.after(state, test, outcome)) is not None:
            ways.append((not problem.bears_out(after, str(claim)), chance, outcome))
    return state, test, max(ways)[2]
