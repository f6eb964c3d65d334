"""A plan in words: a numbered test card for a technician to follow, and what the plan costs."""

from collections.abc import Sequence

from ..networks import Problem, Verdict
from ..networks.action import Action
from ..networks.outcomes import reading
from ..strategies import Plan
from ..strategies.core.flow import DONE
from ..strategies.steps import Branch, Step
from .wording import MOST_INTERVAL_DIGITS, amount, cost_text, counted, one_line, percent


def card_lines(plan: Plan, most: int | None = None) -> list[str]:
    """A line for each step, such as "3. Test marker: closed, go to 5; open, go to 4".

    With `most`, only that many of the likeliest steps, and a last line on what is left out.
    """
    steps = plan.steps(most)
    width = len(str(steps[-1].number)) if steps else 0
    lines = list[str]()
    for step in steps:
        lines.append(f"{step.number:{width}}. {_step_text(plan.problem, step)}")
        if step.action.instructions:
            lines.append(f"{'':{width}}  ({step.action.instructions})")
    if note := card_note(plan, len(steps)):
        lines.append(note)
    return [one_line(line) for line in lines]


def _step_text(problem: Problem, step: Step) -> str:
    if step.action.verb == "conclude":
        return f"Stop testing; {problem.wording.conclusion(Verdict(step.action.name))}"
    branches = (
        f"{reading(step.action, branch.outcome)}, {next_move(problem, branch)}"
        for branch in step.branches
    )
    return f"{instruction(step.action, step.preparation)}: {'; '.join(branches)}"


def action_phrase(action: Action) -> str:
    """Such as "test marker". A repair may fail, so it reads "try restart"."""
    verb = "try" if action.verb == "repair" else action.verb
    return f"{verb} {action.name}"


def instruction(action: Action, preparation: Sequence[str] = ()) -> str:
    """Such as "Test marker", or "Go to cabinet, set up cover, then replace marker"."""
    words = action_phrase(action)
    if preparation:
        words = f"{', '.join(preparation)}, then {words}"
    return words[0].upper() + words[1:]


def next_move(problem: Problem, branch: Branch) -> str:
    """What to do after an outcome: "go to 5", "done", a verdict, or "…" if it is not written."""
    if branch.to is None:
        return "…"
    if not isinstance(branch.to, Verdict):
        return f"go to {branch.to}"
    if branch.to == DONE or branch.outcome == "restored":
        return "done"
    return problem.wording.conclusion(branch.to)


def card_note(plan: Plan, shown: int) -> str:
    """What a reader must know of a card with `shown` steps. Empty if they are the whole plan."""
    if plan.diagram is None:
        return "The plan is too large to write out. From a “…”, diagnose goes on."
    if not len(plan.diagram):
        return f"No test is needed; {plan.problem.wording.conclusion(plan.diagram.verdicts[0])}."
    if shown < len(plan.diagram):
        return f"Shown: {shown:,} of its {len(plan.diagram):,} steps, along the likeliest paths."
    return ""


def length_remark(plan: Plan) -> str:
    """What a short plan costs beside the one that it was cut from. Empty if it was not cut."""
    whole = plan.unlimited
    if whole is None:
        return ""
    excess = plan.expected_cost / (whole.expected_cost or 1) - 1
    if whole.diagram is None:
        whole_length = "too many steps to write out"
    else:
        whole_length = counted(len(whole.diagram), "step")
    return (
        f"It has {counted(len(plan.diagram or ()), 'step')}, and costs {percent(abs(excess))} "
        f"{'more' if excess >= 0 else 'less'} than the unlimited plan, which has {whole_length}: "
        f"{cost_claim(whole)}."
    )


def cost_claim(plan: Plan) -> str:
    return f"expected cost {stated_cost(plan)}"


def stated_cost(plan: Plan, exact_digits: int = 4) -> str:
    """The expected cost, its interval if it is sampled, and "proven optimal" if it is so.

    A cost that is shown without an interval has `exact_digits` significant digits.
    """
    cost = _cost_with_interval(plan, exact_digits)
    return f"{cost}, proven optimal" if plan.proven_optimal and plan.objective == "mean" else cost


def _cost_with_interval(plan: Plan, exact_digits: int) -> str:
    units = plan.problem.actions.units
    bare_cost = cost_text(plan.expected_cost, units, exact_digits)
    if plan.ci95 is None:
        return bare_cost
    low, high = plan.ci95
    if amount(low, MOST_INTERVAL_DIGITS) == amount(high, MOST_INTERVAL_DIGITS):
        return bare_cost
    if low < plan.expected_cost == high:  # there was no time to sample, so it is only a ceiling
        return f"at most {bare_cost}"

    digits = 4
    while amount(low, digits) == amount(high, digits):
        digits += 1
    interval = f"{cost_text(low, units, digits)} to {cost_text(high, units, digits)}"
    return f"{cost_text(plan.expected_cost, units, digits)} (sampled; 95% interval {interval})"
