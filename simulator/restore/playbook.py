"""A plan as a crew follows it. Each step is worked out once, and serves every later incident."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ...networks.action import Action
from ...networks.network import CLOSED
from ...networks.polish import parse_formula
from ...strategies.diagram import Diagram
from ...strategies.policy import Policy
from ...strategies.problems.access import Chore, Place
from ...strategies.restore import RestoreProblem
from .structure import Structure, bits

_MOST_STEPS, _MOST_STRETCHES = 200_000, 60_000
"""That are kept at once."""

LARGE = 64
"""Switches past which it is too slow to work out all that a crew knows at each step."""


@dataclass(frozen=True, slots=True)
class Operation:
    """An action, and the switches that it reads or mends."""

    number: int
    action: Action
    switches: list[int]
    section: Structure | None
    shows: int
    """The switch that it is the own test of, as a bit."""
    is_sure_test: bool
    is_sure: bool
    """A sure test or a replacement: where it leads depends on the faults alone."""
    is_effort: bool
    """False for a glance at an alarm."""

    def reads_closed(self, faults: int) -> bool:
        return not (faults & self.shows if self.section is None else self.section[faults])


def operations_of(problem: RestoreProblem, monitored: int) -> list[Operation]:
    names = problem.network.names
    numbers = {name: at for at, name in enumerate(names)}

    def operation(number: int, action: Action) -> Operation:
        shows = 1 << number if number < len(names) else 0
        section = Structure(parse_formula(action.checks), names) if action.checks else None
        mends = [numbers[name] for name in action.mends if name in numbers]
        is_sure_test = action.verb == "test" and not action.errs
        kinds = is_sure_test, is_sure_test or action.verb == "replace", not shows & monitored
        return Operation(number, action, mends, section, shows, *kinds)

    return [operation(number, action) for number, action in enumerate(problem.actions)]


@dataclass(slots=True, eq=False)
class Move:
    position: Any
    """Where it stands in its plan."""
    operation: Operation
    chores: list[Chore]
    place: Place
    """Where the chores leave the crew."""
    access: float
    time: float
    """Of the chores, and of a test."""
    following: dict[int, "Move | None"] = field(default_factory=dict)
    faults_left: int | None = None


class Stretch(NamedTuple):
    """Some sure steps in a row, as they go while no switch fails or recovers."""

    tests: int
    test_cost: float
    parts: float
    access: float
    time: float
    """Replacements apart, whose times are drawn."""
    replaced: list[tuple[int, float]]
    """Each switch, with as much of `time` as comes before it."""
    left: int
    found: int
    """The faults at the end, and those that the crew then knows of, by test or by deduction."""
    place: Place
    following: Move | None


class Playbook(ABC):
    def __init__(
        self, problem: RestoreProblem, operations: Sequence[Operation], start: Hashable, size: int
    ) -> None:
        """Sure tests that go on for more than `size` steps are going in circles."""
        self._size = size
        self.problem, self._operations, self.start = problem, operations, start
        self._steps: dict[tuple[Hashable, Place], Move] = {}
        self._stretches: dict[tuple[Move, int], Stretch] = {}

    @abstractmethod
    def _action_at(self, position: Any) -> int: ...

    @abstractmethod
    def _position_after(self, step: Move, outcome: int) -> Hashable | None:
        """None at the end of the plan, and where the outcome contradicts what is known."""

    @cached_property
    def first(self) -> Move | None:
        """For a crew that comes from its base."""
        return self.step_at(self.start, self.problem.access.start)

    def faults_left(self, step: Move) -> int:
        """The switches that must be open if the repair at `step` closes the circuit."""
        return 0

    def step_at(self, position: Hashable | None, place: Place) -> Move | None:
        step = self._steps.get((position, place))
        if step is None and position is not None:
            if len(self._steps) >= _MOST_STEPS:
                self._steps, self._stretches = {}, {}
                vars(self).pop("first", None)
            operation = self._operations[self._action_at(position)]
            chores = self.problem.access.chores(place, action := operation.action)
            time = sum(chore.duration for chore in chores)
            time += (action.duration or 0) * (action.verb == "test")
            figures = place.after(chores), sum(chore.cost for chore in chores), time
            step = self._steps[position, place] = Move(position, operation, chores, *figures)
        return step

    def after(self, step: Move, outcome: int) -> Move | None:
        if outcome not in step.following:
            step.following[outcome] = self.step_at(self._position_after(step, outcome), step.place)
        return step.following[outcome]

    def stretch(self, first: Move, faults: int, opens: Structure, ageing: Set[int]) -> Stretch:
        """It ends as the circuit closes, and as an `ageing` switch starts a new life."""
        if stretch := self._stretches.get(key := (first, faults)):
            return stretch
        step, place, replaced, was_open = first, first.place, dict[int, float](), opens[faults]
        tests, found, test_cost, parts, access, time = 0, 0, 0.0, 0.0, 0.0, 0.0
        for _ in range(self._size + 1):
            if step is None or not (operation := step.operation).is_sure:
                break
            if not operation.is_sure_test and operation.switches[0] in replaced:
                break
            place, access, time = step.place, access + step.access, time + step.time
            if operation.is_sure_test:
                tests += operation.is_effort
                test_cost += operation.action.cost
                found |= (shown := operation.shows & faults)
                outcome = not (shown if operation.section is None else operation.section[faults])
                step = step.following.get(outcome) or self.after(step, outcome)
                continue
            replaced[switch := operation.switches[0]] = time
            parts, faults = parts + operation.action.cost, faults & ~(1 << switch)
            found &= ~(1 << switch)
            if was_open and not opens[faults]:
                found |= self.faults_left(step)
                step = None
                break
            step = self.after(step, not was_open)
            if switch in ageing:
                break
        else:
            step = step if replaced else None
        if len(self._stretches) >= _MOST_STRETCHES:
            self._stretches = {}
        costs = test_cost, parts, access
        stretch = Stretch(tests, *costs, time, [*replaced.items()], faults, found, place, step)
        self._stretches[key] = stretch
        return stretch


class Troubleshooting(Playbook):
    """A strategy's flowchart, or else its policy. A position is a node and a state.

    On a large network, or without `deduces`, a flowchart keeps its first state: crews deduce only
    what the cure implies.
    """

    def __init__(
        self,
        problem: RestoreProblem,
        operations: Sequence[Operation],
        guide: Diagram | Policy,
        deduces: bool = True,
    ) -> None:
        size = len(guide) if isinstance(guide, Diagram) else len(operations)
        super().__init__(problem, operations, (0, problem.start), size)
        self._guide = guide
        self._deduces = deduces and problem.size <= LARGE

    def _action_at(self, position: Any) -> int:
        (node, state), guide = position, self._guide
        return int(guide.tests[node] if isinstance(guide, Diagram) else guide(state))

    def _position_after(self, step: Move, outcome: int) -> Hashable | None:
        (node, state), guide = step.position, self._guide
        if isinstance(guide, Diagram) and not self._deduces:
            node = int(guide.children[node, int(outcome)])
            is_over = outcome == CLOSED and step.operation.action.verb != "test"
            return None if node < 0 or is_over else (node, state)
        after = self.problem.after(state, step.operation.number, int(outcome))
        if isinstance(guide, Diagram):
            node = int(guide.children[node, int(outcome)])
            if after is None and step.operation.action.verb == "test":
                after = state  # a written procedure may test what `essence` has forgotten
        if node < 0 or after is None or self.problem.verdict(after):
            return None
        return node, self.problem.essence(after)

    def faults_left(self, step: Move) -> int:
        if step.faults_left is None:
            step.faults_left = bits(
                self.problem.faults_left(step.position[1], step.operation.number)
            )
        return step.faults_left


class Checklist(Playbook):
    """Test some switches in turn, and replace each that reads open or has no test."""

    def __init__(
        self, problem: RestoreProblem, operations: Sequence[Operation], switches: list[int]
    ) -> None:
        self._switches = switches
        super().__init__(problem, operations, (0, False) if switches else None, 2 * len(switches))

    def _action_at(self, position: Any) -> int:
        switch, replaces = self._switches[position[0]], position[1]
        return switch + self.problem.size * (replaces or switch in self.problem.barred)

    def _position_after(self, step: Move, outcome: int) -> Hashable | None:
        at = step.position[0]
        if step.operation.shows and outcome != CLOSED:
            return at, True
        return (at + 1, False) if at + 1 < len(self._switches) else None
