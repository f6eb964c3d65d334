"""Memoisation of a greedy rule's choices in a tree, to follow the rule through many incidents.

rules.py gives each rule of choice.py such a *walk*, from which the rule's cost is sampled. Each
choice takes a pass over the decision diagram, and the rule's whole flowchart would be too large to
lay out. But the choice depends only on the outcomes so far, and most incidents start alike, so the
choices that have been made are kept.

The tree is an array with a row for each choice. Columns 0 and 1 hold the row that follows the
outcomes open and closed, or NOT_VISITED or AT_VERDICT, and column TEST holds the test. Row 0 is a
header: its column 0 leads to the first choice, and its column TEST is the last row in use. Once the
tree is full, its final row holds each new choice for a moment, and is never linked in.
"""

import numpy as np

from ...networks.arrays import Ints, Worlds
from ...networks.general import BddNetwork
from ...networks.general.bdd import FIRST_NODE, UNKNOWN, cofactor
from ...networks.general.bdd_network import Residual
from ...networks.kernels import kernel
from ...networks.paths import Paths
from .choice import RuleInputs, choose
from .tuning import GeneralTuning

TEST = 2
HEADER = 0
NOT_VISITED, AT_VERDICT = 0, -1


class CachedWalk:
    """Gives the tests that a rule makes in each of many worlds. The tree lasts between calls."""

    def __init__(self, network: BddNetwork, inputs: RuleInputs, tuning: GeneralTuning) -> None:
        self._network = network
        self._inputs = inputs
        self._tuning = tuning
        self._tree: Ints | None = None  # made at the first call, as many rules are never walked

    def __call__(self, worlds: Worlds) -> Paths:
        start = self._network.start
        assert isinstance(start, Residual)
        if self._tree is None:
            self._tree = np.zeros((self._tuning.most_cached_choices, 3), np.int32)
        worlds = np.ascontiguousarray(worlds)
        nodes = start.nodes
        tests = np.empty(worlds.size, np.int32)
        starts = np.zeros(len(worlds) + 1, np.int64)
        run = _walk.sized(worlds.size * start.node_count)
        most_nodes = self._tuning.nodes_per_call
        done = 0
        while done < len(worlds):
            done += run(
                nodes, self._inputs, self._tree, worlds[done:], tests, starts[done:], most_nodes
            )
        return Paths(tests[: starts[-1]], starts)


@kernel(nogil=False)  # threads may share the tree
def _walk(
    start: Ints,
    inputs: RuleInputs,
    tree: Ints,
    worlds: Worlds,
    tests: Ints,
    starts: Ints,
    most_nodes: int,
) -> int:
    """Follow the rule from the diagram `start` in each world. Returns how many were finished.

    `worlds` has a row for each incident, which is 1 for each closed switch and 0 for each open one.
    The tests of incident i go to `tests[starts[i]:starts[i + 1]]`, and the caller sets `starts[0]`.
    The kernel returns early once it has passed over `most_nodes` nodes. The incident that it breaks
    off is begun again by the next call.
    """
    known = np.empty(worlds.shape[1], np.int8)  # each switch's outcome so far, or UNKNOWN
    overflow_row = len(tree) - 1
    nodes_passed = 0
    for incident in range(len(worlds)):
        known[:] = UNKNOWN
        nodes = start  # brought up to date only when a new choice is needed
        row = HEADER
        outcome = 0
        end = starts[incident]
        while True:
            next_row = int(tree[row, outcome])
            if next_row == NOT_VISITED:
                # A full tree keeps no new choice. To stop in the first incident would then lose all
                # the work of this call, and the next call would do the same.
                if nodes_passed > most_nodes and (incident or tree[HEADER, TEST] < overflow_row):
                    return incident
                nodes_passed += len(nodes)
                nodes, root = cofactor(nodes, known)  # the diagram with those outcomes fixed
                if root < FIRST_NODE:  # the nodes before that are the two verdicts
                    next_row = AT_VERDICT
                else:
                    next_row = min(tree[HEADER, TEST] + 1, overflow_row)
                    tree[next_row, TEST] = choose(nodes, inputs)
                    tree[HEADER, TEST] = next_row
                if row != overflow_row and next_row != overflow_row:
                    tree[row, outcome] = next_row
            if next_row == AT_VERDICT:
                break
            row = next_row
            test = tree[row, TEST]
            outcome = 1 if worlds[incident, test] else 0
            known[test] = outcome
            tests[end] = test
            end += 1
        starts[incident + 1] = end
    return len(worlds)
