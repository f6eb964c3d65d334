"""A plan as numbered steps, all of them or the likeliest, for cards, pictures and data frames."""

from heapq import heappop, heappush
from math import inf
from typing import NamedTuple

import numpy as np

from ..networks.action import Action
from ..networks.problem import Problem, Verdict
from .diagram import Diagram
from .flow import UNEXPLORED, Flow

GOOD_NEWS = "closed", "restored"


class Branch(NamedTuple):
    outcome: str
    """Its name, or the user's own word where the name would be misread."""
    chance: float
    to: int | Verdict | None
    """The number of the next step, or the verdict. None lies past the opening of a huge plan."""


class Step(NamedTuple):
    number: int
    """Counted from 1, and the same in every output. Only a loop leads to a lower number."""
    test: str
    cost: float
    """Its mean price, with set-ups, travel and downtime."""
    reach: float
    """How often an incident comes to this step: a chance, but for loops."""
    branches: list[Branch]
    action: Action
    preparation: tuple[str, ...]
    """Where to go and what to open first, unless that is already done."""


def steps_of(
    problem: Problem, diagram: Diagram | None, flow: Flow, most: int | None, deepest: float = inf
) -> list[Step]:
    """The steps in order, or the `most` that work is likeliest to come to.

    If steps are left out, so are those that come after much more than `deepest` others.
    """
    nodes = np.arange(len(flow.diagram)) if diagram is None else flow.steps
    diagram = flow.diagram if diagram is None else diagram
    size, weights = len(diagram), flow.visits + 1e-300  # so that a step of no chance has figures
    totals = np.bincount(nodes, weights, size)

    def mean(figures: np.ndarray) -> list[float]:
        return (np.bincount(nodes, weights * figures, size) / totals.clip(1e-300)).tolist()

    reach, prices = np.bincount(nodes, flow.visits, size).tolist(), mean(flow.prices)
    chances = [mean(column) for column in flow.chances.T]
    is_whole = most is None or size <= most
    chosen = range(size) if is_whole else _likeliest(diagram, reach, most or 0, deepest)
    chores = {node: dict[str, None]() for node in chosen}
    for node, state, test in zip(nodes.tolist(), flow.states, flow.diagram.tests, strict=False):
        if node in chores:
            chores[node] |= dict.fromkeys(problem.preparation(state, int(test)))
    steps = []
    for node in chosen:
        test = int(diagram.tests[node])
        words = problem.outcome_words(test)
        action, labels = words.action, words.labels
        if not flow.is_whole and diagram is not flow.diagram:  # it may be reached from anywhere
            journey = [f"go to {action.site}"] if action.site else []
            chores[node] = dict.fromkeys(journey + problem.preparation(problem.start, test))
        ways = sorted(diagram.branches(node), key=lambda way: words.names[way[0]] not in GOOD_NEWS)
        branches = [
            Branch(labels[way], chances[way][node] if way < len(chances) else 0.0, _target(to))
            for way, to in ways
        ]
        price = prices[node] if totals[node] else float(problem.costs[test])
        preparation = tuple(sorted(chores[node], key=lambda chore: not chore.startswith("go to")))
        steps.append(
            Step(node + 1, problem.names[test], price, reach[node], branches, action, preparation)
        )
    return (
        steps
        if is_whole and (diagram is not flow.diagram or flow.is_whole)
        else _shallow(steps, deepest)
    )


def _target(to: int | Verdict) -> int | Verdict | None:
    return to + 1 if isinstance(to, int) else None if to == UNEXPLORED else to


def _likeliest(diagram: Diagram, reach: list[float], most: int, deepest: float) -> list[int]:
    """Grown from the first step, so that each of them can be reached through the others."""
    chosen: set[int] = set()
    frontier = [(0.0, 0, 1)]
    while frontier and len(chosen) < most:
        _, node, depth = heappop(frontier)
        if node not in chosen and depth <= deepest:
            chosen.add(node)
            for child in diagram.children[node].tolist():
                if child >= 0:
                    heappush(frontier, (-reach[child], child, depth + 1))
    return sorted(chosen)


def _shallow(steps: list[Step], deepest: float) -> list[Step]:
    """Depth is by the longest way here, as that sets the height of a picture."""
    depths = {1: 1}
    for step in steps:
        for branch in step.branches:
            if isinstance(branch.to, int) and branch.to > step.number:
                depths[branch.to] = max(depths.get(branch.to, 0), depths.get(step.number, 0) + 1)
    return [step for step in steps if depths.get(step.number, 0) <= deepest + 2]
