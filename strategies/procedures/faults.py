"""The worlds of a D-matrix: one fault, and the outcomes that are drawn once in an incident."""

from collections.abc import Iterator
from typing import NamedTuple

from ...networks.action import Action
from ...networks.matrix import UNKNOWN
from ...networks.problem import Problem, Verdict
from ..diagram import Diagram
from ..search.budget import Meter
from .worlds import Showing

FAILS = RESTORES = 1
"""The second outcome of a test that may err, and of a repair."""


class Fault(NamedTuple):
    row: int
    drawn: frozenset[tuple[int, int]] = frozenset()
    """The actions whose outcome was in doubt until they were first taken, with that outcome."""


class Faults:
    def __init__(self, problem: Problem, diagram: Diagram) -> None:
        matrix = problem.simplest.fault_matrix
        assert matrix is not None
        self._problem, self._matrix = problem, matrix
        self._units = matrix.units or matrix.faults
        self._actions = [problem.action(test) for test in range(len(problem.names))]
        self._detection = {(row, test): odds for row, test, odds in matrix.detection_chances}
        # Only a job that may guess or mend takes a chance of detection anew at each reading.
        self._redraws = bool(problem.conclusions) or any(each.mends for each in self._actions)

    def candidates(self, meter: Meter) -> Iterator[Fault]:
        """The least likely first, since a flow follows the likeliest."""
        rows = {name: row for row, name in enumerate(self._matrix.faults)}
        beliefs = self._problem.beliefs(self._problem.start)
        return (Fault(rows[belief.label]) for belief in reversed(beliefs))

    def showings(self, world: Fault, test: int) -> list[Showing]:
        action = self._actions[test]
        if action.mends:
            return self._mending(world, test, action)
        showings = []
        for truth, after in self._truths(world, test):
            showings.append(Showing(truth, truth, after))
            if action.miss if truth == FAILS else action.false_alarm:
                showings.append(Showing(1 - truth, truth, after))
        return showings

    def _truths(self, world: Fault, test: int) -> list[tuple[int, Fault]]:
        cell = self._matrix.cells.item(world.row, test)
        if cell != UNKNOWN:
            return [(cell, world)]
        outcomes = range(len(self._problem.outcomes(test)))
        if self._redraws and (world.row, test) in self._detection:
            return [(outcome, world) for outcome in outcomes]
        shown = [(outcome, world) for outcome in outcomes if (test, outcome) in world.drawn]
        return shown or [(outcome, _with_drawn(world, test, outcome)) for outcome in outcomes]

    def _mending(self, world: Fault, test: int, action: Action) -> list[Showing]:
        if self._units[world.row] not in action.mends or (test, 0) in world.drawn:
            return [Showing(0, 0, world)]
        failure = [Showing(0, 0, _with_drawn(world, test, 0))] if action.success < 1 else []
        return [Showing(RESTORES, RESTORES, None), *failure]

    def is_in_doubt(self, world: Fault, test: int) -> bool:
        action = self._actions[test]
        return action.needs_proof and self._units[world.row] not in action.mends

    def is_surely_right(self, world: Fault, claim: Verdict | None) -> bool:
        """Only the other faults that end here can tell whether the work is done."""
        return False

    def in_words(self, world: Fault) -> str:
        return f"the fault {self._matrix.faults[world.row]}"


def _with_drawn(world: Fault, test: int, outcome: int) -> Fault:
    return world._replace(drawn=world.drawn | {(test, outcome)})
