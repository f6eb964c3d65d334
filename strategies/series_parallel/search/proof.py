"""Anytime branch and bound: one search of one network, run in slices under a budget.

A network with few states is enumerated. A larger one is searched in rounds, as in iterative
deepening: each round raises the root's lower bound by a step, so a stop at any time leaves a useful
bound. This file also keeps the search's tables within the budget's memory.
"""

from math import ceil, inf, ulp

import numpy as np

from ....networks import SeriesParallel
from ....networks.series_parallel import Live
from ...effort.budget import Meter, Stop
from ...effort.slicer import Slicer
from ..tuning import DEFAULT_TUNING, SeriesParallelTuning
from .branching import ENUMERATE, IMPROVE, PROVE, pursue
from .moves import back_up, list_moves
from .nodes import apply_whittle_bound, rehash
from .pairing import MOVES_FREED, best_switch, locate, pair_up
from .stakes import fit_stakes
from .store import NONE, free_moves_and_curves, grow_full_tables, new_slots, new_store

ANY_BOUND = ulp(0)
"""The least positive target. The root's first bound meets it, with no search."""

WORK_PER_STATE = 600
"""About the work of enumerating one state. It tells whether a search is worth compiling."""

LEAST_BYTES_TO_FREE = 1 << 21
"""Moves and curves that take less memory than this are not worth freeing."""


class Proof:
    """Bounds on the optimal cost of a network, which `run` brings together.

    Without `use_bounds`, every state that dominance leaves is solved.
    """

    def __init__(
        self,
        network: SeriesParallel,
        use_bounds: bool = True,
        tuning: SeriesParallelTuning = DEFAULT_TUNING,
    ) -> None:
        self.network = network
        self._tuning = tuning
        switch_count = len(network.names)
        self._is_large = switch_count > tuning.large_network
        self._tree, kinds = pair_up(network)
        self._store = new_store(kinds, switch_count, self._stake_count(), tuning)
        self._counters = self._store.counters[0]
        self._slicer = Slicer(tuning.slices)
        self._nodes_at_last_freeing = 0
        self._root = self._locate(network.start)
        self._use_bounds = use_bounds and self._of_root("states") > tuning.unbounded_states
        if self._use_bounds:
            fit_stakes(self._store)
            self._counters["exact_curve_states"] = self._first_exact_curve_states()

    @property
    def lower(self) -> float:
        """No plan costs less."""
        return self._of_root("lower")

    @property
    def upper(self) -> float:
        """The best plan found costs no more."""
        return self._of_root("upper")

    def run(self, meter: Meter, improve: bool = False) -> Stop | None:
        """Search until the bounds meet and return None, or else return why the search stopped.

        With `improve`, some of the effort goes to the upper bound alone.
        """
        # What is left of an earlier run's slice was allowed by another meter.
        self._slicer = Slicer(self._tuning.slices)
        self._counters["pause_at"] = 0
        try:
            stop = self._search(meter, improve)
        except MemoryError:
            stop = "memory limit"
        self._unwind_stack()
        return stop if self.lower < self.upper else None

    def move_to(self, state: Live, memory: int) -> bool:
        """Make `state` the root, and keep all that is known. False if `memory` is too little."""
        has_room = self._make_room(memory)
        if has_room:
            self._root = self._locate(state)
        return has_room

    def best_test(self, state: Live) -> int | None:
        """The test that starts the best plan found. None where nothing beat depth-first order."""
        store = self._store
        live = self.network.live(state)
        while True:
            test = best_switch.sized(15 * len(live))(store, self._tree, live)
            if test != MOVES_FREED:
                return None if test == NONE else int(test)
            # Moves are always listed in the same order, so the node's `best` still holds.
            number = int(self._tree.part_nodes[-1])
            if not list_moves.sized(3000)(store, number):
                store.moves.resize(len(store.moves) * 5 // 4, refcheck=False)

    def _stake_count(self) -> int:
        if not self._is_large:
            return self._tuning.stake_count
        if len(self.network.names) <= self._tuning.huge_network:
            return self._tuning.large_stake_count
        return self._tuning.huge_stake_count

    def _first_exact_curve_states(self) -> float:
        """The most states of a part that gets an exact curve, for the root's first bound."""
        if self._is_large:
            return max(self._tuning.large_exact_curve_states / len(self.network.names), 1)
        return self._tuning.exact_curve_states

    def _search(self, meter: Meter, improve: bool) -> Stop | None:
        """Choose the method that suits the network's size, and run it."""
        if self._use_bounds:
            if self._of_root("states") <= self._tuning.enumerable_states:
                return self._bound_then_enumerate(meter)
            if stop := self._pursue(PROVE, ANY_BOUND, meter):
                return stop
            self._counters["exact_curve_states"] = min(
                self._counters["exact_curve_states"], self._tuning.exact_curve_states
            )
        if self._effort_of_first_test() > meter.left:
            return "budget" if meter.effort <= meter.seconds else "time limit"
        if self._use_bounds:
            return self._close_gap(meter, improve and not self._is_large)
        return self._pursue(ENUMERATE, inf, meter)

    def _effort_of_first_test(self) -> float:
        """The effort to search one test deep. A switch is a move of every gate above it."""
        tree = self.network.tree
        return self._tuning.effort_per_move * np.sum(tree.end - tree.first)

    def _bound_then_enumerate(self, meter: Meter) -> Stop | None:
        """Try bounds for a share of the effort that enumeration takes, and then enumerate."""
        tuning = self._tuning
        enumerating = self._of_root("states") * tuning.effort_per_state
        bounding = tuning.least_bounding_effort + enumerating * tuning.bounding_share
        self._pursue(PROVE, inf, meter.share(1, bounding))
        self._unwind_stack()
        return self._pursue(ENUMERATE, inf, meter) if self.lower < self.upper else None

    def _close_gap(self, meter: Meter, improve: bool) -> Stop | None:
        """Raise the root's lower bound in rounds, with rounds that improve the plan in between."""
        tuning = self._tuning
        step = tuning.first_step
        improving_slack = self.upper * tuning.first_improving_slack
        improving_effort = 0.0
        while self.lower < self.upper:
            gap = self.upper - self.lower
            spent_before = meter.spent
            effort_due = tuning.improving_share * (spent_before - tuning.improving_delay)
            may_improve = improve and improving_slack > tuning.last_improving_slack * self.upper
            if may_improve and improving_effort < effort_due:
                stop = self._pursue(IMPROVE, inf, meter, improving_slack)
                improving_slack /= 2
                improving_effort = improving_effort + meter.spent - spent_before
            elif gap < tuning.last_gap * self.upper:
                return self._pursue(PROVE, inf, meter)
            else:
                stop = self._pursue(PROVE, self.lower + step * gap, meter, tuning.round_slack * gap)
                step = self._next_step(step, meter.spent - spent_before, spent_before)
            if stop:
                return stop
        return None

    def _next_step(self, step: float, round_effort: float, earlier_effort: float) -> float:
        """Keep each round near a fixed share of the effort so far, so that a stop loses little."""
        tuning = self._tuning
        if round_effort < tuning.short_round * earlier_effort:
            return min(step * tuning.step_factor, tuning.most_step)
        return max(step / tuning.step_factor, tuning.least_step)

    def _pursue(self, task: int, target: float, meter: Meter, slack: float = 0.0) -> Stop | None:
        """Run `pursue` on the root, slice by slice. Returns why it stopped, or None if it is done.

        The kernel also returns at the end of a round, and when a table is full. The slice then
        carries over to the next call, so that slices grow only with the work that is done.
        """
        counters = self._counters
        while not meter.stop:
            work_before = int(counters["work"])
            if work_before >= counters["pause_at"]:
                counters["pause_at"] = work_before + ceil(self._slicer.allowance(meter))
            work_allowed = int(counters["pause_at"]) - work_before
            run = pursue.sized(min(work_allowed, WORK_PER_STATE * self._of_root("states")))
            is_met = run(self._store, self._tuning.branching, task, self._root, target, slack)
            work_done = int(counters["work"]) - work_before
            self._slicer.charge(meter, work_done, self.upper, self.lower)
            if is_met:
                return None
            if not self._make_room(meter.budget.memory):
                return "memory limit"
        return meter.stop

    def _unwind_stack(self) -> None:
        """Empty the search's stack, and back up to the root what its frames have found."""
        nodes = self._store.nodes
        stacked_nodes = self._store.frames["node"][: self._counters["frames"]]
        for number in stacked_nodes[::-1]:
            if nodes["is_bounded"][number]:
                apply_whittle_bound(nodes, number)
            if nodes["end_move"][number]:
                back_up(self._store, number)
        self._counters["frames"] = self._counters["wanted_curves"] = 0

    def _make_room(self, memory: int) -> bool:
        """Let the search go on within `memory` bytes, if need be by freeing what can be redone."""
        store = self._store
        has_room = grow_full_tables(store, memory)
        if not has_room and self._is_worth_freeing(memory):
            self._nodes_at_last_freeing = int(self._counters["nodes"])
            free_moves_and_curves(store)
            has_room = grow_full_tables(store, memory)
        if 3 * len(store.nodes) > 2 * len(store.slots):  # the hash table could get over 2/3 full
            slots = new_slots(len(store.nodes))
            rehash.sized(10 * len(store.nodes))(store.nodes, slots)
            self._store = store._replace(slots=slots)
        return has_room

    def _is_worth_freeing(self, memory: int) -> bool:
        """Whether moves and curves fill a quarter of the memory, and the search is advancing.

        If the nodes have not grown by a tenth since the last freeing, the search is only
        computing again what it freed.
        """
        freeable_bytes = self._store.moves.nbytes + self._store.curves.nbytes
        is_bulky = freeable_bytes > max(memory / 4, LEAST_BYTES_TO_FREE)
        has_grown = self._counters["nodes"] > 1.1 * self._nodes_at_last_freeing
        return is_bulky and has_grown and not self._is_large

    def _locate(self, state: Live) -> int:
        """The node of `state`, which is made if it is new."""
        run = locate.sized(100 * len(self.network.names))
        return int(run(self._store, self._tree, self.network.live(state), True))

    def _of_root(self, field: str) -> float:
        return float(self._store.nodes[field][self._root])
