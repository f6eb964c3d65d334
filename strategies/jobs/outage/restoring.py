"""The goal of the restore job on a network: test, replace and repair until the circuit closes.

A goal (`jobs/goal.py`) tells a `Job` when its work ends. The base class `Restore` ends it at the
first mend that closes the circuit. This file adds what happens if a crew skips actions, and the
words for reports. `unmendable` names the suspects of an outage that the actions left cannot end.
"""

from collections.abc import Collection
from typing import TypeAlias, TypeGuard

from ....networks.errors import some_of
from ....networks.problem import Problem
from ....networks.verdict import Verdict
from ....networks.wording import Rating
from ...knowledge import Alarm
from ..goal import Restore
from ..job import Job
from ..kinds import RESTORE
from ..situation import Situation
from ..tariff import Tariff
from .elimination import unmendable
from .mending import MendingModel
from .ratings import ratings

STILL_OPEN = Verdict("still open")
"""The verdict where actions were skipped, and nothing that is left can close the circuit."""

RestoreJob: TypeAlias = Job[MendingModel]


class RestoreCircuit(Restore[MendingModel]):
    stuck = STILL_OPEN

    def kind(self, model: MendingModel) -> str:
        return RESTORE

    def may_get_stuck(self, model: MendingModel, start: Situation) -> bool:
        return bool(unmendable(model, start))

    def cost_ceiling(self, model: MendingModel, each_action_once: float) -> float:
        """An upper bound on the expected cost of restoring the circuit from any state.

        A round of all the actions costs `each_action_once`, and mends a fault unless its test
        misses it. So a fault takes at most 1 / (1 − miss) rounds on average, and at worst every
        switch is open. The divisor is kept above 0 for a test that always misses.
        """
        miss = max(action.miss for action in model.actions)
        return each_action_once * model.size / max(1 - miss, 1e-9)

    def needed(self, model: MendingModel, start: Situation, test: int) -> str:
        """Why some outage cannot be ended without the action `test`. Empty if every one can."""
        lost = unmendable(model.without(frozenset([test])), start)
        return f"nothing else shows a fault in {some_of(lost)}" if lost else ""

    def purpose(self, model: MendingModel) -> str:
        return "restore the circuit"

    def ratings(self, model: MendingModel, tariff: Tariff, state: Situation) -> list[Rating]:
        return ratings(model, tariff, state)

    def rating_formulas(
        self, model: MendingModel, tariff: Tariff, keep: Collection[str] | None, with_q: bool
    ) -> list[Rating]:
        from .rating_formulas import rating_formulas  # which loads sympy

        return rating_formulas(model, tariff, keep, with_q)


def is_restore_job(problem: Problem) -> TypeGuard[RestoreJob]:
    return problem.kind == RESTORE


def at_alarm(job: RestoreJob, alarm: Alarm) -> RestoreJob:
    """The same job, with the same states, at the odds of another alarm."""
    return job.with_model(job.model.under(alarm))
