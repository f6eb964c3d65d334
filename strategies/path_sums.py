"""Sums along the paths of a plan: the greatest one, and the chance that time passes a deadline.

The plan is given as its *flow* (`core/flow.py`): a Markov chain with a node for each step in each
state. A flow that is too large breaks off at some outcomes, which are *unexplored*. `service.py`
gets a plan's worst case and its chance of being late from here.

The first sum is the longest path in an acyclic graph, by one backward pass. The second is a forward
pass over the time-expanded graph, whose vertices are *arrivals*: pairs of a time and a node. Both
rely on the order of a flow's nodes, in which only a loop leads to a node that is not later. Times
are whole *ticks* (`ticks.py`), so that equal sums merge. `LAST_TICK` is the last that is in time.
"""

from functools import cached_property
from heapq import heappop, heappush
from math import inf
from typing import NamedTuple

from .core.flow import NEGLIGIBLE, UNEXPLORED, Flow
from .effort.budget import Meter
from .ticks import LAST_TICK

MOST_ARRIVALS = 200_000
"""The most arrivals that are followed, as their number can grow exponentially. The chance of any
others is left unsettled, and the caller then samples."""

_ARRIVALS_PER_LOOK = 10_000
"""The arrivals that are followed between two looks at the meter."""

_LEAST_LOOP_CHANCE = NEGLIGIBLE**2
"""A loop is followed no further once the chance of taking it is under this. It is so small that all
such chances together are still negligible."""


class Lateness(NamedTuple):
    chance: float
    """The chance of the incidents that are known to be late."""
    unsettled: float
    """The chance of those that were not followed to the end or to the deadline."""
    dearest: float
    """The cost of the dearest late incident, without the penalty."""


class PathSums:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow

    def greatest(self, amounts: list[float], unexplored: float) -> list[float]:
        """For each node, the greatest sum of `amounts[node]` along a path from it to an end.

        It is infinite if a loop can be reached. `unexplored` is the sum that is assumed beyond a
        place where the flow breaks off.
        """
        branches = self._branches
        # A loop leads to a node that is not yet done, and so finds this infinity.
        sums = [inf] * len(amounts)
        for node in reversed(range(len(branches))):
            following = (sums[to] if to >= 0 else unexplored for _, to in branches[node])
            sums[node] = amounts[node] + max(following, default=0.0)
        return sums

    def lateness(
        self, start: int, durations: list[int], dearest_to_go: list[float], meter: Meter
    ) -> Lateness:
        """Push chance forward from arrival to arrival, the earliest first, up to the deadline.

        `start` is the time at the first node, and `durations` has the time of each. Both are in
        ticks of the deadline. `dearest_to_go` has the greatest cost from each node on. Taking the
        earliest first lets all the paths to one arrival merge before it is followed.
        """
        branches = self._branches
        if not branches:  # with no steps, the work is late just if it starts late
            return Lateness(float(start > LAST_TICK), 0, 0)
        prices = self._flow.prices.tolist()
        longest_to_go = self.greatest([float(each) for each in durations], unexplored=inf)
        queue = [(start, 0)]
        # For each arrival in the queue: its chance, and the most that is spent on a path to it.
        waiting = {(start, 0): (1.0, 0.0)}
        late = unsettled = dearest = 0.0
        for count in range(1, MOST_ARRIVALS + 1):
            if not queue or (count % _ARRIVALS_PER_LOOK == 0 and meter.stop):
                break
            time, node = heappop(queue)
            reach, spent = waiting.pop((time, node))
            done_at = time + durations[node]
            if done_at > LAST_TICK:  # every path from here is late
                late += reach
                dearest = max(dearest, spent + dearest_to_go[node])
                continue
            if time + longest_to_go[node] <= LAST_TICK:
                continue  # every path from here is in time
            spent += prices[node]
            for chance, to in branches[node]:
                onward = reach * chance
                if to < 0 or (to <= node and onward < _LEAST_LOOP_CHANCE):
                    unsettled += onward
                    continue
                arrival = done_at, to
                if arrival not in waiting:
                    heappush(queue, arrival)
                other_reach, other_spent = waiting.get(arrival, (0, 0))
                waiting[arrival] = other_reach + onward, max(other_spent, spent)
        unsettled += sum(reach for reach, _ in waiting.values())
        return Lateness(late, unsettled, dearest)

    @cached_property
    def _branches(self) -> list[list[tuple[float, int]]]:
        """For each node, the (chance, child) of each outcome after which work goes on.

        The child is a node, or is below 0 if the outcome is unexplored. Outcomes that end the work
        or have no chance are left out.
        """
        flow = self._flow
        unexplored = None if flow.is_whole else ~flow.diagram.verdicts.index(UNEXPLORED)
        branches = []
        rows = zip(flow.chances.tolist(), flow.diagram.children.tolist(), strict=True)
        for chances, children in rows:
            pairs = zip(chances, children, strict=True)
            branches.append([(p, to) for p, to in pairs if p and (to >= 0 or to == unexplored)])
        return branches
