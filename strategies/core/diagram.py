"""The third contract: a plan as a flowchart, in arrays."""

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
    """A procedure. It holds no figures, so it can be scored under any.

    Node `i` takes the action `tests[i]`, and outcome `k` leads to `children[i, k]`: a node, or `~v`
    for `verdicts[v]`. Work starts at node 0; with no nodes, the first verdict holds untested. A
    node may be reached in several states, and only a loop leads to an earlier one.
    """

    tests: Ints
    children: Ints
    verdicts: tuple[Verdict, ...]
    names: tuple[str, ...] = ()
    """Those of the problem that it was made for, by which it is fitted to any other."""
    is_unfolded: bool = True
    """Whether its maker vouches that it solves that problem, and makes no test in vain."""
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
        return bool(((self.children >= 0) & (self.children <= np.arange(len(self))[:, None])).any())

    def branches(self, node: int) -> list[tuple[int, int | Verdict]]:
        """Each outcome that can occur at `node`, with the node or the verdict that follows."""
        return [
            (outcome, child if child >= 0 else self.verdicts[~child])
            for outcome, child in enumerate(self.children[node].tolist())
            if child != RULED_OUT
        ]

    def walk(self, worlds: Worlds) -> Paths:
        """For a problem whose worlds hold the outcome of each test."""
        return look_up_paths(self.tests, self.children, worlds)

    def fitted(self, problem: Problem) -> "Diagram":
        """The same steps, with actions numbered as `problem` numbers their names."""
        if not self.names or self.names is problem.names:
            return self
        used, places = np.unique(self.tests, return_inverse=True)
        numbers = np.array([problem.test_named(self.names[test]) for test in used], np.int32)
        return replace(self, tests=numbers[places], names=problem.names, is_unfolded=False)

    def states(self, problem: Problem) -> list[Any]:
        """The state at each node, for a diagram that has just one at each."""
        states: list[Any] = [problem.start, *[None] * (len(self) - 1)]
        for node, children in enumerate(self.children.tolist()):
            for outcome, child in enumerate(children):
                if child >= 0:
                    after = problem.after(states[node], int(self.tests[node]), outcome)
                    if after is None or states[child] not in (None, after):
                        raise InputError(f"step {child + 1} of the plan serves several states")
                    states[child] = after
        return states[: len(self)]


def unfold(
    problem: Problem,
    policy: Callable[[Any], int],
    most_nodes: float = np.inf,
    meter: Meter | None = None,
) -> Diagram | None:
    """Follow `policy` through every outcome, with equal states merged.

    None if that takes more than `most_nodes` nodes, or if `meter` stops it.
    """
    verdicts: dict[Verdict, int] = {}
    nodes: dict[Hashable, int] = {}
    tests: list[int] = []
    rows: list[list[int]] = []
    pending: list[tuple[Hashable, list[int], int]] = [(problem.start, [0], 0)]
    while pending:
        state, row, outcome = pending.pop()
        if (node := nodes.get(state)) is not None:
            row[outcome] = node
        elif (verdict := problem.verdict(state)) is not None:
            row[outcome] = ~verdicts.setdefault(verdict, len(verdicts))
        elif len(tests) >= most_nodes or (meter and meter.stop):
            return None
        else:
            row[outcome] = nodes[state] = len(tests)
            tests.append(test := policy(state))
            rows.append(row := [RULED_OUT] * len(problem.outcomes(test)))
            for outcome in range(len(row) - 1, -1, -1):
                if (after := problem.after(state, test, outcome)) is not None:
                    pending.append((after, row, outcome))
    return replace(assembled(tests, rows, tuple(verdicts))[0], names=problem.names)


def assembled(
    tests: list[int], rows: list[list[int]], verdicts: tuple[Verdict, ...]
) -> tuple[Diagram, Ints]:
    """The diagram of these nodes that start at the first, and where each of its own stood.

    Nodes are numbered so that each leads only to later ones, but for loops.
    """
    order: list[int] = []
    seen = bytearray(len(rows))
    path = [(0, iter(rows[0]))] if rows else []
    while path:
        seen[path[-1][0]] = True
        for child in path[-1][1]:
            if child >= 0 and not seen[child]:
                path.append((child, iter(rows[child])))
                break
        else:
            order.append(path.pop()[0])
    order.reverse()
    width = max(map(len, rows), default=2)
    padded = [rows[node] + [RULED_OUT] * (width - len(rows[node])) for node in order]
    children, numbers = np.array(padded, np.int32).reshape(-1, width), np.zeros(len(rows), np.int32)
    numbers[order] = np.arange(len(order))
    children[children >= 0] = numbers[children[children >= 0]]
    return Diagram(np.array(tests, np.int32)[order], children, verdicts), np.array(order, np.intp)


def merged(diagram: Diagram, kinds: Sequence[Hashable] | None = None) -> Diagram:
    """The same procedure, with one step for all that have the same action and the same sequel.

    With `kinds`, one for each step, only steps of one kind are merged.
    """
    chart, order = assembled(diagram.tests.tolist(), diagram.children.tolist(), diagram.verdicts)
    tests, rows = chart.tests.tolist(), chart.children.tolist()
    twins, first = dict[int, int](), dict[Hashable, int]()
    for step in range(len(tests) - 1, 0, -1):
        rows[step] = [twins.get(child, child) for child in rows[step]]
        twins[step] = first.setdefault(
            (kinds and kinds[order[step]], tests[step], *rows[step]), step
        )
    rows = [[twins.get(child, child) for child in row] for row in rows]
    return assembled(tests, rows, diagram.verdicts)[0]
