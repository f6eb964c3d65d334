"""The worlds of a network, for the audit of a written procedure.

`audit.py` follows a flowchart through single worlds, to find one in which it fails. `worlds.py`
says what each method of `SwitchWorlds` must answer. A `Transition` is one thing that an action can
do: the outcome that is seen, the outcome without error, and the world afterwards, or None if the
job is over. A *claim* is what an ending of the flowchart says, and None if it is blank.

A world is the set of switches that are open, with the repairs that have been tried and failed. A
repair that has failed once fails for the rest of the incident. An `Inference` holds the circuit,
and what each test reads, as functions in one BDD. A `JobLogic` adds the rules of the job. Its
`right_where(claim)` gives the states of the circuit in which an ending may be right.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...networks.errors import LimitError
from ...networks.network import CLOSED, OPEN, VERDICTS, network_of, only_open
from ...networks.problem import Problem
from ...networks.verdict import Verdict
from ..core.diagram import Diagram
from ..core.following import DONE
from ..effort.budget import Meter
from ..jobs.job import Job
from ..knowledge import Inference
from ..knowledge.functions import TRUE
from .bounded_checking import JobLogic
from .candidates import candidate_worlds
from .tuning import AuditTuning
from .worlds import Transition


class SwitchWorld(NamedTuple):
    opened: frozenset[int]
    """The open switches, by their levels in the decision diagram."""
    failed: frozenset[int] = frozenset()
    """The repairs that have failed, by their numbers."""


def of_check(problem: Problem, diagram: Diagram) -> "SwitchWorlds | None":
    """The worlds of the job of learning whether a circuit is closed.

    Returns None for a network that is too large for one decision diagram.
    """
    network = network_of(problem)
    assert network is not None
    # The actions that declare a guessed verdict come last, and read no switch.
    test_count = len(problem.names) - len(problem.conclusions)
    try:
        inference = Inference(network, [problem.actions[test] for test in range(test_count)])
    except LimitError:
        return None
    right_where = _never_right if problem.conclusions else _right_where_true
    logic = JobLogic(inference, inference.no_knowledge, restores=False, right_where=right_where)
    return SwitchWorlds(problem, diagram, network.names, logic)


def of_outage(problem: Problem, diagram: Diagram) -> "SwitchWorlds | None":
    """The worlds of a job that starts with an open circuit, to restore it or to find the cause.

    Returns None if something was mended before the problem's start, as the crew's evidence then
    speaks of a world that is past.
    """
    assert isinstance(problem, Job)
    if problem.start.ending:  # the job is over already
        return None
    if not all(problem.model.is_test[problem.test_named(name)] for name, _ in problem.history):
        return None
    restores = not problem.model.is_test.all()
    logic = JobLogic(
        problem.model.inference,
        problem.start.known,
        restores=restores,
        right_where=_never_right if restores else _right_unless_blank,
        barred=problem.model.barred,
    )
    return SwitchWorlds(problem, diagram, problem.model.plain.names, logic)


# The choices for `JobLogic.right_where`.


def _never_right(claim: Verdict | None) -> Sequence[int]:
    """For a job that only a repair or a declared conclusion can finish, and no mere ending."""
    return ()


def _right_where_true(claim: Verdict | None) -> Sequence[int]:
    """For a check. An ending that names no verdict may be right either way."""
    if claim in (None, DONE):
        return OPEN, CLOSED
    return [truth for truth in (OPEN, CLOSED) if VERDICTS[truth].allows(str(claim))]


def _right_unless_blank(claim: Verdict | None) -> Sequence[int]:
    """For finding a cause, which the state of the circuit can neither confirm nor refute."""
    return () if claim is None else (OPEN, CLOSED)


class SwitchWorlds:
    """The `WorldModel` of any job on a network, whose switches have these `names`."""

    def __init__(
        self, problem: Problem, diagram: Diagram, names: Sequence[str], logic: JobLogic
    ) -> None:
        self._problem = problem
        self._diagram = diagram
        self._names = names
        self._logic = logic
        self._inference = logic.inference
        self._levels: list[int] = logic.inference.levels.tolist()

    def candidates(self, meter: Meter, tuning: AuditTuning) -> Iterator[SwitchWorld]:
        for opened in candidate_worlds(self._problem, self._diagram, self._logic, meter, tuning):
            yield SwitchWorld(opened)

    def transitions(self, world: SwitchWorld, test: int) -> list[Transition]:
        """The true outcome of the action, and for a test that can err, the opposite reading too."""
        action = self._inference.actions[test]
        if action.mends:
            return self._repair_transitions(world, test)
        truth = self._value(self._inference.reads[test], world)
        transitions = [Transition(truth, truth, world)]
        error_rate = action.false_alarm if truth == CLOSED else action.miss
        if error_rate:
            transitions.append(Transition(1 - truth, truth, world))
        return transitions

    def _repair_transitions(self, world: SwitchWorld, repair: int) -> list[Transition]:
        """The outcome of a repair is the state of the circuit, and a closed one ends the job."""
        inference = self._inference
        mended_levels = [self._levels[switch] for switch in inference.switches_of[repair]]
        if world.opened.isdisjoint(mended_levels) or repair in world.failed:
            return [Transition(OPEN, OPEN, world)]
        mended = world._replace(opened=world.opened.difference(mended_levels))
        outcome = self._value(inference.circuit, mended)
        transitions = [Transition(outcome, outcome, None if outcome == CLOSED else mended)]
        if inference.actions[repair].success < 1:
            failed = world._replace(failed=world.failed | {repair})
            transitions.append(Transition(OPEN, OPEN, failed))
        return transitions

    def may_be_forbidden(self, world: SwitchWorld, test: int) -> bool:
        """Whether the action is barred, or replaces a closed switch that needs proof of a fault."""
        inference = self._inference
        if not inference.actions[test].needs_proof:
            return test in self._logic.barred
        replaced = inference.switches_of[test][0]
        return self._levels[replaced] not in world.opened

    def is_surely_right(self, world: SwitchWorld, claim: Verdict | None) -> bool:
        """Whether `claim` names one state of the circuit, and that is its state in `world`."""
        right = self._logic.right_where(claim)
        return len(right) == 1 and self._value(self._inference.circuit, world) in right

    def in_words(self, world: SwitchWorld) -> str:
        pairs = zip(self._names, self._levels, strict=True)
        names = [name for name, level in pairs if level in world.opened]
        return f"{' and '.join(names)} open" if self._logic.restores else only_open(names)

    def _value(self, function: int, world: SwitchWorld) -> int:
        """Whether a function of the BDD is OPEN or CLOSED in `world`.

        It walks down from the function's node to a leaf. The leaves are the nodes FALSE = 0 and
        TRUE = 1, which are also the numbers of OPEN and CLOSED.
        """
        rows = self._inference.functions.rows
        while function > TRUE:
            level, if_open, if_closed, _ = rows[function]
            function = if_open if level in world.opened else if_closed
        return function
