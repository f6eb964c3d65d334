"""A plan as a crew follows it: a state machine that is built lazily, and memoised.

`crew.py` steps through a `Playbook` in the simulation, and `long_run.py` does so to learn what
crews mend. A *fault* is an open switch, and a set of switches is an integer with bit i for switch
i. An outcome is 1 (or True) for closed and 0 for open. That of a mend is the state of the circuit
after it.

A `CrewStep` is one action at one position of the plan, with the *chores* that the crew must do
first, which are journeys and set-ups. A `Place` is the crew's site, with the set-ups that it has
made. A step is *sure* if its outcome follows from the faults alone, and a `Stretch` sums a run of
sure steps. Each is worked out once, and serves every later incident.

Every replacement is taken to succeed, so it is sure. That holds because `Part.replacement` makes
each of them, and a part has no key for `success`. A mend that may fail can only be stated as a
repair. A repair is never sure, and `crew.py` draws whether it works.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ...networks.action import Action
from ...networks.network import CLOSED
from ...networks.polish import parse_formula
from ...strategies.core.diagram import Diagram
from ...strategies.core.policy import Policy
from ...strategies.jobs.access import Chore, Place
from ...strategies.jobs.outage.restoring import RestoreJob
from .structure import StructureFunction, bits
from .tuning import LARGE_NETWORK

_MOST_REMEMBERED_STEPS = 200_000
_MOST_REMEMBERED_STRETCHES = 60_000


@dataclass(frozen=True, slots=True)
class Operation:
    """One of the problem's actions, with the switches that it reads or mends looked up."""

    number: int
    """The action's number in the problem."""
    action: Action
    switches: list[int]
    """The switches that it mends."""
    section: StructureFunction | None
    """For the test of a section, `section[faults]` says whether it is open. Otherwise None."""
    shows: int
    """For a switch's own test, the set of that one switch. Otherwise 0."""
    is_sure_test: bool
    """Whether it is a test that never errs."""
    is_sure: bool
    """Whether it is a sure test or a replacement, whose outcome depends on the faults alone."""
    is_counted: bool
    """False for a look at a switch's own alarm, which is neither counted as a test nor logged."""

    def reads_closed(self, faults: int) -> bool:
        """What this test reads under `faults`, if it does not err."""
        if self.section is None:
            return not faults & self.shows
        return not self.section[faults]


def operations_of(problem: RestoreJob, monitored: int) -> list[Operation]:
    """One for each action. `monitored` is the set of switches that raise their own alarm."""
    names = problem.model.plain.names
    numbers = {name: at for at, name in enumerate(names)}

    def operation(number: int, action: Action) -> Operation:
        # A switch's own test has the switch's number.
        shows = 1 << number if problem.model.numbering.is_own_test(number) else 0
        section = StructureFunction(parse_formula(action.checks), names) if action.checks else None
        is_sure_test = action.verb == "test" and not action.errs
        return Operation(
            number,
            action,
            switches=[numbers[name] for name in action.mends if name in numbers],
            section=section,
            shows=shows,
            is_sure_test=is_sure_test,
            is_sure=is_sure_test or action.verb == "replace",  # a replacement never fails
            is_counted=not shows & monitored,
        )

    return [operation(number, action) for number, action in enumerate(problem.model.actions)]


@dataclass(slots=True, eq=False)
class CrewStep:
    """One action of a plan, for a crew that comes to it from one place."""

    position: Any
    """Where the step stands in its plan. Each kind of `Playbook` says what a position is."""
    operation: Operation
    chores: list[Chore]
    """The journeys and set-ups that come before the action."""
    place: Place
    """Where the chores leave the crew."""
    access: float
    """The cost of the chores."""
    time: float
    """The duration of the chores, and of the action if that is a test."""
    following: dict[int, "CrewStep | None"] = field(default_factory=dict)
    """The memo of `Playbook.after`, by outcome."""
    faults_left: int | None = None
    """The memo of `Playbook.faults_left`. None until that is first asked for."""


class Stretch(NamedTuple):
    """The totals of some sure steps in a row, as they go while no switch fails or recovers."""

    tests: int
    test_cost: float
    parts: float
    """The cost of the replacements."""
    access: float
    """The cost of the chores."""
    time: float
    """The duration of the tests and chores. That of each replacement is drawn, and comes on top."""
    replaced: list[tuple[int, float]]
    """Pairs of a switch that is replaced and the part of `time` that passes before that."""
    faults_after: int
    """The faults at the end."""
    known_faults: int
    """The faults at the end that the crew has found, by test or by deduction."""
    place: Place
    """Where the crew is at the end."""
    following: CrewStep | None
    """The next step, if the plan goes on."""


class Playbook(ABC):
    """A plan's steps. A subclass says which action stands at a position, and what follows it."""

    def __init__(
        self, problem: RestoreJob, operations: Sequence[Operation], start: Hashable, size: int
    ) -> None:
        """`start` is the first position, or None for a plan with no steps.

        More than `size` sure tests in a row must repeat a step. As the faults stay the same, they
        would then go round for ever.
        """
        self.problem = problem
        self.start = start
        self._operations = operations
        self._size = size
        self._steps: dict[tuple[Hashable, Place], CrewStep] = {}
        self._stretches: dict[tuple[CrewStep, int], Stretch] = {}

    @abstractmethod
    def _action_at(self, position: Any) -> int:
        """The number of the action that the plan takes at `position`."""

    @abstractmethod
    def _position_after(self, step: CrewStep, outcome: int) -> Hashable | None:
        """The position that follows when `step` has had `outcome`.

        None at the end of the plan, and where the outcome contradicts what is known.
        """

    @cached_property
    def first(self) -> CrewStep | None:
        """The first step, for a crew that comes from its base."""
        return self.step_at(self.start, self.problem.tariff.access.start)

    def faults_left(self, step: CrewStep) -> int:
        """The switches that the crew deduces to be open if the mend at `step` closes the circuit.

        By default it deduces nothing.
        """
        return 0

    def step_at(self, position: Hashable | None, place: Place) -> CrewStep | None:
        """The step at `position` for a crew that is at `place`. None past the end of the plan."""
        step = self._steps.get((position, place))
        if step is None and position is not None:
            if len(self._steps) >= _MOST_REMEMBERED_STEPS:
                self._forget()
            step = self._steps[position, place] = self._new_step(position, place)
        return step

    def _forget(self) -> None:
        self._steps = {}
        self._stretches = {}
        vars(self).pop("first", None)  # it would keep every step that follows it alive

    def _new_step(self, position: Hashable, place: Place) -> CrewStep:
        operation = self._operations[self._action_at(position)]
        action = operation.action
        chores = self.problem.tariff.access.chores(place, action)
        time = sum(chore.duration for chore in chores)
        if action.verb == "test":
            time += action.duration or 0
        cost = sum(chore.cost for chore in chores)
        return CrewStep(position, operation, chores, place.after(chores), cost, time)

    def after(self, step: CrewStep, outcome: int) -> CrewStep | None:
        """The step that follows when `step` has had `outcome`. None if the plan ends there."""
        if outcome not in step.following:
            step.following[outcome] = self.step_at(self._position_after(step, outcome), step.place)
        return step.following[outcome]

    def stretch(
        self, first: CrewStep, faults: int, opens: StructureFunction, ageing: Set[int]
    ) -> Stretch:
        """The longest run of sure steps from `first` on, under `faults`.

        `opens[faults]` says whether the circuit is open, and `ageing` has the switches whose next
        failure is drawn when they are renewed. The run ends:

        - before a step that is not sure;
        - before a second replacement of one switch, as each has only one drawn time in a stretch;
        - after a replacement that closes the circuit;
        - after the replacement of an ageing switch, whose new life may end before the next step
          does.
        """
        key = first, faults
        if stretch := self._stretches.get(key):
            return stretch
        step = first
        place = first.place
        was_open = opens[faults]
        replaced: dict[int, float] = {}
        tests = known = 0
        test_cost = parts = access = time = 0.0
        for _ in range(self._size + 1):
            if step is None:
                break
            operation = step.operation
            if not operation.is_sure:
                break
            if not operation.is_sure_test and operation.switches[0] in replaced:
                break
            place = step.place
            access += step.access
            time += step.time
            if operation.is_sure_test:
                tests += operation.is_counted  # True counts as 1
                test_cost += operation.action.cost
                shown = operation.shows & faults
                known |= shown
                # `reads_closed` and the memo of `after` are written out, as this loop is hot.
                outcome = not (shown if operation.section is None else operation.section[faults])
                step = step.following.get(outcome) or self.after(step, outcome)
                continue
            switch = operation.switches[0]
            replaced[switch] = time
            parts += operation.action.cost
            faults &= ~(1 << switch)  # a replacement never fails
            known &= ~(1 << switch)
            if was_open and not opens[faults]:
                known |= self.faults_left(step)
                step = None
                break
            # The circuit is as it was, since it has not closed and mending never opens it.
            step = self.after(step, not was_open)
            if switch in ageing:
                break
        else:
            if not replaced:  # the tests go round in a circle, so the crew gives the plan up
                step = None
        if len(self._stretches) >= _MOST_REMEMBERED_STRETCHES:
            self._stretches = {}
        stretch = self._stretches[key] = Stretch(
            tests, test_cost, parts, access, time, [*replaced.items()], faults, known, place, step
        )
        return stretch


class Troubleshooting(Playbook):
    """A strategy's flowchart, or else its policy.

    A position is a pair: a node of the flowchart (always 0 for a policy), and the problem's state,
    which is what the crew knows. The state is made canonical, by dropping what no sensible plan can
    use, so that more positions are equal and share a step.

    A flowchart needs the state only to deduce faults. So on a large network, or without `deduces`,
    it keeps its first state throughout. The crew then deduces only what follows from the mend that
    closes the circuit.
    """

    def __init__(
        self,
        problem: RestoreJob,
        operations: Sequence[Operation],
        guide: Diagram | Policy,
        deduces: bool = True,
    ) -> None:
        size = len(guide) if isinstance(guide, Diagram) else len(operations)
        super().__init__(problem, operations, (0, problem.start), size)
        self._guide = guide
        self._deduces = deduces and problem.model.size <= LARGE_NETWORK

    def _action_at(self, position: Any) -> int:
        node, state = position
        guide = self._guide
        return int(guide.tests[node] if isinstance(guide, Diagram) else guide(state))

    def _position_after(self, step: CrewStep, outcome: int) -> Hashable | None:
        node, state = step.position
        is_test = step.operation.action.verb == "test"
        is_flowchart = False
        if isinstance(self._guide, Diagram):
            is_flowchart = True
            node = int(self._guide.children[node, int(outcome)])  # negative at an ending
        if is_flowchart and not self._deduces:
            is_restored = outcome == CLOSED and not is_test
            return None if node < 0 or is_restored else (node, state)
        after = self.problem.after(state, step.operation.number, int(outcome))
        if is_flowchart and after is None and is_test:
            # The canonical state takes switches that no longer matter as closed. A written
            # procedure may still test one and find it open, which is no real contradiction.
            after = state
        if node < 0 or after is None or self.problem.verdict(after):
            return None
        return node, self.problem.canonical_state(after)

    def faults_left(self, step: CrewStep) -> int:
        if step.faults_left is None:
            _, state = step.position
            cure = step.operation.number
            step.faults_left = bits(self.problem.model.faults_left(state.known, cure))
        return step.faults_left


class SwitchBySwitch(Playbook):
    """Test some switches in turn, and replace each that reads open or has no test.

    A position is an index into `switches`, and whether that switch has just read open.

    The crew uses it for inspections, and when a strategy's plan has run out.
    """

    def __init__(
        self, problem: RestoreJob, operations: Sequence[Operation], switches: list[int]
    ) -> None:
        self._switches = switches
        start = (0, False) if switches else None
        super().__init__(problem, operations, start, size=2 * len(switches))

    def _action_at(self, position: Any) -> int:
        index, has_read_open = position
        switch = self._switches[index]
        if has_read_open or switch in self.problem.model.barred:
            return self.problem.model.numbering.replacement_of(switch)
        return switch  # which is also the number of its own test

    def _position_after(self, step: CrewStep, outcome: int) -> Hashable | None:
        index, _ = step.position
        if step.operation.shows and outcome != CLOSED:
            return index, True
        return (index + 1, False) if index + 1 < len(self._switches) else None
