"""Fault location by bisection: section tests narrow the fault to a few stages, for a checklist.

`fallback.py` calls `bisection`. A *checklist* (`checklist.py`) tests or swaps some switches one
after another, until the circuit closes. A switch's *blame* is roughly the chance that it is the
fault. A `Place` is the crew's site, with the set-ups that it has made.

The tree is grown from the top by Garey and Graham's greedy rule, the most information for the
price. It is then pruned from the bottom, wherever a checklist is cheaper than testing on. It needs
only the odds at the start, so it takes a fraction of a second on a plant of hundreds of parts.

While tests read true, the suspect stages of each node include an open one, however many faults
there are. For that, a test is used only if every stage that it reads is suspect or has been seen
closed. If it reads open, a suspect that it reads is open. If it reads closed, another suspect is.
"""

from dataclasses import dataclass

import numpy as np

from ...networks.arrays import Bools, Floats, Ints
from ...networks.network import CLOSED, OPEN
from ..jobs.access import Place
from ..jobs.outage.mending import MendingModel
from ..jobs.tariff import Tariff
from ..ties import first_best, per_cost
from .checklist import Checklist, ChecklistMaker

_TINY = 1e-300
"""Keeps a divisor, a logarithm's argument or the entropy of a true split above 0."""


@dataclass
class BisectionNode:
    """Either `test` is made and one of `following` is taken, or else `checklist` is worked."""

    suspects: Bools
    """For each stage, whether it may hold the fault that is being tracked down."""
    cleared: Bools
    """For each stage, whether it is known to be closed."""
    place: Place
    depth: int
    """The number of section tests that lead here."""
    checklist: Checklist
    cost: float
    """The expected price from here on, times the chance that the fault is among `suspects`."""
    test: int | None = None
    following: tuple["BisectionNode", ...] = ()
    """The next node if the test reads open, and if it reads closed."""


def bisection(
    maker: ChecklistMaker, switches: list[int], place: Place, max_depth: int
) -> BisectionNode:
    """The root of the tree for these of `maker.switches`. All other stages must be closed.

    The crew starts at `place`, and makes at most `max_depth` section tests on any way down.
    """
    bisector = _Bisector(maker, switches)
    root = bisector.leaf(bisector.weights > 0, bisector.weights == 0, place, depth=0)
    nodes = [root]
    for node in nodes:  # which grows as it is read
        if node.depth < max_depth:
            bisector.split(node)
            nodes += node.following
    for node in reversed(nodes):  # children before parents
        blame = float(bisector.weights @ node.suspects)  # the sum over its suspects
        _prune(node, blame, maker.job.tariff)
    return root


def least_chance_of_true_readings(root: BisectionNode, model: MendingModel) -> float:
    """The least chance, over the ways from `root` to a leaf, that every test on the way reads true.

    Readings err independently, so the chance of a way is the product of 1 − error over its tests.
    """
    least = 1.0
    pending = [(root, 1.0)]
    while pending:
        node, chance = pending.pop()
        if node.test is None:
            least = min(least, chance)
            continue
        test = model.actions[node.test]
        pending.append((node.following[OPEN], chance * (1 - test.miss)))
        pending.append((node.following[CLOSED], chance * (1 - test.false_alarm)))
    return least


class _Bisector:
    """Makes and splits the nodes of one tree."""

    def __init__(self, maker: ChecklistMaker, switches: list[int]) -> None:
        model = maker.job.model
        self._maker = maker
        self._tariff = maker.job.tariff
        self._switches = np.array(switches, np.int64)
        self._stage_of = model.inference.stage_of[self._switches]
        self._tests = _usable_tests(model)
        self._cover = model.cover[self._tests]
        """`[row, stage]` says whether the test `_tests[row]` reads the stage."""
        self.weights: Floats = np.zeros(len(model.inference.stages))
        """The blame of each stage, summed over its `switches`."""
        np.add.at(self.weights, self._stage_of, maker.blame[self._switches])

    def leaf(self, suspects: Bools, cleared: Bools, place: Place, depth: int) -> BisectionNode:
        """A node that works down the checklist of its suspects."""
        switches = self._switches[suspects[self._stage_of]]
        checklist = self._maker.checklist(switches.tolist(), place)
        return BisectionNode(suspects, cleared, place, depth, checklist, checklist.cost)

    def split(self, node: BisectionNode) -> None:
        """Give a leaf the test of most information for its price, and two leaves below it.

        The node stays a leaf if no test that may be used has suspects on both sides.
        """
        reads_unknown_stage = self._cover[:, ~(node.suspects | node.cleared)].any(axis=1)
        entropies = _entropies(self._cover, np.where(node.suspects, self.weights, 0))
        useful = np.flatnonzero((entropies > 0) & ~reads_unknown_stage)
        if not len(useful):
            return
        prices = self._tariff.prices(node.place)[self._tests[useful]]
        best = useful[first_best(per_cost(entropies[useful], prices))]
        inside = self._cover[best]
        node.test = int(self._tests[best])
        place = self._tariff.errand(node.place, node.test).place
        node.following = (
            self.leaf(node.suspects & inside, node.cleared, place, node.depth + 1),
            self.leaf(node.suspects & ~inside, node.cleared | inside, place, node.depth + 1),
        )


def _usable_tests(model: MendingModel) -> Ints:
    """The section tests that read whole stages, are not barred, and are right more often than not.

    One that is mostly wrong would lead a crew astray in every pass.
    """
    unfit = model.barred.union(model.inference.non_stage_tests)
    tests = [test for test in model.inference.series if test not in unfit]
    errors = model.arrays.errors  # for each test, its chances of a miss and of a false alarm
    return np.array([test for test in tests if errors[test].max() < 0.5], np.int64)


def _entropies(cover: Bools, weights: Floats) -> Floats:
    """The entropy of each test's reading, were just one stage open, with these weights.

    `cover[test, stage]` says whether the test reads the stage. The entropy is 0 only for a test
    that has all the weight on one side.
    """
    # Row 0 is each test's chance of reading open, and row 1 its chance of reading closed.
    sides = np.array([cover @ weights, ~cover @ weights]) / max(weights.sum(), _TINY)
    entropies = -(sides * np.log(sides.clip(_TINY, 1))).sum(axis=0)
    return np.where(sides.all(axis=0), entropies.clip(_TINY), 0)


def _prune(node: BisectionNode, weight: float, tariff: Tariff) -> None:
    """Make `node` a leaf again, unless its test saves. `weight` is the blame of its suspects."""
    if node.test is None:
        return
    price = tariff.price(node.place, node.test)
    cost = weight * price + sum(child.cost for child in node.following)
    if cost < node.cost:
        node.cost = cost
    else:
        node.test = None
        node.following = ()
