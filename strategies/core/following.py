"""The rules by which a crew follows a plan, as a transition system that is the same in every job.

A crew does as the flowchart says. It takes each step and pays for it, even if the step was made
before or is *pointless*: not among the problem's useful actions in that state. It stops only at an
ending of the flowchart, or when the job is over of itself.

A flowchart is *defeated* if some incident can make it come to a step that may not be taken, end
before the verdict is known, end with another verdict, or go round for ever. A *way* is a path
through the plan, as a list of (state, action, outcome).

`flow.py` explores this system to price and check a plan, and guided diagnosis steps through it.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from ...networks.errors import InputError
from ...networks.problem import Problem
from ...networks.verdict import Verdict
from ...networks.wording import Way
from .diagram import RULED_OUT, Diagram

DONE = Verdict("done")
"""The end of a written procedure that does not say what it has shown."""

MOST_QUOTED_STEPS = 40
"""The most items in a message's list of the steps that lead to a defeat."""

_QUOTED_LAST_STEPS = 4
"""How many of them come after the gap, where the list is cut."""


class DefeatError(InputError):
    """Some incident defeats a plan."""


class Position(NamedTuple):
    """A place in a plan, with what the crew knows there. Equal positions have equal futures.

    A problem's state may drop facts that no useful action depends on. A written procedure can take
    a pointless action, so the last two fields keep the dropped facts that its later steps need.
    """

    step: int
    """The node of the plan's diagram. It is always 0 for a policy."""
    state: Hashable
    recalled: frozenset[tuple[int, int]] = frozenset()
    """Pairs of a test that may be made again and the outcome that it must then repeat."""
    forgotten: Hashable = None
    """Any other dropped facts that later steps could show, from `ProcedureRules.forgotten`. It is
    only compared, so that positions which differ in those facts are not taken to be equal."""


class Ending(NamedTuple):
    """Where a crew stops."""

    state: Hashable
    claim: Verdict | None
    """What the plan says there. None if it says nothing."""


class Follower:
    """A crew that follows `plan`, which is a policy or a diagram that is fitted to `problem`.

    With `forgets`, the field `forgotten` of every position is left empty, so that far more
    positions are equal. Those that are merged by this differ only in what a pointless step would
    do. So the caller must ask `may_have_forgotten` at each step, and start again without `forgets`
    if it is ever true.
    """

    def __init__(
        self, problem: Problem, plan: Diagram | Callable[[Any], int], forgets: bool = False
    ) -> None:
        self.problem = problem
        self._rules = problem.procedure_rules
        self.plan = plan
        self.forgets = forgets
        self.diagram = plan if isinstance(plan, Diagram) else None
        self.is_written = self.diagram is not None and not self.diagram.is_unfolded
        """Whether the plan must be checked as a written procedure is. A strategy's own plan is
        trusted to take only useful steps, and to end at the verdict."""

    # Moving through the plan

    def begin(self, position: Position | None = None) -> Position | Ending:
        """Start at `position`, or else at the first step. With nothing to do, that is an ending."""
        position = position or Position(0, self.problem.start)
        has_steps = self.diagram is None or len(self.diagram) > 0
        if has_steps and not self._stops_in(position.state):
            return position
        return Ending(position.state, DONE)

    def test_at(self, position: Position) -> int:
        """The action that the plan takes at `position`."""
        if isinstance(self.plan, Diagram):
            return self.plan.tests.item(position.step)
        return self.plan(position.state)

    def chances(self, position: Position, test: int) -> Sequence[float]:
        """The chance of each outcome of the step at `position`.

        A test that must repeat its earlier outcome has chance 1 for that one, and 0 for the others.
        """
        chances = self.problem.chances(position.state, test)
        repeated = self._recalled_outcome(position, test)
        if repeated is None:
            return chances
        return [float(outcome == repeated) for outcome in range(len(chances))]

    def after(self, position: Position, test: int, outcome: int) -> Position | Ending | None:
        """Where an outcome of the step at `position` leads. None if it cannot occur."""
        problem = self.problem
        diagram = self.diagram
        if self._recalled_outcome(position, test) not in (None, outcome):
            return None
        state = problem.after(position.state, test, outcome)
        if state is None:
            return None
        step = 0 if diagram is None else diagram.children.item(position.step, outcome)
        if diagram is not None and step < 0:
            claim = None if step == RULED_OUT else diagram.verdicts[~step]
            return Ending(state, claim)
        if self._stops_in(state):
            return Ending(state, DONE)
        if not self.is_written:
            # A trusted diagram takes no pointless step, so states that only such a step could tell
            # apart may share a position. A policy must be asked about the state itself.
            return Position(step, state if diagram is None else problem.canonical_state(state))

        # Keeping only what a later step can need makes more positions equal.
        ahead = self._tests_ahead[step]  # bit t is set if test t may yet be made
        recalled = position.recalled
        if problem.repeats_outcomes:
            seen = (*recalled, (test, outcome))
            recalled = frozenset(pair for pair in seen if (ahead >> pair[0]) & 1)
        forgotten = None if self.forgets else self._rules.forgotten(state, ahead)
        return Position(step, state, recalled, forgotten)

    def may_have_forgotten(self, position: Position, test: int) -> bool:
        """Whether this step needs something that the crew's positions leave out."""
        return self.is_written and self.forgets and self._rules.may_forget(position.state, test)

    def _recalled_outcome(self, position: Position, test: int) -> int | None:
        """The outcome that `test` had before and must have again, if there is one."""
        if position.recalled:
            for outcome in range(len(self.problem.outcomes(test))):
                if (test, outcome) in position.recalled:
                    return outcome
        return None

    def _stops_in(self, state: Hashable) -> bool:
        """Whether the crew stops in `state`, even where the plan has a next step."""
        if self.is_written:
            return self._rules.is_over(state)
        return self.problem.verdict(state) is not None

    @cached_property
    def _tests_ahead(self) -> list[int]:
        """For each step, the tests that may be made at it or later, with bit t set for test t.

        Children come after their parents, so one backward pass is enough unless there are loops.
        Then passes are repeated until nothing changes.
        """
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

    # Judging the plan

    def objection_to_step(self, position: Position, test: int) -> str | None:
        """Why the crew may not take this step, or None if it may."""
        problem = self.problem
        if not self.is_written or self._rules.allows(position.state, test):
            return None
        cause = f"it comes to {problem.names[test]}, which may not be done then"
        if problem.actions[test].needs_proof:
            return f"{cause}, as it needs proof or else a part_cost with swaps allowed"
        return cause

    def objection_to_ending(self, ending: Ending, last_test: int | None) -> str | None:
        """Why the crew may not stop here after the action `last_test`, or None if it may."""
        problem = self.problem
        state, claim = ending
        verdict = problem.verdict(state)
        if verdict is None:
            if claim is None:
                return "it does not say what to do next"
            if str(claim).isdigit():  # a number that names no step is read as a verdict
                return f"it goes to step {claim}, which is not there"
            return f"it ends with {str(claim)!r} before the work is done"
        if claim in (None, DONE, verdict) or problem.procedure_rules.bears_out(state, str(claim)):
            return None
        if last_test is not None and problem.actions[last_test].mends:
            return None  # after the repair that finishes the job, any words will do
        return f"it ends with {str(claim)!r}, where {problem.wording.conclusion(verdict)}"

    def defeat(self, cause: str, way: Way, place: Position | Ending) -> DefeatError:
        """The error for a plan that is defeated at `place`, to which `way` leads.

        The message names a fault that takes this way. If the plan claims a verdict too early, the
        way is first continued to a true verdict, by outcomes that go against the claim where any
        do. The fault that is named then shows the claim to be wrong.
        """
        problem = self.problem
        state = place.state
        seen = [
            f"{problem.names[test]}: {problem.outcomes(test)[outcome]}" for _, test, outcome in way
        ]
        if isinstance(place, Ending) and place.claim and self._can_test_to_verdict:
            way = list(way)
            while problem.verdict(state) is None:
                test, outcome = _contrary_observation(problem, state, place.claim)
                way.append((state, test, outcome))
                state = problem.after(state, test, outcome)
        return defeat_error(problem.wording.example(state, way), cause, seen)

    @cached_property
    def _can_test_to_verdict(self) -> bool:
        """Whether more tests are sure to lead to a verdict, and leave the fault as it is."""
        problem = self.problem
        if problem.repeats_outcomes:
            return True
        actions = problem.actions.described.values()
        has_only_sure_tests = all(each.verb == "test" and not each.errs for each in actions)
        return problem.plain.repeats_outcomes and has_only_sure_tests


def loop_cause(problem: Problem, test: int) -> str:
    """The words for the cause of a defeat by a loop that starts at the action `test`."""
    return f"it goes round for ever from {problem.names[test]}"


def defeat_error(fault: str, cause: str, seen: Sequence[str]) -> DefeatError:
    """The error "with FAULT, CAUSE (after SEEN); mend that step".

    `seen` has each step on the way to the defeat, with its outcome. It and `fault` may be empty.
    """
    if len(seen) > MOST_QUOTED_STEPS:
        first_steps = seen[: MOST_QUOTED_STEPS - _QUOTED_LAST_STEPS - 1]
        seen = [*first_steps, "…", *seen[-_QUOTED_LAST_STEPS:]]
    lead = f"with {fault}, " if fault else ""
    trail = f" (after {'; '.join(seen)})" if seen else ""
    return DefeatError(f"{lead}{cause}{trail}; mend that step")


def _contrary_observation(problem: Problem, state: Hashable, claim: Verdict) -> tuple[int, int]:
    """The first useful test, and its likeliest outcome that does not confirm `claim`.

    If every outcome confirms the claim, the likeliest of all is taken.
    """
    test = problem.useful_tests(state)[0]
    ranked = []
    for outcome, chance in enumerate(problem.chances(state, test)):
        after = problem.after(state, test, outcome)
        if after is not None:
            is_contrary = not problem.procedure_rules.bears_out(after, str(claim))
            ranked.append((is_contrary, chance, outcome))
    _, _, outcome = max(ranked)
    return test, outcome
