"""What is left of a problem without some actions: skipped at the rack, or struck from the list."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from ...networks.problem import Problem
from ...networks.verdict import NO_VERDICT, Verdict
from ..effort.work import step_work
from .wrapper import Wrapper


def narrowed(problem: Problem, state: Any, skipped: frozenset[int] = frozenset()) -> Problem:
    """What is left in `state`. Skips count only while one of them is still of use."""
    if not skipped.isdisjoint(problem.useful_tests(state)):
        return without(problem, state, skipped)
    return problem if state == problem.start else problem.remainder(state).described_like(problem)


def without(problem: Problem, state: Any, skipped: frozenset[int]) -> Problem:
    """In the problem's own form, if it has one for this. The other actions keep their names."""
    left = problem.guidance.without(state, skipped) or Narrowed(problem, state, skipped)
    return left.described_like(problem)


class Narrowed(Wrapper[Any]):
    """The same states with fewer actions. Work ends once no verdict is within reach."""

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


step_work.register(Narrowed, lambda problem: 3 * step_work(problem.whole))
