"""From a policy to a plan: its diagram if one fits, and its cost, exact or else sampled.

    expected cost = call-out + mean price of the steps + penalty × chance of missing the deadline

The price of the steps is the strategy's own figure if it has one. Otherwise it comes from the
*flow* of the diagram (`core/flow.py`), the Markov chain of its steps and states. If that is too
large, it comes from a Monte Carlo sample. `plan` scores every strategy's result here.

Laying out a diagram may take `DIAGRAM_WORK`, about three seconds, times a factor called the
*patience*.
"""

from dataclasses import replace

from ..networks.errors import located
from ..networks.kernels import clock
from ..networks.problem import Problem
from .core.diagram import Diagram
from .core.evaluate import affordable_flow
from .core.flow import Flow
from .core.policy import Policy, Solution, as_solution
from .core.sampling import sampled_cost
from .effort.budget import Meter, timer
from .effort.work import DIAGRAM_WORK, choice_work, fewest_steps
from .kinds import kind_of
from .plans import Plan
from .ties import ROUNDING_TOLERANCE

FEW_TESTS = 40
"""A problem with up to this many actions is small: its plans are likely to fit in a diagram."""

SMALL_PROBLEM_PATIENCE = 10
"""The patience for a small problem. It is high because the wait is likely to give an exact cost."""

FAST_WALK_PATIENCE = 1 / 3
"""The patience for a larger plan that has a fast way to follow it through incidents. It is low
because a diagram is unlikely to fit, and a precise sample is cheap."""

STAGE_SHARE = 0.6
"""Under a time limit, the diagram and then its flow may each take this share of what is left. So
there is always some time for a sample."""

OVERTIME = 0.4
"""Seconds for scoring a plan, after a time limit or Ctrl-C has ended its search. A plan is of no
use without a cost, but the user is waiting, so this is brief."""


def score(
    problem: Problem,
    policy: Policy,
    name: str,
    started: float | None = None,
    meter: Meter | None = None,
) -> Plan:
    """The plan that follows `policy`, which the strategy `name` gave.

    `started` is when the search for it began, by `clock`. `meter` limits the scoring itself.
    """
    if started is None:
        started = clock()
    meter = meter or timer()
    solution = as_solution(policy)
    diagram = solution.diagram
    if diagram is None:
        diagram = diagram_of(problem, solution, meter.share(STAGE_SHARE))
    seconds = clock() - started

    flow = None
    if diagram is not None:
        diagram = replace(diagram, names=problem.names)
        if solution.cost is None:
            with located(name):
                flow = affordable_flow(diagram, problem, meter.share(STAGE_SHARE))
            if not diagram.is_unfolded:  # as a written one, whose endings need their true verdicts
                diagram = flow.settled(diagram)

    cost = _exact_cost(problem, solution, flow)
    ci95 = sample_size = None
    if cost is None:
        followed = replace(solution, diagram=diagram)
        cost, ci95, sample_size = sampled_cost(problem, followed, name, meter)

    steps_only = Plan(
        problem,
        name,
        solution,
        diagram,
        expected_cost=float(cost),
        ci95=ci95,
        lower_bound=max(problem.cost_floor(), solution.lower_bound or 0.0),
        proven_optimal=solution.proven_optimal,
        seconds=seconds,
        sample_size=sample_size,
    )
    if flow is not None:
        steps_only.keep_flow(flow)
    found = _with_proof(_with_penalty(steps_only))
    return _with_call_out(found).above_bound()


def diagram_of(problem: Problem, solution: Solution, meter: Meter | None = None) -> Diagram | None:
    """The policy of `solution` laid out as a diagram. None if that would take too long."""
    if len(problem.names) <= FEW_TESTS:
        patience = SMALL_PROBLEM_PATIENCE
    else:
        patience = FAST_WALK_PATIENCE if solution.walk else 1
    most_nodes = patience * DIAGRAM_WORK / choice_work(problem, solution.policy)
    if most_nodes < fewest_steps(problem):
        return None
    lay_out = solution.lay_out or kind_of(problem).lay_out
    return lay_out(problem, solution.policy, most_nodes, meter)


def _exact_cost(problem: Problem, solution: Solution, flow: Flow | None) -> float | None:
    """The expected price of the steps, or None if it must be sampled."""
    if solution.cost is not None:
        return solution.cost
    if flow is not None and flow.is_exact:
        return flow.cost
    # An optimal plan costs just its bound. But a penalty would be part of that bound.
    is_least_mean = solution.proven_optimal and solution.objective == "mean"
    return solution.lower_bound if is_least_mean and not problem.agreement.penalty else None


def _with_penalty(plan: Plan) -> Plan:
    """Add the expected penalty for missing the deadline, if there is one.

    If the cost of the steps or the chance of a miss is sampled, the ends of their intervals add up.
    That is the cautious choice, as the two errors need not be independent.
    """
    penalty = plan.problem.agreement.penalty
    miss = plan.service.miss if penalty else None
    if miss is None:
        return plan
    cost = plan.expected_cost
    ci95 = None
    if plan.ci95 or miss.ci95:
        low_cost, high_cost = plan.ci95 or (cost, cost)
        low_miss, high_miss = miss.ci95 or (miss.value, miss.value)
        ci95 = float(low_cost + penalty * low_miss), float(high_cost + penalty * high_miss)
    fine = penalty * miss.value
    return plan.changed(expected_cost=cost + fine, ci95=ci95, expected_penalty=fine)


def _with_proof(plan: Plan) -> Plan:
    """An exact cost that meets the bound is optimal, and an optimal cost becomes the bound."""
    if plan.objective != "mean" or not plan.exact:
        return plan
    meets_bound = plan.expected_cost <= plan.lower_bound * (1 + ROUNDING_TOLERANCE)
    if plan.proven_optimal or meets_bound:
        return plan.changed(lower_bound=plan.expected_cost, proven_optimal=True)
    return plan


def _with_call_out(plan: Plan) -> Plan:
    """Add the call-out, which every incident pays, to the cost, its interval and its bound."""
    call_out = plan.problem.agreement.call_out
    ci95 = None
    if plan.ci95 is not None:
        low, high = plan.ci95
        ci95 = float(low + call_out), float(high + call_out)
    return plan.changed(
        expected_cost=plan.expected_cost + call_out,
        ci95=ci95,
        lower_bound=plan.lower_bound + call_out,
    )
