"""What the check of a written procedure needs of a problem.

A solver takes only useful actions, and stops at the first verdict. A procedure that people wrote
may take pointless or forbidden steps, go on past the verdict, and end in words of its own.
"""

from collections.abc import Hashable
from typing import Any

from .process import Process


class ProcedureRules:
    """The defaults suit a problem of any kind."""

    def __init__(self, problem: Process) -> None:
        self.problem = problem

    def allows(self, state: Any, test: int) -> bool:
        """Whether a crew may take this action now, useful or not."""
        return True

    def is_over(self, state: Any) -> bool:
        """Whether a crew stops here of itself, though its procedure goes on."""
        return self.problem.verdict(state) is not None

    def bears_out(self, state: Any, words: str) -> bool:
        """Whether `state` has a verdict that a procedure may put in these words."""
        verdict = self.problem.verdict(state)
        return verdict is not None and verdict.allows(words)

    def may_forget(self, state: Any, test: int) -> bool:
        """Whether states that equal this one may differ in what a pointless `test` does."""
        return False

    def forgotten(self, state: Any, ahead: int) -> Hashable:
        """What tells such states apart, for the actions that have their bit set in `ahead`."""
        return None


class NoStopAtVerdict(ProcedureRules):
    """Where any test can still be made, and must be paid for, once the verdict is known."""

    def is_over(self, state: Any) -> bool:
        return False
