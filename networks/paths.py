"""The actions that a plan takes in a batch of incidents.

Paths differ in length, so they are stored like the rows of a compressed sparse row (CSR) matrix:
end to end in one array, with a second array that says where each begins.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from .arrays import Floats, Ints, Worlds
from .errors import InputError
from .kernels import kernel


class Paths(NamedTuple):
    """Incident `i` makes the tests `tests[starts[i] : starts[i + 1]]`, in that order."""

    tests: Ints
    starts: Ints
    """It has one more entry than there are incidents."""
    prices: Floats | None = None
    """The price of each step in `tests`. None if a test's price never depends on the state."""
    durations: Floats | None = None
    """The duration of each step in `tests`. None if that never depends on the state."""

    @property
    def lengths(self) -> Ints:
        """The number of steps in each incident."""
        return np.diff(self.starts)

    def total(self, per_test: Floats) -> Floats:
        """Each incident's sum of a figure, such as cost or duration, over its tests."""
        sum_paths = _sum_paths.sized(len(self.tests))
        return sum_paths(self.tests, self.starts, np.array(per_test, float))

    def spent(self, costs: Floats) -> Floats:
        """What each incident costs: by `prices` if there are any, or else by each test's cost."""
        return self.total(costs) if self.prices is None else self._total_of_steps(self.prices)

    def elapsed(self, durations: Floats) -> Floats:
        """How long each incident takes: by its own durations, or else by those of each test."""
        if self.durations is None:
            return self.total(durations)
        return self._total_of_steps(self.durations)

    def _total_of_steps(self, per_step: Floats) -> Floats:
        """Each incident's sum of a figure that is given for every step, not for every test."""
        each_step = np.arange(len(per_step), dtype=np.int32)
        return Paths(each_step, self.starts).total(per_step)


Walk: TypeAlias = Callable[[Worlds], Paths]
"""Follows one plan through a batch of worlds."""


def look_up_paths(tests: Ints, children: Ints, worlds: Worlds) -> Paths:
    """Follow a diagram through worlds that hold the outcome of each test.

    Node n makes the test `tests[n]` and goes on to `children[n, outcome]`. The first node is 0, and
    a negative one is an ending. Refuses a diagram that never ends in one of the worlds.
    """
    look_up = _look_up.sized(worlds.size)
    made, starts = look_up(tests, children, np.ascontiguousarray(worlds))
    incidents_ended = len(starts) - 1
    if incidents_ended < len(worlds):
        raise InputError("the plan goes round for ever in some incidents; mend its loop")
    return Paths(made, starts)


@kernel
def _look_up(tests: Ints, children: Ints, worlds: Worlds) -> tuple[Ints, Ints]:
    """The `tests` and `starts` of the paths, up to the first incident that never ends.

    A path with more steps than there are nodes comes to some node twice. Outcomes are fixed in a
    world, so it would then go round for ever.
    """
    node_count = len(tests)
    made = np.empty(worlds.size + node_count, np.int32)
    starts = np.empty(len(worlds) + 1, np.int64)
    starts[0] = 0
    steps = 0
    for incident in range(len(worlds)):
        # Room for the longest path runs out only if a written procedure repeats tests.
        if steps + node_count > len(made):
            larger = np.empty(2 * len(made), np.int32)
            for step in range(steps):  # a loop compiles far sooner than np.concatenate
                larger[step] = made[step]
            made = larger
        node = 0 if node_count else -1
        while node >= 0:
            if steps - starts[incident] == node_count:
                return made[:steps], starts[: incident + 1]
            test = tests[node]
            made[steps] = test
            steps += 1
            node = children[node, worlds[incident, test]]
        starts[incident + 1] = steps
    return made[:steps], starts


@kernel
def _sum_paths(tests: Ints, starts: Ints, per_test: Floats) -> Floats:
    """For each path, the sum of `per_test[test]` over its tests."""
    totals = np.empty(len(starts) - 1)
    for incident in range(len(totals)):
        total = 0.0
        for step in range(starts[incident], starts[incident + 1]):
            total += per_test[tests[step]]
        totals[incident] = total
    return totals
