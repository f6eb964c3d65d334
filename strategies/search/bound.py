"""A floor under the cost of every plan, for a problem of any kind and size."""

from ...networks.problem import Problem
from ..core.evaluate import expected_cost
from ..effort.budget import Budget
from ..registry import solve

DEFAULT_EFFORT = 2
"""What the search for a bound may spend where no budget is given."""


def lower_bound(problem: Problem, budget: Budget | None = None) -> float:
    """No plan is expected to cost less. It is the optimum if the budget is enough to prove that."""
    found = solve(problem, "optimal", budget or Budget(DEFAULT_EFFORT))
    call_out = problem.agreement.call_out
    if not found.proven_optimal or found.diagram is None:
        return call_out + max(found.lower_bound or 0.0, problem.cost_floor())
    if found.cost is None:
        return expected_cost(found.diagram, problem)  # which includes the call-out
    return call_out + found.cost
