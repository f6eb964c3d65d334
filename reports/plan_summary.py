"""What `plan` says of a plan."""

from collections.abc import Sequence

from ..strategies import Plan
from .card import card_lines, length_remark, stated_cost
from .service import service_json, service_lines
from .wording import cost_text, one_line, percent

_STOPS = {
    "budget": "The search spent its budget; --effort or --time-limit gives it more.",
    "time limit": "The search reached its time limit.",
    "memory limit": "The search reached its memory limit; --memory-limit gives it more.",
    "interrupt": "The search was interrupted. This is the best plan that it had found.",
}
_SHORT_CARD = "--output card.html prints a short, complete card, and --max-steps sets its length."


def plan_json(plan: Plan) -> dict[str, object]:
    """The figures of a plan. docs/commands.md explains the keys."""
    result: dict[str, object] = {
        "strategy": plan.strategy,
        "expected_cost": plan.expected_cost,
        "exact": plan.exact,
    }
    if plan.ci95 is not None:
        result["ci95"] = list(plan.ci95)
    result |= {
        "lower_bound": plan.lower_bound,
        "gap": plan.gap,
        "proven_optimal": plan.proven_optimal,
        "stopped_by": plan.stopped_by,
        "first_test": plan.first_test,
        "steps": _step_count(plan),
        "seconds": plan.seconds,
        "cost_unit": plan.problem.actions.units.cost,
        **service_json(plan),
    }
    if plan.unlimited is not None:
        result["unlimited_cost"] = plan.unlimited.expected_cost
        result["unlimited_steps"] = _step_count(plan.unlimited)
    return result | plan.problem.wording.summary()


def plan_text(plan: Plan, most: int | None = None, remarks: Sequence[str] = ()) -> str:
    """The cost, how good it is, any `remarks`, and the steps: all, or the `most` likeliest."""
    lines = [f"Expected cost of {one_line(plan.strategy)}: {stated_cost(plan, 6)}."]
    if not plan.proven_optimal and plan.objective == "mean":
        lines.append(_bound_sentence(plan))
    lines += service_lines(plan)
    if plan.stopped_by and not plan.proven_optimal:
        lines.append(_STOPS[plan.stopped_by])
    if remark := length_remark(plan):
        lines.append(remark)
    lines += [*remarks, "", *card_lines(plan, most)]

    steps = _step_count(plan)
    if steps is None or (most and steps > most):
        lines.append(_SHORT_CARD)
    return "\n".join(lines)


def _step_count(plan: Plan) -> int | None:
    return None if plan.diagram is None else len(plan.diagram)


def _bound_sentence(plan: Plan) -> str:
    if not plan.lower_bound:
        return "It is not proven optimal, and no lower bound is known."
    bound = cost_text(plan.lower_bound, plan.problem.actions.units, 6)
    return f"No plan can cost less than {bound}, so at most {percent(plan.gap)} is left to save."
