"""The tests that a plan makes in a batch of incidents."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from ..networks.arrays import Floats, Ints, Worlds
from ..networks.kernels import kernel


class Paths(NamedTuple):
    """Incident `i` makes the tests `tests[starts[i] : starts[i + 1]]`, in that order."""

    tests: Ints
    starts: Ints

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    def total(self, per_test: Floats) -> Floats:
        """Each incident's sum of a figure, such as cost or duration, over its tests."""
        return _sum_paths.sized(len(self.tests))(self.tests, self.starts, np.array(per_test, float))


Walk: TypeAlias = Callable[[Worlds], Paths]


@kernel
def _sum_paths(tests: Ints, starts: Ints, per_test: Floats) -> Floats:
    totals = np.empty(len(starts) - 1)
    for incident in range(len(totals)):
        total = 0.0
        for step in range(starts[incident], starts[incident + 1]):
            total += per_test[tests[step]]
        totals[incident] = total
    return totals
