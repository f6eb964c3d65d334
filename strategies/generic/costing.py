"""Policy evaluation: exact costs for what a search finds, so that it can keep the cheaper of two.

The values in the generic searches, `optimal.py` and `rollout.py`, are only bounds or estimates. So
each candidate policy is laid out as a diagram, and priced as any plan is: by its *flow*
(`core/flow.py`), the Markov chain of its steps and states.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from ...networks.problem import Problem
from ..core.diagram import Diagram
from ..core.evaluate import affordable_flow
from ..core.following import DefeatError
from ..core.policy import Policy, Solution
from ..effort.work import choice_work
from .tuning import DEFAULT_TUNING, GenericTuning

Layout: TypeAlias = Callable[[Problem, Policy], Diagram | None]
"""Turns a policy into a diagram, if one fits."""


def affordable(
    lay_out: Callable[[Any, Policy, float], Diagram | None], tuning: GenericTuning = DEFAULT_TUNING
) -> Layout:
    """Turn `lay_out(problem, policy, most_steps)` into a layout that does a fixed amount of work.

    The slower a policy is to choose, the fewer steps it is allowed.
    """

    def within_work(problem: Problem, policy: Policy) -> Diagram | None:
        most_steps = tuning.layout_work / choice_work(problem, policy)
        return lay_out(problem, policy, most_steps)

    return within_work


def costed(problem: Problem, solution: Solution, lay_out: Layout) -> Solution:
    """`solution` with its diagram and its exact cost, as far as those can be had.

    It is returned as it is if it has a cost already, if no diagram fits, or if the diagram fails in
    some incident. The cost stays None if the flow is too large to be exact.
    """
    diagram = solution.diagram or lay_out(problem, solution.policy)
    if diagram is None or solution.cost is not None:
        return solution
    try:
        flow = affordable_flow(diagram, problem)
    except DefeatError:  # a rule may repeat a test for ever
        return solution
    return replace(solution, diagram=diagram, cost=flow.cost if flow.is_exact else None)


def cheaper(first: Solution, second: Solution) -> Solution:
    """`second` if it is known to be cheaper, or if it alone has a cost. Otherwise `first`."""
    if second.cost is None:
        return first
    return second if first.cost is None or second.cost < first.cost else first
