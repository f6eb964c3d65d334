"""Online replanning: a session follows one plan, and makes another when that no longer serves.

A new plan is made for the *remainder*: the problem that starts from the present state, less the
actions that the user has skipped. `session.py` asks for one when the user leaves the old plan, or
when a search from here is likely to find a better one.

A *cursor* is a place in a plan (`cursor.py`), and a *fact* is an outcome that was reported or
deduced (`facts.py`). A *script* is a plan that the user gave, such as a written procedure.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...networks.errors import UnfitError
from ...networks.problem import Problem
from ..core.narrowed import narrowed
from ..core.policy import AnyStrategy, Ready
from ..effort.budget import Budget
from ..registry import name_of, solve
from .cursor import Cursor
from .facts import Fact
from .tuning import SessionTuning

SEARCHES = "auto", "optimal", "exhaustive"
"""The strategies that search within a budget, and so may do better on a smaller problem."""


@dataclass(frozen=True)
class Replanner:
    """Makes the plans of one session. States and numbers of tests are those of `problem`."""

    problem: Problem
    strategy: AnyStrategy
    budget: Budget
    tuning: SessionTuning

    def place_in_script(self, script: Ready, state: Any, facts: Sequence[Fact]) -> Cursor | None:
        """The place in the user's own plan to which `facts` lead, if the state there is `state`.

        None if it is not, as when a fact is about a test that the plan would not have made, or if
        `state` has a verdict. The facts are those given at the start of a session, which hold one
        outcome for each test. So if the plan repeats a test, the place is at that repeat.
        """
        problem = self.problem
        if problem.verdict(state) is not None:
            return None
        unused_outcomes = {fact.test: fact.outcome for fact in facts}
        cursor = Cursor.at_start(problem, script.name, solve(problem, script), is_scripted=True)
        while cursor is not None and cursor.test_name in unused_outcomes:
            word = unused_outcomes.pop(cursor.test_name)
            cursor = cursor.after(problem.actions.outcome_named(cursor.test, word))
        if cursor is None or cursor.position.state != state:
            return None
        return cursor

    def new_plan(self, state: Any, skipped: frozenset[int], facts: Sequence[Fact]) -> Cursor | None:
        """The start of a plan from `state`, to which `facts` led, without the `skipped` actions.

        None if there is a verdict, or if no action that can be taken is of any use.
        """
        problem = self.problem
        if skipped.issuperset(problem.useful_tests(state)):
            return None
        remainder = narrowed(problem, state, skipped)
        if remainder.verdict(remainder.start) is not None:
            return None
        if remainder is not problem:  # so it is a new object, which may be changed
            # `history` lists the outcomes that led to a problem's start. The restore search and
            # saved plans replay it to reach that state again, and the deduced facts then follow.
            reported = [(fact.test, fact.outcome) for fact in facts if not fact.deduced]
            remainder.history = (*problem.history, *reported)

        strategy = self.strategy
        try:
            solution = solve(remainder, strategy, self.budget)
        except UnfitError:
            if remainder is problem:
                raise
            # The strategy suited the whole problem, but the remainder may be of another kind, or
            # lack tests that the strategy needs. "auto" suits every problem.
            strategy = "auto"
            solution = solve(remainder, strategy, self.budget)
        if solution.stopped_by == "interrupt":
            raise KeyboardInterrupt  # the search caught Ctrl-C, but it was meant for the session
        return Cursor.at_start(remainder, name_of(strategy), solution)

    def should_replace(self, cursor: Cursor) -> bool:
        """Whether a new plan is likely to beat the rest of this one. The user's own is kept."""
        if cursor.is_scripted:
            return False
        problem = cursor.problem
        state = cursor.position.state
        is_proven = cursor.solution.proven_optimal

        # Where outcomes need not repeat, as with mends and tests that err, a flowchart is kept
        # small by letting unlikely states share steps. Those steps may suit this state badly.
        # `reach` is the chance of the outcomes since the start of the plan.
        if cursor.solution.diagram and not problem.repeats_outcomes:
            if cursor.reach < self.tuning.unlikely_reach and not is_proven:
                return True
            if not problem.is_useful(state, cursor.test):
                return True

        # A search that ran out of budget may finish on the little that is left.
        if is_proven or cursor.strategy.casefold() not in SEARCHES:
            return False
        return len(problem.useful_tests(state)) <= self.tuning.few_tests_left
