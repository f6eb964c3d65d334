"""A plan as an absorbing Markov chain, which is called its *flow*.

One step of a plan may be reached in several states, with other prices and chances in each. So
`flow_of` unrolls the plan into a node for each *position*: a step in one state. With P the matrix
of chances from node to node,

    to_go = prices + P · to_go       the expected cost from each node on
    visits = start + Pᵀ · visits     the expected number of times that each node is reached

With no loops, one sweep over the nodes solves either. With loops, it takes a sparse linear solve.
Every exact figure of a plan is read from its flow.

As in a `Diagram`, `children[node, outcome]` is a later node (any node, in a loop), an *ending* `~v`
for the verdict numbered v, or `RULED_OUT`. Unrolling also checks the plan by the rules of
`following.py`: an incident *defeats* a plan if it makes it take a forbidden step, end wrongly or
never end.
"""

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
"""The verdict that stands for the outcomes which a flow that is too large does not follow."""

NEGLIGIBLE = 1e-13
"""A chance of breaking off that changes no printed digit of a cost."""

MOST_UNEXPLORED = 100 * NEGLIGIBLE
"""A flow counts as exact if its whole chance of breaking off is less than this. The factor leaves
room for many negligible outcomes to add up."""

FEW_NODES = 5000
"""Until a flow has more nodes than this, even outcomes of negligible chance are followed. So a
small flow is whole, and its worst case is known."""


@dataclass(frozen=True, eq=False)
class Flow:
    """A plan under the figures of one problem. If too large, it has only its likeliest part."""

    diagram: Diagram
    """The unrolled plan, which has one state at each node."""
    steps: Ints
    """The node of the plan's own diagram that each node stands for."""
    prices: Floats
    """The price of the action at each node."""
    chances: Floats
    """`chances[node, outcome]` is the chance of that outcome, given that the node is reached."""
    states: Sequence[Any] = ()
    """The state at each node. Empty where neither prices nor chances depend on them."""

    @cached_property
    def to_go(self) -> Floats:
        """The expected cost from each node on."""
        return self._solved(self.prices.copy(), backwards=True)

    @cached_property
    def visits(self) -> Floats:
        """How often an incident comes to each node, on average."""
        start = np.zeros(len(self.diagram))
        start[:1] = 1  # a slice, as a plan may have no nodes
        return self._solved(start, backwards=False)

    @property
    def cost(self) -> float:
        """The expected price of all steps. Whatever is unexplored counts as free."""
        return float(self.to_go[0]) if len(self.diagram) else 0.0

    @property
    def is_whole(self) -> bool:
        """Whether every outcome was followed to its end."""
        return UNEXPLORED not in self.diagram.verdicts

    @cached_property
    def is_exact(self) -> bool:
        """Whether what is unexplored is too unlikely to matter."""
        return self.chance_of_breaking_off < MOST_UNEXPLORED

    @cached_property
    def chance_of_breaking_off(self) -> float:
        return 0.0 if self.is_whole else self.chance_of(UNEXPLORED)

    def chance_of(self, verdict: Verdict) -> float:
        """The chance that an incident ends with `verdict`, which must be one of the diagram's."""
        ends_so = self.diagram.children == ~self.diagram.verdicts.index(verdict)
        chance_at_node = (self.chances * ends_so).sum(axis=1)
        return float(self.visits @ chance_at_node)

    def settled(self, written: Diagram) -> Diagram:
        """The diagram `written`, whose flow this is, with its endings corrected by the flow.

        A written procedure ends in its author's words. Each ending that the flow takes gets the
        verdict that truly holds there, or `DONE` if that differs from state to state. If the flow
        is whole, an ending that a reached step never takes is ruled out.
        """
        # The flow's own verdicts come first, so that they keep their numbers.
        verdicts = tuple(dict.fromkeys((*self.diagram.verdicts, *written.verdicts, DONE)))
        child_for = {verdict: ~number for number, verdict in enumerate(verdicts)}
        children = written.children.copy()
        is_ending = (children < 0) & (children != RULED_OUT)
        renumbered = np.array([child_for[verdict] for verdict in written.verdicts], np.int32)
        children[is_ending] = renumbered[~children[is_ending]]
        if self.is_whole:
            # Those that do occur are put back below.
            is_reached = np.isin(np.arange(len(written)), self.steps)
            children[is_reached[:, None] & is_ending] = RULED_OUT
        for edge, endings in self._endings_met(written).items():
            children[edge] = endings.pop() if len(endings) == 1 else child_for[DONE]
        return replace(written, children=children, verdicts=verdicts)

    def _endings_met(self, written: Diagram) -> dict[tuple[int, int], set[int]]:
        """For each step and outcome at which `written` ends, the flow's endings there."""
        unrolled = self.diagram.children
        met: dict[tuple[int, int], set[int]] = {}
        for node, outcome in np.argwhere(unrolled != RULED_OUT).tolist():
            edge = self.steps.item(node), outcome
            if written.children[edge] < 0:
                met.setdefault(edge, set()).add(unrolled.item(node, outcome))
        return met

    def _solved(self, constants: Floats, backwards: bool) -> Floats:
        """Solve x = constants + P · x if `backwards`, and else the same with Pᵀ.

        `constants` may be overwritten.
        """
        children = self.diagram.children
        if not self.diagram.has_loops:
            sweep = add_branches if backwards else _spread_visits
            sweep.sized(children.size)(children, self.chances, constants)
            return constants
        from scipy.sparse import csc_array, identity
        from scipy.sparse.linalg import spsolve

        size = len(constants)
        is_node = children >= 0
        sources = np.nonzero(is_node)[0]
        targets = children[is_node]
        transitions = csc_array((self.chances[is_node], (sources, targets)), shape=(size, size))
        system = identity(size) - transitions
        solution = spsolve(csc_array(system if backwards else system.T), constants)
        return np.array(solution, ndmin=1)


@kernel
def add_branches(children: Ints, chances: NDArray[Any], to_go: NDArray[Any]) -> None:
    """Backward induction on a diagram with no loops: add to each node its children's mean cost.

    `to_go` comes in as each node's own price, and leaves as the expected cost from there on.
    Arrays of objects may hold fractions or symbols.
    """
    for node in range(len(children) - 1, -1, -1):
        for outcome in range(children.shape[1]):
            if children[node, outcome] >= 0:
                to_go[node] += chances[node, outcome] * to_go[children[node, outcome]]


@kernel
def _spread_visits(children: Ints, chances: Floats, visits: Floats) -> None:
    """The forward sweep on a diagram with no loops: share each node's visits among its children."""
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
    """The flow of a diagram or a policy, from `start` or else from the problem's own start.

    The likeliest states are followed first. Once there are `most_nodes` nodes, or `meter` stops it,
    the outcomes that are left end in `UNEXPLORED`. Raises `DefeatError` if an incident that is
    followed defeats the plan.
    """
    if isinstance(plan, Diagram):
        plan = plan.fitted(problem)
        fixed = problem.fixed_chances() if start is None and plan.is_unfolded else None
        if fixed is not None:  # then no figure depends on the state, so nothing need be unrolled
            return Flow(plan, np.arange(len(plan)), problem.costs[plan.tests], fixed[plan.tests])
    # Positions are far fewer if they leave out the facts that only a pointless step could show
    # (see `Follower`). So that is tried first, and given up at the first step that may need one.
    try:
        return _Unrolling(Follower(problem, plan, forgets=True), start).flow(most_nodes, meter)
    except _ForgottenError:
        return _Unrolling(Follower(problem, plan), start).flow(most_nodes, meter)


class _ForgottenError(Exception):
    """Positions that leave out dropped facts have led to a step that may depend on such a fact."""


class _Unrolling:
    """Gives a node to each position that a crew can come to, the likeliest first.

    An *arrival* (`draft.py`) is an outcome of a node that is yet to be followed. Its `place` is the
    position that it leads to, and its `chance` is that of the one path by which it was found.
    """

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
        """Follow arrivals until none is left. Those that come to one position share its node."""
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
        """Whether a new position, which is reached with this chance, is left unexplored."""
        size = len(self._nodes)
        if size == 0:  # every flow has its first step
            return False
        # There are only a few outcomes for each node, so with the threshold divided by the size,
        # the paths that are dropped add up to a small multiple of NEGLIGIBLE.
        is_negligible = size > FEW_NODES and chance < NEGLIGIBLE / size
        if is_negligible and most_nodes < inf:  # with no limit, the caller wants the whole flow
            return True
        return size >= most_nodes or bool(meter and meter.stop)

    def _new_node(self, arrival: Arrival) -> int:
        """Check and price the step at the arrival's position, and queue its outcomes."""
        crew = self._crew
        position = arrival.place
        test = crew.test_at(position)
        if crew.may_have_forgotten(position, test):
            raise _ForgottenError
        cause = crew.objection_to_step(position, test)
        if cause:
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
        """Check that the crew may stop after this outcome of `node`. Returns the child for it."""
        last_test = None if node == START else self._draft.tests[node]
        cause = self._crew.objection_to_ending(ending, last_test)
        if cause:
            raise self._defeat(cause, ending, node, outcome)
        verdict = self._problem.verdict(ending.state)
        assert verdict is not None
        return self._draft.ending(verdict)

    def _assembled(self) -> Flow:
        """The finished flow, with its nodes and their figures in the order of a `Diagram`."""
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
        """Raise the defeat at the likeliest node from which no end can be reached, if any.

        In a finite Markov chain, work ends with certainty just if there is no such node. That also
        makes I − P invertible.
        """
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
        """The error for a defeat at `place`, to which this outcome of `node` leads.

        The path to it is traced back through the arrival that first led to each node.
        """
        way = []
        while node != START:
            arrival = self._arrivals[node]
            way.append((arrival.place.state, self._draft.tests[node], outcome))
            node, outcome = arrival.source, arrival.outcome
        return self._crew.defeat(cause, way[::-1], place)


def first_trapped(onward: Sequence[Sequence[int]]) -> int | None:
    """The first node of a graph from which no end can be reached, or None if there is none.

    `onward` lists the successors of each node, and a negative one is an end. The search runs
    backwards from the ends.
    """
    end = -1
    parents: dict[int, list[int]] = {}
    for node, children in enumerate(onward):
        for child in children:
            parents.setdefault(max(child, end), []).append(node)  # all ends count as one
    can_end: set[int] = set()
    pending = [end]
    while pending:
        for parent in parents.get(pending.pop(), ()):
            if parent not in can_end:
                can_end.add(parent)
                pending.append(parent)
    return next((node for node in range(len(onward)) if node not in can_end), None)
