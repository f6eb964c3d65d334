"""Cofactors of Boolean functions: what is left of a decision diagram as its switches become known.

A function is the number of its root in `Functions`. Each method is one bottom-up pass over the
nodes below that root, and most keep their results for later calls.
"""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from ....networks.arrays import Floats
from ....networks.network import CLOSED, OPEN
from ...knowledge.functions import FALSE, TRUE, Functions


class _Implied(NamedTuple):
    """The levels that must be open, and those that must be closed, each as a set of bits."""

    opened: int
    closed: int


_NOTHING = _Implied(0, 0)
_EVERYTHING = _Implied(-1, -1)
"""What an impossible outcome implies."""


class Cofactors:
    def __init__(self, functions: Functions) -> None:
        self.functions = functions
        self._cofactors: dict[tuple[int, int], dict[int, int]] = {}
        self._supports = {FALSE: 0, TRUE: 0}
        self._implied = {FALSE: [_NOTHING, _EVERYTHING], TRUE: [_EVERYTHING, _NOTHING]}
        """For each node, what follows from its being open and from its being closed."""

    def support(self, root: int) -> int:
        """A bit for each level that `root` depends on."""
        supports = self._supports
        if root not in supports:
            for node in self.functions.below(root, supports):
                level, if_open, if_closed, _ = self.functions.rows[node]
                supports[node] = 1 << level | supports[if_open] | supports[if_closed]
        return supports[root]

    def given(self, root: int, level: int, outcome: int) -> int:
        """The cofactor of `root` in which the switch on `level` is open or closed."""
        if not self.support(root) >> level & 1:
            return root
        done = self._cofactors.setdefault((level, outcome), {FALSE: FALSE, TRUE: TRUE})
        return self.functions.rebuilt(root, done, {level: outcome})

    def implied(self, root: int, outcome: int) -> list[tuple[int, int]]:
        """The levels that have one value wherever `root` has this outcome, each with that value.

        A node implies what both of its branches imply, where each branch also fixes its own level.
        """
        if root <= TRUE:
            return []
        implied = self._implied
        for node in self.functions.below(root, implied):
            level, if_open, if_closed, _ = self.functions.rows[node]
            own = 1 << level
            implied[node] = [
                _Implied((low.opened | own) & high.opened, low.closed & (high.closed | own))
                for low, high in zip(implied[if_open], implied[if_closed], strict=True)
            ]
        found = implied[root][outcome]
        return [
            (level, value)
            for value, levels in ((OPEN, found.opened), (CLOSED, found.closed))
            for level in range(levels.bit_length())
            if levels >> level & 1
        ]

    def cheapest_certificates(
        self, root: int, prices: Sequence[float], opens: Sequence[float], wrong_cost: float
    ) -> list[float]:
        """Lower bounds on the cost of ending with the verdict open, and with the verdict closed.

        Each supposes the best of luck. At a node a plan either pays for its switch and goes on to
        the cheaper branch, or leaves it untested and pays the mean of both branches. A wrong
        verdict costs `wrong_cost`. If that is infinite, an untested switch costs the dearer branch.
        `prices` and the chances `opens` are by level.
        """
        least = {FALSE: [0.0, wrong_cost], TRUE: [wrong_cost, 0.0]}
        for node in self.functions.below(root):
            level, if_open, if_closed, _ = self.functions.rows[node]
            q = opens[level]
            least[node] = []
            for low, high in zip(least[if_open], least[if_closed], strict=True):
                tested = prices[level] + min(low, high)
                untested = q * low + (1 - q) * high if wrong_cost < inf else max(low, high)
                least[node].append(min(tested, untested))
        return [0.0 if cost == inf else cost for cost in least[root]]

    def evaluation_price(self, root: int, prices: Floats, opens: Floats) -> float:
        """An upper bound on the expected cost of finding `root` by testing down its diagram.

        It holds whichever switches are known already, since a known one costs the dearer of its
        branches at the most. `prices` and the chances `opens` are by level.
        """
        most = {FALSE: 0.0, TRUE: 0.0}
        for node in self.functions.below(root):
            level, if_open, if_closed, _ = self.functions.rows[node]
            ahead = opens[level] * most[if_open] + (1 - opens[level]) * most[if_closed]
            most[node] = max(most[if_open], most[if_closed], prices[level] + ahead)
        return most[root]

    def unobservable(
        self, circuit: int, sections: Sequence[int], untestable: Sequence[int]
    ) -> list[int]:
        """Some `untestable` levels by which two worlds differ in the circuit, yet in no section.

        It is the twin-plant test of diagnosability. Two copies of each function share the testable
        switches, and each has untestable ones of its own. The list is empty if no such pair exists.
        """
        if not untestable:
            return []
        rows = self.functions.rows
        depth = rows[FALSE][0]
        twins = Functions(2 * depth)  # level i becomes 2i, or 2i + 1 in the second copy
        doubled = set(untestable)

        def copied(root: int, side: int) -> int:
            copies = {FALSE: FALSE, TRUE: TRUE}
            for node in self.functions.below(root):
                level, if_open, if_closed, _ = rows[node]
                twin_level = 2 * level + side if level in doubled else 2 * level
                copies[node] = twins.node(twin_level, copies[if_open], copies[if_closed])
            return copies[root]

        def copies_differ(root: int) -> int:
            one, other = copied(root, 0), copied(root, 1)
            not_other = twins.choice(other, FALSE, TRUE)
            return twins.choice(one, not_other, other)

        confusion = copies_differ(circuit)
        for section in sections:
            confusion = twins.choice(copies_differ(section), FALSE, confusion)

        values: dict[int, int] = {}  # of one pair of worlds that is confused
        while confusion > TRUE:
            level, if_open, if_closed, _ = twins.rows[confusion]
            values[level] = OPEN if if_closed == FALSE else CLOSED
            confusion = if_open if if_closed == FALSE else if_closed
        return [
            level
            for level in untestable
            if values.get(2 * level, CLOSED) != values.get(2 * level + 1, CLOSED)
        ]
