"""Dynamic programming over all states at once, in a dense table that needs no hashing.

optimal.py uses it where the table fits. *Twins* (twins.py) are switches that act only as one series
or one parallel, and a switch with no twin is a group of one. One outcome of a twin *decides* its
whole group: open for a series, and closed for a parallel. Otherwise the twin *passes*. By
an exchange argument (Berlekamp's Theorem III, which twins.py explains), nothing is lost by testing
the twins of a group in one fixed order: by falling chance of deciding per unit cost. So one *digit*
tells how far a group of m has come:

    0 to m − 1   that many twins have passed, and the next may be tested
    m            all have passed
    m + 1        one has decided the group

A *cell* is a state, and its number has these digits in mixed radix, so cell 0 is the start. A cell
costs 0 if its verdict is certain. Otherwise, with C the cost of a group's next twin, it costs the
least, over the groups that may be tested, of

    C + Pr(passes) · cost(digit + 1) + Pr(decides) · cost(digit set to m + 1).
"""

from math import prod
from typing import Any, NamedTuple

import numpy as np

from ...networks.arrays import Floats, Ints
from ...networks.general import GeneralNetwork
from ...networks.kernels import kernel
from ..effort.budget import Meter, Stop
from ..ties import first_best
from .tuning import GeneralTuning
from .twins import TwinGroups

BYTES_PER_CELL = 9
"""A cell takes eight bytes for its cost, and one for its verdict."""

EFFORT_PER_DIGIT = 2e-9
"""The effort that is counted for each group in each cell."""

NO_VERDICT = 2
"""In place of the verdict, 0 or 1, of a cell that needs more tests."""


class TableLayout(NamedTuple):
    """The groups, as kernels read them. The last three are indexed by group, then by twin."""

    sizes: Ints
    """The number of twins in each group."""
    strides: Ints
    """What a cell's number gains when the group's digit gains 1."""
    costs: Floats
    decide_chances: Floats
    pass_chances: Floats


class StateTable:
    """The least expected cost from every state, and the policy that achieves it."""

    def __init__(self, network: GeneralNetwork, groups: TwinGroups, tuning: GeneralTuning) -> None:
        self._network = network
        self._groups = groups
        self._cells_per_slice = tuning.cells_per_slice
        self._layout = _layout_of(network, groups)
        self.to_go = np.zeros(cell_count(groups))
        """The least expected cost from each cell, once `fill` has finished."""

    def fill(self, meter: Meter) -> Stop | None:
        """Work out every cell. Returns why the meter stopped it early, if it did."""
        verdicts = self._final_verdicts()
        run = _fill.sized(len(self.to_go) * len(self._groups))
        for end in range(len(self.to_go), 0, -self._cells_per_slice):
            if stop := meter.stop:
                return stop
            first = max(end - self._cells_per_slice, 0)
            run(self._layout, self.to_go, verdicts, first, end)
            meter.spend((end - first) * len(self._groups) * EFFORT_PER_DIGIT)
        return None

    def best_test(self, state: Any) -> int:
        """The optimal test in a state that this policy can reach. Ties go to the first switch.

        `state` is the network's own, so its cell must be found first. If the last twin of a group
        still matters, the twins that do not are those that have passed. Otherwise the group is
        finished with. The network's `witness` gives outcomes for such switches that lead to this
        state, and the digit is read from those.
        """
        useful = set(self._network.useful_tests(state))
        found_closed = self._network.witness(state)
        cell = 0
        next_twins: dict[int, tuple[int, int]] = {}  # the group and digit of each testable switch
        for number, group in enumerate(self._groups):
            if group[-1].switch in useful:
                digit = sum(twin.switch not in useful for twin in group)
                next_twins[group[digit].switch] = number, digit
            else:
                # A group that ceased to matter before it was finished may get either digit, since
                # no verdict depends on it any more, and so both cells have the same cost.
                is_decided = any(found_closed[twin.switch] == twin.deciding for twin in group)
                digit = len(group) + 1 if is_decided else len(group)
            cell += digit * int(self._layout.strides[number])
        tests = sorted(next_twins)
        costs = [_cost_of_test(self._layout, self.to_go, cell, *next_twins[test]) for test in tests]
        return tests[first_best(-np.array(costs))]

    def _final_verdicts(self) -> Ints:
        """An array for the verdict of each cell, set only where no group is left to test.

        Those cells are the combinations of "all passed" and "decided". Bit g of a combination is 1
        if group g is decided. The verdict is read from one world that fits the combination.
        """
        combinations = np.arange(1 << len(self._groups))
        worlds = np.zeros((len(combinations), len(self._network.names)), np.uint8)
        cells = np.zeros(len(combinations), np.int64)
        for number, group in enumerate(self._groups):
            decided = (combinations >> number) & 1
            cells += (len(group) + decided) * self._layout.strides[number]
            for switch, deciding in group:
                # The deciding outcome where the group is decided, and the other one elsewhere.
                worlds[:, switch] = decided == deciding
        verdicts = np.empty(len(self.to_go), np.uint8)
        verdicts[cells] = self._network.is_closed(worlds)
        return verdicts


def cell_count(groups: TwinGroups) -> int:
    """The size of the table, in which a group of m twins has m + 2 digits."""
    return prod(len(group) + 2 for group in groups)


def _layout_of(network: GeneralNetwork, groups: TwinGroups) -> TableLayout:
    sizes = np.array([len(group) for group in groups])
    strides = np.cumprod(np.append(1, sizes[:-1] + 2))
    costs, decide_chances, pass_chances = np.zeros((3, len(groups), sizes.max()))
    chances = network.q, network.p
    for number, group in enumerate(groups):
        for place, (switch, deciding) in enumerate(group):
            costs[number, place] = network.costs[switch]
            decide_chances[number, place] = chances[deciding][switch]
            pass_chances[number, place] = chances[1 - deciding][switch]
    return TableLayout(sizes, strides, costs, decide_chances, pass_chances)


@kernel(inline="always")
def _cost_of_test(layout: TableLayout, to_go: Floats, cell: int, group: int, digit: int) -> float:
    """The expected cost from `cell` of testing the next twin of `group`, which is at `digit`."""
    stride = layout.strides[group]
    if_decided = cell + (layout.sizes[group] + 1 - digit) * stride
    return (
        layout.costs[group, digit]
        + layout.pass_chances[group, digit] * to_go[cell + stride]
        + layout.decide_chances[group, digit] * to_go[if_decided]
    )


@kernel(allocates=False)
def _fill_cell(layout: TableLayout, to_go: Floats, verdicts: Ints, cell: int, digits: Ints) -> None:
    """Set the cost and the verdict of `cell`, which has these `digits`, from the cells after it.

    A cell whose verdict is certain keeps the cost 0 with which `to_go` starts.
    """
    least = np.inf
    for group in range(len(digits)):
        digit = digits[group]
        size = layout.sizes[group]
        stride = layout.strides[group]
        if digit >= size:
            continue
        if least == np.inf:  # this is the first group that can be tested
            # Any one test tells whether the verdict is certain: both outcomes then lead to it.
            verdict = verdicts[cell + stride]
            if verdict != NO_VERDICT and verdict == verdicts[cell + (size + 1 - digit) * stride]:
                verdicts[cell] = verdict
                return
            verdicts[cell] = NO_VERDICT
        least = min(least, _cost_of_test(layout, to_go, cell, group, digit))
    if least < np.inf:
        to_go[cell] = least


@kernel
def _fill(layout: TableLayout, to_go: Floats, verdicts: Ints, first: int, end: int) -> None:
    """Work out the cells from `end - 1` down to `first`, given all those from `end` on.

    A test only raises a digit, so each cell follows from cells of higher number.
    """
    digits = np.zeros(len(layout.sizes), np.int64)
    for group in range(len(digits)):
        digits[group] = (end - 1) // layout.strides[group] % (layout.sizes[group] + 2)
    for cell in range(end - 1, first - 1, -1):
        _fill_cell(layout, to_go, verdicts, cell, digits)
        for group in range(len(digits)):  # subtract 1, with borrowing
            if digits[group]:
                digits[group] -= 1
                break
            digits[group] = layout.sizes[group] + 1
