"""A lower bound on the cost of every plan, for users who want it without a plan."""

from ...networks.problem import Problem
from ..core.evaluate import expected_cost
from ..effort.budget import Budget
from ..registry import solve
from .tuning import DEFAULT_BOUND_TUNING


def lower_bound(problem: Problem, budget: Budget | None = None) -> float:
    """A cost that no plan for `problem` is expected to beat, with the call-out included.

    It runs the search `optimal`. If that proves a plan within the budget, the bound is that plan's
    cost. Otherwise it is the higher of the search's bound and the problem's own floor.
    """
    found = solve(problem, "optimal", budget or Budget(DEFAULT_BOUND_TUNING.effort))
    call_out = problem.agreement.call_out
    if not found.proven_optimal or found.diagram is None:
        return call_out + max(found.lower_bound or 0.0, problem.cost_floor())
    if found.cost is None:
        return expected_cost(found.diagram, problem)  # which includes the call-out
    return call_out + found.cost
