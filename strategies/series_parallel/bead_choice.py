"""Berlekamp's choice of test, and a one-step rollout on it by limited discrepancy search.

`berlekamp.py` and `rollout.py` make their policies from `BeadChoice`. The state is held in the
linked lists of `beads.py`:

- A *gate* is a series or parallel group, and each of its inputs is a *bead*. A bead *decides* its
  gate if it is open in series or closed in parallel, and otherwise *passes*. Each gate is a list of
  its beads, by falling chance of deciding over cost. A state is the list of the top gate, its
  `root`.
- The *depth-first* plan finishes the beads of each list in that order. Its expected cost is the
  `list_cost` of the root's first bead, its `head`.
- The *pool* holds all beads. Its `path` holds the bead at each *level* on the way from the root, at
  level 0, to one switch. Throughout, the chosen switch is the one at `level` of that path.

Berlekamp's test is reached by taking the first bead of every list from the root down. A *detour* is
a test that is reached by skipping up to `Detours.reach` beads on the way. A test is valued at

    its cost + the expected cost of the depth-first plan for what it leaves,

and a detour is taken if its value beats that of Berlekamp's test by a margin. Berlekamp's test is
worth no more than the depth-first plan, so by induction the policy costs no more than that plan.
"""

import numpy as np

from ...networks.arrays import Bools, Floats, Ints, Worlds
from ...networks.kernels import kernel
from ...networks.network import CLOSED, Figures
from ...networks.paths import Paths
from ...networks.series_parallel import SeriesParallel
from ...networks.tree import Tree
from ..core.policy import Solution
from ..effort.work import Weighed, work_of
from ..ties import TOLERANCE
from .beads import (
    BUILD_STEPS_PER_SWITCH,
    IN_USE,
    LINKED,
    NONE,
    BeadPool,
    RootList,
    after,
    build_lists,
    collect_garbage,
    descend,
    has_room_for_outcome,
    new_pool,
)
from .incremental import NO_TEST, IncrementalPolicy
from .tuning import Detours

LINK_WORK = 0.04
"""The microseconds that it takes to link one bead into a list."""

# Rough counts of loop steps, by which `sized` tells whether a kernel is worth compiling. Those
# "per switch" are for Berlekamp's rule, and each unit of reach adds STEPS_PER_REACH times as many.
STEPS_PER_REACH = 10
ADVANCE_STEPS = 60
ADVANCE_STEPS_PER_SWITCH = 4
WALK_STEPS_PER_SWITCH = 30


class BeadChoice(IncrementalPolicy):
    """The policy that takes Berlekamp's test, or the best of `detours` from it.

    The base class calls `restart` to choose in a new state, and `advance` to choose after one more
    outcome. `walk` follows the policy through many worlds in one call of a kernel.
    """

    def __init__(self, network: SeriesParallel, detours: Detours) -> None:
        super().__init__(network)
        self.detours = detours
        self.pool = new_pool(network.tree)
        self.walked_work = 0.0
        """The microseconds of work counted in all calls of `walk` and `gauge`."""
        self.walked_tests = 0.0
        """The number of tests that those calls made."""
        self._root = RootList(NONE, True)
        self._level = 0
        self._job_size = len(network.names) * (1 + STEPS_PER_REACH * detours.reach)
        """The number of switches, scaled up for the extra steps that detours take."""

    def solution(self) -> Solution:
        """The policy with its walk and its gauge, labelled with the mean work of a test so far."""
        work_per_test = self.walked_work / max(self.walked_tests, 1)
        choice_work = work_of(super().solution().policy) + work_per_test
        return Solution(
            Weighed(self, choice_work),
            walk=Weighed(self.walk, max(work_per_test, 1)),
            gauge=self.gauge,
        )

    def restart(self, live: Bools) -> int:
        run = _restart.sized(BUILD_STEPS_PER_SWITCH * self._job_size)
        tree, figures = self.network.tree, self.network.figures
        head, is_series, self._level, test = run(self.pool, tree, figures, live, self.detours)
        self._root = RootList(int(head), bool(is_series))
        return int(test)

    def advance(self, outcome: int) -> int:
        run = _advance.sized(ADVANCE_STEPS + ADVANCE_STEPS_PER_SWITCH * self._job_size)
        head, is_series, self._level, test = run(
            self.pool, self._root, self._level, outcome == CLOSED, self.detours
        )
        self._root = RootList(int(head), bool(is_series))
        return int(test)

    def walk(self, worlds: Worlds) -> Paths:
        return Paths(*self._walk(worlds, np.empty(0)))

    def gauge(self, worlds: Worlds) -> Floats:
        """For each world, an estimate of the expected cost that is far steadier than its own cost.

        It is the exact cost of the depth-first plan, less the saving over going on depth first
        that each choice on the world's path is expected to make. In expectation that sum
        telescopes to the policy's cost, so the estimate is unbiased.
        """
        estimates = np.empty(len(worlds))
        self._walk(worlds, estimates)
        return estimates

    def _walk(self, worlds: Worlds, estimates: Floats) -> tuple[Ints, Ints]:
        """Run the kernel `_walk`, and count its work."""
        tree = self.network.tree
        pool = new_pool(tree)  # the policy's own pool holds its last state
        run = _walk.sized(WALK_STEPS_PER_SWITCH * len(worlds) * self._job_size)
        tests, starts = run(pool, tree, self.network.figures, self.detours, worlds, estimates)
        self.walked_work += pool.counts[LINKED] * LINK_WORK
        self.walked_tests += len(tests)
        return tests, starts


@kernel(allocates=False)
def _cost_if_first(pool: BeadPool, root: RootList, level: int) -> float:
    """The expected cost of testing the switch at `level` of the path, and going on depth first."""
    bead = pool.beads[pool.path[level]]
    in_use = pool.counts[IN_USE]
    cost = bead["cost"]
    for decided in True, False:
        chance = bead["decides"] if decided else bead["passes"]
        head = after(pool, root, level, decided).head
        if head != NONE:  # otherwise the outcome gives the verdict
            cost += chance * pool.beads[head]["list_cost"]
        pool.counts[IN_USE] = in_use  # free the beads of the trial
    return cost


@kernel
def _choose(pool: BeadPool, root: RootList, detours: Detours) -> tuple[RootList, int, int]:
    """Choose the next test in the state `root`, and leave the path to it in the pool.

    Returns the root, which a garbage collection may have moved, the level of the chosen switch,
    and the switch itself. At a verdict the switch is `NO_TEST`.
    """
    if root.head == NONE:
        return root, 0, NO_TEST
    if not has_room_for_outcome(pool):
        root = collect_garbage(pool, root)
    level = descend(pool, 0, root.head)
    if detours.reach:
        level = _best_detour(pool, root, level, detours)
    return root, level, pool.beads[pool.path[level]]["switch"]


@kernel
def _best_detour(pool: BeadPool, root: RootList, level: int, detours: Detours) -> int:
    """Replace the pool's path to Berlekamp's test by the best path. Returns its switch's level.

    The paths that skip at most `detours.reach` beads are visited in lexicographic order: each step
    moves on by one bead at the deepest level that allows it, and goes down from there. A detour's
    value is raised by `detours.margin` times its test's cost. The visit ends early after
    `detours.most_links` beads have been linked, which bounds its work.
    """
    beads, path = pool.beads, pool.path
    best_path = path[: level + 1].copy()
    least_cost = _cost_if_first(pool, root, level)
    skip_levels = np.empty(detours.reach, np.int64)  # a stack with the level of each skip so far
    skips = 0
    link_limit = pool.counts[LINKED] + detours.most_links
    while level >= 0 and pool.counts[LINKED] < link_limit:
        following = beads[path[level]]["next"]
        if following == NONE or skips == detours.reach:
            # Back up by one level, and take back the skips that were made on this one.
            while skips and skip_levels[skips - 1] == level:
                skips -= 1
            level -= 1
            continue
        skip_levels[skips] = level
        skips += 1
        level = descend(pool, level, following)
        cost = _cost_if_first(pool, root, level) + detours.margin * beads[path[level]]["cost"]
        if cost < least_cost * (1 - TOLERANCE):
            best_path = path[: level + 1].copy()
            least_cost = cost
    for at in range(len(best_path)):
        path[at] = best_path[at]
    return len(best_path) - 1


@kernel
def _choose_after(
    pool: BeadPool, root: RootList, level: int, is_closed: bool, detours: Detours
) -> tuple[RootList, int, int]:
    """`_choose` in the state that follows, once the chosen switch is found closed or open."""
    is_in_series = root.is_series == (level % 2 == 0)  # the kinds of gate alternate
    decided = is_closed != is_in_series  # open in series, or closed in parallel
    return _choose(pool, after(pool, root, level, decided), detours)


# Python calls the next two kernels. They return the root as its two fields, because numba can crash
# if Ctrl-C comes as it returns a named tuple.


@kernel
def _restart(
    pool: BeadPool, tree: Tree, figures: Figures, live: Bools, detours: Detours
) -> tuple[int, bool, int, int]:
    """Build the lists of the `live` switches, and return what `_choose` does for that state."""
    root, level, test = _choose(pool, build_lists(pool, tree, figures, live), detours)
    return root.head, root.is_series, level, test


@kernel
def _advance(
    pool: BeadPool, root: RootList, level: int, is_closed: bool, detours: Detours
) -> tuple[int, bool, int, int]:
    """`_choose_after`, for a caller in Python."""
    root, level, test = _choose_after(pool, root, level, is_closed, detours)
    return root.head, root.is_series, level, test


@kernel
def _walk(
    pool: BeadPool,
    tree: Tree,
    figures: Figures,
    detours: Detours,
    worlds: Worlds,
    estimates: Floats,
) -> tuple[Ints, Ints]:
    """Follow the policy in each world. A world is a row with the outcome of each switch.

    Returns `tests` and `starts`, such that world i makes the tests
    `tests[starts[i] : starts[i + 1]]`. Unless `estimates` is empty, it receives each world's value
    of `BeadChoice.gauge`.
    """
    tests = np.empty(worlds.size, np.int32)
    starts = np.zeros(len(worlds) + 1, np.int64)
    test_count = 0
    start = build_lists(pool, tree, figures, np.ones(worlds.shape[1], np.bool_))
    start_beads = pool.beads[: pool.counts[IN_USE]].copy()
    for world in range(len(worlds)):
        root, level, test = _choose(pool, start, detours)
        estimate = start_beads[start.head]["list_cost"]
        was_collected = False
        while test != NO_TEST:
            tests[test_count] = test
            test_count += 1
            if len(estimates):
                estimate -= pool.beads[root.head]["list_cost"] - _cost_if_first(pool, root, level)
            in_use = pool.counts[IN_USE]
            is_closed = worlds[world, test] == CLOSED
            root, level, test = _choose_after(pool, root, level, is_closed, detours)
            was_collected |= pool.counts[IN_USE] < in_use  # only a collection frees beads
        starts[world + 1] = test_count
        if len(estimates):
            estimates[world] = estimate

        # The lists of the start are still in place, unless a garbage collection overwrote them.
        if was_collected:
            for index in range(len(start_beads)):
                pool.beads[index] = start_beads[index]
        pool.counts[IN_USE] = len(start_beads)
    return tests[:test_count], starts
