"""Choosing on beads: Berlekamp's test, or a detour from it if trying one out shows a saving."""

import numpy as np

from ...networks.arrays import Bools, Floats, Ints, Worlds
from ...networks.kernels import kernel
from ...networks.network import CLOSED
from ...networks.series_parallel import SeriesParallel
from ...networks.tree import Tree
from ..paths import Paths
from ..ties import TOLERANCE
from .beads import NONE, Root, Store, after, collect, follow_heads, new_store, room_for_step
from .beads import string_beads
from .tracker import NO_TEST, Tracker


class BeadChoice(Tracker):
    """Tries each switch whose path skips at most `reach` beads. With 0 it is Berlekamp's rule."""

    def __init__(self, network: SeriesParallel, reach: int) -> None:
        super().__init__(network)
        self.reach = reach
        self.store = new_store(network.tree)
        self._steps = len(network.names) * (1 + 10 * reach)

    def restart(self, live: Bools) -> int:
        run = _restart.sized(20 * self._steps)
        self._root, self._level, test = run(
            self.store, self.network.tree, *self.network.figures, live, self.reach
        )
        return int(test)

    def advance(self, outcome: int) -> int:
        run = _advance.sized(60 + 4 * self._steps)
        self._root, self._level, test = run(
            self.store, self._root, self._level, outcome == CLOSED, self.reach
        )
        return int(test)

    def walk(self, worlds: Worlds) -> Paths:
        tree, run = self.network.tree, _walk.sized(30 * len(worlds) * self._steps)
        return Paths(*run(new_store(tree), tree, *self.network.figures, self.reach, worlds))


@kernel(_nrt=False)
def _cost_if_first(store: Store, root: Root, level: int) -> float:
    """The cost of testing the switch on the path, and then going depth first."""
    bead, used = store.beads[store.path[level]], store.used[0]
    cost = bead["cost"]
    for decided in True, False:
        chance = bead["decides"] if decided else bead["passes"]
        head = after(store, root, level, decided).head
        if head != NONE:
            cost += chance * store.beads[head]["list_cost"]
        store.used[0] = used
    return cost


@kernel
def _choose(store: Store, root: Root, reach: int) -> tuple[Root, int, int]:
    """Leave the path to the chosen switch in the store. Returns the root, its level and number."""
    if root.head == NONE:
        return root, 0, NO_TEST
    if not room_for_step(store):
        root = collect(store, root)
    level = follow_heads(store, 0, root.head)
    if reach:
        level = _best_detour(store, root, level, reach)
    return root, level, store.beads[store.path[level]]["switch"]


@kernel
def _best_detour(store: Store, root: Root, level: int, reach: int) -> int:
    """Visit the paths in order, as an odometer does, and leave the cheapest in the store."""
    beads, path = store.beads, store.path
    best_path, least = path[: level + 1].copy(), _cost_if_first(store, root, level)
    skipped_at, skipped = np.empty(reach, np.int64), 0
    while level >= 0:
        following = beads[path[level]]["next"]
        if following == NONE or skipped == reach:
            while skipped and skipped_at[skipped - 1] == level:
                skipped -= 1
            level -= 1
            continue
        skipped_at[skipped] = level
        skipped += 1
        level = follow_heads(store, level, following)
        cost = _cost_if_first(store, root, level)
        if cost < least * (1 - TOLERANCE):
            best_path, least = path[: level + 1].copy(), cost
    for level in range(len(best_path)):
        path[level] = best_path[level]
    return len(best_path) - 1


@kernel
def _restart(
    store: Store, tree: Tree, p: Floats, q: Floats, costs: Floats, live: Bools, reach: int
) -> tuple[Root, int, int]:
    return _choose(store, string_beads(store, tree, p, q, costs, live), reach)


@kernel
def _advance(store: Store, root: Root, level: int, closed: bool, reach: int) -> tuple[Root, int, int]:
    in_series = root.series == (level % 2 == 0)
    return _choose(store, after(store, root, level, closed != in_series), reach)


@kernel
def _walk(
    store: Store, tree: Tree, p: Floats, q: Floats, costs: Floats, reach: int, worlds: Worlds
) -> tuple[Ints, Ints]:
    tests, starts = np.empty(worlds.size, np.int32), np.zeros(len(worlds) + 1, np.int64)
    start = string_beads(store, tree, p, q, costs, np.ones(len(p), np.bool_))
    untouched, steps = store.beads[: store.used[0]].copy(), 0
    for incident in range(len(worlds)):
        root, level, test = _choose(store, start, reach)
        collected = False
        while test != NO_TEST:
            tests[steps], used = test, store.used[0]
            steps += 1
            root, level, test = _advance(store, root, level, worlds[incident, test] == CLOSED, reach)
            collected |= store.used[0] < used
        starts[incident + 1] = steps
        for index in range(len(untouched) if collected else 0):
            store.beads[index] = untouched[index]
        store.used[0] = len(untouched)
    return tests[:steps], starts
