"""The goal of a job: the states in which work ends, and what it costs to end there."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Generic, TypeVar

from ...networks.action import Action
from ...networks.verdict import NO_VERDICT, Verdict
from ...networks.wording import Rating
from .model import CURES, Model
from .situation import Situation
from .tariff import Tariff

Suited = TypeVar("Suited", bound=Model, contravariant=True)

RESTORED = Verdict("restored")


class Goal(ABC, Generic[Suited]):
    """A goal holds no model. Each method is handed the one that the job has at the time."""

    stuck: Verdict = NO_VERDICT
    """The ending where actions were skipped, and none that is left is of use."""
    guesses: Sequence[Verdict] = ()
    """The verdicts that may be declared without proof. Each is one more action of the job."""
    wrong_verdict_cost: float | None = None

    @abstractmethod
    def kind(self, model: Suited) -> str:
        """The kind of problem that this goal makes of the model: see `Problem.kind`."""

    # Endings

    def verdict(self, model: Suited, state: Situation) -> Verdict | None:
        """The verdict, if what is known is enough to end the work."""
        return None

    def ending(self, action: Action, outcome: int) -> Verdict | None:
        """The verdict, if this outcome of `action` ends the work whatever is known."""
        return None

    def may_get_stuck(self, model: Suited, start: Situation) -> bool:
        """Whether some incident cannot be finished without the actions that the model bars."""
        return bool(model.barred)

    def doubt(self, model: Suited, state: Situation, guess: int) -> float:
        """The chance that `guesses[guess]` is wrong."""
        return 0.0

    def best_guess(self, model: Suited, state: Situation) -> int:
        """The number of the likeliest of the `guesses`."""
        return 0

    # The limit on repeated readings: see `readings.py`

    def withheld(self, model: Suited, state: Situation) -> list[int]:
        """The tests that a plan could make again, were it not for the limit."""
        return model.exhausted(state.known)

    def cost_ceiling(self, model: Suited, each_action_once: float) -> float:
        """A cost for which the work can be finished from any state, on average."""
        return each_action_once

    # For guided diagnosis and written procedures: see `Guidance` and `ProcedureRules`

    def needed(self, model: Suited, start: Situation, test: int) -> str | None:
        return None

    def within_reach(self, model: Suited, state: Situation, skipped: frozenset[int]) -> bool | None:
        """None leaves the question to a search of the states."""
        return None

    def deduced(self, model: Suited, before: Situation | None, now: Situation) -> dict[int, int]:
        """The outcomes of tests that are certain `now` and were not `before`."""
        return {}

    def bears_out(self, model: Suited, state: Situation, words: str) -> bool:
        """Whether `words` are a right ending too, though they do not name the verdict."""
        return False

    # Words: see `Wording`

    def purpose(self, model: Suited) -> str:
        return model.plain.wording.purpose

    def conclusion(self, model: Suited, verdict: Verdict) -> str:
        return model.plain.wording.conclusion(verdict)

    def premise(self) -> str:
        """What is taken as known from the start, as a clause to end a sentence with."""
        return ""

    def ratings(self, model: Suited, tariff: Tariff, state: Situation) -> list[Rating]:
        return []

    def rating_formulas(
        self, model: Suited, tariff: Tariff, keep: Collection[str] | None, with_q: bool
    ) -> list[Rating]:
        return []


class Restore(Goal[Suited]):
    """Make the equipment work again. A crew sees that it does as soon as a mend has cured it."""

    def ending(self, action: Action, outcome: int) -> Verdict | None:
        return RESTORED if outcome == CURES and action.verb != "test" else None
