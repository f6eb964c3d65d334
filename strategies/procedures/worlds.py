"""What the audit of a flowchart needs to know of a job: its worlds, and what is seen in each.

A world is the truth of one incident, such as the switches that are open. A state is only what the
crew knows of it.
"""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple, Protocol

from ...networks.problem import Problem, Verdict
from ..diagram import Diagram
from ..search.budget import Meter


class Showing(NamedTuple):
    """One thing that an action can do in a world."""

    outcome: int
    truth: int
    """The outcome that it would have if it did not err."""
    world: Hashable | None
    """What it leaves. None if the job is then over."""


class WorldModel(Protocol):
    def candidates(self, meter: Meter) -> Iterable[Hashable]:
        """Every possible world, if they are few. Else first those that defeat the flowchart, as far
        as a search finds them, and then a sample."""
        ...

    def showings(self, world: Any, test: int) -> list[Showing]:
        """All that can happen with a chance above 0."""
        ...

    def is_in_doubt(self, world: Any, test: int) -> bool:
        """Whether it is barred, or needs proof of a fault that this world does not have."""
        ...

    def is_surely_right(self, world: Any, claim: Verdict | None) -> bool:
        """Whether an ending needs no closer look in this world."""
        ...

    def in_words(self, world: Any) -> str:
        """As in "a and b open"."""
        ...


def unknown(problem: Problem, diagram: Diagram) -> WorldModel | None:
    """A problem of the user's own does not say what its worlds are."""
    return None
