"""How incidents flow through a plan: each step in each state, with its price and its chances."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..networks.arrays import Floats, Ints
from ..networks.kernels import kernel
from ..networks.problem import Problem, Verdict
from .diagram import RULED_OUT, Diagram, assembled
from .following import DONE, DefeatError, Ending, Follower, Position, round_from
from .search.budget import Meter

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
    survey = _Survey(Follower(problem, plan, forgets=True))
    if not survey.explore(start, most_nodes, meter):
        survey = _Survey(Follower(problem, plan))
        survey.explore(start, most_nodes, meter)
    return survey.flow()


class _Survey:
    """The positions that a crew can come to, each as a node."""

    def __init__(self, crew: Follower) -> None:
        self.crew, self.problem = crew, crew.problem
        self.nodes: dict[Position, int] = {}
        self.verdicts: dict[Verdict, int] = {}
        self.tests, self.prices = list[int](), list[float]()
        self.rows, self.chances = list[list[int]](), list[Sequence[float]]()
        self.sources: list[tuple[int, int]] = []
        """The node and the outcome that first led to each node."""

    def explore(self, start: Position | None, most_nodes: float, meter: Meter | None) -> bool:
        """False if a crew that forgets comes to a step that needs what it may have forgotten."""
        crew, first = self.crew, self.crew.begin(start)
        if isinstance(first, Ending):
            self._ending(first, -1, 0)
            return True
        is_wary, tickets = crew.is_written and crew.forgets, count()
        frontier = [(-1.0, 0, -1, 0, first)]
        while frontier:
            weight, _, source, outcome, position = heappop(frontier)
            if (node := self.nodes.get(position)) is None:
                size = len(self.tests)
                is_remote = size > FEW_NODES and -weight < NEGLIGIBLE / size and most_nodes < inf
                if size and (size >= most_nodes or is_remote or (meter and meter.stop)):
                    node = ~self.verdicts.setdefault(UNEXPLORED, len(self.verdicts))
                else:
                    test = crew.test_at(position)
                    if is_wary and self.problem.may_forget(position.state, test):
                        return False
                    node = self.nodes[position] = size
                    self.sources.append((source, outcome))
                    for way, chance, after in self._expand(position, test):
                        heappush(frontier, (weight * chance, next(tickets), node, way, after))
            if source >= 0:
                self.rows[source][outcome] = node
        return True

    def _expand(self, position: Position, test: int) -> list[tuple[int, float, Position]]:
        crew, node = self.crew, len(self.tests)
        if cause := crew.objection_to_step(position, test):
            raise self._defeat(cause, position, *self.sources[node])
        chances = crew.chances(position, test)
        row = [RULED_OUT] * len(chances)
        self.tests.append(test)
        self.prices.append(self.problem.price(position.state, test))
        self.chances.append(chances)
        self.rows.append(row)
        ways = []
        for outcome, chance in enumerate(chances):
            after = crew.after(position, test, outcome)
            if isinstance(after, Ending):
                row[outcome] = self._ending(after, node, outcome)
            elif after is not None:
                ways.append((outcome, chance, after))
        return ways

    def _ending(self, ending: Ending, node: int, outcome: int) -> int:
        if cause := self.crew.objection_to_ending(ending, self.tests[node] if node >= 0 else None):
            raise self._defeat(cause, ending, node, outcome)
        verdict = self.problem.verdict(ending.state)
        assert verdict is not None
        return ~self.verdicts.setdefault(verdict, len(self.verdicts))

    def flow(self) -> Flow:
        diagram, order = assembled(self.tests, self.rows, tuple(self.verdicts))
        positions = list(self.nodes)
        if diagram.has_loops and (node := self._first_trapped()) is not None:
            cause = round_from(self.problem, self.tests[node])
            raise self._defeat(cause, positions[node], *self.sources[node])
        chances = np.zeros(diagram.children.shape)
        for row, node in zip(chances, order.tolist(), strict=True):
            row[: len(self.chances[node])] = self.chances[node]
        steps = np.array([position.step for position in positions], np.intp)[order]
        states = [positions[node].state for node in order.tolist()]
        return Flow(diagram, steps, np.array(self.prices, float)[order], chances, states)

    def _first_trapped(self) -> int | None:
        """The likeliest node from which no end can be reached."""
        onward = (
            [child for child, chance in zip(*pair, strict=True) if child != RULED_OUT and chance]
            for pair in zip(self.rows, self.chances, strict=True)
        )
        return first_trapped(list(onward))

    def _defeat(self, cause: str, place: Position | Ending, node: int, outcome: int) -> DefeatError:
        """`place` is where this outcome of `node` leads."""
        positions, way = list(self.nodes), []
        while node >= 0:
            way.append((positions[node].state, self.tests[node], outcome))
            node, outcome = self.sources[node]
        return self.crew.defeat(cause, way[::-1], place)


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
