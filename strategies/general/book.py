"""An opening book, as in game programs: stored choices for the first states, then a fast rule.

best_first.py makes a book of the states that it has searched, and `reopened` reads one back from a
saved plan. A *state* is what is left of the network after some tests. It is known by its *key*, a
hash of its Boolean function (fingerprints.py). A *fast rule* chooses a test with no search, and is
known by its number in choice.py. Outcomes and verdicts are 0 for open and 1 for closed. In a
`Diagram`, a child of 0 or more is a node, and the child `~v` is ending number v.

A saved plan keeps its book as its `opening`, a string of numbers. The first is the rule. The rest
give the test of each state in the order in which `book_of` meets them, or NOT_IN_BOOK. The states
themselves need not be saved, as replaying those tests on the network finds them again.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...networks.arrays import Floats, Ints, Worlds
from ...networks.errors import InputError
from ...networks.general import BddNetwork
from ...networks.general.bdd_network import Residual
from ...networks.network import VERDICTS
from ...networks.paths import Walk
from ...networks.problem import Problem
from ..core.diagram import Diagram, assembled
from ..core.flow import UNEXPLORED, Flow
from ..core.policy import Solution
from ..effort.work import Weighed
from ..ties import ROUNDING_TOLERANCE
from .choice import BY_DETOUR, BY_MERIT, NOT_IN_BOOK
from .fingerprints import POINT_COUNT, VERDICT_KEYS, key_of, node_fingerprints, random_points
from .rules import by_rule, new_choice_work
from .tuning import DEFAULT_TUNING, GeneralTuning

OUT_OF_BOOK = ~len(VERDICTS)
"""The child, in a book's diagram, that stands for any state left to the rule. It is the ending
UNEXPLORED, which follows the two verdicts."""


class BookEntry(NamedTuple):
    test: int
    children: Sequence[Any]
    """The state after each outcome of the test."""


LEFT_TO_RULE = BookEntry(NOT_IN_BOOK, ())


class OpeningBook(NamedTuple):
    diagram: Diagram
    """The book as a flowchart, with one node for each state."""
    keys: Ints
    """The key of the state at each node."""
    tests_as_met: list[int]
    """The numbers of an `opening`, apart from the rule."""


def book_of(
    start: Any, key_at: Callable[[Any], int], entry_at: Callable[[Any], BookEntry]
) -> OpeningBook:
    """The book that a depth-first walk from `start` finds. States may have any form.

    `entry_at` is called once for each key that is not a verdict's. Saved plans rely on the order of
    those calls, in which the closed outcome comes before the open one.
    """
    node_by_key = {key: ~verdict for verdict, key in enumerate(VERDICT_KEYS)}
    keys: list[int] = []
    tests: list[int] = []
    children: list[list[int]] = []
    tests_as_met: list[int] = []
    # Each item is a state, its parent's row of `children`, and its place in that row. The start has
    # no parent, so it gets a row that is thrown away.
    stack = [(start, [0], 0)]
    while stack:
        state, parent_row, place = stack.pop()
        key = key_at(state)
        if key not in node_by_key:
            entry = entry_at(state)
            tests_as_met.append(entry.test)
            if entry.test == NOT_IN_BOOK:
                node_by_key[key] = OUT_OF_BOOK
            else:
                node_by_key[key] = len(children)
                row = [0, 0]
                keys.append(key)
                tests.append(entry.test)
                children.append(row)
                stack += [(child, row, outcome) for outcome, child in enumerate(entry.children)]
        parent_row[place] = node_by_key[key]
    # This renumbers the nodes, and `order` has the old number of each.
    diagram, order = assembled(tests, children, (*VERDICTS, UNEXPLORED))
    return OpeningBook(diagram, np.array(keys, np.int64)[order], tests_as_met)


def by_book(network: BddNetwork, rule: int, book: OpeningBook, tuning: GeneralTuning) -> Solution:
    """The solution that follows `book`, and `rule` beyond it.

    Beyond the book an incident can at worst test every switch. If that, times the chance of leaving
    the book, is lost in rounding, the solution has an exact cost. Otherwise it has a `gauge`, which
    estimates the cost from random worlds.
    """
    diagram = book.diagram
    if not len(diagram):
        return by_rule(network, rule, tuning=tuning)
    by_key = np.argsort(book.keys)
    sorted_book = np.array((book.keys[by_key], diagram.tests[by_key]))
    plan = by_rule(network, rule, book=sorted_book, tuning=tuning)
    plan = replace(plan, opening=" ".join(map(str, (rule, *book.tests_as_met))))

    chances = np.column_stack((network.q, network.p))[diagram.tests]
    flow = Flow(diagram, np.arange(len(diagram)), network.costs[diagram.tests], chances)
    most_cost_beyond = flow.chance_of_breaking_off * network.costs.sum()
    if most_cost_beyond <= ROUNDING_TOLERANCE * flow.cost:
        return replace(plan, cost=flow.cost)
    estimator = _BeyondBookEstimator(flow, plan.walker(network), network.costs)
    return replace(plan, gauge=Weighed(estimator, new_choice_work(network, rule)))


def reopened(network: Problem, opening: str) -> Solution | None:
    """The plan that has this `opening`, or None if the network has no decision diagram to follow.

    The network may have been recognised as series-parallel or as a vote, or need no test at all.
    """
    if not isinstance(network, BddNetwork) or not isinstance(network.start, Residual):
        return None
    damaged = InputError("its opening does not fit its network; make the plan again")
    try:
        rule, *tests_as_met = map(int, opening.split())
    except ValueError:
        raise damaged from None
    points = random_points(len(network.names))
    unread = tests_as_met[::-1]

    def key_at(state: Any) -> int:
        if not isinstance(state, Residual):
            return VERDICT_KEYS[VERDICTS.index(state)]
        run = node_fingerprints.sized(POINT_COUNT * state.node_count)
        fingerprints = run(state.nodes, points)
        return int(key_of(fingerprints, -1))  # the root is the last node

    def entry_at(state: Residual) -> BookEntry:
        if not unread:
            raise damaged
        test = unread.pop()
        if test == NOT_IN_BOOK:
            return LEFT_TO_RULE
        if test not in network.useful_tests(state):
            raise damaged
        return BookEntry(test, [network.after(state, test, outcome) for outcome in (0, 1)])

    book = book_of(network.start, key_at, entry_at)
    if unread or not BY_MERIT <= rule <= BY_DETOUR:
        raise damaged
    return by_book(network, rule, book, DEFAULT_TUNING)


class _BeyondBookEstimator:
    """Estimates a plan's cost by conditional Monte Carlo, sampling only what is beyond its book.

        cost = cost within the book + Pr(leaving) · E[cost beyond the book | leaving]

    The first two figures are exact, from `flow`, which is the book as a Markov chain. For the
    third, each world is steered along a way out of the book, which is drawn by its chance given
    that the book is left. By Bayes's rule, each outcome on the way is drawn in proportion to its
    own chance times the chance of leaving after it. The switches that the way does not test keep
    their outcomes, which are independent of it. `walk` then follows the whole plan in that world.
    """

    def __init__(self, flow: Flow, walk: Walk, costs: Floats) -> None:
        self._flow = flow
        self._walk = walk
        self._costs = costs
        self._rng = np.random.default_rng(2)  # any fixed seed, so that estimates repeat
        children = flow.diagram.children
        # With the chance of leaving at once as a node's price, its cost to go is the chance of
        # leaving at all.
        leaving_at_once = (flow.chances * (children == OUT_OF_BOOK)).sum(axis=1)
        leaving_from = replace(flow, prices=leaving_at_once).to_go
        # Negative children count from the end: OUT_OF_BOOK leaves, and the two verdicts do not.
        leaving_from = np.append(leaving_from, (1, 0, 0))
        self._leaving_by_outcome = flow.chances * leaving_from[children]

    def __call__(self, worlds: Worlds) -> Floats:
        """A number for each world, whose expectation is the plan's expected cost."""
        diagram = self._flow.diagram
        worlds = worlds.copy()
        cost_within = np.zeros(len(worlds))
        inside = np.arange(len(worlds))  # the worlds that are still in the book
        nodes = np.zeros(len(worlds), np.intp)
        while len(inside):
            if_open, if_closed = self._leaving_by_outcome[nodes].T
            open_chances = if_open / (if_open + if_closed)
            outcomes = (self._rng.random(len(inside)) >= open_chances).astype(int)
            worlds[inside, diagram.tests[nodes]] = outcomes
            cost_within[inside] += self._flow.prices[nodes]
            nodes = diagram.children[nodes, outcomes]
            stays = nodes >= 0
            inside = inside[stays]
            nodes = nodes[stays]
        cost_beyond = self._walk(worlds).total(self._costs) - cost_within
        return self._flow.cost + self._flow.chance_of_breaking_off * cost_beyond
