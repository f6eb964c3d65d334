"""A plan as a list of numbered steps, for cards, pictures and data frames.

`Plan.steps` calls this. The figures come from the plan's *flow* (`core/flow.py`), a Markov chain
with a *node* for each pair of a step and a state. One step of a flowchart may serve several states.
Its price and its chances are then the means over those nodes, weighted by their *visits*: how often
an incident comes to each. A flow that is too large is not *whole*, and has only the likeliest
nodes.
"""

from collections.abc import Iterable
from heapq import heappop, heappush
from math import inf
from typing import NamedTuple

import numpy as np

from ..networks.action import Action
from ..networks.arrays import Floats, Ints
from ..networks.problem import Problem
from ..networks.verdict import Verdict
from .core.diagram import Diagram
from .core.flow import UNEXPLORED, Flow

_GOOD_OUTCOMES = "closed", "restored"
"""The outcomes that a step lists first."""

_LEAST_WEIGHT = 1e-300
"""Added to the weight of every node, so that a step with no chance still has figures."""

_DEPTH_SLACK = 2
"""A step is chosen by its depth along one path, but is drawn at its depth along the longest. That
may be more than `deepest` by this much."""


class Branch(NamedTuple):
    """One outcome of a step, and where it leads."""

    outcome: str
    """Its name, or the user's own word where the name would be misread."""
    chance: float
    to: int | Verdict | None
    """The number of the next step, or the verdict. None where a huge plan was not followed on."""


class Step(NamedTuple):
    """One step of a plan, as a person reads it."""

    number: int
    """Counted from 1, and the same in every output. Only a loop leads to a lower number."""
    test: str
    """The name of its action."""
    cost: float
    """Its mean price, with set-ups, travel and downtime."""
    reach: float
    """How often an incident comes to this step on average. Without loops, that is a chance."""
    branches: list[Branch]
    action: Action
    preparation: tuple[str, ...]
    """Where to go and what to open first, unless that is already done."""


class _StepFigures(NamedTuple):
    """The figures of a flow, gathered by step."""

    reach: list[float]
    prices: list[float]
    chances: list[list[float]]
    """`chances[outcome][step]`. An outcome that no node of the flow has is missing."""
    is_in_flow: list[bool]
    """Whether the flow has a node for the step. If not, its other figures are 0."""


def steps_of(
    problem: Problem, diagram: Diagram | None, flow: Flow, most: int | None, deepest: float = inf
) -> list[Step]:
    """The steps of a plan in order, or only the `most` that work is likeliest to come to.

    `diagram` is the plan's flowchart. If it has none, the nodes of its `flow` serve as steps. Where
    any steps are left out, so are those that come after much more than `deepest` others.
    """
    step_of_node = np.arange(len(flow.diagram)) if diagram is None else flow.steps
    if diagram is None:
        diagram = flow.diagram
    figures = _figures_by_step(flow, step_of_node, len(diagram))
    if most is None or len(diagram) <= most:
        chosen = range(len(diagram))
        is_complete = flow.is_whole or diagram is not flow.diagram
    else:
        chosen = _likeliest(diagram, figures.reach, most, deepest)
        is_complete = False
    preparations = _preparations(problem, diagram, flow, step_of_node, chosen)
    steps = [_described(problem, diagram, step, figures, preparations[step]) for step in chosen]
    return steps if is_complete else _shallow(steps, deepest)


def _figures_by_step(flow: Flow, step_of_node: Ints, size: int) -> _StepFigures:
    """Sum the visits, and average the other figures, over the nodes of each of `size` steps."""
    weights = flow.visits + _LEAST_WEIGHT
    totals = np.bincount(step_of_node, weights, size)

    def mean(figures: Floats) -> list[float]:
        sums = np.bincount(step_of_node, weights * figures, size)
        return (sums / totals.clip(_LEAST_WEIGHT)).tolist()

    return _StepFigures(
        reach=np.bincount(step_of_node, flow.visits, size).tolist(),
        prices=mean(flow.prices),
        chances=[mean(column) for column in flow.chances.T],
        is_in_flow=(totals != 0).tolist(),
    )


def _preparations(
    problem: Problem, diagram: Diagram, flow: Flow, step_of_node: Ints, chosen: Iterable[int]
) -> dict[int, tuple[str, ...]]:
    """For each chosen step, the journeys and set-ups that any of its states needs first.

    Journeys are listed before set-ups.
    """
    needs = {step: dict[str, None]() for step in chosen}  # each is a set that keeps its order
    # A flow has no states where its figures do not depend on them.
    nodes = zip(step_of_node.tolist(), flow.states, flow.diagram.tests, strict=False)
    for step, state, test in nodes:
        if step in needs:
            needs[step] |= dict.fromkeys(problem.wording.preparation(state, int(test)))
    if not flow.is_whole and diagram is not flow.diagram:
        # A step may also serve states that the flow did not reach, so nothing is taken as done.
        for step in needs:
            test = int(diagram.tests[step])
            site = problem.actions[test].site
            journey = [f"go to {site}"] if site else []
            needs[step] = dict.fromkeys(journey + problem.wording.preparation(problem.start, test))
    return {
        step: tuple(sorted(items, key=lambda item: not item.startswith("go to")))
        for step, items in needs.items()
    }


def _described(
    problem: Problem,
    diagram: Diagram,
    step: int,
    figures: _StepFigures,
    preparation: tuple[str, ...],
) -> Step:
    """The `Step` for the node `step` of `diagram`."""
    test = int(diagram.tests[step])
    words = problem.actions.outcome_words(test)
    labels = words.labels
    good_first = sorted(
        diagram.branches(step), key=lambda branch: words.names[branch[0]] not in _GOOD_OUTCOMES
    )
    branches = []
    for outcome, child in good_first:
        chance = figures.chances[outcome][step] if outcome < len(figures.chances) else 0.0
        branches.append(Branch(labels[outcome], chance, _target(child)))
    return Step(
        number=step + 1,
        test=problem.names[test],
        cost=figures.prices[step] if figures.is_in_flow[step] else float(problem.costs[test]),
        reach=figures.reach[step],
        branches=branches,
        action=words.action,
        preparation=preparation,
    )


def _target(child: int | Verdict) -> int | Verdict | None:
    """A child in a diagram as the `to` of a `Branch`."""
    if isinstance(child, int):
        return child + 1
    return None if child == UNEXPLORED else child


def _likeliest(diagram: Diagram, reach: list[float], most: int, deepest: float) -> list[int]:
    """Choose up to `most` steps by a best-first search on `reach`, no deeper than `deepest`.

    The search grows from the first step, so each chosen step can be reached through the others.
    """
    chosen: set[int] = set()
    frontier = [(0.0, 0, 1)]  # each entry is (-reach, step, depth)
    while frontier and len(chosen) < most:
        _, step, depth = heappop(frontier)
        if step not in chosen and depth <= deepest:
            chosen.add(step)
            for child in diagram.children[step].tolist():
                if child >= 0:
                    heappush(frontier, (-reach[child], child, depth + 1))
    return sorted(chosen)


def _shallow(steps: list[Step], deepest: float) -> list[Step]:
    """Drop the steps that lie too deep by their longest path, which sets the height of a picture.

    Loops aside, a step leads only to later ones, so one forward pass finds those depths.
    """
    depths = {1: 1}
    for step in steps:
        for branch in step.branches:
            if isinstance(branch.to, int) and branch.to > step.number:
                depths[branch.to] = max(depths.get(branch.to, 0), depths.get(step.number, 0) + 1)
    return [step for step in steps if depths.get(step.number, 0) <= deepest + _DEPTH_SLACK]
