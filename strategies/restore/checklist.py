"""A checklist: make sure of some switches one after another, until the circuit closes.

To make sure of a switch is to test it and replace it if it is open, or to swap it untested, or to
make a repair that never fails. None of these needs any knowledge of what went before. The order is
Smith's rule, the most chance for the price first, with each site finished before the next.
"""

from typing import NamedTuple

import numpy as np

from ...networks.arrays import Floats
from ..core.diagram import Diagram
from ..jobs.access import Place
from ..jobs.goal import RESTORED
from ..jobs.outage.elimination import sure_mends
from ..jobs.outage.restoring import RestoreJob
from ..jobs.situation import Situation
from ..ties import best_first, per_cost

DONE = ~0
"""In place of a child: the circuit is restored."""


class Checklist(NamedTuple):
    actions: list[int]
    """The first action for each switch. A switch's own test implies its replacement."""
    cost: float
    """The expected price, times the chance that the fault is on the list. It is an estimate."""


class Checklists:
    """Makes a checklist for any set of stages, on the odds at the start of an incident."""

    def __init__(self, problem: RestoreJob, start: Situation) -> None:
        self.problem = problem
        self._ways = sure_mends(problem.model, start)
        self._is_open = is_open = problem.suspicion(start).is_open
        # A spare that has long been open is to blame only while its whole stage is open.
        self.blame: Floats = np.minimum(is_open, problem.model.stage_open(start.known)) + 1e-300
        suspects = [switch for switch in self._ways if is_open[switch]]
        self._prices = np.where(is_open > 0, np.inf, 0)
        self._prices[suspects] = [self._cheapest_way(at, is_open[at])[0] for at in suspects]
        path = cheapest_path(problem, self._prices)
        self.is_enough = bool(np.isfinite(self._prices[path]).all())
        """Whether the circuit is sure to close once all of `switches` are made sure of."""
        chosen = set(path if self.is_enough else suspects).intersection(suspects)
        by_merit = best_first(per_cost(self.blame, self._prices)).tolist()
        self.switches = [switch for switch in by_merit if switch in chosen]

    def of(self, switches: list[int], place: Place) -> Checklist:
        """For some of `self.switches`, in their order, and a crew that stands at `place`."""
        problem, order = self.problem, self._by_site(switches, place)
        reaches = self.blame[order][::-1].cumsum()[::-1].tolist()
        actions, cost = dict[int, None](), 0.0
        for switch, reach in zip(order, reaches, strict=True):
            chance = max(self.blame[switch] / reach, self._is_open[switch])
            price, action = self._cheapest_way(switch, chance)
            if action not in actions:  # one repair may serve several switches
                actions[action] = None
                errand = problem.tariff.errand(place, action)
                cost += reach * (price + errand.price)
                place = errand.place
        return Checklist(list(actions), cost)

    def _cheapest_way(self, switch: int, chance: float) -> tuple[float, int]:
        """The expected price and the first action, where the switch is open with this chance."""
        costs = self.problem.costs
        mending = chance * costs.item(self.problem.model.numbering.replacement_of(switch))
        ways = self._ways[switch]
        return min((costs.item(way) + mending * (way == switch), way) for way in ways)

    def _by_site(self, switches: list[int], place: Place) -> list[int]:
        """Keep the order, but finish each site, nearest first, before going on to the next."""
        problem = self.problem
        sites: dict[str | None, list[int]] = {}
        for switch in switches:
            replacement = problem.model.numbering.replacement_of(switch)
            sites.setdefault(problem.model.actions[replacement].site, []).append(switch)
        ordered: list[int] = []
        while sites:
            journeys = (
                problem.tariff.access.journeys.get((place.site or "", to or "")) for to in sites
            )
            prices = [problem.tariff.access.price([way]) if way else 0 for way in journeys]
            nearest = list(sites)[prices.index(min(prices))]
            place = place._replace(site=place.site and (nearest or place.site))
            ordered += sites.pop(nearest)
        return ordered


def steps_of_checklist(
    problem: RestoreJob, actions: list[int], first: int
) -> tuple[list[int], list[list[int]]]:
    """The actions and children of its steps, numbered from `first`. The last leads to the next."""
    numbering = problem.model.numbering
    tests, children = list[int](), list[list[int]]()
    for action in actions:
        step = first + len(tests)
        if numbering.is_own_test(action):
            tests += action, numbering.replacement_of(action)
            children += [step + 1, step + 2], [step + 2, DONE]
        else:
            tests.append(action)
            children.append([step + 1, DONE])
    return tests, children


def short_checklist(problem: RestoreJob, most_steps: int) -> Diagram | None:
    """One checklist for the whole circuit, with swaps in place of its last tests until it fits.

    None if no checklist is sure to close the circuit.
    """
    start, numbering = problem.start, problem.model.numbering
    if problem.may_get_stuck or start.ending:
        return None
    checklists = Checklists(problem, start)
    if not checklists.is_enough:
        return None
    actions = checklists.of(checklists.switches, start.place).actions
    tested = [at for at, action in enumerate(actions) if numbering.is_own_test(action)]
    excess = max(len(actions) + len(tested) - most_steps, 0)
    swappable = [at for at in reversed(tested) if not problem.model.needs_proof[actions[at]]]
    for at in swappable[:excess]:
        actions[at] = numbering.replacement_of(actions[at])
    tests, children = steps_of_checklist(problem, actions, 0)
    rows = np.array(children)
    rows[rows == len(tests)] = 0  # a test may have missed the fault
    return Diagram(np.array(tests), rows, (RESTORED,), problem.names, is_unfolded=False)


def cheapest_path(problem: RestoreJob, prices: Floats) -> list[int]:
    """The switches that close the circuit for the least sum of `prices`, finite ones if any do."""
    inference = problem.model.inference
    rows, by_level = inference.functions.rows, np.zeros(inference.depth)
    by_level[inference.levels] = prices.clip(max=1e200)
    least, tolls = {0: np.inf, 1: 0.0}, by_level.tolist()
    for node in inference.functions.below(inference.circuit):
        level, if_open, if_closed, _ = rows[node]
        least[node] = min(least[if_open], least[if_closed] + tolls[level])
    path, node = list[int](), inference.circuit
    while node > 1:
        level, if_open, if_closed, _ = rows[node]
        is_needed = least[node] < least[if_open]
        path += [int(problem.model.arrays.switch_at[level])] if is_needed else []
        node = if_closed if is_needed else if_open
    return path
