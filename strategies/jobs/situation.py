"""The state of a `Job`: a belief state, together with where the crew stands.

A belief state is all that has been found out about the equipment. Its form is up to the job's model
(`model.py`), and it need only be hashable.
"""

from typing import Any, TypeAlias

from ...networks.verdict import Verdict
from .access import Place

Facts: TypeAlias = tuple[tuple[int, int], ...]
"""The number of each action that was taken and the number of its outcome, in order."""

NOWHERE = Place(None)
"""Stands for the crew's place where that makes no difference."""


class Situation:
    """What is known and where the crew is. A situation is never changed once it is made.

    Equal situations share one step of a plan, so the more are equal, the smaller plans are. They
    are compared by `known`, `ending` and the part of `place` that still matters, and not by
    `facts`. Equal ones may thus differ, but only in what an action that is no longer useful
    would show or cost.
    """

    __slots__ = "_key", "ending", "facts", "known", "place"

    def __init__(
        self,
        known: Any,
        place: Place,
        facts: Facts = (),
        ending: Verdict | None = None,
        place_that_matters: Place | None = None,
    ) -> None:
        """Keep the parts, and make the key by which situations are compared.

        known: what has been found out, in the form of the job's model. It may be None after an
            ending.
        place: where the crew stands, and the set-ups that it has made.
        facts: the actions and outcomes that led here.
        ending: the verdict, once an action has ended the work, as a cure or a guess does.
        place_that_matters: `place` less the set-ups that are of no more use. By default, all of it.
        """
        self.known = known
        self.place = place
        self.facts = facts
        self.ending = ending
        self._key = known, place_that_matters or place, ending

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Situation) and self._key == other._key

    def __repr__(self) -> str:
        return f"<Situation: {self.ending or self.known!r} at {self.place}>"

    def without_place(self) -> "Situation":
        """A key for a memo of something that does not depend on where the crew stands.

        It has no ending either, so the memo must depend on `known` alone.
        """
        return Situation(self.known, NOWHERE, self.facts)
