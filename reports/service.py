"""What is said of a plan's worst case, its time and its deadline."""

from math import inf

from ..networks.errors import some_of
from ..networks.problem import Problem
from ..simulator.scenario import Scenario
from ..strategies import Plan
from ..strategies.objectives.service import Reckoning
from .wording import cost_text, percent, time_text


def service_json(plan: Plan) -> dict[str, object]:
    service, problem = plan.service, plan.problem
    data: dict[str, object] = {
        "objective": plan.objective,
        "worst_cost": None if plan.worst_cost == inf else plan.worst_cost,
        "worst_cost_exact": service.worst_is_exact,
        "deadline": problem.deadline,
        "expected_penalty": plan.expected_penalty,
        "time_unit": problem.figure_units.time,
    }
    for key in "within_deadline", "mean_time", "wrong_verdict":
        value, ci95 = getattr(service, key) or (None, None)
        data |= {key: value} | ({f"{key}_ci95": list(ci95)} if ci95 else {})
    if plan.objective != "mean":
        data["objective_bound"] = plan.policy.objective_bound
    return data


def service_lines(plan: Plan) -> list[str]:
    parts = _wrong_verdict, _time, _deadline, _worst_case, _claim
    return [line for part in parts if (line := part(plan))]


def chance_in_time(plan: Plan) -> str:
    """Such as "93.1%", with its interval if it is sampled."""
    within, miss = plan.service.within_deadline or Reckoning(1), plan.service.miss or Reckoning(0)
    return percent(within.value, miss.value) + _interval([*map(percent, within.ci95 or ())])


def _interval(ends: list[str]) -> str:
    return " (sampled; 95% interval {} to {})".format(*ends) if len(set(ends)) == 2 else ""


def _wrong_verdict(plan: Plan) -> str:
    if (wrong := plan.service.wrong_verdict) is None:
        return ""
    chance = percent(wrong.value) + _interval([*map(percent, wrong.ci95 or ())])
    return f"Chance of a wrong verdict: {chance}. Its price is part of the expected cost."


def _time(plan: Plan) -> str:
    if (time := plan.service.mean_time) is None:
        return ""
    units, untimed = plan.problem.figure_units, plan.service.untimed
    figure = time_text(time.value, units) + _interval(
        [time_text(x, units) for x in time.ci95 or ()]
    )
    caveat = f", with no time counted for {some_of(untimed)}" if untimed else ""
    return f"Mean time to {plan.problem.goal}: {figure}{caveat}."


def _deadline(plan: Plan) -> str:
    if (deadline := plan.problem.deadline) is None:
        return ""
    units = plan.problem.figure_units
    fine = f" Penalties are {cost_text(plan.expected_penalty, units)} of the expected cost."
    chance = f"Within the deadline of {time_text(deadline, units)}: {chance_in_time(plan)}."
    return chance + fine * bool(plan.expected_penalty)


def _worst_case(plan: Plan) -> str:
    if plan.worst_cost == inf:
        return "Worst case: no limit, as a test may have to be made again and again."
    cost = cost_text(plan.worst_cost, plan.problem.figure_units, 6)
    if _has_timed_repairs(plan.problem):
        cost += " if each repair takes its mean time"
    if plan.service.worst_is_exact:
        return f"Worst case: {cost}."
    return f"Worst case: at least {cost}, as its rarest incidents were not all followed."


def _has_timed_repairs(problem: Problem) -> bool:
    actions = map(problem.action, range(len(problem.names)))
    return any(action.mends and action.duration for action in actions)


def _claim(plan: Plan) -> str:
    """How good it is by an objective other than the mean."""
    if plan.objective == "mean":
        return ""
    bound, miss = plan.policy.objective_bound, plan.service.miss or Reckoning(0)
    if plan.objective == "worst":
        figure, what = plan.worst_cost if plan.service.worst_is_exact else inf, "worst case"
        limit = f"none has a worst case below {cost_text(bound, plan.problem.figure_units, 6)}"
    else:
        figure, what = inf if miss.ci95 else miss.value, "chance of a miss"
        limit = f"none is in time more than {percent(1 - bound, bound)} of the time"
    if plan.proven_optimal:
        return f"Proven optimal: no plan has a lower {what}, nor the same at a lower mean cost."
    if figure <= bound * (1 + 1e-8):
        return f"No plan has a lower {what}, though one may have the same at a lower mean cost."
    return (
        "It is the best plan that was found, and is not proven" + f"; {limit}" * (bound > 0) + "."
    )


def service_notes(scenario: Scenario) -> list[str]:
    """What `compare` allows for in times, and a plan does not."""
    settings = scenario.settings
    restores = settings.job == "restore"
    varies = restores and any(part.repair_shape or part.repair_sigma for part in scenario.parts)
    left = ["how replacement times vary about their means"] * varies
    left += ["any wait for a crew"] * (settings.shares_crews or settings.keeps_hours)
    if not (left and settings.deadline):
        return []
    omission = f"The chance of meeting the deadline leaves out {' and '.join(left)}"
    return [f"{omission}; compare has that." if restores else f"{omission}."]
