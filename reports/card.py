"""A plan as a numbered test card, for a technician to follow on paper."""

from ..networks import Problem, Verdict
from ..networks.matrix import DMatrix
from ..strategies import Plan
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
    return "go on with diagnose" if branch.to is None else f"go to {branch.to}"


def conclusion(problem: Problem, verdict: Verdict) -> str:
    """A verdict as a clause."""
    return f"verdict: {verdict}" if isinstance(problem, DMatrix) else f"the circuit is {verdict}"


def card_note(plan: Plan, shown: int) -> str:
    """What a reader must know of a card with `shown` steps. Empty if they are the whole plan."""
    if plan.diagram is None:
        return (
            "These are the first steps of a plan too large to write out; diagnose follows it all."
        )
    if not len(plan.diagram):
        return f"No test is needed; {conclusion(plan.problem, plan.diagram.verdicts[0])}."
    if shown < len(plan.diagram):
        return f"Shown: {shown:,} of its {len(plan.diagram):,} steps, along the likeliest paths."
    return ""


def cost_claim(plan: Plan) -> str:
    """The plan's expected cost, and what is known of how good that is."""
    claim = f"expected cost {amount(plan.expected_cost)}"
    if plan.ci95 is not None:
        claim += f" (sampled; 95% interval {amount(plan.ci95[0])} to {amount(plan.ci95[1])})"
    return f"{claim}, proven optimal" if plan.proven_optimal else claim
