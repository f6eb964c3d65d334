"""What is said of a plan besides its mean cost: wrong verdicts, time, deadline and worst case."""

from collections.abc import Callable
from functools import partial
from math import inf

from ..networks.errors import some_of
from ..networks.problem import Problem
from ..simulator.scenario import Scenario
from ..strategies import Plan
from ..strategies.service import ServiceFigure
from .wording import cost_text, percent, time_text

_ROUNDING_ERROR = 1e-8
"""A figure meets its bound if it is no more than this share above it."""


def service_json(plan: Plan) -> dict[str, object]:
    service = plan.service
    problem = plan.problem
    data: dict[str, object] = {
        "objective": plan.objective,
        "worst_cost": None if plan.worst_cost == inf else plan.worst_cost,
        "worst_cost_exact": service.worst_is_exact,
        "deadline": problem.agreement.deadline,
        "expected_penalty": plan.expected_penalty,
        "time_unit": problem.actions.units.time,
    }
    for key in "within_deadline", "mean_time", "wrong_verdict":
        value, ci95 = getattr(service, key) or (None, None)
        data[key] = value
        if ci95:
            data[f"{key}_ci95"] = list(ci95)
    if plan.objective != "mean":
        data["objective_bound"] = plan.policy.objective_bound
    return data


def service_lines(plan: Plan) -> list[str]:
    """A line for each of those figures that the plan's problem defines."""
    lines = (
        _wrong_verdict(plan),
        _mean_time(plan),
        _deadline(plan),
        _worst_case(plan),
        _objective_claim(plan),
    )
    return [line for line in lines if line]


def _interval(figure: ServiceFigure, write: Callable[[float], str]) -> str:
    """The remark after a sampled figure. Empty if it is exact, or its ends are written alike."""
    if not figure.ci95:
        return ""
    low, high = map(write, figure.ci95)
    return "" if low == high else f" (sampled; 95% interval {low} to {high})"


def _wrong_verdict(plan: Plan) -> str:
    wrong = plan.service.wrong_verdict
    if wrong is None:
        return ""
    chance = percent(wrong.value) + _interval(wrong, percent)
    return f"Chance of a wrong verdict: {chance}. Its price is part of the expected cost."


def _mean_time(plan: Plan) -> str:
    time = plan.service.mean_time
    if time is None:
        return ""
    write = partial(time_text, units=plan.problem.actions.units)
    figure = write(time.value) + _interval(time, write)
    untimed = plan.service.untimed
    caveat = f", with no time counted for {some_of(untimed)}" if untimed else ""
    return f"Mean time to {plan.problem.wording.purpose}: {figure}{caveat}."


def _deadline(plan: Plan) -> str:
    deadline = plan.problem.agreement.deadline
    if deadline is None:
        return ""
    units = plan.problem.actions.units
    within = plan.service.within_deadline or ServiceFigure(1)
    miss = plan.service.miss or ServiceFigure(0)
    chance = percent(within.value, miss.value) + _interval(within, percent)
    line = f"Within the deadline of {time_text(deadline, units)}: {chance}."
    if plan.expected_penalty:
        line += f" Penalties are {cost_text(plan.expected_penalty, units)} of the expected cost."
    return line


def _worst_case(plan: Plan) -> str:
    if plan.worst_cost == inf:
        return "Worst case: no limit, as a test may have to be made again and again."
    cost = cost_text(plan.worst_cost, plan.problem.actions.units, 6)
    if _has_timed_repairs(plan.problem):
        cost += " if each repair takes its mean time"
    if plan.service.worst_is_exact:
        return f"Worst case: {cost}."
    return f"Worst case: at least {cost}, as its rarest incidents were not all followed."


def _has_timed_repairs(problem: Problem) -> bool:
    actions = problem.actions
    return any(action.mends and action.duration for action in actions)


def _objective_claim(plan: Plan) -> str:
    """How near the plan is to the best, by an objective other than the mean cost."""
    if plan.objective == "mean":
        return ""
    bound = plan.policy.objective_bound
    # A figure that is not exact proves nothing, so it counts as infinite.
    if plan.objective == "worst":
        what = "worst case"
        figure = plan.worst_cost if plan.service.worst_is_exact else inf
        limit = f"none has a worst case below {cost_text(bound, plan.problem.actions.units, 6)}"
    else:
        what = "chance of a miss"
        miss = plan.service.miss or ServiceFigure(0)
        figure = inf if miss.ci95 else miss.value
        limit = f"none is in time more than {percent(1 - bound, bound)} of the time"

    if plan.proven_optimal:
        return f"Proven optimal: no plan has a lower {what}, nor the same at a lower mean cost."
    if figure <= bound * (1 + _ROUNDING_ERROR):
        return f"No plan has a lower {what}, though one may have the same at a lower mean cost."
    unproven = "It is the best plan that was found, and is not proven"
    return f"{unproven}; {limit}." if bound > 0 else f"{unproven}."


def service_notes(scenario: Scenario) -> list[str]:
    """A note on the delays that a plan's chance of meeting the deadline leaves out, if any."""
    settings = scenario.settings
    restores = settings.job == "restore"
    left_out = []
    if restores and any(part.repair_shape or part.repair_sigma for part in scenario.parts):
        left_out.append("how replacement times vary about their means")
    if settings.shares_crews or settings.keeps_hours:
        left_out.append("any wait for a crew")
    if not (left_out and settings.deadline):
        return []
    omission = f"The chance of meeting the deadline leaves out {' and '.join(left_out)}"
    return [f"{omission}; compare has that." if restores else f"{omission}."]
