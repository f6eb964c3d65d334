"""The interface between the audit and a job: the job's worlds, and what an action does in each.

A world is the truth of one incident, such as the set of switches that are open. A state, by
contrast, is only what the crew knows of it. The audit (`audit.py`) follows a written flowchart
through single worlds. A world *defeats* a flowchart if it can make a crew end wrongly or too soon,
take a forbidden step, or go round for ever. `faults.py` and `switches.py` implement the interface.
"""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple, Protocol

from ...networks.verdict import Verdict
from ..effort.budget import Meter
from .tuning import AuditTuning


class Transition(NamedTuple):
    """One thing that can happen when an action is taken in a world."""

    outcome: int
    """What the crew sees."""
    truth: int
    """What the crew would see if the action did not err."""
    world: Hashable | None
    """The world afterwards, or None if the job is then over."""


class WorldModel(Protocol):
    """The worlds of one problem, for the audit of one flowchart."""

    def candidates(self, meter: Meter, tuning: AuditTuning) -> Iterable[Hashable]:
        """The worlds to try: all that are possible, if they are few.

        Otherwise those that a search finds to defeat the flowchart come first, and then a sample.
        """
        ...

    def transitions(self, world: Any, test: int) -> list[Transition]:
        """All that can happen, with a chance above 0, when the action `test` is taken."""
        ...

    def may_be_forbidden(self, world: Any, test: int) -> bool:
        """Whether the action is barred, or needs proof of a fault that this world does not have."""
        ...

    def is_surely_right(self, world: Any, claim: Verdict | None) -> bool:
        """Whether an ending that says `claim` needs no closer look in this world."""
        ...

    def in_words(self, world: Any) -> str:
        """The world for a message, as in "a and b open"."""
        ...
