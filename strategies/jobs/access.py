"""What it takes to get at an action, as the user states it: set-ups, and routes between sites.

Set-ups may need each other, and are made in a topological order. Journeys follow shortest paths.
`tariff.py` makes a job's prices from these. A *cost* is the money that the user states, and a
*price* is that cost plus `time_price` times the duration.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import permutations
from typing import Literal, NamedTuple

import msgspec

from ...networks.action import Action
from ...networks.errors import InputError, suggestion


class Setup(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Work such as taking a cover off. It stays made for the rest of the incident."""

    cost: float = 0
    duration: float | None = None
    needs: tuple[str, ...] = ()
    """The set-ups that must be made before this one."""
    instructions: str = ""


class Route(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A direct way between two sites, the same in both directions."""

    between: tuple[str, str]
    cost: float = 0
    duration: float | None = None


class Chore(NamedTuple):
    """One journey or one set-up. Its `cost` does not include the price of its time."""

    verb: Literal["go to", "set up"]
    name: str
    """The site to go to, or the set-up to make."""
    cost: float
    duration: float

    def __str__(self) -> str:
        return f"{self.verb} {self.name}"


class Place(NamedTuple):
    """Where a crew stands, and the set-ups that it has made."""

    site: str | None
    """None if the scenario has no sites."""
    made: frozenset[str] = frozenset()

    def after(self, chores: Iterable[Chore]) -> "Place":
        """Where the crew stands, and what it has made, once it has done these chores."""
        site, made = self
        for chore in chores:
            if chore.verb == "go to":
                site = chore.name
            else:
                made = made | {chore.name}
        return Place(site, made)


class _Trip(NamedTuple):
    """A way between two sites. Trips compare as tuples: by price, and then by duration."""

    price: float
    duration: float
    cost: float

    def then(self, other: "_Trip") -> "_Trip":
        return _Trip(
            self.price + other.price, self.duration + other.duration, self.cost + other.cost
        )


class Access(
    msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, dict=True
):
    """The set-ups of a scenario by name, the routes between its sites, and the price of time."""

    setups: Mapping[str, Setup] = {}
    routes: tuple[Route, ...] = ()
    base: str | None = None
    """The site at which crews start."""
    time_price: float = 0
    """What a unit of time costs. It decides which route is the cheapest."""

    @cached_property
    def start(self) -> Place:
        return Place(self.base)

    def chores(self, place: Place, action: Action) -> list[Chore]:
        """What a crew at `place` must do before `action`, in order."""
        chores = []
        if place.site is not None and action.site is not None and action.site != place.site:
            chores.append(self.journeys[place.site, action.site])
        for name in self.needed_for(action.needs):
            if name not in place.made:
                chores.append(self.setting_up(name))
        return chores

    def setting_up(self, name: str) -> Chore:
        setup = self.setups[name]
        return Chore("set up", name, setup.cost, setup.duration or 0)

    def price(self, chores: Iterable[Chore]) -> float:
        """The cost of these chores together with the price of their time."""
        return sum(chore.cost + self.time_price * chore.duration for chore in chores)

    def needed_for(self, needs: Iterable[str]) -> list[str]:
        """These set-ups and all that they need, in an order in which they can be made."""
        found: set[str] = set()
        pending = list(needs)
        while pending:
            name = pending.pop()
            if name not in found:
                found.add(name)
                pending += self.setups[name].needs
        return sorted(found, key=self._ranks.__getitem__)

    def check(self, actions: Iterable[Action]) -> None:
        """Refuse an unknown set-up, a cycle of set-ups, and a site with no route."""
        actions = list(actions)
        for action in actions:
            self._check_needs(action.name, action.needs)
        for name, setup in self.setups.items():
            self._check_needs(name, setup.needs)
        _ = self._ranks  # working out the order refuses a cycle
        for action in actions:
            self._check_site(action)

    def _check_needs(self, name: str, needs: Iterable[str]) -> None:
        for need in needs:
            if need not in self.setups:
                remedy = suggestion(need, self.setups) if self.setups else "add it to [setups]"
                raise InputError(f"{name} needs {need!r}, and there is no such set-up; {remedy}")

    def _check_site(self, action: Action) -> None:
        has_sites = self.base is not None or self.routes
        if not has_sites or action.site in (None, self.base):
            return
        if self.base is None:
            raise InputError('[sites] has no base; add where crews start, as base = "office"')
        if (self.base, action.site) not in self.journeys:
            raise InputError(
                f"{action.name} is at {action.site!r}, and no route leads there from "
                f"{self.base!r}; add one to [sites], or mend the name"
            )

    @cached_property
    def _ranks(self) -> dict[str, int]:
        """Each set-up's position in an order in which it follows all that it needs."""
        needs = {name: setup.needs for name, setup in self.setups.items()}
        try:
            return {name: at for at, name in enumerate(TopologicalSorter(needs).static_order())}
        except CycleError as error:
            cycle = " needs ".join(reversed(error.args[1]))
            raise InputError(f"the set-ups form a cycle: {cycle}; break it") from None

    @cached_property
    def journeys(self) -> dict[tuple[str, str], Chore]:
        """The cheapest way for each pair (start, end) of connected sites, by Floyd–Warshall.

        After the pass for `via`, `best` holds the cheapest trips that stop only at `via` and the
        sites before it.
        """
        best: dict[tuple[str, str], _Trip] = {}

        def offer(start: str, end: str, trip: _Trip) -> None:
            best[start, end] = min(best.get((start, end), trip), trip)

        for route in self.routes:
            duration = route.duration or 0
            trip = _Trip(route.cost + self.time_price * duration, duration, route.cost)
            one, other = route.between
            offer(one, other, trip)
            offer(other, one, trip)
        sites = list(dict.fromkeys(start for start, _ in best))
        for via in sites:
            linked = [site for site in sites if (site, via) in best]
            for start, end in permutations(linked, 2):
                offer(start, end, best[start, via].then(best[via, end]))
        return {
            (start, end): Chore("go to", end, trip.cost, trip.duration)
            for (start, end), trip in best.items()
        }
