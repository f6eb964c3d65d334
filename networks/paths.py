"""The actions that a plan takes in a batch of incidents."""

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
    prices: Floats | None = None
    durations: Floats | None = None
    """Of each step in `tests`, where they depend on what came before."""

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    def total(self, per_test: Floats) -> Floats:
        """Each incident's sum of a figure, such as cost or duration, over its tests."""
        return _sum_paths.sized(len(self.tests))(self.tests, self.starts, np.array(per_test, float))

    def spent(self, costs: Floats) -> Floats:
        """What each incident costs. `costs` are the problem's, and hold unless there are prices."""
        return self.total(costs) if self.prices is None else self._total_of_steps(self.prices)

    def elapsed(self, durations: Floats) -> Floats:
        """How long each incident takes, in the same way."""
        if self.durations is None:
            return self.total(durations)
        return self._total_of_steps(self.durations)

    def _total_of_steps(self, per_step: Floats) -> Floats:
        return self._replace(tests=np.arange(len(per_step), dtype=np.int32)).total(per_step)


Walk: TypeAlias = Callable[[Worlds], Paths]


def look_up_paths(tests: Ints, children: Ints, worlds: Worlds) -> Paths:
    """Follow a diagram's arrays, where a world holds the outcome of each test."""
    paths = Paths(*_look_up.sized(worlds.size)(tests, children, np.ascontiguousarray(worlds)))
    if len(paths.starts) <= len(worlds):
        raise InputError("the plan goes round for ever in some incidents; mend its loop")
    return paths


@kernel
def _look_up(tests: Ints, children: Ints, worlds: Worlds) -> tuple[Ints, Ints]:
    """It breaks off at an incident that comes to some step twice, and so would never end."""
    made = np.empty(worlds.size + len(tests), np.int32)
    starts = np.empty(len(worlds) + 1, np.int64)
    starts[0] = steps = 0
    for incident in range(len(worlds)):
        if steps + len(tests) > len(made):  # only if a written procedure repeats tests
            made, earlier = np.empty(2 * len(made), np.int32), made
            for step in range(steps):  # which compiles far sooner than np.concatenate
                made[step] = earlier[step]
        node = 0 if len(tests) else -1
        while node >= 0:
            if steps - starts[incident] == len(tests):
                return made[:steps], starts[: incident + 1]
            test = tests[node]
            made[steps] = test
            steps += 1
            node = children[node, worlds[incident, test]]
        starts[incident + 1] = steps
    return made[:steps], starts


@kernel
def _sum_paths(tests: Ints, starts: Ints, per_test: Floats) -> Floats:
    totals = np.empty(len(starts) - 1)
    for incident in range(len(totals)):
        total = 0.0
        for step in range(starts[incident], starts[incident + 1]):
            total += per_test[tests[step]]
        totals[incident] = total
    return totals
