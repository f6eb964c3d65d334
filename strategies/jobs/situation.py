"""The state of a job: a belief state, together with where the crew stands."""

from typing import Any, TypeAlias

from ...networks.verdict import Verdict
from .access import Place

Facts: TypeAlias = tuple[tuple[int, int], ...]
"""Actions and their outcomes, in order."""

NOWHERE = Place(None)
"""Stands for the crew's place where that makes no difference."""


class Situation:
    """Two situations are equal if only a pointless action could tell them apart.

    Equal situations share one step of a plan, so this decides how large plans are. They are
    compared by `known`, `ending` and the part of `place` that still matters, and not by `facts`.
    A situation is never changed once it is made.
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
        """
        known: what has been found out, in the form of the job's model.
        place: where the crew stands, and the set-ups that it has made.
        facts: the way by which the crew came here.
        ending: set once an action has ended the work, as a cure or a guess does.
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
        """A key for a memo of something that does not depend on where the crew stands."""
        return Situation(self.known, NOWHERE, self.facts)
