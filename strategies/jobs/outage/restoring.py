"""The goal of the restore job on a network: test, replace and repair until the circuit closes."""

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
"""Only where actions were skipped: nothing that is left can close the circuit."""

RestoreJob: TypeAlias = Job[MendingModel]


class RestoreCircuit(Restore[MendingModel]):
    stuck = STILL_OPEN

    def kind(self, model: MendingModel) -> str:
        return RESTORE

    def may_get_stuck(self, model: MendingModel, start: Situation) -> bool:
        return bool(unmendable(model, start))

    def cost_ceiling(self, model: MendingModel, each_action_once: float) -> float:
        """A round of all actions mends one fault unless it is missed. Every switch may be open."""
        miss = max(action.miss for action in model.actions)
        return each_action_once * model.size / max(1 - miss, 1e-9)

    def needed(self, model: MendingModel, start: Situation, test: int) -> str:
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
