"""Following a plan through many checks at once, with memoisation of equal worlds.

`experiment.py` makes a `Batch` of the checks in each interval of time, and has a `Checker` for each
strategy that takes part (an `Entrant`). Worlds are an array with a row for each check. To *walk* a
plan is to follow it through them. That gives the *figures* of the checks: an array with a column
for each, whose rows are the cost, the number of tests and, if asked for, the duration.

A plan does the same in equal worlds, so only one of them need be walked. A narrow world of 0s and
1s is read as a binary number, its *code*, and its figures are kept for the whole run. Wider worlds
are grouped within one batch, where that pays.
"""

from functools import cached_property

import numpy as np

from ...networks.actions import Actions
from ...networks.arrays import Floats, Ints, Worlds
from ...strategies.core.sampling import incident_costs
from ..lineup import Entrant

_MOST_CODED_COLUMNS = 16
"""A code has to fit in a uint16."""


class Batch:
    """Some checks' worlds, and the ways to group them that all strategies share."""

    def __init__(self, worlds: Worlds) -> None:
        self.worlds = worlds
        checks, width = worlds.shape
        is_narrow = width <= _MOST_CODED_COLUMNS and checks > 2**width
        self.is_coded = is_narrow and worlds.max(initial=0) <= 1
        """Whether the worlds have codes, and there are more checks than codes."""

    @cached_property
    def codes(self) -> Ints:
        """Each world as a binary number, with its first column as the lowest bit."""
        codes = np.zeros(len(self.worlds), np.uint16)
        for column in self.worlds.T[::-1]:  # Horner's rule: double, and add the next bit
            codes += codes
            codes += column
        return codes.astype(np.intp)

    @cached_property
    def met(self) -> tuple[Ints, Ints]:
        """The codes that occur, and how often."""
        counts = np.bincount(self.codes)
        return counts.nonzero()[0], counts[counts > 0]

    @cached_property
    def distinct(self) -> tuple[Worlds, Ints]:
        """The distinct worlds, and for each check the index of its own among them."""
        # Each row is viewed as one opaque value, which numpy sorts much faster than rows.
        rows = np.ascontiguousarray(self.worlds).view(f"V{self.worlds.shape[1]}").ravel()
        _, first, which = np.unique(rows, return_index=True, return_inverse=True)
        return self.worlds[first], which


def _test_mask(actions: Actions) -> Floats:
    """1 for each action that is a test, and 0 for a guess or a mend.

    Only a described action can be other than a test, so no `Action` need be made for the rest.
    """
    others = {name for name, action in actions.described.items() if action.verb != "test"}
    return np.array([name not in others for name in actions.names], float)


class Checker:
    """Gives the figures of one strategy's checks."""

    def __init__(self, entrant: Entrant, durations: Floats, are_alike: bool) -> None:
        """`durations` has one for each action. `are_alike` is whether most worlds are repeats."""
        self.entrant = entrant
        self.durations = durations
        self.are_alike = are_alike
        self._is_test = _test_mask(entrant.problem.actions)
        self.by_code = np.empty((3, 0))
        """Column c has the three figures of the world with code c, or NaN until that is met."""

    def figures(self, batch: Batch, timed: bool = False) -> Floats:
        """Rows of each check's cost, number of tests and, if `timed`, duration."""
        if batch.is_coded:
            self._walk_new_codes(batch)
            return self.by_code[: 3 if timed else 2].take(batch.codes, axis=1)
        # A diagram is quick to walk, so sorting the worlds pays only if most are repeats.
        if self.entrant.diagram is not None and not self.are_alike:
            return self.walk(batch.worlds, timed)
        worlds, which = batch.distinct
        return self.walk(worlds, timed).take(which, 1)

    def _walk_new_codes(self, batch: Batch) -> None:
        """Fill in `by_code` for the codes of this batch that have not been met before."""
        width = batch.worlds.shape[1]
        if not self.by_code.size:
            self.by_code = np.full((3, 1 << width), np.nan)
        codes, _ = batch.met
        new = codes[np.isnan(self.by_code[0, codes])]
        if len(new):
            worlds = (new[:, None] >> np.arange(width)) & 1  # a row of bits for each code
            self.by_code[:, new] = self.walk(worlds.astype(np.uint8), timed=True)

    def walk(self, worlds: Worlds, timed: bool) -> Floats:
        """The rows of `figures`, found by following the plan through every one of `worlds`."""
        if not len(worlds):
            return np.empty((3 if timed else 2, 0))
        problem = self.entrant.problem
        paths = self.entrant.walk(worlds)
        tests = paths.lengths if self._is_test.all() else paths.total(self._is_test)
        figures = [incident_costs(problem, paths), tests]
        if timed:
            figures.append(paths.elapsed(self.durations))
        return np.array(figures)
