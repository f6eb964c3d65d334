"""The goal of a job: the terminal states of its decision process, and what it costs to end there.

`Job` asks its goal whether work is over, which can come about in three ways:

- What is known proves an answer. `verdict` gives it.
- An outcome ends the work whatever is known, as when a mend cures the fault. `ending` gives that.
- The plan *guesses*: it declares a verdict without proof, and pays if that is wrong.

The job's model (`model.py`) says what actions show, and its tariff what they cost. An action is
*barred* if it does not exist or the crew has skipped it. Work is *stuck* if it cannot be finished
for want of barred actions. `Restore` is below, and the other goals are in `verdicts.py` and
`outage/blame.py`.
"""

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
"""The class of model that a goal works with."""

RESTORED = Verdict("restored")


class Goal(ABC, Generic[Suited]):
    """When work ends. A subclass defines `kind`, and at least one of the three ways to end.

    A goal holds no model, because a job's model is replaced when actions are barred or the odds
    change. Each method is handed the present one.
    """

    stuck: Verdict = NO_VERDICT
    """The verdict of work that is stuck."""
    guesses: Sequence[Verdict] = ()
    """The verdicts that may be declared without proof. Each is one more action of the job."""
    wrong_verdict_cost: float | None = None
    """What a wrong guess costs. None if a plan may not guess."""

    @abstractmethod
    def kind(self, model: Suited) -> str:
        """The name of this kind of problem, from `kinds.py`. Solvers are looked up by it."""

    # Endings

    def verdict(self, model: Suited, state: Situation) -> Verdict | None:
        """The verdict, if what is known is enough to end the work."""
        return None

    def ending(self, action: Action, outcome: int) -> Verdict | None:
        """The verdict, if this outcome of `action` ends the work whatever is known."""
        return None

    def may_get_stuck(self, model: Suited, start: Situation) -> bool:
        """Whether some incident may be impossible to finish without the barred actions.

        True is the safe answer: the job then looks out for stuck states, and claims no floors.
        """
        return bool(model.barred)

    def doubt(self, model: Suited, state: Situation, guess: int) -> float:
        """The chance that `guesses[guess]` is wrong."""
        return 0.0

    def best_guess(self, model: Suited, state: Situation) -> int:
        """The index in `guesses` of the likeliest verdict."""
        return 0

    # An erring test may be repeated only so often. `readings.py` bounds what that can cost.

    def withheld(self, model: Suited, state: Situation) -> list[int]:
        """The tests that a plan could make again, were it not for the limit.

        A search must allow for them before it calls a plan optimal.
        """
        return model.exhausted(state.known)

    def cost_ceiling(self, model: Suited, each_action_once: float) -> float:
        """An upper bound on the least expected cost of finishing the work, from any state.

        It caps what one more reading could save. `each_action_once` is at least the price of taking
        every action once, with its errand. By default that is taken to finish the work.
        """
        return each_action_once

    # For guided diagnosis and written procedures: see `Guidance` and `ProcedureRules`

    def needed(self, model: Suited, start: Situation, test: int) -> str | None:
        """Why the work cannot always be done without `test`. Empty if it can; None if in doubt."""
        return None

    def within_reach(self, model: Suited, state: Situation, skipped: frozenset[int]) -> bool | None:
        """Whether some outcomes of the actions that are not `skipped` lead to a verdict.

        None leaves the question to a search of the states.
        """
        return None

    def deduced(self, model: Suited, before: Situation | None, now: Situation) -> dict[int, int]:
        """The outcome of each test that is certain `now`, and was not `before` if that is given."""
        return {}

    def bears_out(self, model: Suited, state: Situation, words: str) -> bool:
        """Whether a procedure may end here with `words`, though they do not name the verdict."""
        return False

    # Words: see `Wording`

    def purpose(self, model: Suited) -> str:
        """What the work is for, as in "restore the circuit"."""
        return model.plain.wording.purpose

    def conclusion(self, model: Suited, verdict: Verdict) -> str:
        """A verdict as a clause, as in "the circuit is open"."""
        return model.plain.wording.conclusion(verdict)

    def premise(self) -> str:
        """What is taken as known from the start, as a clause to end a sentence with."""
        return ""

    def ratings(self, model: Suited, tariff: Tariff, state: Situation) -> list[Rating]:
        """Each offered action's chance of being the cure, and its price. Empty with no mends."""
        return []

    def rating_formulas(
        self, model: Suited, tariff: Tariff, keep: Collection[str] | None, with_q: bool
    ) -> list[Rating]:
        """The `ratings` at the start, as formulas.

        The figures named in `keep` stay as symbols, and all do if it is None. With `with_q`, a
        switch's q is a symbol of its own, and is not written as 1 − p.
        """
        return []


class Restore(Goal[Suited]):
    """Make the equipment work again. A crew sees that it does as soon as a mend has cured it."""

    def ending(self, action: Action, outcome: int) -> Verdict | None:
        return RESTORED if outcome == CURES and action.verb != "test" else None
