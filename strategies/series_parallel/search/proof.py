"""Anytime branch and bound: one search of one series-parallel network, run under a budget.

`optimal.py` and `remainders.py` use `Proof`. It decides what to ask of the search's kernel,
`branching.pursue`, and keeps the tables of `store.py` within the budget's memory. Those tables hold
a lower and an upper bound on the optimal cost of each state. The bounds are valid at every moment,
so the search may stop anywhere. The optimum is proven when the first state's two bounds meet.

- A *node* is a state: a verdict, a switch, or two smaller nodes, its *parts*, in series or in
  parallel. The *root* is the node to be solved. A node's *gap* is its upper bound less its lower.
- A node's first upper bound is the cost of the *depth-first plan*, which finishes each series or
  parallel group before it starts the next.
- A *move* is a test that may be made first in a node. Tests that another is known to match or beat
  are left out, by the rules of *dominance* in `moves.py`.
- A node's *curve* is its optimal cost if one may quit for a penalty, as a function of that penalty,
  the *stake*. `curves.py` computes a node's lower bound from the curves of its parts.
- A *slice* is a short run of the kernel, after which Python looks at the budget and the clock.

The kernel has three tasks. `ENUMERATE` solves a node by dynamic programming over every state that
its moves lead to. `PROVE` raises a node's lower bound to a *target*. `IMPROVE` lowers its upper
bound, by one pass along the moves that look cheapest. A task also ends once the gap is within a
given *slack*. So a target of inf with no slack asks for the node to be solved.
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
from .store import (
    LARGE_TABLE_GROWTH,
    NONE,
    free_moves_and_curves,
    grow_full_tables,
    new_slots,
    new_store,
)

ANY_BOUND = ulp(0)
"""The least positive target. The root's first bound meets it, with no search."""

WORK_PER_STATE = 600
"""About the work of enumerating one state. It tells whether a search is worth compiling."""

# Rough counts of loop steps, by which `sized` tells the same of the smaller kernels.
LOCATE_STEPS_PER_SWITCH = 100
LOOK_UP_STEPS_PER_SWITCH = 15
LIST_MOVES_STEPS = 3000
REHASH_STEPS_PER_NODE = 10


class Proof:
    """A lower and an upper bound on the optimal cost of a network, which `run` brings together.

    Without `use_bounds`, the search computes no curves and simply enumerates. It does the same on a
    network with so few states that curves would not repay their cost.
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
        # `_tree` maps the network's states to nodes. `kinds` has a row for each distinct switch.
        self._tree, kinds = pair_up(network)
        self._store = new_store(kinds, switch_count, self._stake_count(), tuning)
        self._counters = self._store.counters[0]  # a view, which the kernels read and write too
        self._slicer = Slicer(tuning.slices)
        self._nodes_at_last_freeing = 0
        self._root = self._locate(network.start)
        self._use_bounds = use_bounds and self._of_root("states") > tuning.unbounded_states
        if self._use_bounds:
            fit_stakes(self._store, tuning)
            self._counters["exact_curve_states"] = self._first_exact_curve_states()

    @property
    def lower(self) -> float:
        """A lower bound on the expected cost of every plan from the root."""
        return self._of_root("lower")

    @property
    def upper(self) -> float:
        """An upper bound on the expected cost of the best plan found from the root."""
        return self._of_root("upper")

    def run(self, meter: Meter, improve: bool = False) -> Stop | None:
        """Search until the bounds meet and return None, or else return why the search stopped.

        With `improve`, some of the effort goes to the upper bound alone, so that a search that is
        stopped leaves a better plan. That is not done on a large network, or on one that can be
        enumerated. A later call goes on from the bounds that this one leaves.
        """
        # Start a new slice: what is left of an earlier run's was allowed by another meter.
        self._slicer = Slicer(self._tuning.slices)
        self._counters["pause_at"] = 0
        try:
            stop = self._search(meter, improve)
        except MemoryError:
            stop = "memory limit"
        self._unwind_stack()
        return stop if self.lower < self.upper else None

    def move_to(self, state: Live, memory: int) -> bool:
        """Make `state` the root, and keep all that is known of every node.

        Returns False, and leaves the root as it was, if the tables would need more than `memory`
        bytes.
        """
        has_room = self._make_room(memory)
        if has_room:
            self._root = self._locate(state)
        return has_room

    def best_test(self, state: Live) -> int | None:
        """The switch that the best plan found tests first in `state`.

        Returns None if the search has found nothing there that beats the depth-first plan.
        """
        store = self._store
        live = self.network.live(state)
        while True:
            test = best_switch.sized(LOOK_UP_STEPS_PER_SWITCH * len(live))(store, self._tree, live)
            if test != MOVES_FREED:
                return None if test == NONE else int(test)
            # The node's moves were freed, so list them again. They always come in the same order,
            # so the place of the best move, which the node has kept, is still right.
            number = int(self._tree.part_nodes[-1])  # `best_switch` left the state's node here
            is_listed = list_moves.sized(LIST_MOVES_STEPS)(store, number)
            if not is_listed:  # the table of moves is full
                store.moves.resize(int(len(store.moves) * LARGE_TABLE_GROWTH), refcheck=False)

    def _stake_count(self) -> int:
        """The number of stakes at which each curve is sampled."""
        if not self._is_large:
            return self._tuning.stake_count
        if len(self.network.names) <= self._tuning.huge_network:
            return self._tuning.large_stake_count
        return self._tuning.huge_stake_count

    def _first_exact_curve_states(self) -> float:
        """The most states that a part may have and still get an exact curve, for the first bound.

        An exact curve is tighter than a bound on it, but takes work for each of the part's states.
        A large network is hardly searched beyond its first bound, so it gets an allowance of states
        for that bound, which is divided by its number of switches.
        """
        if self._is_large:
            return max(self._tuning.large_exact_curve_states / len(self.network.names), 1)
        return self._tuning.exact_curve_states

    def _search(self, meter: Meter, improve: bool) -> Stop | None:
        """Choose the method that suits the network's size, and run it. Returns None if it finishes.

        A network with too many states to enumerate first gets the bound that needs no search. It is
        then searched in rounds, unless the budget could not even look one test ahead.
        """
        if self._use_bounds:
            if self._of_root("states") <= self._tuning.enumerable_states:
                return self._bound_then_enumerate(meter)
            if stop := self._pursue(PROVE, ANY_BOUND, meter):
                return stop
            # The search will need many more curves, so it cannot afford a higher limit than usual.
            self._counters["exact_curve_states"] = min(
                self._counters["exact_curve_states"], self._tuning.exact_curve_states
            )
        if self._effort_of_first_test() > meter.left:
            # Name the tighter of the two limits. A unit of effort counts as a second.
            return "budget" if meter.effort <= meter.seconds else "time limit"
        if self._use_bounds:
            return self._close_gap(meter, improve and not self._is_large)
        return self._pursue(ENUMERATE, inf, meter)

    def _effort_of_first_test(self) -> float:
        """An estimate of the effort to search one test deep.

        A switch can be a move of itself and of every group above it. So the moves are counted as
        the sum, over the nodes of the network's tree, of the number of switches under each.
        """
        tree = self.network.tree
        return self._tuning.effort_per_move * np.sum(tree.end - tree.first)

    def _bound_then_enumerate(self, meter: Meter) -> Stop | None:
        """Try bounds for a share of the effort that enumeration takes, and then enumerate.

        Bounds are usually far quicker, but dismiss few moves where most plans tie. Trying them for
        a fixed share limits what is lost in that case.
        """
        tuning = self._tuning
        enumerating = self._of_root("states") * tuning.effort_per_state
        bounding = tuning.least_bounding_effort + enumerating * tuning.bounding_share
        # The cause of a stop is not needed: if the whole meter has stopped, enumeration says so.
        self._pursue(PROVE, inf, meter.share(1, bounding))
        self._unwind_stack()
        return self._pursue(ENUMERATE, inf, meter) if self.lower < self.upper else None

    def _close_gap(self, meter: Meter, improve: bool) -> Stop | None:
        """Raise the root's lower bound in rounds, as in iterative deepening, to close the gap.

        Each round closes the share `step` of the gap. A single attempt at the whole gap would show
        little at the root until it ended, whereas a stop here keeps the gain of every finished
        round.

        With `improve`, an `IMPROVE` pass runs whenever such passes have had less than their share
        of the effort. Each pass has half the slack of the last, and so looks at more states.
        """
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
                # Closing a share of the gap each time would never end, so close the rest at once.
                return self._pursue(PROVE, inf, meter)
            else:
                target = self.lower + step * gap
                stop = self._pursue(PROVE, target, meter, tuning.round_slack * gap)
                step = self._next_step(step, meter.spent - spent_before, spent_before)
            if stop:
                return stop
        return None

    def _next_step(self, step: float, round_effort: float, earlier_effort: float) -> float:
        """The share of the gap for the next round to close, given the effort of the last one.

        The step grows after a short round and shrinks after a long one. That keeps each round near
        a fixed share of `earlier_effort`, the effort before it, so that a stop in mid-round loses
        little.
        """
        tuning = self._tuning
        if round_effort < tuning.short_round * earlier_effort:
            return min(step * tuning.step_factor, tuning.most_step)
        return max(step / tuning.step_factor, tuning.least_step)

    def _pursue(self, task: int, target: float, meter: Meter, slack: float = 0.0) -> Stop | None:
        """Do `task` on the root, slice by slice. Returns why it stopped, or None if it is done.

        The kernel adds its work to the counter `work`, and returns when that reaches `pause_at`,
        the end of the slice. It also returns when the task is done or a table is full. The rest of
        the slice then carries over to the next call, so that slices grow only with the work that is
        done.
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
        """Empty the kernel's stack of unfinished nodes, and pass their gains up to the root.

        A paused search has tightened bounds deep in the stack that the nodes above have not yet
        read. So from the deepest node up, each takes in the present bounds of its parts and of its
        moves.
        """
        nodes = self._store.nodes
        stacked_nodes = self._store.frames["node"][: self._counters["frames"]]
        for number in stacked_nodes[::-1]:
            if nodes["is_bounded"][number]:  # it has a bound from its parts' curves
                apply_whittle_bound(nodes, number)
            if nodes["end_move"][number]:  # its moves are listed
                back_up(self._store, number)
        self._counters["frames"] = 0
        self._counters["wanted_curves"] = 0  # the curves that those nodes were waiting for

    def _make_room(self, memory: int) -> bool:
        """Enlarge the tables that are full, within `memory` bytes. Returns False if that fails.

        If memory is short, the moves and curves may be freed. That loses no bound, because bounds
        are kept in the nodes, and moves and curves are computed again when they are needed.
        """
        store = self._store
        has_room = grow_full_tables(store, memory)
        if not has_room and self._is_worth_freeing(memory):
            self._nodes_at_last_freeing = int(self._counters["nodes"])
            free_moves_and_curves(store)
            has_room = grow_full_tables(store, memory)
        # `slots` is the hash table of the nodes. Rebuild it if they could fill over 2/3 of it.
        if 3 * len(store.nodes) > 2 * len(store.slots):
            slots = new_slots(len(store.nodes))
            rehash.sized(REHASH_STEPS_PER_NODE * len(store.nodes))(store.nodes, slots)
            self._store = store._replace(slots=slots)
        return has_room

    def _is_worth_freeing(self, memory: int) -> bool:
        """Whether moves and curves take much of `memory`, and the search is still advancing.

        If the nodes have hardly grown in number since the last freeing, the search is only
        computing again what it freed. A large network stops instead of freeing, as its first curves
        are dear to compute.
        """
        tuning = self._tuning
        freeable_bytes = self._store.moves.nbytes + self._store.curves.nbytes
        is_bulky = freeable_bytes > max(memory * tuning.freeing_share, tuning.least_bytes_to_free)
        has_grown = (
            self._counters["nodes"] > tuning.growth_between_freeings * self._nodes_at_last_freeing
        )
        return is_bulky and has_grown and not self._is_large

    def _locate(self, state: Live) -> int:
        """The number of the node of `state`, which is made if it is new."""
        run = locate.sized(LOCATE_STEPS_PER_SWITCH * len(self.network.names))
        may_make = True
        return int(run(self._store, self._tree, self.network.live(state), may_make))

    def _of_root(self, field: str) -> float:
        """A field of the root's `store.NODE`. "states" is about how many nodes tests lead to."""
        return float(self._store.nodes[field][self._root])
