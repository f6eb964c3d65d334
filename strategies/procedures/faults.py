"""The worlds of a D-matrix, for the audit of a written procedure.

`audit.py` follows a flowchart through single worlds, to find one in which it fails. `worlds.py`
says what each method here must answer. A `Transition` is one thing that an action can do: the
outcome that is seen, the outcome without error, and the world afterwards, or None if the job is
over.

A world is one fault, which is a row of the matrix. Some outcomes are not fixed by the fault: that
of a test whose cell is unknown, and that of a repair that may fail. Each is *drawn* when its action
is first taken, and is part of the world from then on. The audit follows every value that a draw can
have.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ...networks.action import Action
from ...networks.matrix import UNKNOWN, DMatrix
from ...networks.problem import Problem
from ...networks.verdict import Verdict
from ..effort.budget import Meter
from .tuning import AuditTuning
from .worlds import Transition

_TEST_FAILS = 1
"""The outcome of a two-way test that detects the fault."""

_STILL_FAULTY, _RESTORED = 0, 1
"""The outcomes of a replacement or a repair."""


class FaultWorld(NamedTuple):
    row: int
    """The fault."""
    drawn: frozenset[tuple[int, int]] = frozenset()
    """Each action whose outcome has been drawn, with that outcome."""

    def with_drawn(self, test: int, outcome: int) -> "FaultWorld":
        return self._replace(drawn=self.drawn | {(test, outcome)})


class FaultWorlds:
    """The `WorldModel` of any job on a D-matrix. It is the same for every flowchart."""

    def __init__(self, problem: Problem, matrix: DMatrix) -> None:
        self._problem = problem
        self._matrix = matrix
        self._units = matrix.units or matrix.faults
        """For each fault, the name of the part whose replacement mends it."""
        self._actions = list(problem.actions)
        self._redrawn: set[tuple[int, int]] = set()
        """The cells, as (row, test), whose outcome is drawn anew at each reading."""
        # A cell may give the chance that the test detects the fault. A job that may guess or mend
        # takes each reading of it as independent, and any other job takes it to repeat.
        if problem.conclusions or any(action.mends for action in self._actions):
            self._redrawn = {(row, test) for row, test, _ in matrix.detection_chances}

    def candidates(self, meter: Meter, tuning: AuditTuning) -> Iterator[FaultWorld]:
        """Every fault, the least likely first, as pricing the procedure checks the likeliest."""
        rows = {name: row for row, name in enumerate(self._matrix.faults)}
        beliefs = self._problem.wording.beliefs(self._problem.start)
        return (FaultWorld(rows[belief.label]) for belief in reversed(beliefs))

    def transitions(self, world: FaultWorld, test: int) -> list[Transition]:
        """Each true outcome of the action, and the opposite reading too if a test can err."""
        action = self._actions[test]
        if action.mends:
            return self._repair_transitions(world, test, action)
        transitions = []
        for truth, after in self._true_outcomes(world, test):
            transitions.append(Transition(truth, truth, after))
            error_rate = action.miss if truth == _TEST_FAILS else action.false_alarm
            if error_rate:
                transitions.append(Transition(1 - truth, truth, after))
        return transitions

    def _true_outcomes(self, world: FaultWorld, test: int) -> list[tuple[int, FaultWorld]]:
        """Each outcome that `test` can have without erring, and the world that it leaves."""
        cell = self._matrix.cells.item(world.row, test)
        if cell != UNKNOWN:
            return [(cell, world)]
        outcomes = range(len(self._problem.outcomes(test)))
        if (world.row, test) in self._redrawn:
            return [(outcome, world) for outcome in outcomes]
        for outcome in outcomes:
            if (test, outcome) in world.drawn:
                return [(outcome, world)]
        return [(outcome, world.with_drawn(test, outcome)) for outcome in outcomes]

    def _repair_transitions(self, world: FaultWorld, test: int, action: Action) -> list[Transition]:
        """A mend of the faulty unit ends the job, unless it fails. Then it fails every time."""
        has_failed = (test, _STILL_FAULTY) in world.drawn
        if has_failed or self._units[world.row] not in action.mends:
            return [Transition(_STILL_FAULTY, _STILL_FAULTY, world)]
        transitions = [Transition(_RESTORED, _RESTORED, None)]
        if action.success < 1:
            failed = world.with_drawn(test, _STILL_FAULTY)
            transitions.append(Transition(_STILL_FAULTY, _STILL_FAULTY, failed))
        return transitions

    def may_be_forbidden(self, world: FaultWorld, test: int) -> bool:
        """Whether it replaces a sound unit that may be replaced only on proof of its fault."""
        action = self._actions[test]
        return action.needs_proof and self._units[world.row] not in action.mends

    def is_surely_right(self, world: FaultWorld, claim: Verdict | None) -> bool:
        """Never, as whether the work is done depends on the other faults that end here."""
        return False

    def in_words(self, world: FaultWorld) -> str:
        return f"the fault {self._matrix.faults[world.row]}"
