"""A floor under the cost of every plan, for a problem of any kind and size."""

from ...networks.problem import Problem
from ..core.evaluate import expected_cost
from ..effort.budget import Budget
from ..registry import solve

DEFAULT_EFFORT = 2


def lower_bound(problem: Problem, budget: Budget | None = None) -> float:
    """No plan is expected to cost less. It is the optimum if the budget is enough to prove that."""
    found = solve(problem, "optimal", budget or Budget(DEFAULT_EFFORT))
    if found.proven_optimal and found.diagram is not None:
        return (
            expected_cost(found.diagram, problem)
            if found.cost is None
            else found.cost + problem.agreement.call_out
        )
    return problem.agreement.call_out + max(found.lower_bound or 0.0, problem.cost_floor())
