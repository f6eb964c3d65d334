"""Two goals that end with an answer: proving it, or guessing it at the risk of being wrong.

A goal (`goal.py`) tells a `Job` when its work ends, and `posing.py` chooses one. The answer is the
state of a circuit, or the faulty unit of a D-matrix. It does not change while the crew tests.

Guessing is Wald's sequential decision problem. The price of stopping is the Bayes risk, which is
the cost of a wrong verdict times the chance that the likeliest answer is wrong.
"""

from ...networks.network import Network
from ...networks.verdict import Verdict
from .goal import Goal
from .kinds import FIELD_CHECK, FIELD_ISOLATION
from .situation import Situation
from .static_model import BayesianModel, StaticModel


def _kind_of(model: StaticModel) -> str:
    return FIELD_CHECK if isinstance(model.plain, Network) else FIELD_ISOLATION


class Prove(Goal[StaticModel]):
    """Test until only one answer is possible."""

    def kind(self, model: StaticModel) -> str:
        return _kind_of(model)

    def verdict(self, model: StaticModel, state: Situation) -> Verdict | None:
        return model.certain_answer(state)


class Guess(Goal[BayesianModel]):
    """Work ends only by declaring an answer, even where that is certain.

    Guess number i declares `model.answers[i]`, whose chance is `model.odds(state)[i]`.
    """

    def __init__(self, model: BayesianModel, wrong_verdict_cost: float) -> None:
        self.guesses = model.answers
        self.wrong_verdict_cost = wrong_verdict_cost

    def kind(self, model: BayesianModel) -> str:
        return _kind_of(model)

    def may_get_stuck(self, model: BayesianModel, start: Situation) -> bool:
        """A plan can always end by guessing, whichever tests the crew has skipped."""
        return False

    def best_guess(self, model: BayesianModel, state: Situation) -> int:
        return int(model.odds(state).argmax())

    def doubt(self, model: BayesianModel, state: Situation, guess: int) -> float:
        """The chance that the guess is wrong, as a sum, since 1 − p would lose a small chance."""
        odds = model.odds(state)
        return float(odds[:guess].sum() + odds[guess + 1 :].sum())

    def cost_ceiling(self, model: BayesianModel, each_action_once: float) -> float:
        """An upper bound on the cost of finishing: a guess costs at most a wrong verdict."""
        return self.wrong_verdict_cost or each_action_once
