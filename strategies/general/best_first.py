"""Anytime AO*: a best-first search, for any network whose diagram is quick to pass over.

optimal.py runs it. This file holds the search's budget, its memory and its result. graph.py has its
data, descent.py its main loop, and lower_bounds.py its heuristic.

The graph has a record for each *state*, which is what is left of the network after some tests.
States 0 and 1 are the verdicts, and ROOT is the start. An *option* is a test that a state
considers, stored as the row (state if open, state if closed, TEST). A state is *expanded* if it has
options, and its `choice` is then the one that the plan takes. Otherwise it is a *tip*. The root's
`tip_weight` is the largest chance × lower bound of any state that the search has yet to expand, and
is 0 once the plan is proven.

The plan is an *opening book* (book.py), which stores the choices in the expanded states. Beyond
them it follows a *fast rule*, which chooses with no search. If the book is poor, the caller does
better with a *rollout* (rollout.py), which improves that rule by one step of looking ahead.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...networks.arrays import Floats
from ...networks.general import BddNetwork
from ...networks.general.bdd_network import Residual
from ..core.policy import Solution
from ..effort.budget import Meter, Stop
from ..effort.slicer import Slicer
from ..ties import ROUNDING_TOLERANCE, per_cost
from .book import LEFT_TO_RULE, BookEntry, OpeningBook, book_of, by_book
from .descent import descend, new_path
from .fingerprints import random_points
from .graph import (
    BYTES_PER_STATE,
    ROOT,
    STATES,
    TEST,
    BestFirstInputs,
    doubled,
    has_room,
    new_graph,
)
from .rules import proving_rule, usual_outcome
from .tuning import DEFAULT_TUNING, GeneralTuning

LOOP_STEPS_PER_WORK = 150
"""About how many loop steps the compiled search takes in a microsecond."""


def is_searchable(network: BddNetwork, tuning: GeneralTuning) -> bool:
    has_few_nodes = network.node_count <= tuning.most_search_nodes
    return has_few_nodes and len(network.names) <= tuning.most_search_switches


class _Coverage(NamedTuple):
    """How incidents pass through the expanded states, under the plan found so far."""

    visit_chances: Floats
    """The chance of making a test in each state."""
    cost: float
    """The expected cost of those tests."""
    leaving_chance: float
    """The chance of coming to a tip, and so of going on beyond the expanded states."""


class BestFirst:
    """A search that can be stopped, and taken up again by another call of `run`."""

    def __init__(self, network: BddNetwork, tuning: GeneralTuning = DEFAULT_TUNING) -> None:
        assert isinstance(network.start, Residual)
        self._network = network
        self._tuning = tuning
        self._start = network.start.nodes
        self._inputs = _inputs_for(network, tuning)
        self._graph = new_graph(self._start, self._inputs.points)
        self._path = new_path(len(network.names))
        self._slicer = Slicer(tuning.slices)

    @property
    def lower_bound(self) -> float:
        return float(self._graph.states[ROOT]["lower_bound"])

    @property
    def has_good_book(self) -> bool:
        """Whether the book is likely to beat a rollout.

        The sign of that is that the tests within it account for most of the lower bound, so that
        little of the cost is left to the fast rule.
        """
        tuning = self._tuning
        is_large = len(self._network.names) > tuning.large_switch_count
        share = tuning.least_book_share_if_large if is_large else tuning.least_book_share
        return self._coverage().cost >= share * self.lower_bound > 0

    def run(self, meter: Meter) -> Solution:
        """Search until the plan is proven or `meter` stops, and return the best plan so far."""
        stop = self._search(meter)
        if not stop:
            book = self._book(most_states=None)
        elif self.has_good_book:
            book = self._book(self._tuning.most_book_states)
        else:
            book = self._book(most_states=0)
        rule = proving_rule(self._network, self._tuning)
        plan = by_book(self._network, rule, book, self._tuning)
        return replace(plan, lower_bound=self.lower_bound, proven_optimal=not stop, stopped_by=stop)

    def _search(self, meter: Meter) -> Stop | None:
        """Run slices of the search. Returns why it stopped early, or None if the plan is proven."""
        next_check = 0.0
        while tip_weight := self._graph.states[ROOT]["tip_weight"]:
            # The tips that are left may be too unlikely to show in the twelfth digit of the cost.
            # To check that takes a pass over the plan, so it is done at growing intervals.
            tips_are_slight = tip_weight < ROUNDING_TOLERANCE * self.lower_bound
            if tips_are_slight and meter.spent >= next_check:
                if self._plan_meets_bound():
                    break
                next_check = self._tuning.check_spacing * meter.spent
            if stop := meter.stop:
                return stop
            if has_room(self._graph, len(self._network.names)):
                self._run_slice(meter)
            elif 3 * len(self._graph.states) * BYTES_PER_STATE > meter.budget.memory:
                return "memory limit"  # the graph and its double would stand side by side
            else:
                self._graph = doubled(self._graph)
        return None

    def _run_slice(self, meter: Meter) -> None:
        allowance = float(self._slicer.allowance(meter))
        run = descend.sized(LOOP_STEPS_PER_WORK * allowance)
        work = run(self._graph, self._inputs, self._start, self._path, allowance)
        self._slicer.charge(meter, work, lower_bound=self.lower_bound)

    def _plan_meets_bound(self) -> bool:
        """Whether the plan is optimal even if it tests every switch once it comes to a tip.

        No rule costs more than that, so the plan's true cost lies between the bound and this one.
        """
        coverage = self._coverage()
        most_cost = coverage.cost + coverage.leaving_chance * self._inputs.costs.sum()
        return most_cost <= self.lower_bound * (1 + ROUNDING_TOLERANCE)

    def _coverage(self) -> _Coverage:
        """Carry the chance of each state forward through the plan, one test at a time."""
        states = self._graph.states
        visit_chances = np.zeros(self._graph.counts[STATES])
        cost = 0.0
        leaving_chance = 0.0
        # The states that the plan can be in after the same number of tests, and their chances.
        layer = np.array([ROOT])
        chances = np.ones(1)
        while len(layer):
            is_expanded = states["end_option"][layer] > 0
            is_tip = ~is_expanded & (layer >= ROOT)
            leaving_chance += chances[is_tip].sum()
            layer = layer[is_expanded]
            chances = chances[is_expanded]
            visit_chances[layer] += chances

            chosen = self._graph.options[states["choice"][layer]]
            tests = chosen[:, TEST]
            cost += float(chances @ self._inputs.costs[tests])
            # Both lists have all the open outcomes first, and then all the closed ones.
            children = chosen[:, :TEST].T.ravel()
            child_chances = (chances * self._inputs.chances[:, tests]).ravel()
            # Ways that meet in one state have their chances added.
            layer, places = np.unique(children, return_inverse=True)
            chances = np.bincount(places, child_chances)
        return _Coverage(visit_chances, cost, leaving_chance)

    def _book(self, most_states: int | None) -> OpeningBook:
        """The plan's choices in its likeliest `most_states` states, or in all of them."""
        states = self._graph.states
        chances = self._coverage().visit_chances
        visited = np.flatnonzero(chances)
        kept = visited[np.argsort(-chances[visited], kind="stable")[:most_states]]
        options = self._graph.options[states["choice"][kept]]
        entries = {
            state: BookEntry(option[TEST], children=option[:TEST])
            for state, option in zip(kept.tolist(), options.tolist(), strict=True)
        }
        return book_of(ROOT, states["key"].item, lambda state: entries.get(state, LEFT_TO_RULE))


def _inputs_for(network: BddNetwork, tuning: GeneralTuning) -> BestFirstInputs:
    """The network's figures and the tunings, in the form that the search's kernels read."""
    chances = np.array((network.q, network.p))
    costs = network.costs.copy()
    # An event is one outcome of one test, and has the number 2 * switch + outcome.
    event_merits = per_cost(chances.T.ravel(), costs.repeat(2))
    return BestFirstInputs(
        chances=chances,
        costs=costs,
        points=random_points(len(costs)),
        events=np.argsort(-event_merits, kind="stable"),
        # The lower bounds count the cost of showing one verdict. They are closest if that is the
        # outcome which most switches have.
        verdict=usual_outcome(network),
        most_detours=tuning.most_detours,
        first_options=tuning.first_options,
        estimate_factor=tuning.estimate_factor,
        threshold_share=tuning.threshold_share,
        hysteresis=tuning.hysteresis,
    )
