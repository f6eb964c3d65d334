"""From a policy to a plan: its diagram if one fits, and its cost, exact or else sampled."""

from dataclasses import replace

import numpy as np

from ..networks.errors import located
from ..networks.kernels import clock
from ..networks.problem import Problem
from .core.diagram import Diagram
from .core.evaluate import affordable_flow
from .core.policy import Policy, Solution, as_solution
from .core.sampling import sampled_cost
from .effort.budget import Meter, timer
from .effort.work import choice_work, fewest_steps
from .kinds import kind_of
from .plans import Plan
from .ties import TOLERANCE

DIAGRAM_WORK = 3e6
"""Counted microseconds that unfolding may take before the cost is sampled instead."""

FEW_TESTS = 40

OVERTIME = 0.4
"""Seconds for scoring a plan, after a time limit or Ctrl-C has ended its search."""


def score(
    problem: Problem,
    policy: Policy,
    name: str,
    started: float | None = None,
    meter: Meter | None = None,
) -> Plan:
    """The plan that follows `policy`. `started` is when the search for it began."""
    started, meter = clock() if started is None else started, meter or timer()
    solution = as_solution(policy)
    diagram = solution.diagram
    if diagram is None:
        diagram = diagram_of(problem, solution, meter.share(0.6))
    seconds = clock() - started
    cost, ci95, size, flow = solution.cost, None, None, None
    if diagram is not None:
        diagram = replace(diagram, names=problem.names)
        if cost is None:
            with located(name):
                flow = affordable_flow(diagram, problem, meter.share(0.6))
            cost = flow.cost if flow.is_exact else None
            diagram = diagram if diagram.is_unfolded else flow.settled(diagram)
    is_for_mean = solution.objective == "mean"
    if cost is None and solution.proven_optimal and is_for_mean and not problem.agreement.penalty:
        cost = solution.lower_bound
    if cost is None:
        cost, ci95, size = sampled_cost(problem, replace(solution, diagram=diagram), name, meter)
    floor, paid = max(problem.cost_floor(), solution.lower_bound or 0.0), problem.agreement.call_out
    found = Plan(
        problem, name, solution, diagram, cost, ci95, floor, False, seconds, sample_size=size
    )
    vars(found).update({"flow": flow} if flow else {})
    miss = found.service.miss if problem.agreement.penalty else None
    fine = problem.agreement.penalty * miss.value if miss else 0.0
    if ci95 or (miss and miss.ci95):
        fines = np.multiply(miss.ci95 or miss.value, problem.agreement.penalty) if miss else 0
        low, high = (np.add(ci95 or cost, fines) + paid).tolist()
        ci95 = low, high
    is_least = ci95 is None and cost + fine <= floor * (1 + TOLERANCE / 1000)
    proven = solution.proven_optimal or (is_least and is_for_mean)
    floor = cost + fine if proven and is_for_mean and ci95 is None else floor
    totals = {"expected_cost": cost + fine + paid, "ci95": ci95, "lower_bound": floor + paid}
    vars(found).update(totals, proven_optimal=proven, expected_penalty=fine)
    return found.above_bound()


def diagram_of(problem: Problem, solution: Solution, meter: Meter | None = None) -> Diagram | None:
    # A diagram is worth a longer wait where it is likely to fit, and less where sampling is fast.
    patience = 10 if len(problem.names) <= FEW_TESTS else 1 / 3 if solution.walk else 1
    most_nodes = patience * DIAGRAM_WORK / choice_work(problem, solution.policy)
    if most_nodes < fewest_steps(problem):
        return None
    lay_out = solution.lay_out or kind_of(problem).lay_out
    return lay_out(problem, solution.policy, most_nodes, meter)
