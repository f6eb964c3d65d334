"""What a guided diagnosis needs of a problem, because people do not keep to the plan.

They report outcomes that nobody asked for, they skip tests that they cannot make, and they
sometimes see what the odds rule out. Every answer here is a default for a problem of any kind.
"""

from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from .errors import InputError
from .process import Process

Guided = TypeVar("Guided", bound=Process, covariant=True)

MOST_STATES_SOUGHT = 5000
"""States to look through for a verdict that is still within reach."""


class Guidance(Generic[Guided]):
    def __init__(self, problem: Guided) -> None:
        self.problem = problem

    # Outcomes that people report

    def state_given(self, known: Mapping[str, str]) -> Any:
        """The state once the named tests have had the named outcomes."""
        actions = self.problem.actions
        state = self.problem.start
        for name, word in self.relevant(known).items():
            test = actions.named(name)
            state = self.observed(state, test, actions.outcome_named(test, word))
        return state

    def relevant(self, known: Mapping[str, str]) -> Mapping[str, str]:
        """`known`, less the outcomes of tests that were dropped because they never matter."""
        return known

    def observed(self, state: Any, test: int, outcome: int) -> Any:
        """The state after an outcome that someone has seen. Refuses one that cannot be."""
        after = self.problem.after(state, test, outcome)
        if after is None:
            after = self.after_contradiction(state, test, outcome)
        if after is None:
            raise InputError(self.unexplained(test, outcome))
        return after

    def after_contradiction(self, state: Any, test: int, outcome: int) -> Any | None:
        """The state after an outcome that the odds rule out, where work can go on all the same."""
        return None

    def unexplained(self, test: int, outcome: int) -> str:
        """The message that refuses an outcome."""
        word = self.problem.actions.outcome_words(test).labels[outcome]
        return f"nothing explains {self.problem.names[test]}={word} together with what comes before"

    def deduced(self, state: Any, test: int | None = None, outcome: int = 0) -> dict[int, int]:
        """The outcomes of other tests that follow by elimination from one more outcome.

        With no `test`, all those that follow in `state`.
        """
        return {}

    # Tests that are skipped

    def without(self, state: Any, tests: frozenset[int]) -> Any | None:
        """The problem that is left if `tests` cannot be made. None if it has no simple form."""
        return None

    def needed(self, test: int) -> str | None:
        """Why the work cannot always be done without `test`. Empty if it can; None if in doubt."""
        return None

    def within_reach(self, state: Any, skipped: frozenset[int]) -> bool:
        """Whether some outcomes of the other tests give a verdict. True, too, if in doubt.

        It is a depth-first search of the states.
        """
        problem = self.problem
        seen = {state}
        pending = [state]
        while pending:
            state = pending.pop()
            if len(seen) > MOST_STATES_SOUGHT or problem.verdict(state) is not None:
                return True
            tests = [test for test in problem.useful_tests(state) if test not in skipped]
            # Where the order of tests does not change what they show, one is enough to try.
            for test in tests[:1] if problem.repeats_outcomes else tests:
                for outcome in range(len(problem.outcomes(test))):
                    after = problem.after(state, test, outcome)
                    if after is not None and after not in seen:
                        seen.add(after)
                        pending.append(after)
        return False
