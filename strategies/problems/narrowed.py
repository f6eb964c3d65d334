"""The one way to do without some actions: skipped at the rack, or struck from the list."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from ...networks.problem import Problem, Verdict
from ..search.work import step_work

NO_VERDICT = Verdict("no verdict")
"""Where work ends for want of the actions that were left out."""


def narrowed(problem: Problem, state: Any, skipped: frozenset[int] = frozenset()) -> Problem:
    """What is left of `problem` in `state` without the actions `skipped`. They keep their names."""
    if skipped := skipped.intersection(problem.useful_tests(state)) and skipped:
        left = problem.without(state, skipped) or Narrowed(problem, state, skipped)
    elif state == problem.start:
        return problem
    else:
        left = problem.remainder(state)
    return left.described(problem.details.values(), problem.figure_units)


class Narrowed(Problem[Any]):
    """For a problem with no way of its own. Work ends once no verdict is within reach."""

    kind = "a problem with tests left out"

    def __init__(self, whole: Problem, start: Any, skipped: frozenset[int]) -> None:
        self.whole, self.start, self.skipped = whole, start, skipped
        self.names, self.costs, self.listed = whole.names, whole.costs, whole.listed
        self._within_reach = cache(lambda state: whole.within_reach(state, skipped))

    def outcomes(self, test: int) -> Sequence[str]:
        return self.whole.outcomes(test)

    def useful_tests(self, state: Any) -> Sequence[int]:
        return [test for test in self.whole.useful_tests(state) if test not in self.skipped]

    def chances(self, state: Any, test: int) -> Sequence[float]:
        return self.whole.chances(state, test)

    def after(self, state: Any, test: int, outcome: int) -> Any:
        return self.whole.after(state, test, outcome)

    def price(self, state: Any, test: int) -> float:
        return self.whole.price(state, test)

    def worst_price(self, state: Any, test: int) -> float:
        return self.whole.worst_price(state, test)

    def withholds_actions(self, state: Any) -> bool:
        return self.whole.withholds_actions(state)

    def has_shortcut(self, state: Any) -> bool:
        return self.whole.has_shortcut(state)

    def duration(self, state: Any, test: int) -> float:
        return self.whole.duration(state, test)

    def verdict(self, state: Any) -> Verdict | None:
        if (verdict := self.whole.verdict(state)) is not None:
            return verdict
        return None if self.useful_tests(state) and self._within_reach(state) else NO_VERDICT


step_work.register(Narrowed, lambda problem: 3 * step_work(problem.whole))
