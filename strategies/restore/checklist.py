"""A checklist: make sure of some switches one after another, until the circuit closes.

The flowcharts of `fallback.py`, `bisection.py` and `short.py` are built from checklists.

To *make sure* of a switch is to test it and replace it if it is open, or to swap it untested, or to
make a repair that never fails. None of these *ways* needs any knowledge of what went before. It is
enough to make sure of one *path*: a set of switches whose being closed closes the circuit.

A switch's *blame* is roughly the chance that it is the fault. The order is Smith's rule, the most
blame for the price first, with each site finished before the next. A `Place` is the crew's site,
with the set-ups that it has made. With n switches, action i tests switch i and action n + i
replaces it.
"""

from typing import NamedTuple

import numpy as np

from ...networks.arrays import Floats
from ..core.diagram import Diagram
from ..jobs.access import Access, Place
from ..jobs.goal import RESTORED
from ..jobs.outage.elimination import sure_mends
from ..jobs.outage.restoring import RestoreJob
from ..jobs.situation import Situation
from ..ties import best_first, per_cost
from .cheapest_path import cheapest_path

DONE = ~0
"""In place of a next step: the circuit is restored. A flowchart writes its verdict v as ~v."""

_LEAST_BLAME = 1e-300
"""Keeps the blame of every list above 0, since it is divided by."""


class Checklist(NamedTuple):
    actions: list[int]
    """The first action for each switch. A switch's own test implies its replacement."""
    cost: float
    """The expected price, times the chance that the fault is on the list. It is an estimate."""


class ChecklistMaker:
    """Makes a checklist for any set of stages, on the odds at the start of an incident."""

    def __init__(self, job: RestoreJob, start: Situation) -> None:
        model = job.model
        self.job = job
        self._ways = sure_mends(model, start)
        """For each switch that can be made sure of, the first action of each way to do so."""
        self._is_open = job.suspicion(start).is_open
        """The chance that each switch is open."""
        stage_open = model.stage_open(start.known)  # by switch, the chance that its stage is open
        self.blame: Floats = np.minimum(self._is_open, stage_open) + _LEAST_BLAME
        """Roughly the chance that each switch is the fault. A spare that has long been open is to
        blame only while its whole stage is open."""

        # To make sure of a switch is free if it cannot be open, and infinite if there is no way.
        suspects = [switch for switch in self._ways if self._is_open[switch]]
        prices = np.where(self._is_open > 0, np.inf, 0)
        for switch in suspects:
            prices[switch], _ = self._cheapest_way(switch, self._is_open[switch])
        path = cheapest_path(model, prices)
        self.is_enough = bool(np.isfinite(prices[path]).all())
        """Whether the circuit is sure to close once all of `switches` are made sure of."""

        chosen = set(suspects).intersection(path) if self.is_enough else set(suspects)
        by_merit = best_first(per_cost(self.blame, prices)).tolist()
        self.switches = [switch for switch in by_merit if switch in chosen]
        """The switches of the cheapest path that may be open, in Smith's order. If no path can be
        made sure of, they are all the switches that may be open and can be made sure of."""

    def checklist(self, switches: list[int], place: Place) -> Checklist:
        """The checklist of some of `self.switches`, in their order, for a crew at `place`.

        The crew comes to an item only if the fault is there or further on. So the cost is the sum
        of each item's price times its *reach*, which is the blame of that item and of all that
        follow.
        """
        order = self._by_site(switches, place.site)
        reaches = self.blame[order][::-1].cumsum()[::-1].tolist()  # sums from each item to the end
        actions: dict[int, None] = {}  # a set that keeps its order
        cost = 0.0
        for switch, reach in zip(order, reaches, strict=True):
            # A spare is often open without being to blame, so its own chance may be the greater.
            open_if_reached = max(self.blame[switch] / reach, self._is_open[switch])
            price, action = self._cheapest_way(switch, open_if_reached)
            if action not in actions:  # one repair may serve several switches
                actions[action] = None
                errand = self.job.tariff.errand(place, action)
                cost += reach * (price + errand.price)
                place = errand.place
        return Checklist(list(actions), cost)

    def _cheapest_way(self, switch: int, chance: float) -> tuple[float, int]:
        """The least expected price of making sure of `switch`, and the first action of that way.

        The switch is open with `chance`, and then its own test is followed by its replacement.
        """
        costs = self.job.costs
        replacing = chance * costs.item(self.job.model.numbering.replacement_of(switch))
        offers = [
            (costs.item(way) + (replacing if way == switch else 0), way)
            for way in self._ways[switch]
        ]
        return min(offers)

    def _by_site(self, switches: list[int], here: str | None) -> list[int]:
        """`switches` site by site, in a nearest-neighbour tour from `here`, and else in order."""
        model = self.job.model
        access = self.job.tariff.access
        at_site: dict[str | None, list[int]] = {}
        for switch in switches:
            replacement = model.actions[model.numbering.replacement_of(switch)]
            at_site.setdefault(replacement.site, []).append(switch)
        ordered: list[int] = []
        while at_site:
            prices = {site: _journey_price(access, here, site) for site in at_site}
            nearest = min(prices, key=prices.__getitem__)
            ordered += at_site.pop(nearest)
            if here and nearest:
                here = nearest
        return ordered


def _journey_price(access: Access, start: str | None, end: str | None) -> float:
    """The price of going from one site to another. It is 0 if they are the same, or one is None."""
    journey = access.journeys.get((start, end)) if start and end else None
    return access.price([journey]) if journey else 0


def steps_of_checklist(
    job: RestoreJob, actions: list[int], first: int
) -> tuple[list[int], list[list[int]]]:
    """The action and the children, if open and if closed, of each step of a checklist.

    The steps are numbered from `first`. The last one leads on to the number that follows them. The
    outcome of a mend is the state of the whole circuit, so a mend is DONE if that is closed.
    """
    numbering = job.model.numbering
    tests: list[int] = []
    children: list[list[int]] = []
    for action in actions:
        step = first + len(tests)
        if numbering.is_own_test(action):
            tests.append(action)
            children.append([step + 1, step + 2])  # a closed switch skips its replacement
            tests.append(numbering.replacement_of(action))
            children.append([step + 2, DONE])
        else:
            tests.append(action)
            children.append([step + 1, DONE])
    return tests, children


def short_checklist(job: RestoreJob, most_steps: int) -> Diagram | None:
    """One checklist for the whole circuit, with swaps in place of its last tests until it fits.

    It stays too long if too few parts may be swapped. None if no checklist is sure to close the
    circuit.
    """
    model = job.model
    numbering = model.numbering
    if job.may_get_stuck or job.start.ending:
        return None
    maker = ChecklistMaker(job, job.start)
    if not maker.is_enough:
        return None
    actions = maker.checklist(maker.switches, job.start.place).actions

    # A test and its replacement take two steps, and a swap takes one. The last items are the least
    # often reached, so their swaps waste the least. A part that needs proof may not be swapped.
    tested = [at for at, action in enumerate(actions) if numbering.is_own_test(action)]
    excess = max(len(actions) + len(tested) - most_steps, 0)
    swappable = [at for at in reversed(tested) if not model.needs_proof[actions[at]]]
    for at in swappable[:excess]:
        actions[at] = numbering.replacement_of(actions[at])

    tests, children = steps_of_checklist(job, actions, 0)
    rows = np.array(children)
    rows[rows == len(tests)] = 0  # begin again, as a test may have missed the fault
    return Diagram(np.array(tests), rows, (RESTORED,), job.names, is_unfolded=False)
