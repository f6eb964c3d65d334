"""Exact costs for the policies that a search finds, so that it can keep the cheaper of two."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from ...networks.problem import Problem
from ..core.diagram import Diagram
from ..core.evaluate import affordable_flow
from ..core.flow import DefeatError
from ..core.policy import Policy, Solution
from ..effort.work import choice_work

LAYOUT_WORK = 2e6

Layout: TypeAlias = Callable[[Problem, Policy], Diagram | None]
"""Turns a policy into a diagram, if one fits."""


def affordable(lay_out: Callable[[Any, Policy, float], Diagram | None]) -> Layout:
    """`lay_out`, which takes the most steps, with as many as LAYOUT_WORK allows."""

    def within_work(problem: Problem, policy: Policy) -> Diagram | None:
        return lay_out(problem, policy, LAYOUT_WORK / choice_work(problem, policy))

    return within_work


def costed(problem: Problem, solution: Solution, lay_out: Layout) -> Solution:
    """With its diagram and its exact cost, if those can be had."""
    diagram = solution.diagram or lay_out(problem, solution.policy)
    if diagram is None or solution.cost is not None:
        return solution
    try:
        flow = affordable_flow(diagram, problem)
    except DefeatError:  # a rule may repeat a test for ever
        return solution
    return replace(solution, diagram=diagram, cost=flow.cost if flow.is_exact else None)


def cheaper(first: Solution, second: Solution) -> Solution:
    """The second only if it is known to be cheaper, or is the only one with a cost."""
    is_better = second.cost is not None and (first.cost is None or second.cost < first.cost)
    return second if is_better else first
