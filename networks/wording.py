"""What people are told of a problem: its words, and the odds that are shown beside them.

No solver reads any of this. Every answer here is a default that suits a problem of any kind.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .action import Action
from .arrays import Floats
from .verdict import Verdict

Way: TypeAlias = Sequence[tuple[Any, int, int]]
"""Each state in turn, with the action taken in it and its outcome."""


class Belief(NamedTuple):
    """The chance of an answer, or of a part being at fault."""

    label: str
    chance: float


class Rating(NamedTuple):
    """How promising an action is, in figures or in formulas."""

    action: Action
    cure: Any
    """The chance that it is the cure."""
    price: Any
    merit: Any
    """What it gains for its price. None if it is free."""


def ranked_beliefs(labels: Sequence[str], chances: Floats) -> list[Belief]:
    """Each label with its chance, the likeliest first."""
    order: list[int] = np.argsort(-chances, kind="stable").tolist()
    return list(map(Belief, (labels[at] for at in order), chances[order].tolist()))


class Wording:
    @property
    def purpose(self) -> str:
        """What the work is for, as in "learn if the circuit is closed"."""
        return "reach a verdict"

    @property
    def aim(self) -> Verdict | None:
        """Set if tests were skipped, and what is left can show only this verdict of the whole."""
        return None

    def conclusion(self, verdict: Verdict) -> str:
        """A verdict as a clause, as in "the circuit is open"."""
        return f"verdict: {verdict}"

    def preparation(self, state: Any, test: int) -> list[str]:
        """Where to go and what to open before `test`, as in ["go to cabinet", "set up cover"]."""
        return []

    def example(self, state: Any, way: Way) -> str:
        """A fault that leads to `state` by this way, as in "a and b open"."""
        return ""

    def summary(self) -> dict[str, object]:
        """What every plan for this problem should say of it, as plain data."""
        return {}

    def beliefs(self, state: Any) -> list[Belief]:
        """The odds in `state`, the likeliest suspect first."""
        return []

    def doubt(self, state: Any, test: int) -> float:
        """The chance that the verdict which the action `test` guesses is wrong."""
        return 0.0

    def outage_shares(self) -> dict[str, float] | None:
        """Each part's share of the blame, where the work begins with an outage."""
        return None

    def ratings(self, state: Any) -> list[Rating]:
        """The rating of each useful action, where the work is to put things right."""
        return []

    def rating_formulas(self, keep: Collection[str] | None, with_q: bool = False) -> list[Rating]:
        """The ratings at the start, with the figures in `keep` as symbols: all of them, if None."""
        return []
