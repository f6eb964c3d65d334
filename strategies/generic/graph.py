"""The states of any problem as a graph, worked out as far as a search asks."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ...networks.problem import Problem
from ..core.policy import Policy
from ..effort.budget import Meter
from ..effort.work import step_work
from .objective import MEAN, Objective

STATE_BYTES = 500


class StoppedError(Exception):
    """The meter has run out."""


class Option(NamedTuple):
    """An action that is taken until the state changes, with the states where work goes on."""

    test: int
    own: Any
    """Its price, as the objective reckons it."""
    ways: list[tuple[float, int]]


class StateGraph:
    """States are numbered as they are met, the start first."""

    def __init__(self, problem: Problem, meter: Meter, objective: Objective = MEAN) -> None:
        self.problem, self.meter, self.objective = problem, meter, objective
        self.states: list[Any] = [problem.start]
        self.numbers: dict[Any, int] = {problem.start: 0}
        self._options: dict[tuple[int, int], Option] = {}
        self._step_effort = step_work(problem) / 1e6

    def option(self, number: int, test: int) -> Option:
        if (option := self._options.get((number, test))) is None:
            option = self._options[number, test] = self._worked_out(number, test)
        return option

    def options(self, number: int) -> list[Option]:
        return [
            self.option(number, test) for test in self.problem.useful_tests(self.states[number])
        ]

    def spend(self, effort: float) -> None:
        self.meter.spend(effort)
        if self.meter.stop:
            raise StoppedError
        if len(self._options) * STATE_BYTES > self.meter.budget.memory:
            raise MemoryError

    def _worked_out(self, number: int, test: int) -> Option:
        self.spend(2 * self._step_effort)
        problem, state = self.problem, self.states[number]
        ways, leaves, stays = list[tuple[float, int]](), 0.0, 0.0
        for outcome, chance in enumerate(problem.chances(state, test)):
            if not chance > 0 or (after := problem.after(state, test, outcome)) is None:
                continue
            if after == state:
                stays += chance
                continue
            leaves += chance
            if problem.verdict(after) is None:
                ways.append((chance, self.numbers.setdefault(after, len(self.states))))
                self.states += [after] * (len(self.numbers) - len(self.states))
        own = self.objective.own(problem, state, test, leaves, stays)
        return Option(test, own, [(float(chance / leaves), to) for chance, to in ways])

    def best_of(
        self, options: list[Option], value_of: Callable[[Option], Any], tolerance: float
    ) -> tuple[Option, Any]:
        """The first that no later one beats, and its value."""
        best, least, is_below = options[0], value_of(options[0]), self.objective.is_below
        for option in options[1:]:
            if is_below(value := value_of(option), least, tolerance):
                best, least = option, value
        return best, least

    def policy(self, choices: dict[int, int], rule: Policy) -> Policy:
        """The choices, by the numbers of their states, and `rule` in all others."""
        by_state = {self.states[number]: test for number, test in choices.items()}
        return lambda state: by_state[state] if state in by_state else rule(state)
