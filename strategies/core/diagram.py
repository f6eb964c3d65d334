"""A plan as a flowchart, in arrays: a decision diagram that may have loops.

A policy's decision tree is exponentially large. `unfold` gives equal states one node, which makes
it a graph, and `merged` also shares the nodes that have the same future. Solvers make diagrams,
`flow.py` prices them, and reports print them.

A node is also called a *step*. `tests` holds actions of every sort, mends included. A *verdict* is
the answer with which work ends, and an *ending* is a child that stands for one.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...networks.arrays import Ints, Worlds, read_only
from ...networks.errors import InputError
from ...networks.paths import Paths, look_up_paths
from ...networks.problem import Problem
from ...networks.verdict import Verdict
from ..effort.budget import Meter

RULED_OUT = np.iinfo(np.int32).min
"""In place of a child, where an outcome cannot occur."""


@dataclass(frozen=True, eq=False)
class Diagram:
    """A flowchart. It holds no costs or chances, so it can be priced under any.

    Node `i` takes the action `tests[i]`, and outcome `k` leads to `children[i, k]`. That is a node
    if it is 0 or more, `~v` (which is −1 − v) for `verdicts[v]`, or `RULED_OUT`. Work starts at
    node 0; with no nodes, the first verdict holds untested. A node may be reached in several
    states. Nodes are numbered so that only a loop leads to a node that is not later.
    """

    tests: Ints
    children: Ints
    verdicts: tuple[Verdict, ...]
    names: tuple[str, ...] = ()
    """The name of each action of the problem that it was made for. `fitted` matches them with those
    of another problem. Empty if the numbers in `tests` are to be taken as they are."""
    is_unfolded: bool = True
    """Whether its maker vouches that it solves that problem and takes only useful actions, as
    `unfold` does. If not, each step is checked when the diagram is priced."""
    labels: tuple[str, ...] = ()
    """What a written procedure calls its steps."""

    def __post_init__(self) -> None:
        for field in "tests", "children":
            array = np.array(getattr(self, field), np.int32, order="C")
            object.__setattr__(self, field, read_only(array))

    def __len__(self) -> int:
        return len(self.tests)

    def __repr__(self) -> str:
        return f"<Diagram of {len(self):,} steps>"

    @cached_property
    def has_loops(self) -> bool:
        parents = np.arange(len(self))[:, None]
        leads_back = (self.children >= 0) & (self.children <= parents)
        return bool(leads_back.any())

    def branches(self, node: int) -> list[tuple[int, int | Verdict]]:
        """Each outcome that can occur at `node`, with the node or the verdict that follows."""
        return [
            (outcome, child if child >= 0 else self.verdicts[~child])
            for outcome, child in enumerate(self.children[node].tolist())
            if child != RULED_OUT
        ]

    def walk(self, worlds: Worlds) -> Paths:
        """The path in each world, for a problem whose worlds hold the outcome of every test."""
        return look_up_paths(self.tests, self.children, worlds)

    def fitted(self, problem: Problem) -> "Diagram":
        """The same steps, with actions numbered as `problem` numbers their names.

        Its maker's word does not hold for another problem, so the result is not `is_unfolded`.
        """
        if not self.names or self.names is problem.names:
            return self
        used, places = np.unique(self.tests, return_inverse=True)
        numbers = np.array([problem.test_named(self.names[test]) for test in used], np.int32)
        return replace(self, tests=numbers[places], names=problem.names, is_unfolded=False)

    def states(self, problem: Problem) -> list[Any]:
        """The state at each node. Raises `InputError` if some node is reached in several states.

        Every node but the first has an earlier parent, so one forward pass finds all the states.
        """
        states: list[Any] = [problem.start, *[None] * (len(self) - 1)]
        tests = self.tests.tolist()
        for node, children in enumerate(self.children.tolist()):
            for outcome, child in enumerate(children):
                if child < 0:
                    continue
                after = problem.after(states[node], tests[node], outcome)
                if after is None or states[child] not in (None, after):
                    raise InputError(f"step {child + 1} of the plan serves several states")
                states[child] = after
        return states[: len(self)]  # with no nodes, not even the start


def unfold(
    problem: Problem,
    policy: Callable[[Any], int],
    most_nodes: float = np.inf,
    meter: Meter | None = None,
) -> Diagram | None:
    """The diagram that follows `policy` through every outcome, with one node for each state.

    None if that takes more than `most_nodes` nodes, or if `meter` stops it.
    """
    verdicts: dict[Verdict, int] = {}
    nodes: dict[Hashable, int] = {}
    tests: list[int] = []
    rows: list[list[int]] = []
    # A depth-first search. Each state waits with the row and the column of the child that must
    # point to it. Nothing points to the start, so it gets a dummy row.
    pending: list[tuple[Hashable, list[int], int]] = [(problem.start, [0], 0)]
    while pending:
        state, parent_row, column = pending.pop()
        node = nodes.get(state)
        if node is not None:
            parent_row[column] = node
            continue
        verdict = problem.verdict(state)
        if verdict is not None:
            parent_row[column] = ~verdicts.setdefault(verdict, len(verdicts))
            continue
        if len(tests) >= most_nodes or (meter and meter.stop):
            return None
        parent_row[column] = nodes[state] = len(tests)
        test = policy(state)
        row = [RULED_OUT] * len(problem.outcomes(test))
        tests.append(test)
        rows.append(row)
        for outcome in reversed(range(len(row))):  # so that the first is popped first
            after = problem.after(state, test, outcome)
            if after is not None:
                pending.append((after, row, outcome))
    diagram, _ = assembled(tests, rows, tuple(verdicts))
    return replace(diagram, names=problem.names)


def assembled(
    tests: list[int], rows: list[list[int]], verdicts: tuple[Verdict, ...]
) -> tuple[Diagram, Ints]:
    """A diagram from the action and the children of each node, in any order but with node 0 first.

    `rows[node]` is that node's row of `Diagram.children`, and short rows are padded with
    `RULED_OUT`. Nodes that cannot be reached are dropped. The others are renumbered, so that each
    leads only to later ones but for loops. Also returns the old number of each new node.
    """
    order = _reverse_postorder(rows)
    new_numbers = np.zeros(len(rows), np.int32)
    new_numbers[order] = np.arange(len(order))

    width = max(map(len, rows), default=2)
    padded = [rows[node] + [RULED_OUT] * (width - len(rows[node])) for node in order]
    children = np.array(padded, np.int32).reshape(-1, width)
    is_node = children >= 0
    children[is_node] = new_numbers[children[is_node]]
    diagram = Diagram(np.array(tests, np.int32)[order], children, verdicts)
    return diagram, np.array(order, np.intp)


def _reverse_postorder(rows: list[list[int]]) -> list[int]:
    """The nodes that node 0 leads to, by depth-first search. With no loops, a topological order."""
    if not rows:
        return []
    finished: list[int] = []
    seen = bytearray(len(rows))
    seen[0] = True
    path = [(0, iter(rows[0]))]
    while path:
        node, untried = path[-1]
        for child in untried:
            if child >= 0 and not seen[child]:
                seen[child] = True
                path.append((child, iter(rows[child])))
                break
        else:
            path.pop()
            finished.append(node)
    return finished[::-1]


def merged(diagram: Diagram, kinds: Sequence[Hashable] | None = None) -> Diagram:
    """The same procedure, with one step for all that have the same action and the same children.

    Such steps do the same in every incident, so either can stand for the other. This is how a
    decision diagram is reduced: from the last step back, so that a step's children are merged
    before it is. `kinds` may give each step a label, and only steps with equal labels are then
    merged. The first step is left alone, as work must start there. The result has only `tests`,
    `children` and `verdicts`, so the caller sets the other fields.
    """
    chart, old_numbers = assembled(
        diagram.tests.tolist(), diagram.children.tolist(), diagram.verdicts
    )
    tests = chart.tests.tolist()
    rows = chart.children.tolist()
    kept_for: dict[int, int] = {}  # the step that stands for each one, which may be itself
    step_with: dict[Hashable, int] = {}  # the step that is kept for each signature
    for step in range(len(tests) - 1, 0, -1):
        rows[step] = [kept_for.get(child, child) for child in rows[step]]
        kind = kinds[old_numbers[step]] if kinds else None
        signature = (kind, tests[step], *rows[step])
        kept_for[step] = step_with.setdefault(signature, step)
    # The first step, and any that loops back, may still point to a step that was merged away.
    for step, row in enumerate(rows):
        rows[step] = [kept_for.get(child, child) for child in row]
    reduced, _ = assembled(tests, rows, diagram.verdicts)
    return reduced
