"""How incidents flow through a plan: each step in each state, with its price and its chances."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...networks.arrays import Floats, Ints
from ...networks.kernels import kernel
from ...networks.problem import Problem
from ...networks.verdict import Verdict
from ..effort.budget import Meter
from .diagram import RULED_OUT, Diagram, assembled
from .draft import START, Arrival, Draft
from .following import DONE, DefeatError, Ending, Follower, Position, loop_cause

UNEXPLORED = Verdict("…")
"""Where a flow that is too large breaks off."""

NEGLIGIBLE = 1e-13
"""A chance of breaking off that changes no printed digit of a cost."""

FEW_NODES = 5000
"""Up to these, even outcomes of negligible chance are followed."""


@dataclass(frozen=True, eq=False)
class Flow:
    diagram: Diagram
    """With one state at each node."""
    steps: Ints
    """The node of the plan's own diagram that each node stands for."""
    prices: Floats
    chances: Floats
    """Of each outcome at each node."""
    states: Sequence[Any] = ()
    """Empty where neither prices nor chances depend on them."""

    @cached_property
    def to_go(self) -> Floats:
        """The expected cost from each node on."""
        return self._solved(self.prices.copy(), backwards=True)

    @cached_property
    def visits(self) -> Floats:
        """How often an incident comes to each node, on average."""
        return self._solved(np.eye(1, len(self.diagram)).ravel(), backwards=False)

    @property
    def cost(self) -> float:
        return float(self.to_go[0]) if len(self.diagram) else 0.0

    @property
    def is_whole(self) -> bool:
        return UNEXPLORED not in self.diagram.verdicts

    @cached_property
    def is_exact(self) -> bool:
        """Whether what is unexplored is too unlikely to matter."""
        return self.chance_of_breaking_off < NEGLIGIBLE * 100

    @cached_property
    def chance_of_breaking_off(self) -> float:
        return 0.0 if self.is_whole else self.chance_of(UNEXPLORED)

    def chance_of(self, verdict: Verdict) -> float:
        ends = self.diagram.children == ~self.diagram.verdicts.index(verdict)
        return float(self.visits @ (self.chances * ends).sum(axis=1))

    def settled(self, written: Diagram) -> Diagram:
        """`written`, whose flow this is, with its true endings, and none that cannot be."""
        unrolled = self.diagram.children
        verdicts = tuple(dict.fromkeys((*self.diagram.verdicts, *written.verdicts, DONE)))
        numbers = {verdict: number for number, verdict in enumerate(verdicts)}
        children = written.children.copy()
        is_ending = (children < 0) & (children != RULED_OUT)
        renumbered = np.array([~numbers[verdict] for verdict in written.verdicts], np.int32)
        children[is_ending] = renumbered[~children[is_ending]]
        met: dict[tuple[int, int], set[int]] = {}
        for node, outcome in np.argwhere(unrolled != RULED_OUT).tolist():
            edge = self.steps.item(node), outcome
            if children[edge] < 0:
                met.setdefault(edge, set()).add(unrolled.item(node, outcome))
        if self.is_whole:
            is_reached = np.isin(np.arange(len(written)), self.steps)
            children[is_reached[:, None] & is_ending] = RULED_OUT
        for edge, endings in met.items():
            children[edge] = endings.pop() if len(endings) == 1 else ~numbers[DONE]
        return replace(written, children=children, verdicts=verdicts)

    def _solved(self, values: Floats, backwards: bool) -> Floats:
        children = self.diagram.children
        if not self.diagram.has_loops:
            run = add_branches if backwards else _spread
            run.sized(children.size)(children, self.chances, values)
            return values
        from scipy.sparse import csc_array, identity
        from scipy.sparse.linalg import spsolve

        size, onward = len(values), children >= 0
        places = np.nonzero(onward)[0], children[onward]
        matrix = identity(size) - csc_array((self.chances[onward], places), shape=(size, size))
        return np.array(spsolve(csc_array(matrix if backwards else matrix.T), values), ndmin=1)


@kernel
def add_branches(children: Ints, chances: NDArray[Any], to_go: NDArray[Any]) -> None:
    """Add to each node what follows it. Arrays of objects may hold fractions or symbols."""
    for node in range(len(children) - 1, -1, -1):
        for outcome in range(children.shape[1]):
            if children[node, outcome] >= 0:
                to_go[node] += chances[node, outcome] * to_go[children[node, outcome]]


@kernel
def _spread(children: Ints, chances: Floats, visits: Floats) -> None:
    for node in range(len(children)):
        for outcome in range(children.shape[1]):
            if children[node, outcome] >= 0:
                visits[children[node, outcome]] += chances[node, outcome] * visits[node]


def flow_of(
    problem: Problem,
    plan: Diagram | Callable[[Any], int],
    most_nodes: float = inf,
    meter: Meter | None = None,
    start: Position | None = None,
) -> Flow:
    """Follow a diagram or a policy, the likeliest states first. Refuses one that is defeated."""
    if isinstance(plan, Diagram):
        plan = plan.fitted(problem)
        if start is None and plan.is_unfolded and (fixed := problem.fixed_chances()) is not None:
            return Flow(plan, np.arange(len(plan)), problem.costs[plan.tests], fixed[plan.tests])
    # Positions that forget are far fewer, so they are tried first.
    try:
        return _Unrolling(Follower(problem, plan, forgets=True), start).flow(most_nodes, meter)
    except _ForgottenError:
        return _Unrolling(Follower(problem, plan), start).flow(most_nodes, meter)


class _ForgottenError(Exception):
    """A crew that forgets has come to a step that needs what it may have forgotten."""


class _Unrolling:
    """Gives a node to each position that a crew can come to, the likeliest first."""

    def __init__(self, crew: Follower, start: Position | None) -> None:
        self._crew = crew
        self._problem = crew.problem
        self._first = crew.begin(start)
        self._draft = Draft(self._first)
        self._nodes: dict[Position, int] = {}
        # For each node: the arrival that first led to it, its price, and its outcomes' chances.
        self._arrivals: list[Arrival] = []
        self._prices: list[float] = []
        self._chances: list[Sequence[float]] = []

    def flow(self, most_nodes: float, meter: Meter | None) -> Flow:
        draft = self._draft
        if isinstance(self._first, Ending):
            self._ending(self._first, START, 0)
            return self._assembled()
        for arrival in draft.arrivals():
            node = self._nodes.get(arrival.place)
            if node is None and self._must_break_off(arrival.chance, most_nodes, meter):
                node = draft.ending(UNEXPLORED)
            elif node is None:
                node = self._new_node(arrival)
            draft.connect(arrival, node)
        return self._assembled()

    def _must_break_off(self, chance: float, most_nodes: float, meter: Meter | None) -> bool:
        size = len(self._nodes)
        is_remote = size > FEW_NODES and chance < NEGLIGIBLE / size and most_nodes < inf
        return size > 0 and (size >= most_nodes or is_remote or bool(meter and meter.stop))

    def _new_node(self, arrival: Arrival) -> int:
        crew, position = self._crew, arrival.place
        test = crew.test_at(position)
        if crew.may_have_forgotten(position, test):
            raise _ForgottenError
        if cause := crew.objection_to_step(position, test):
            raise self._defeat(cause, position, arrival.source, arrival.outcome)
        chances = crew.chances(position, test)
        row = [RULED_OUT] * len(chances)
        node = self._draft.add_step(test, row)
        self._nodes[position] = node
        self._arrivals.append(arrival)
        self._prices.append(self._problem.price(position.state, test))
        self._chances.append(chances)
        for outcome, chance in enumerate(chances):
            after = crew.after(position, test, outcome)
            if isinstance(after, Ending):
                row[outcome] = self._ending(after, node, outcome)
            elif after is not None:
                self._draft.expect(node, outcome, after, arrival.chance * chance)
        return node

    def _ending(self, ending: Ending, node: int, outcome: int) -> int:
        last_test = None if node == START else self._draft.tests[node]
        if cause := self._crew.objection_to_ending(ending, last_test):
            raise self._defeat(cause, ending, node, outcome)
        verdict = self._problem.verdict(ending.state)
        assert verdict is not None
        return self._draft.ending(verdict)

    def _assembled(self) -> Flow:
        draft = self._draft
        diagram, order = assembled(draft.tests, draft.rows, draft.verdicts)
        if diagram.has_loops:
            self._refuse_trap()
        chances = np.zeros(diagram.children.shape)
        for row, node in zip(chances, order.tolist(), strict=True):
            row[: len(self._chances[node])] = self._chances[node]
        positions = [self._arrivals[node].place for node in order.tolist()]
        steps = np.array([position.step for position in positions], np.intp)
        states = [position.state for position in positions]
        return Flow(diagram, steps, np.array(self._prices, float)[order], chances, states)

    def _refuse_trap(self) -> None:
        """Raise the defeat at the likeliest node from which no end can be reached, if any."""
        onward = []
        for row, chances in zip(self._draft.rows, self._chances, strict=True):
            ways = zip(row, chances, strict=True)
            onward.append([child for child, chance in ways if child != RULED_OUT and chance])
        node = first_trapped(onward)
        if node is not None:
            arrival = self._arrivals[node]
            cause = loop_cause(self._problem, self._draft.tests[node])
            raise self._defeat(cause, arrival.place, arrival.source, arrival.outcome)

    def _defeat(self, cause: str, place: Position | Ending, node: int, outcome: int) -> DefeatError:
        """`place` is where this outcome of `node` leads."""
        way = []
        while node != START:
            arrival = self._arrivals[node]
            way.append((arrival.place.state, self._draft.tests[node], outcome))
            node, outcome = arrival.source, arrival.outcome
        return self._crew.defeat(cause, way[::-1], place)


def first_trapped(onward: Sequence[Sequence[int]]) -> int | None:
    """The first node of a graph that leads to no end. A negative successor is an end."""
    parents: dict[int, list[int]] = {}
    for node, children in enumerate(onward):
        for child in children:
            parents.setdefault(max(child, -1), []).append(node)
    free, pending = set[int](), [-1]
    while pending:
        fresh = set(parents.get(pending.pop(), ())) - free
        free |= fresh
        pending += fresh
    return next((node for node in range(len(onward)) if node not in free), None)
