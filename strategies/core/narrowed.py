"""A problem restricted to some of its actions.

Guided diagnosis needs one when the user skips a test, and so does the study of what each test is
worth. `skipped` is always the set of the numbers of the actions that may not be taken.
"""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from ...networks.problem import Problem
from ...networks.verdict import NO_VERDICT, Verdict
from ..effort.work import step_work
from .wrapper import Wrapper


def narrowed(problem: Problem, state: Any, skipped: frozenset[int] = frozenset()) -> Problem:
    """The problem that is left in `state`, without the `skipped` actions.

    If none of them is useful in `state`, it is simply the remainder of `problem`, so that the
    solvers of that kind of problem still serve it.
    """
    if not skipped.isdisjoint(problem.useful_tests(state)):
        return without(problem, state, skipped)
    return problem if state == problem.start else problem.remainder(state).described_like(problem)


def without(problem: Problem, state: Any, skipped: frozenset[int]) -> Problem:
    """The problem from `state` on, without the `skipped` actions. The others keep their names.

    It is of the problem's own kind where `guidance.without` can make one, and else a `Narrowed`.
    """
    left = problem.guidance.without(state, skipped) or Narrowed(problem, state, skipped)
    return left.described_like(problem)


class Narrowed(Wrapper[Any]):
    """The same states with fewer actions.

    Work ends in `NO_VERDICT` as soon as no outcomes of the remaining actions could give a verdict.
    """

    kind = "a problem with tests left out"

    def __init__(self, whole: Problem, start: Any, skipped: frozenset[int]) -> None:
        super().__init__(whole)
        self.start = start
        self.skipped = skipped
        self._is_within_reach = cache(partial(whole.guidance.within_reach, skipped=skipped))

    def useful_tests(self, state: Any) -> Sequence[int]:
        return [test for test in self.whole.useful_tests(state) if test not in self.skipped]

    def verdict(self, state: Any) -> Verdict | None:
        verdict = self.whole.verdict(state)
        if verdict is not None:
            return verdict
        can_go_on = self.useful_tests(state) and self._is_within_reach(state)
        return None if can_go_on else NO_VERDICT

    # Work may end early, so the floors of the whole problem do not hold.

    def floor(self, state: Any) -> float:
        return 0.0

    def worst_floor(self, state: Any) -> float:
        return 0.0


# A step here also filters the useful actions and asks whether a verdict is within reach, so it is
# charged as three steps of the whole problem.
step_work.register(Narrowed, lambda problem: 3 * step_work(problem.whole))
