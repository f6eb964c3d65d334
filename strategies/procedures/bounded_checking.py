"""Bounded model checking: the search for a world of open switches that defeats a flowchart.

`candidates.py` calls it for networks that have too many worlds to list. Here a world *defeats* a
flowchart if it can lead a crew to a wrong ending, to a forbidden step, or round a loop for ever.

A *walk* is the way that a crew takes through the flowchart. An *event* is a step at which something
is mended or a test misreads; any other step is *idle*. Between two events lies a *phase*, in which
the world stands still and so selects one way on from each step.

Whether a walk with a few events can fail is a question of Boolean satisfiability (SAT). Each phase
has a variable for each switch, and one for each step, which says that the walk comes there. The
clauses say:

- The walk comes to the first step in the first phase.
- If it comes to a step, it comes to the next one too: in the same phase after an idle step, and in
  the next phase after an event. A phase has at most one event.
- It never comes to a good ending.

By induction, a solution marks every step of its world's walk. So that walk ends badly or never
ends. Conversely, such a walk gives a solution, by marking just its own steps.

`clauses.require(a, b, ...)` adds the clause "a or b or ...", so "if a then b" is written
`require(negated(a), b)`. `ALWAYS` and `NEVER` are the constant literals. An `Encoding` is one
unknown world, and gives the literal which says that a switch, a section or the circuit is closed in
it. An `Inference` holds those as functions in one BDD, and `reads[action]` is the one that a test
reads. For a replacement, it is the switch that is replaced.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ...networks.network import CLOSED, OPEN
from ...networks.verdict import Verdict
from ..core.diagram import RULED_OUT, Diagram
from ..knowledge import Inference, Knowledge
from ..knowledge.clauses import ALWAYS, NEVER, Clauses, negated
from ..knowledge.encoding import Encoding


class JobLogic(NamedTuple):
    """A job on a network of switches, without its chances and prices."""

    inference: Inference
    known: Knowledge
    """What holds of every world at the start."""
    restores: bool
    """Whether the job is to close the circuit, and so is over as soon as that is done."""
    right_where: Callable[[Verdict | None], Sequence[int]]
    """Given what an ending says, the states of the circuit in which it may be right: OPEN, CLOSED,
    both or neither. A blank ending says None."""
    barred: frozenset[int] = frozenset()
    """The actions that may never be taken."""


def defeating_levels(
    logic: JobLogic, diagram: Diagram, events: int, clauses: Clauses
) -> list[int] | None:
    """The open levels of a world that defeats `diagram` with at most so many `events` on the way.

    None proves that there is no such world, where endings are judged by `logic.right_where` alone.
    `clauses` must be new, and raises `UndecidedError` if its effort runs out.
    """
    return _WalkEncoding(logic, diagram, clauses).solve(events)


def require_idle_step(
    clauses: Clauses,
    inference: Inference,
    world: Encoding,
    action: int,
    unless: Sequence[int],
    onward: Sequence[int],
    works: int,
) -> None:
    """Require that `action` is idle in `world`, unless one of the literals `unless` holds.

    An idle test reads truly. An idle repair changes nothing, because its switches are closed or
    because the literal `works` is false, and so the circuit stays open. `onward` has a literal for
    each outcome, and the one for the outcome that occurs must hold.
    """
    if inference.actions[action].verb == "test":
        reads_closed = world.is_closed(inference.reads[action])
        clauses.require(*unless, reads_closed, onward[OPEN])
        clauses.require(*unless, negated(reads_closed), onward[CLOSED])
        return
    clauses.require(*unless, onward[OPEN])
    for switch in inference.switches_of[action]:
        clauses.require(*unless, negated(works), world.is_closed(inference.switches[switch]))


def mends_what_it_finds(inference: Inference, test: int, next_action: int) -> bool:
    """Whether `next_action` is sure to mend the switch that `test` has just found open.

    Those two steps cannot both be idle. The clauses imply that, but the solver would have to learn
    it for one pair after another, so callers state it outright.
    """
    first = inference.actions[test]
    second = inference.actions[next_action]
    tests_one_switch = first.verb == "test" and first.checks is None  # only a section has `checks`
    return tests_one_switch and second.success == 1 and first.name in second.mends


class _WalkEncoding:
    """The clauses for one flowchart. A list `comes_to` has one phase's literal for each step.

    A step has a child for each outcome, OPEN and CLOSED. That is the next step if it is 0 or more,
    `RULED_OUT` where the flowchart is blank, and otherwise `~v` for the ending `verdicts[v]`.
    """

    def __init__(self, logic: JobLogic, diagram: Diagram, clauses: Clauses) -> None:
        self._logic = logic
        self._inference = logic.inference
        self._diagram = diagram
        self._clauses = clauses
        self._guesses: list[int] = []
        """The steps that declare a verdict at a priced risk of being wrong."""
        self._steps: dict[int, tuple[int, list[int]]] = {}
        """The action and the children of each other step. A barred step is left out and gets no
        clauses, so a walk may stop there, which is a defeat."""
        for step, test in enumerate(diagram.tests.tolist()):
            if test >= len(logic.inference.actions):  # guesses are numbered after all the others
                self._guesses.append(step)
            elif test not in logic.barred:
                self._steps[step] = test, diagram.children[step].tolist()
        self._works = {repair: clauses.variable() for repair in logic.inference.unsure_repairs}
        """For each repair that may fail, the literal that says that it works in this incident."""

    def solve(self, events: int) -> list[int] | None:
        """The open levels of a defeating world, with as few as are found. None if there is none."""
        clauses = self._clauses
        phases: list[list[int]] = []
        for _ in range(events + 1):
            phases.append([clauses.variable() for _ in self._diagram.tests])
        clauses.require(phases[0][0])
        first_world = Encoding(self._inference.functions, clauses)
        first_world.require_possible(self._logic.known)
        world = first_world
        for comes_to, comes_to_next in zip(phases, [*phases[1:], None], strict=True):
            world = self._add_phase(world, comes_to, comes_to_next)
        if self._logic.restores:
            # The circuit is open at the end. Mending opens nothing, so it was open all along.
            clauses.require(negated(world.is_closed(self._inference.circuit)))
        return min(first_world.ever_fewer_open(), key=len, default=None)

    def _add_phase(
        self, world: Encoding, comes_to: list[int], comes_to_next: list[int] | None
    ) -> Encoding:
        """Add the clauses of one phase, and return the world after its event.

        The last phase has no `comes_to_next`, and no event.
        """
        clauses = self._clauses
        event_at: dict[int, int] = {}
        # For each switch, by its level, the literals of the events that would close it.
        closed_by = defaultdict[int, list[int]](list)
        for step, (test, children) in self._steps.items():
            action = self._inference.actions[test]
            if comes_to_next is None or not (action.mends or action.errs):
                continue
            event = self._add_event(world, test, self._onward(world, comes_to_next, children))
            clauses.require(negated(event), comes_to[step])
            event_at[step] = event
            if action.mends:
                for switch in self._inference.switches_of[test]:
                    closed_by[self._inference.levels.item(switch)].append(event)
        clauses.require_at_most_one(event_at.values())
        for step in self._steps:
            self._add_idle_step(world, step, comes_to, event_at)
        for step in self._guesses:  # a guess is never a defeat
            clauses.require(negated(comes_to[step]))
        return world.mended(closed_by)

    def _add_event(self, world: Encoding, test: int, onward: list[int]) -> int:
        """A new literal, which says that this action mends or misreads and so leads `onward`.

        A test that misses reads closed where the truth is open, and a false alarm is the reverse.
        """
        clauses = self._clauses
        action = self._inference.actions[test]
        event = clauses.variable()
        if action.mends:
            clauses.require(negated(event), self._works.get(test, ALWAYS))
            clauses.require(negated(event), onward[OPEN])  # a closed circuit would end the job well
            return event
        is_closed = world.is_closed(self._inference.reads[test])
        after_miss = onward[CLOSED] if action.miss else NEVER
        after_false_alarm = onward[OPEN] if action.false_alarm else NEVER
        clauses.require(negated(event), is_closed, after_miss)
        clauses.require(negated(event), negated(is_closed), after_false_alarm)
        return event

    def _add_idle_step(
        self, world: Encoding, step: int, comes_to: list[int], event_at: Mapping[int, int]
    ) -> None:
        """Require that a walk which comes to `step` goes on in this phase, or has its event there.

        `event_at` has the literal of each step that can be the phase's event.
        """
        inference = self._inference
        test, children = self._steps[step]
        unless = [negated(comes_to[step]), event_at.get(step, NEVER)]
        if inference.actions[test].needs_proof:
            # This replacement is allowed only once its part has been found open. No sure test can
            # find a good part open, so to replace one is a defeat in itself.
            # The walk need not go on from there, so that case joins `unless`.
            # A switch's own test is the action that has the switch's number.
            own_test = inference.actions[inference.switches_of[test][0]]
            if not own_test.errs:
                unless.append(world.is_closed(inference.reads[test]))
        onward = self._onward(world, comes_to, children)
        step_if_open = children[OPEN]
        if step_if_open in self._steps:
            next_action, _ = self._steps[step_if_open]
            if mends_what_it_finds(inference, test, next_action):
                # The switch is truly open then, so the next step must be this phase's event.
                onward[OPEN] = event_at.get(step_if_open, NEVER)
        works = self._works.get(test, ALWAYS)
        require_idle_step(self._clauses, inference, world, test, unless, onward, works)

    def _onward(self, world: Encoding, comes_to: list[int], children: list[int]) -> list[int]:
        """A literal for each child: that the walk comes to that step, or that the ending is bad."""
        return [
            comes_to[child] if child >= 0 else self._is_wrong(world, child) for child in children
        ]

    def _is_wrong(self, world: Encoding, ending: int) -> int:
        """The literal that holds where the state of the circuit makes this ending surely wrong."""
        claim = None if ending == RULED_OUT else self._diagram.verdicts[~ending]
        right = self._logic.right_where(claim)
        if len(right) != 1:
            return NEVER if right else ALWAYS  # it may be right in both states, or in neither
        is_closed = world.is_closed(self._inference.circuit)
        return is_closed if OPEN in right else negated(is_closed)
