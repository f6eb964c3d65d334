"""A plan as a numbered test card, for a technician to follow on paper."""

from ..networks import Problem, SeriesParallel, Verdict
from ..networks.matrix import DMatrix
from ..strategies import Plan
from ..strategies import plan as make_plan
from ..strategies.restore import RestoreProblem
from .steps import Branch, plan_steps
from .wording import amount, one_line


def card_lines(plan: Plan, most: int | None = None) -> list[str]:
    """A line a step, such as "3. Test marker: closed, go to 5; open, go to 4".

    With `most`, only that many of the likeliest steps, and a last line on what is left out.
    """
    steps = plan_steps(plan, most)
    width = len(str(steps[-1].number)) if steps else 0
    lines = [
        f"{step.number:{width}}. {instruction(plan.problem, step.test)}: "
        + "; ".join(f"{way.outcome}, {action(plan.problem, way)}" for way in step.branches)
        for step in steps
    ]
    return [one_line(line) for line in (*lines, card_note(plan, len(steps))) if line]


def instruction(problem: Problem, step: str) -> str:
    """Such as "Test marker", or in the restore job "Replace marker"."""
    if isinstance(problem, RestoreProblem) and problem.test_named(step) >= problem.wiring.size:
        return step[0].upper() + step[1:]
    return f"Test {step}"


def action(problem: Problem, branch: Branch) -> str:
    """What to do after an outcome."""
    if isinstance(branch.to, Verdict):
        return conclusion(problem, branch.to)
    return "…" if branch.to is None else f"go to {branch.to}"


def conclusion(problem: Problem, verdict: Verdict) -> str:
    """A verdict as a clause."""
    return f"verdict: {verdict}" if isinstance(problem, DMatrix) else f"the circuit is {verdict}"


def card_note(plan: Plan, shown: int) -> str:
    """What a reader must know of a card with `shown` steps. Empty if they are the whole plan."""
    if plan.diagram is None:
        return "The plan is too large to write out. From a “…”, diagnose goes on."
    if not len(plan.diagram):
        return f"No test is needed; {conclusion(plan.problem, plan.diagram.verdicts[0])}."
    if shown < len(plan.diagram):
        return f"Shown: {shown:,} of its {len(plan.diagram):,} steps, along the likeliest paths."
    return ""


def has_stand_in(plan: Plan) -> bool:
    """Whether the choice of strategy was left to us, and only `depth-first` fits on a card."""
    is_ours = plan.strategy == "auto" and isinstance(plan.problem, SeriesParallel)
    return is_ours and plan.diagram is None


def for_paper(plan: Plan) -> tuple[Plan, str]:
    """The plan to print as a card, and a remark if it is not `plan`. A card must reach verdicts."""
    if not has_stand_in(plan):
        return plan, ""
    remark = f"It stands in for auto, which is too large to write out: {cost_claim(plan)}."
    return make_plan(plan.problem, "depth-first"), remark


def cost_claim(plan: Plan) -> str:
    return f"expected cost {stated_cost(plan)}"


def stated_cost(plan: Plan, exact_digits: int = 4) -> str:
    """The expected cost, its interval if it is sampled, and its proof if it has one."""
    if plan.ci95 is None:
        cost = amount(plan.expected_cost, exact_digits)
    else:
        low, high = plan.ci95
        digits = next((n for n in range(4, 9) if amount(low, n) != amount(high, n)), 4)
        figures = (amount(figure, digits) for figure in (plan.expected_cost, low, high))
        cost = "{} (sampled; 95% interval {} to {})".format(*figures)
    return f"{cost}, proven optimal" if plan.proven_optimal else cost
