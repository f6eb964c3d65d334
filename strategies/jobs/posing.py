"""Putting together the `Job` that a network or a D-matrix poses with its field work.

Scenarios and saved plans call these factories. Each chooses a model (what actions show), a goal
(when work ends) and the floors that suit them. The user's `Access`, which holds the set-ups and the
routes, goes into the tariff (what actions cost).

| Model          | Goal           | Job                                                    |
|----------------|----------------|--------------------------------------------------------|
| `PlainModel`   | `ProvePlain`   | the papers' jobs behind set-ups and journeys           |
| `SectionModel` | `Prove`        | the check job with section tests or untestable parts   |
| `SectionModel` | `Guess`        | the check job with a price on a wrong verdict          |
| `FaultModel`   | `Guess`        | isolation with a price on a wrong verdict              |
| `UnitModel`    | `RestoreUnits` | the restore job on a D-matrix                          |

The two jobs on an open circuit are put together in `outage/posing.py`.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ...networks.action import Action
from ...networks.errors import InputError, some_of
from ...networks.matrix import DMatrix
from ...networks.network import Network
from ...networks.problem import Problem
from .access import Access
from .goal import Goal
from .job import Floors, Job
from .matrix.faults import FaultModel
from .matrix.floors import GuessFloors, UnitFloors
from .matrix.units import RestoreUnits, UnitModel
from .plain import PlainFloors, PlainModel, ProvePlain
from .sections.floors import SectionFloors
from .sections.model import SectionModel
from .static_model import StaticModel
from .tariff import Tariff
from .verdicts import Guess, Prove


def verdict_job(
    plain: Problem,
    actions: Iterable[Action],
    access: Access,
    wrong_verdict_cost: float | None = None,
) -> Job[StaticModel]:
    """The check job on a network, or isolation on a D-matrix. Any mends are left out.

    With a `wrong_verdict_cost`, a plan may stop and guess. Without one it must prove its verdict,
    so tests that err or that cannot always settle the answer are refused. The tests of a D-matrix
    must be its columns, in order.
    """
    tests = [action for action in actions if action.verb == "test"]
    if wrong_verdict_cost is not None:
        return _guessing_job(plain, tests, access, wrong_verdict_cost)
    if erring := [test.name for test in tests if test.errs]:
        raise InputError(
            f"{some_of(erring)} can err, so a verdict can be wrong; say what that costs, with "
            "wrong_verdict_cost in [simulation]"
        )
    if tuple(test.name for test in tests) == plain.names:
        return _job(PlainModel(plain, tests), access, ProvePlain(), PlainFloors)
    assert isinstance(plain, Network)
    model = SectionModel(plain, tests)
    model.check_diagnosable()
    return _job(model, access, Prove(), SectionFloors)


def _guessing_job(
    plain: Problem, tests: Sequence[Action], access: Access, wrong_verdict_cost: float
) -> Job[StaticModel]:
    if isinstance(plain, DMatrix):
        model, floors = FaultModel(plain, tests), GuessFloors
    else:
        assert isinstance(plain, Network)
        model, floors = SectionModel(plain, tests), SectionFloors
    return _job(model, access, Guess(model, wrong_verdict_cost), floors)


def unit_job(matrix: DMatrix, actions: Iterable[Action], access: Access) -> Job[StaticModel]:
    """The restore job on a D-matrix. `actions` are its tests, in order, and then the mends."""
    return _job(UnitModel(matrix, list(actions)), access, RestoreUnits(), UnitFloors)


def _job(
    model: StaticModel, access: Access, goal: Goal[Any], floors: Callable[[Any], Floors]
) -> Job[StaticModel]:
    """The job, with one more action for each verdict that the goal lets a plan guess.

    Such an action is free in the tariff, because the job itself prices the risk of a guess.
    """
    guesses = [Action(verdict.label, "conclude", duration=0) for verdict in goal.guesses]
    return Job(model, Tariff((*model.actions, *guesses), access), goal, floors)
