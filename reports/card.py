"""A plan as a numbered test card, for a technician to follow on paper."""

from collections.abc import Sequence

from ..networks import Problem, Verdict
from ..networks.action import Action
from ..networks.errors import LimitError
from ..networks.outcomes import reading
from ..simulator.scenario import Scenario
from ..strategies import Plan
from ..strategies.editing.short import shortened
from ..strategies.flow import DONE
from ..strategies.steps import Branch
from .wording import amount, cost_text, counted, one_line, percent

STEPS_A_PART, ONE_PAGE = 3, 40
_OURS_TO_CUT = "auto", "optimal", "exhaustive", "rollout", "suspect"

MOST_DIGITS = 8
"""An interval whose ends agree to so many digits is not shown."""


def card_lines(plan: Plan, most: int | None = None) -> list[str]:
    """A line a step, such as "3. Test marker: closed, go to 5; open, go to 4".

    With `most`, only that many of the likeliest steps, and a last line on what is left out.
    """
    steps, lines = plan.steps(most), list[str]()
    width = len(str(steps[-1].number)) if steps else 0
    for step in steps:
        ways = (
            f"{reading(step.action, way.outcome)}, {sequel(plan.problem, way)}"
            for way in step.branches
        )
        head = f"{step.number:{width}}. {instruction(step.action, step.preparation)}"
        if step.action.verb == "conclude":
            verdict = plan.problem.conclusion(Verdict(step.action.name))
            lines.append(f"{step.number:{width}}. Stop testing; {verdict}")
        else:
            lines.append(f"{head}: {'; '.join(ways)}")
        lines += [f"{'':{width}}  ({step.action.instructions})"] * bool(step.action.instructions)
    return [one_line(line) for line in (*lines, card_note(plan, len(steps))) if line]


def instruction(action: Action, preparation: Sequence[str] = ()) -> str:
    """Such as "Test marker", or "Go to cabinet, set up cover, then replace marker"."""
    words = f"{'try' if action.verb == 'repair' else action.verb} {action.name}"
    words = f"{', '.join(preparation)}, then {words}" if preparation else words
    return words[0].upper() + words[1:]


def sequel(problem: Problem, branch: Branch) -> str:
    """What to do after an outcome."""
    if isinstance(branch.to, Verdict):
        return (
            "done"
            if branch.to == DONE or branch.outcome == "restored"
            else problem.conclusion(branch.to)
        )
    return "…" if branch.to is None else f"go to {branch.to}"


def card_note(plan: Plan, shown: int) -> str:
    """What a reader must know of a card with `shown` steps. Empty if they are the whole plan."""
    if plan.diagram is None:
        return "The plan is too large to write out. From a “…”, diagnose goes on."
    if not len(plan.diagram):
        return f"No test is needed; {plan.problem.conclusion(plan.diagram.verdicts[0])}."
    if shown < len(plan.diagram):
        return f"Shown: {shown:,} of its {len(plan.diagram):,} steps, along the likeliest paths."
    return ""


def for_paper(plan: Plan) -> Plan:
    """The plan to print: a search's long plan is cut short, and any other is left as asked for."""
    return cut_for_paper(plan) if plan.strategy.casefold() in _OURS_TO_CUT else plan


def priced_card(scenario: Scenario, plan: Plan) -> Plan:
    """`for_paper`, at the alarms that the card brings about itself where it was cut short."""
    card = for_paper(plan)
    if card is plan or card.stopped_by == "interrupt":
        return card
    priced = scenario.priced(card)
    return priced.changed(lower_bound=min(card.lower_bound, priced.expected_cost))


def cut_for_paper(plan: Plan) -> Plan:
    """To three steps a part, where it can be."""
    problem = plan.problem
    if plan.unlimited:
        return plan
    parts = {problem.action(test).name for test in range(len(problem.names))}
    try:
        return shortened(plan, max(STEPS_A_PART * len(parts), ONE_PAGE))
    except LimitError:
        return plan


def length_remark(plan: Plan) -> str:
    """What a short plan costs beside the one that it was cut from. Empty for any other."""
    if (whole := plan.unlimited) is None:
        return ""
    excess = plan.expected_cost / (whole.expected_cost or 1) - 1
    length = (
        "too many steps to write out"
        if whole.diagram is None
        else counted(len(whole.diagram), "step")
    )
    return (
        f"It has {counted(len(plan.diagram or ()), 'step')}, and costs {percent(abs(excess))} "
        f"{'more' if excess >= 0 else 'less'} than the unlimited plan, which has {length}: "
        f"{cost_claim(whole)}."
    )


def cost_claim(plan: Plan) -> str:
    return f"expected cost {stated_cost(plan)}"


def stated_cost(plan: Plan, exact_digits: int = 4) -> str:
    """The expected cost, its interval if it is sampled, and its proof if it has one."""
    units = plan.problem.figure_units
    if plan.ci95 is None or amount(plan.ci95[0], MOST_DIGITS) == amount(plan.ci95[1], MOST_DIGITS):
        cost = cost_text(plan.expected_cost, units, exact_digits)
    elif plan.ci95[0] < plan.expected_cost == plan.ci95[1]:
        cost = f"at most {cost_text(plan.expected_cost, units, exact_digits)}"
    else:
        low, high = plan.ci95
        digits = next(n for n in range(4, MOST_DIGITS + 1) if amount(low, n) != amount(high, n))
        figures = (cost_text(figure, units, digits) for figure in (plan.expected_cost, low, high))
        cost = "{} (sampled; 95% interval {} to {})".format(*figures)
    return f"{cost}, proven optimal" if plan.proven_optimal and plan.objective == "mean" else cost
