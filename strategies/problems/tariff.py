"""What it costs to get at each of some actions, from any place. It remembers its answers."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from ...networks.action import Action
from ...networks.arrays import Floats
from ..knowledge.memo import Memo
from ..ties import TOLERANCE
from .access import Access, Chore, Place


class Errand(NamedTuple):
    """All that comes before an action."""

    chores: list[Chore]
    price: float
    place: Place
    """Where it leaves the crew."""


class Tariff:
    def __init__(self, actions: Sequence[Action], access: Access) -> None:
        access.check(actions)
        spots: dict[tuple[str | None, tuple[str, ...]], int] = {}
        ways_in = [spots.setdefault((each.site, each.needs), at) for at, each in enumerate(actions)]
        self._spots, self.spot_of = np.unique(ways_in, return_inverse=True)
        """Actions at one spot need the same site and set-ups."""
        self._actions, self._access = actions, access
        self._shortcuts = Memo(100_000)
        self._errands, self._tolls = Memo(100_000), Memo(1 + 1_000_000 // len(actions))

    def errand(self, place: Place, action: int) -> Errand:
        return self._errands.of(self._errand_to, place, int(self.spot_of[action]))

    def tolls(self, place: Place) -> Floats:
        """The price of each action's errand."""
        return self._tolls.of(self._tolls_from, place)

    def has_shortcut(self, place: Place) -> bool:
        """Whether a stop at one site of work makes the way to another quicker.

        Crews take the cheapest route to each site, which need not be the quickest.
        """
        return place.site is not None and self._shortcuts.of(self._has_shortcut_from, place.site)

    def _has_shortcut_from(self, here: str) -> bool:
        journeys = self._access.journeys
        sites = sorted({each.site for each in self._actions if each.site and each.site != here})
        for stop, goal in permutations(sites, 2):
            detour = journeys[here, stop].duration + journeys[stop, goal].duration
            if detour < journeys[here, goal].duration * (1 - TOLERANCE):
                return True
        return False

    def _errand_to(self, place: Place, spot: int) -> Errand:
        chores = self._access.chores(place, self._actions[self._spots[spot]])
        return Errand(chores, self._access.price(chores), place.after(chores))

    def _tolls_from(self, place: Place) -> Floats:
        return np.array([self.errand(place, action).price for action in self._spots])[self.spot_of]
