"""The circuits of the check job, and what checks would find in them as time goes on.

`experiment.py` simulates a *block* of several histories together, in which a *lane* is one circuit
in one history. It calls `Circuits.advance` for one *window* of time after another.

A world is a row of numbers. Where a problem has switches, their states are its first columns, with
1 for closed. A *common cause* is a shock that holds several switches open while it is active. A
*condition* is a world before common causes act on it, followed by a column for each common cause
that is 1 while that cause is quiet. Columns with an mtbf follow a *clock*: they fail and are
repaired in time. All others are drawn afresh for each check.

A window's failures and repairs, its *changes*, are kept in a `LaneTimeline` (`history.py`). That
lays the lanes end to end, so that one number, a *place*, stands for both a lane and a time.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...networks.arrays import Bools, Floats, Ints, Worlds
from ...networks.network import network_of
from ...networks.problem import Problem
from ..parts import Part
from ..scenario_data import ScenarioData
from .arrivals import Arrivals
from .history import Clocks, History, LaneTimeline


class Fleet:
    """What all histories share: the true odds and clocks of the switches and the common causes."""

    def __init__(self, scenario: ScenarioData, problem: Problem) -> None:
        causes = scenario.settings.common_causes
        self.scenario = scenario
        self.problem = problem
        self.network = network_of(scenario.truth)
        """The network under its true figures, if the problem has one."""
        self.switches = Clocks([scenario.parts[switch].in_truth() for switch in scenario.clocked])
        self.causes = Clocks([Part(mtbf=cause.mtbf, mttr=cause.mttr) for cause in causes])
        self.width = problem.draw(np.random.default_rng(0), 1).shape[1]
        """The number of columns in a world."""
        self.clocked = np.concatenate((scenario.clocked, self.width + np.arange(len(causes))))
        """The columns of a condition that follow a clock."""
        self.all_clocked = len(scenario.clocked) == self.width
        self.has_clocks = bool(len(self.clocked))
        self.changes_per_time = self.switches.changes_per_time + self.causes.changes_per_time
        self.is_new = self.has_clocks and scenario.settings.warm_up == 0
        """Whether histories start from new equipment, and so are not in the steady state."""

    @cached_property
    def columns(self) -> Ints:
        """The columns of a condition that hold a switch or a common cause."""
        switches = np.arange(len(self.network.names) if self.network else 0)
        return np.union1d(switches, self.clocked)

    @cached_property
    def chances(self) -> tuple[Floats, Floats]:
        """For each of `columns`, its chances in the steady state of holding 0 and of holding 1."""
        q, p = (self.network.q, self.network.p) if self.network else ([], [])
        cycles = self.causes.cycles
        return (
            np.append(q, self.causes.repairs.means / cycles),
            np.append(p, self.causes.lives.means / cycles),
        )

    def draw(self, rng: np.random.Generator, count: int) -> Worlds:
        """`count` independent conditions of the steady state, under the true odds."""
        worlds = self.problem.draw(rng, count)
        if self.network and self.scenario.is_misjudged:
            worlds[:, : len(self.network.names)] = self.network.draw(rng, count)
        causes = len(self.causes.cycles)
        if not causes:
            return worlds
        active_chances = self.chances[0][-causes:]
        quiet = rng.random((count, causes)) >= active_chances
        return np.hstack((worlds, quiet.view(np.uint8)))

    def with_clocks(self, conditions: Worlds, closed: Bools) -> Worlds:
        """Overwrite the clocked columns of `conditions` with `closed`, and return them."""
        conditions[:, self.clocked] = closed
        return conditions

    def around(self, closed: Bools, rng: np.random.Generator) -> Worlds:
        """Conditions whose clocked columns are `closed`, with all else drawn afresh."""
        if self.all_clocked:
            return closed.view(np.uint8)
        return self.with_clocks(self.draw(rng, len(closed)), closed)

    def worlds(self, conditions: Worlds) -> Worlds:
        """What checks find in these conditions: each active common cause opens its switches."""
        if not self.scenario.struck:
            return conditions
        worlds = conditions[:, : self.width].copy()
        for quiet, struck in zip(conditions[:, self.width :].T, self.scenario.struck, strict=True):
            worlds[:, struck] &= quiet[:, None]
        return worlds


@dataclass(frozen=True, eq=False)
class Window:
    """One interval of time in all lanes: the checks that arrive, and the circuits' changes."""

    fleet: Fleet
    arrivals: Arrivals
    conditions: Worlds
    """The condition of each check's circuit as it arrives."""
    timeline: LaneTimeline | None
    """None if nothing has a clock."""

    @cached_property
    def worlds(self) -> Worlds:
        return self.fleet.worlds(self.conditions)

    @cached_property
    def stale_at(self) -> Floats:
        """For each check, the first time at which its circuit may differ from that on arrival.

        That is the next change in its lane, or else the window's end, as later ones are not yet
        drawn.
        """
        _, end, times, _, lanes = self.arrivals
        if self.timeline is None:
            return np.full(len(times), np.inf)
        changes = np.append(self.timeline.places, np.inf)
        places = self.timeline.place(lanes, times)
        next_changes = changes[changes.searchsorted(places, "right")]
        # A change that belongs to a later lane gives a time past the window's end.
        return np.minimum(times + (next_changes - places), end)

    def seen(self, lane: int, time: float, condition: Worlds) -> Worlds:
        """The world, as an array of one row, that a check finds if it begins at `time`.

        `time` is in this window. `condition` is what the check arrived to, perhaps in an earlier
        window, and its columns that have no clock are kept.
        """
        assert self.timeline is not None
        closed = self.timeline.at_one(lane, time)
        return self.fleet.worlds(self.fleet.with_clocks(condition[None].copy(), closed))

    def downtime(self, rng: np.random.Generator, window_cells: int) -> Floats:
        """The time for which each lane's circuit is open in this window.

        No clock moves between two changes, so the circuit is judged once in each such stretch. If
        that needs far more than `window_cells` switch states, it is judged at evenly spaced moments
        from a random start instead. That is a systematic sample, and is unbiased.
        """
        fleet = self.fleet
        timeline = self.timeline
        network = fleet.network
        assert timeline is not None and network is not None
        count = len(timeline.before)
        # Lane i covers the places from `origins[i]` to `origins[i + 1]`. The circuit is judged at
        # each of `places`, which stands for the matching one of `lengths`.
        origins = np.arange(count + 1) * timeline.length
        most_cells = 2 * window_cells  # a window may have more changes than it was sized for
        if len(timeline.places) * fleet.width <= most_cells:
            places = np.sort(np.concatenate((origins[:-1], timeline.places)), kind="stable")
            lengths = np.diff(places, append=origins[-1])
        else:
            moments_each = max(most_cells // fleet.width // count, 1)
            lengths = np.full(count * moments_each, timeline.length / moments_each)
            places = (np.arange(len(lengths)) + rng.random()) * lengths
        lanes = origins[1:-1].searchsorted(places, "right")
        closed = timeline.at(np.asarray(places, float), lanes)
        worlds = fleet.worlds(fleet.around(closed, rng))
        down = ~network.is_closed(worlds[:, : len(network.names)])
        return np.bincount(lanes[down], lengths[down], count).astype(float)


class Circuits:
    """The circuits of one block as time goes on. Those of a history share their common causes."""

    def __init__(self, fleet: Fleet, histories: int, rng: np.random.Generator) -> None:
        settings = fleet.scenario.settings
        self.fleet = fleet
        self.rng = rng
        self.switches = self.causes = None
        start = -(settings.warm_up or 0)
        if fleet.has_clocks:
            lanes = histories * settings.circuits
            self.switches = History(fleet.switches, lanes, rng, start, fleet.is_new)
        if settings.common_causes:
            self.causes = History(fleet.causes, histories, rng, start, fleet.is_new)

    def advance(self, arrivals: Arrivals) -> Window:
        """Draw the changes of the next window, and the condition that each arrival finds."""
        fleet = self.fleet
        start, end, times, _, lanes = arrivals
        if self.switches is None:
            return Window(fleet, arrivals, fleet.draw(self.rng, len(times)), None)
        changes = self.switches.advance(end)
        if self.causes:
            changes = changes.beside(self.causes.advance(end))
        timeline = LaneTimeline(changes, start, end)
        places = timeline.place(lanes, times)
        # `timeline.at` needs ascending places, so sort them and then undo the sort.
        order = places.argsort(kind="stable")
        closed = np.empty((len(order), len(fleet.clocked)), np.bool_)
        closed[order] = timeline.at(places[order], lanes[order])
        return Window(fleet, arrivals, fleet.around(closed, self.rng), timeline)
