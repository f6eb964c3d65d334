"""The price table of a job: what each action costs and takes, from wherever the crew stands.

    price = cost + time_price × duration + the price of the errand before it

An errand is the journey to the action's site and the set-ups that are not yet made. So costs depend
on the sequence, as set-up times do in scheduling. `access.py` holds what the user states of them,
and owns three words. A *chore* is one journey or one set-up. A *place* is the crew's site together
with the set-ups that it has made, which stay made. The *base* is the site at which crews start.

`Job` and the solvers ask the `Tariff`, and kernels read the same figures from its `TariffArrays`.
Actions are known by their numbers in `Tariff.actions`.
"""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

import numpy as np

from ...networks.action import Action
from ...networks.arrays import Bools, Floats, Ints, read_only
from ...networks.kernels import kernel
from ...networks.paths import Paths
from ..memo import Memo
from ..ties import TOLERANCE
from .access import Access, Chore, Place

PRICE, TIME = 0, 1
"""The indices of the two figures on the last axis of `own`, `journeys` and `setups`."""

ANYWHERE = -1
"""In place of a site, for an action that is done from wherever the crew is."""

_MEMO_ENTRIES = 100_000
_MEMO_PRICES = 1_000_000
"""How many entries a memo may hold, and how many prices in all if each entry is an array."""

_LOOP_STEPS_AN_ERRAND = 10
"""A rough count, from which a kernel tells whether it is worth compiling."""


class Errand(NamedTuple):
    """The chores that come before an action, with their total price and duration."""

    chores: list[Chore]
    price: float
    duration: float
    place: Place
    """Where it leaves the crew."""


class TariffArrays(NamedTuple):
    """A tariff and the crew's place, with actions, sites and set-ups by number."""

    own: Floats
    """`own[action, figure]` is the price or the time of the action, without its errand."""
    sites: Ints
    """The site of each action, or ANYWHERE. The base is site 0."""
    journeys: Floats
    """`journeys[start, end, figure]` is for the cheapest way between two sites."""
    need_starts: Ints
    needs: Ints
    """Action `a` needs the set-ups `needs[need_starts[a] : need_starts[a + 1]]`. They include those
    that it needs only by way of other set-ups.
    """
    setups: Floats
    """`setups[setup, figure]` is for making one set-up."""
    site: int
    """Where the crew stands."""
    made: Ints
    """1 for each set-up that the crew has made."""


class Tariff:
    """The prices and durations of `actions`, given the set-ups and routes in `access`."""

    def __init__(self, actions: Sequence[Action], access: Access) -> None:
        access.check(actions)
        self.actions = tuple(actions)
        self.access = access
        self.durations: Floats = np.array([action.duration or 0 for action in actions], float)
        stated = np.array([action.cost for action in actions], float)
        self.costs = read_only(stated + access.time_price * self.durations)
        """The price of each action without its errand."""

        # Actions that need the same site and set-ups are at one spot, and have the same errand.
        first_at: dict[tuple[str | None, tuple[str, ...]], int] = {}
        firsts = [
            first_at.setdefault((each.site, each.needs), at) for at, each in enumerate(actions)
        ]
        self._first_at_spot, self.spot_of = np.unique(firsts, return_inverse=True)
        """The first action at each spot, and the number of each action's spot."""
        self._errands = Memo(_MEMO_ENTRIES)
        self._errand_prices = Memo(1 + _MEMO_PRICES // len(actions))
        self._shortcuts = Memo(_MEMO_ENTRIES)

    def with_costs(self, costs: Floats) -> "Tariff":
        """The same tariff with other prices for the actions themselves, and the same errands."""
        other = copy(self)
        other.costs = costs
        vars(other).pop("_arrays_at_base", None)
        return other

    def errand(self, place: Place, action: int) -> Errand:
        """What a crew at `place` must do before `action`."""
        return self._errands.of(self._errand_to, place, int(self.spot_of[action]))

    def price(self, place: Place, action: int) -> float:
        return self.costs.item(action) + self.errand(place, action).price

    def duration(self, place: Place, action: int) -> float:
        return self.durations.item(action) + self.errand(place, action).duration

    def errand_prices(self, place: Place) -> Floats:
        """The price of each action's errand."""
        return self._errand_prices.of(self._errand_prices_from, place)

    def prices(self, place: Place) -> Floats:
        """The price of each action with its errand."""
        return self.costs + self.errand_prices(place)

    @cached_property
    def needed_by(self) -> dict[str, Bools]:
        """For each set-up, whether it must come before each action."""
        needed_by = {name: np.zeros(len(self.actions), np.bool_) for name in self.access.setups}
        for at, action in enumerate(self.actions):
            for name in self.access.needed_for(action.needs):
                needed_by[name][at] = True
        return needed_by

    def place_for(self, place: Place, wanted: Bools) -> Place:
        """`place`, less the set-ups that no action marked in `wanted` needs.

        Those actions cost the same from either place. `wanted` may be shorter than `actions`, and
        the actions past its end are then not wanted.
        """
        count = len(wanted)
        # The product of two masks is true if they have an action in common.
        made = frozenset(name for name in place.made if wanted @ self.needed_by[name][:count])
        return Place(place.site, made)

    def has_shortcut(self, place: Place) -> bool:
        """Whether, from `place`, a stop at one site of work makes the way to another quicker.

        That can be, because crews take the cheapest route to each site, which need not be the
        quickest. Under a deadline a plan might then take an action just for the sake of its route.
        """
        return place.site is not None and self._shortcuts.of(self._has_shortcut_from, place.site)

    def arrays(self, place: Place) -> TariffArrays:
        """The tariff for kernels, with the crew at `place`."""
        made = np.array([name in place.made for name in self.access.setups], np.int64)
        return self._arrays_at_base._replace(site=self._site_numbers[place.site], made=made)

    def priced(self, paths: Paths, place: Place) -> Paths:
        """`paths`, which all begin at `place`, with the price and the time of each step."""
        arrays = self.arrays(place)
        spent = arrays.own[paths.tests]
        if len(arrays.setups) or arrays.journeys.any():
            add_errands = _add_errands.sized(_LOOP_STEPS_AN_ERRAND * len(spent))
            add_errands(arrays, paths.tests, paths.starts, spent)
        return Paths(paths.tests, paths.starts, spent[:, PRICE].copy(), spent[:, TIME].copy())

    def _errand_to(self, place: Place, spot: int) -> Errand:
        chores = self.access.chores(place, self.actions[self._first_at_spot[spot]])
        duration = sum(chore.duration for chore in chores)
        return Errand(chores, self.access.price(chores), duration, place.after(chores))

    def _errand_prices_from(self, place: Place) -> Floats:
        by_spot = np.array([self.errand(place, action).price for action in self._first_at_spot])
        return by_spot[self.spot_of]

    def _has_shortcut_from(self, here: str) -> bool:
        journeys = self.access.journeys
        sites = sorted({each.site for each in self.actions if each.site and each.site != here})
        for stop, end in permutations(sites, 2):
            detour = journeys[here, stop].duration + journeys[stop, end].duration
            if detour < journeys[here, end].duration * (1 - TOLERANCE):
                return True
        return False

    @cached_property
    def _site_numbers(self) -> dict[str | None, int]:
        """The base is site 0, even if it is None. The sites of the actions follow."""
        sites = [self.access.base, *(action.site for action in self.actions if action.site)]
        return {site: number for number, site in enumerate(dict.fromkeys(sites))}

    @cached_property
    def _arrays_at_base(self) -> TariffArrays:
        access = self.access
        sites = self._site_numbers
        journeys = np.zeros((len(sites), len(sites), 2))
        for (start, end), chore in access.journeys.items():
            if access.base and start in sites and end in sites:
                journeys[sites[start], sites[end]] = access.price([chore]), chore.duration
        numbers = {name: number for number, name in enumerate(access.setups)}
        needs: list[list[int]] = []
        for action in self.actions:
            needs.append([numbers[name] for name in access.needed_for(action.needs)])
        chores = map(access.setting_up, access.setups)
        setups = [(access.price([chore]), chore.duration) for chore in chores]
        return TariffArrays(
            own=np.column_stack((self.costs, self.durations)),
            sites=np.array([sites[each.site] if each.site else ANYWHERE for each in self.actions]),
            journeys=journeys,
            need_starts=np.cumsum([0, *map(len, needs)]),
            needs=np.array([setup for row in needs for setup in row], np.int64),
            setups=np.array(setups, float).reshape(-1, 2),
            site=0,
            made=np.zeros(len(numbers), np.int64),
        )


@kernel(inline="always")
def errand_figure(tariff: TariffArrays, site: int, made: Ints, action: int, figure: int) -> float:
    """The errand's `figure`, PRICE or TIME: that of the journey plus those of the missing set-ups.

    The errand is the one before `action`. The crew is at `site`, and `made` is 1 for each set-up
    that it has made.
    """
    end = tariff.sites[action]
    total = 0.0 if end == ANYWHERE else tariff.journeys[site, end, figure]
    for at in range(tariff.need_starts[action], tariff.need_starts[action + 1]):
        if not made[tariff.needs[at]]:
            total += tariff.setups[tariff.needs[at], figure]
    return total


@kernel(inline="always")
def run_errand(tariff: TariffArrays, site: int, made: Ints, action: int) -> int:
    """Mark the set-ups of `action` in `made`, and return the site at which the crew then is."""
    for at in range(tariff.need_starts[action], tariff.need_starts[action + 1]):
        made[tariff.needs[at]] = 1
    return site if tariff.sites[action] == ANYWHERE else tariff.sites[action]


@kernel
def _add_errands(tariff: TariffArrays, taken: Ints, starts: Ints, spent: Floats) -> None:
    """Add the price and the time of each step's errand to its row of `spent`, in place.

    Incident `i` takes the actions `taken[starts[i] : starts[i + 1]]`. Each incident begins at the
    tariff's own `site`, with its own set-ups `made`.
    """
    made = tariff.made.copy()
    for incident in range(len(starts) - 1):
        site = tariff.site
        for step in range(starts[incident], starts[incident + 1]):
            spent[step, PRICE] += errand_figure(tariff, site, made, taken[step], PRICE)
            spent[step, TIME] += errand_figure(tariff, site, made, taken[step], TIME)
            site = run_errand(tariff, site, made, taken[step])
        # Undoing only the set-ups that were used keeps the work linear in the steps.
        for step in range(starts[incident], starts[incident + 1]):
            action = taken[step]
            for at in range(tariff.need_starts[action], tariff.need_starts[action + 1]):
                made[tariff.needs[at]] = tariff.made[tariff.needs[at]]
