"""The AND/OR graph of any problem, generated only as far as a search asks.

In a state the search chooses one action (OR), and must then cover all of its outcomes (AND). Equal
states share one node, so the graph may have loops. LAO* (`optimal.py`) and rollout (`rollout.py`)
search it, and may share one graph. What they minimise is an *objective* (`objective.py`), such as
the mean cost, and a *value* is an amount of that.

An AND node is called an *option*: one action in one state. A loop from a state straight back to
itself is removed. A policy depends on the state alone, so it would repeat the action until the
state changes, and the option stands for all those tries.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from ...networks.problem import Problem
from ..core.policy import Policy
from ..effort.budget import Meter
from ..effort.work import MICROSECONDS_PER_EFFORT, step_work
from .objective import MEAN, Objective
from .tuning import DEFAULT_TUNING, GenericTuning

ROOT = 0
"""The number of the problem's start."""


class StoppedError(Exception):
    """The meter has run out."""


class Option(NamedTuple):
    """An action in one state, repeated until the state changes."""

    test: int
    own: Any
    """What the action itself adds to the objective, such as the expected price of all its tries."""
    successors: list[tuple[float, int]]
    """The chance and the number of each next state, given that the state changes. Those in which
    work ends are left out, so the chances may add up to less than 1."""


class StateGraph:
    """The states that have been met, numbered in that order, and the options worked out so far.

    Any method that works out a new option may raise `StoppedError` or `MemoryError`. The graph
    stays valid, so a search can go on once `meter` is replaced by one that has effort left.
    """

    def __init__(
        self,
        problem: Problem,
        meter: Meter,
        objective: Objective = MEAN,
        tuning: GenericTuning = DEFAULT_TUNING,
    ) -> None:
        self.problem = problem
        self.meter = meter
        self.objective = objective
        self.tuning = tuning
        """The searches on this graph take their tuning from here."""
        self.states: list[Any] = [problem.start]
        self.numbers: dict[Any, int] = {problem.start: ROOT}
        self._options: dict[tuple[int, int], Option] = {}
        self._option_effort = tuning.steps_per_option * step_work(problem) / MICROSECONDS_PER_EFFORT

    def option(self, number: int, test: int) -> Option:
        """The option of taking `test` in the state `number`. It is the same object every time."""
        option = self._options.get((number, test))
        if option is None:
            option = self._new_option(number, test)
            self._options[number, test] = option
        return option

    def options(self, number: int) -> list[Option]:
        """An option for each useful action in the state `number`."""
        tests = self.problem.useful_tests(self.states[number])
        return [self.option(number, test) for test in tests]

    def spend(self, effort: float) -> None:
        """Count work on the meter, and raise if the budget's effort, time or memory is used up."""
        self.meter.spend(effort)
        if self.meter.stop:
            raise StoppedError
        if len(self._options) * self.tuning.option_bytes > self.meter.budget.memory:
            raise MemoryError

    def best_of(
        self, options: list[Option], value_of: Callable[[Option], Any], tolerance: float
    ) -> tuple[Option, Any]:
        """The option of least value, and that value.

        A later option displaces an earlier one only if it is better by the relative `tolerance`.
        """
        is_below = self.objective.is_below
        best = options[0]
        least = value_of(best)
        for option in options[1:]:
            value = value_of(option)
            if is_below(value, least, tolerance):
                best, least = option, value
        return best, least

    def policy(self, choices: dict[int, int], rule: Policy) -> Policy:
        """The policy that follows `choices`, an action by state number, and `rule` elsewhere."""
        by_state = {self.states[number]: test for number, test in choices.items()}
        return lambda state: by_state[state] if state in by_state else rule(state)

    def _new_option(self, number: int, test: int) -> Option:
        """Work out the outcomes of `test` in the state `number`, and number any new states.

        `leaves` is the chance that one try changes the state, and `stays` that it does not. After
        repeated tries, a successor's chance is its chance in one try divided by `leaves`. Outcomes
        of chance 0 are left out.
        """
        self.spend(self._option_effort)
        problem = self.problem
        state = self.states[number]
        onward: list[tuple[float, int]] = []
        leaves = stays = 0.0
        for outcome, chance in enumerate(problem.chances(state, test)):
            after = problem.after(state, test, outcome) if chance > 0 else None
            if after is None:
                continue
            if after == state:
                stays += chance
                continue
            leaves += chance
            if problem.verdict(after) is None:
                onward.append((chance, self._number_of(after)))
        own = self.objective.own(problem, state, test, leaves, stays)
        successors = [(float(chance / leaves), successor) for chance, successor in onward]
        return Option(test, own, successors)

    def _number_of(self, state: Any) -> int:
        """The number of `state`. One that is met for the first time gets the next number."""
        number = self.numbers.setdefault(state, len(self.states))
        if number == len(self.states):
            self.states.append(state)
        return number
